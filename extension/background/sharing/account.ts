// This browser's standing with its server: the device key, who has access, and the open pairing.
//
// It is kept in IndexedDB, which content scripts cannot open, under the server's URL. Every request
// takes both key and address from one record, so a key cannot reach another server.
import { computed, type ReadonlySignal, signal } from "@preact/signals-core";
import { del, get, set } from "idb-keyval";
import * as z from "zod/mini";
import {
  Api,
  ApiError,
  type CreateLinkRequest,
  Grant,
  Pairing,
  type ShareLink,
} from "../../../web/api/client";
import type { Scope } from "../../../web/relay/protocol/messages";
import type { Settings } from "../../shared/settings";

const Registration = z.object({
  server: z.string(),
  key: z.string(),
  /** The name that the server has. */
  name: z.string(),
  /** The key is kept even so, since a server that ran on the wrong database may know it again. */
  refused: z.boolean(),
  /** The origin in the server's links, which differs from `server` when it has a public URL. */
  publicOrigin: z.string(),
  grants: z.array(Grant),
  pairing: z.nullable(Pairing),
});
export type Registration = z.infer<typeof Registration>;

const hasExpired = ({ expiresAt }: { expiresAt: string }): boolean => Date.parse(expiresAt) <= Date.now();
const isRefusal = (error: unknown): boolean => error instanceof ApiError && error.status === 401;

function defaultName(): string {
  const system = navigator.userAgent.match(/Windows|Mac|CrOS|Linux/)?.[0].replace("CrOS", "ChromeOS");
  return system ? `Chrome on ${system}` : "Chrome";
}

export class Account {
  readonly #settings: ReadonlySignal<Settings>;
  readonly #loaded = signal<Registration | undefined>();
  /** Undefined until the owner first pairs with the server that the settings name. */
  readonly registration: ReadonlySignal<Registration | undefined> = computed(() =>
    this.#loaded.value?.server === this.#settings.value.serverUrl ? this.#loaded.value : undefined,
  );
  /** Whether anyone has access or is being offered it. Only then is the server contacted unasked. */
  readonly isShared: ReadonlySignal<boolean> = computed(() =>
    Boolean(this.registration.value?.pairing ?? this.registration.value?.grants.length),
  );
  readonly isRegistered: ReadonlySignal<boolean> = computed(() => this.registration.value?.refused === false);
  #isRefreshWaiting = false;

  constructor(settings: ReadonlySignal<Settings>) {
    this.#settings = settings;
  }

