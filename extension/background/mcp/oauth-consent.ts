// The owner's side of an OAuth client's consent: the code for the authorization page, and the answer to the
// request that the page then sends.
import * as z from "zod/mini";
import { ConsentCode, type ConsentRequest, OAuthApi } from "../../../web/api/oauth";
import type { GrantSites } from "../dispatch/grant-sites";
import { loadStored, type Stored, withDefault } from "../platform/stored";
import type { Account } from "../sharing/account";
import { AccessTerms } from "./remote-agents";

/** The latest code. `isUsed` is set once a request has arrived with it. */
const OpenCode = z.nullable(z.extend(ConsentCode, { isUsed: z.boolean() }));

export type ConsentState =
  | { step: "idle" }
  | { step: "code"; code: ConsentCode }
  | { step: "request"; request: ConsentRequest }
  | { step: "expired" };

export class OAuthConsent {
  static async load({ account, grantSites }: { account: Account; grantSites: GrantSites }) {
    const code = await loadStored("session", "oauth-code", withDefault(OpenCode, null));
    return new OAuthConsent(account, grantSites, code);
  }

  private constructor(
    private readonly account: Account,
    private readonly grantSites: GrantSites,
    private readonly code: Stored<z.infer<typeof OpenCode>>,
  ) {}

  /** Gets a new code, after registering this browser if need be. */
  async start(): Promise<ConsentState> {
    await this.account.ensureRegistered();
    const code = await (await this.#api()).createCode();
    await this.code.save({ ...code, isUsed: false });
    return { step: "code", code };
  }

  /** Reads the state. It asks the server only while a code or its request is open. */
  async state(): Promise<ConsentState> {
    const code = this.code.peek();
    if (!code) return { step: "idle" };
    const hasExpired = Date.parse(code.expiresAt) <= Date.now();
    const request = await (await this.#api()).pending();
    if (this.code.peek()?.code !== code.code) return this.state();
    if (request) {
      if (!code.isUsed) await this.code.save({ ...code, isUsed: true });
      return { step: "request", request };
    }
    if (!code.isUsed && !hasExpired) return { step: "code", code };
    await this.code.save(null);
    return { step: "expired" };
  }

  /** Ends the code, and denies its request if there is one. */
  async cancel(): Promise<void> {
    await this.code.save(null);
    await (await this.#api()).cancel();
  }

  async allow(requestId: string, terms: z.input<typeof AccessTerms>): Promise<void> {
    const { name, sites, ttlSeconds } = AccessTerms.parse(terms);
    const api = await this.#api();
    // Another page may have answered it, and the sites that were chosen there must stay.
    if ((await api.pending())?.id !== requestId)
      throw new Error("That request has expired, or was already answered.");
    // The grant takes the request's id, so its sites are in force before it exists.
    const expiresAt = new Date(Date.now() + ttlSeconds * 1000).toISOString();
    await this.grantSites.set(requestId, { sites, expiresAt });
    const grant = await this.account.addAgent(() => api.allow(requestId, { name, ttlSeconds }), ttlSeconds);
    await Promise.all([
      this.grantSites.set(requestId, { sites, expiresAt: grant.expiresAt }),
      this.code.save(null),
    ]);
  }

  async deny(requestId: string): Promise<void> {
    await (await this.#api()).deny(requestId);
    await this.code.save(null);
  }

  async #api(): Promise<OAuthApi> {
    return new OAuthApi(...(await this.account.credentials()));
  }
}