  /** Reads the standing with the current server from disk. */
  async load(): Promise<void> {
    const server = this.#settings.value.serverUrl;
    const saved = Registration.safeParse(await get(server)).data;
    if (server === this.#settings.value.serverUrl) this.#loaded.value = saved;
  }

  async pair(scope: Scope): Promise<void> {
    await this.#offer(async (api, standing) => {
      const pairing = await api.generatePairing(standing.key, scope);
      // Listed afterwards, so that any grant that appears later can only come from this pairing.
      const grants = await api.listGrants(standing.key);
      await this.#save({ ...standing, pairing, grants, publicOrigin: new URL(pairing.url).origin });
    });
  }

  createLink(wish: CreateLinkRequest): Promise<ShareLink> {
    return this.#offer(async (api, standing) => {
      const link = await api.createShareLink(standing.key, wish);
      await this.#sync(api, { ...standing, publicOrigin: new URL(link.url).origin }, link.id);
      return link;
    });
  }

  /** Registers this browser, unless the server knows it. Only ever on the owner's say. */
  ensureRegistered(): Promise<void> {
    return this.#offer((_, standing) => this.#save(standing));
  }

  /** For the worker's other parts. The key must not be sent on to a page. */
  credentials(): Promise<[Api, key: string]> {
    return this.#inTurn(async () => {
      const standing = this.registration.value;
      if (!standing) throw new Error("This browser is not registered with that server.");
      return [new Api(standing.server), standing.key];
    });
  }

  setReadsData(grantId: string, readsData: boolean): Promise<void> {
    return this.#change(async (api, standing) => {
      await api.updateGrant(standing.key, grantId, { readsData });
      await this.#sync(api, standing);
    });
  }

  deleteTenant(): Promise<void> {
    return this.#change(async (api, { key, server }) => {
      await api.deleteTenant(key);
      await del(server);
      await this.load();
    });
  }

  cancelPairing(): Promise<void> {
    return this.#change(async (api, standing) => {
      await api.cancelPairing(standing.key);
      await this.#sync(api, { ...standing, pairing: null });
    });
  }

  revoke(grantId: string): Promise<void> {
    return this.#change(async (api, standing) => {
      await api.revokeGrant(standing.key, grantId).catch((error: unknown) => {
        const isAlreadyGone = error instanceof ApiError && error.status === 404;
        if (!isAlreadyGone) throw error;
      });
      await this.#sync(api, standing);
    });
  }

  revokeAll(): Promise<void> {
    return this.#change(async (api, standing) => {
      await api.cancelPairing(standing.key);
      await api.revokeAllGrants(standing.key);
      await this.#save({ ...standing, grants: [], pairing: null });
    });
  }

  rotateKey(): Promise<void> {
    return this.#change(async (api, standing) => {
      await this.#save({ ...standing, key: await api.rotateKey(standing.key) });
    });
  }

  /** Asks the server who has access. Out of reach, it drops what the clock says has expired. */
  refresh(): void {
    if (this.#isRefreshWaiting || !this.isShared.peek()) return;
    this.#isRefreshWaiting = true;
    const sync = async (api: Api, standing: Registration) => {
      try {
        await this.#sync(api, standing);
      } catch (error) {
        // An expired pairing stays: only the server knows whether it became a grant.
        await this.#save({ ...standing, grants: standing.grants.filter((grant) => !hasExpired(grant)) });
        throw error;
      }
    };
    this.#inTurn(() => {
      this.#isRefreshWaiting = false;
      return this.#withStanding(sync);
    }).catch((error: unknown) => console.info("FSB could not refresh the device list:", error));
  }

  refreshIfExpired(): void {
    const standing = this.registration.peek();
    if ([standing?.pairing, ...(standing?.grants ?? [])].some((held) => held && hasExpired(held)))
      this.refresh();
  }

  /** Requests run one at a time, so none uses a key that another is replacing. */
  async #inTurn<T>(task: () => Promise<T>): Promise<T> {
    return await navigator.locks.request("account", task);
  }

  #change(task: (api: Api, standing: Registration) => Promise<void>): Promise<void> {
    return this.#inTurn(() => this.#withStanding(task));
  }

  async #withStanding(task: (api: Api, standing: Registration) => Promise<void>): Promise<void> {
    const standing = this.registration.value;
    if (!standing) return;
    try {
      await task(new Api(standing.server), standing);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      await this.#save({ ...standing, refused: true, grants: [], pairing: null });
      throw new Error("The server no longer knows this browser. Pair a dashboard to start again.");
    }
  }

  /** Runs a task that gives access, first registering if the server does not know this browser. */
  #offer<T>(task: (api: Api, standing: Registration) => Promise<T>): Promise<T> {
    const { serverUrl: server, browserName, inviteCode } = this.#settings.value;
    return this.#inTurn(async () => {
      const [api, name] = [new Api(server), browserName || defaultName()];
      const saved = Registration.safeParse(await get(server)).data;
      if (saved && (await api.isKeyValid(saved.key))) {
        if (saved.name !== name) await api.renameBrowser(saved.key, name);
        return task(api, { ...saved, name, refused: false });
      }
      const key = await api.register(name, inviteCode);
      const standing = { server, key, name, refused: false, publicOrigin: server, grants: [], pairing: null };
      await this.#save(standing);
      return task(api, standing);
    });
  }

  /** Saves `standing` with the server's list of grants. `linkId` is a new grant that no pairing made. */
  async #sync(api: Api, standing: Registration, linkId?: string): Promise<void> {
    const isOver = standing.pairing !== null && hasExpired(standing.pairing);
    // By the server's clock the code may still work, and must not become a grant unnoticed.
    if (isOver) await api.cancelPairing(standing.key);
    const grants = await api.listGrants(standing.key);
    const known = [linkId, ...standing.grants.map(({ id }) => id)];
    const isUsed = grants.some(({ id }) => !known.includes(id));
    await this.#save({ ...standing, grants, pairing: isOver || isUsed ? null : standing.pairing });
  }

  async #save(standing: Registration): Promise<void> {
    await set(standing.server, standing);
    if (standing.server === this.#settings.value.serverUrl) this.#loaded.value = standing;
  }
}
