// Manages this browser's registration with its server: the device key, the grants and the pairing code.
//
// The registration is stored under the server's URL in IndexedDB, which content scripts cannot open. Every
// request takes both key and address from one record, so a key is never sent to another server.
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
  /** This browser's name, as the server has it. */
  name: z.string(),
  /** Whether the server rejected the key. It is kept: a server on the wrong database may accept it later. */
  refused: z.boolean(),
  /** The origin in the server's links, which differs from `server` when it has a public URL. */
  publicOrigin: z.string(),
  grants: z.array(Grant),
  pairing: z.nullable(Pairing),
});
type Registration = z.infer<typeof Registration>;

type Task<T = void> = (api: Api, registration: Registration) => Promise<T>;

const NO_ACCESS = { grants: [], pairing: null };
const hasExpired = ({ expiresAt }: { expiresAt: string }): boolean => Date.parse(expiresAt) <= Date.now();
const hasStatus = (error: unknown, status: number) => error instanceof ApiError && error.status === status;

/** Runs tasks one at a time, so that none uses a key that another is replacing. */
const serialize = async <T>(task: () => Promise<T>): Promise<T> =>
  await navigator.locks.request("account", task);

function defaultName(): string {
  const system = navigator.userAgent.match(/Windows|Mac|CrOS|Linux/)?.[0].replace("CrOS", "ChromeOS");
  return system ? `Chrome on ${system}` : "Chrome";
}

export class Account {
  readonly #loaded = signal<Registration | undefined>();
  /** The registration with the server in the settings. Undefined until this browser first registers there. */
  readonly registration: ReadonlySignal<Registration | undefined> = computed(() =>
    this.#loaded.value?.server === this.settings.value.serverUrl ? this.#loaded.value : undefined,
  );
  /** Whether there is a grant or a pairing code. Only then does the extension contact the server unasked. */
  readonly isShared: ReadonlySignal<boolean> = computed(() =>
    Boolean(this.registration.value?.pairing ?? this.registration.value?.grants.length),
  );
  /** Whether this browser has a key that the server has not rejected. */
  readonly isRegistered: ReadonlySignal<boolean> = computed(() => this.registration.value?.refused === false);
  #isRefreshQueued = false;

  constructor(private readonly settings: ReadonlySignal<Settings>) {}

  /** Loads the stored registration for the server in the settings. */
  async load(): Promise<void> {
    const server = this.settings.value.serverUrl;
    const saved = Registration.safeParse(await get(server)).data;
    if (server === this.settings.value.serverUrl) this.#loaded.value = saved;
  }

  /** Creates a pairing code, which then appears in `registration`. */
  async pair(scope: Scope): Promise<void> {
    await this.#registerAndRun(async (api, registration) => {
      const pairing = await api.generatePairing(registration.key, scope);
      // Listed afterwards, so that any grant that appears later can only come from this pairing.
      const grants = await api.listGrants(registration.key);
      await this.#save({ ...registration, pairing, grants, publicOrigin: new URL(pairing.url).origin });
    });
  }

  /** Creates a link or an agent token, which gives access without a pairing code. */
  createLink(request: CreateLinkRequest): Promise<ShareLink> {
    return this.#registerAndRun(async (api, registration) => {
      const link = await api.createShareLink(registration.key, request);
      await this.#saveWithGrants(api, { ...registration, publicOrigin: new URL(link.url).origin }, link.id);
      return link;
    });
  }

  /** Creates a help link. An agent asks for it, not the owner, so this never registers the browser. */
  async createHelpLink(name: string, ttlSeconds: number): Promise<ShareLink> {
    let link: ShareLink | undefined;
    await this.#update(async (api, registration) => {
      link = await api.createShareLink(registration.key, { name, ttlSeconds, scope: "help" });
      await this.#saveWithGrants(api, registration, link.id);
    });
    if (!link) throw new Error("This browser is not registered with that server.");
    return link;
  }

  /** Registers this browser, unless the server knows it. Call it only for what the owner asked for. */
  ensureRegistered(): Promise<void> {
    return this.#registerAndRun((_, registration) => this.#save(registration));
  }

  /** Gives the server's client and the device key to other parts of the worker. Never send a page the key. */
  credentials(): Promise<[Api, key: string]> {
    return serialize(async () => {
      const registration = this.registration.value;
      if (!registration) throw new Error("This browser is not registered with that server.");
      return [new Api(registration.server), registration.key];
    });
  }

  /** Allows or forbids a paired device to read synced data. */
  setReadsData(grantId: string, readsData: boolean): Promise<void> {
    return this.#update(async (api, registration) => {
      await api.updateGrant(registration.key, grantId, { readsData });
      await this.#saveWithGrants(api, registration);
    });
  }

  /** Renames a device, a link or an agent's access. */
  rename(grantId: string, name: string): Promise<void> {
    return this.#update(async (api, registration) => {
      await api.updateGrant(registration.key, grantId, { name });
      await this.#saveWithGrants(api, registration);
    });
  }

  /** Sends the server this browser's name in the background, if it has another. */
  syncName(): void {
    const name = this.settings.peek().browserName || defaultName();
    const isOutdated = (registration?: Registration) =>
      registration?.refused === false && registration.name !== name;
    if (!isOutdated(this.registration.peek())) return;
    this.#update(async (api, registration) => {
      if (!isOutdated(registration)) return;
      await api.renameBrowser(registration.key, name);
      await this.#save({ ...registration, name });
    }).catch((error: unknown) => console.info("FSB could not send this browser's name:", error));
  }

  /** Deletes the account on the server, and forgets the registration. */
  deleteTenant(): Promise<void> {
    return this.#update(async (api, { key, server }) => {
      await api.deleteTenant(key);
      await del(server);
      await this.load();
    });
  }

  cancelPairing(): Promise<void> {
    return this.#update(async (api, registration) => {
      await api.cancelPairing(registration.key);
      await this.#saveWithGrants(api, { ...registration, pairing: null });
    });
  }

  revoke(grantId: string): Promise<void> {
    return this.#update(async (api, registration) => {
      await api.revokeGrant(registration.key, grantId).catch((error: unknown) => {
        const isAlreadyGone = hasStatus(error, 404);
        if (!isAlreadyGone) throw error;
      });
      await this.#saveWithGrants(api, registration);
    });
  }

  revokeAll(): Promise<void> {
    return this.#update(async (api, registration) => {
      await api.cancelPairing(registration.key);
      await api.revokeAllGrants(registration.key);
      await this.#save({ ...registration, ...NO_ACCESS });
    });
  }

  rotateKey(): Promise<void> {
    return this.#update(async (api, registration) => {
      await this.#save({ ...registration, key: await api.rotateKey(registration.key) });
    });
  }

  /** Reloads the grants in the background. If the server cannot be reached, drops the expired ones. */
  refresh(): void {
    if (this.#isRefreshQueued || !this.isShared.peek()) return;
    this.#isRefreshQueued = true;
    const reload: Task = async (api, registration) => {
      try {
        await this.#saveWithGrants(api, registration);
      } catch (error) {
        // An expired pairing stays: only the server knows whether it became a grant.
        const grants = registration.grants.filter((grant) => !hasExpired(grant));
        await this.#save({ ...registration, grants });
        throw error;
      }
    };
    serialize(() => {
      this.#isRefreshQueued = false;
      return this.#withRegistration(reload);
    }).catch((error: unknown) => console.info("FSB could not refresh the device list:", error));
  }

  /** Refreshes, and resolves once that has worked or failed. */
  refreshed(): Promise<void> {
    this.refresh();
    return serialize(async () => undefined);
  }

  /** Refreshes if a grant or the pairing code has expired. */
  refreshIfExpired(): void {
    const registration = this.registration.peek();
    if ([registration?.pairing, ...(registration?.grants ?? [])].some((item) => item && hasExpired(item)))
      this.refresh();
  }

  /** Runs `#withRegistration` in its turn. */
  #update(task: Task): Promise<void> {
    return serialize(() => this.#withRegistration(task));
  }

  /** Runs a task if there is a registration, and marks it as refused if the server answers 401. */
  async #withRegistration(task: Task): Promise<void> {
    const registration = this.registration.value;
    if (!registration) return;
    try {
      await task(new Api(registration.server), registration);
    } catch (error) {
      if (!hasStatus(error, 401)) throw error;
      await this.#save({ ...registration, ...NO_ACCESS, refused: true });
      throw new Error("The server no longer knows this browser. Pair a dashboard to start again.");
    }
  }

  /** Runs a task, after registering this browser if the server does not know it, or sending its new name. */
  #registerAndRun<T>(task: Task<T>): Promise<T> {
    const { serverUrl: server, browserName, inviteCode } = this.settings.value;
    return serialize(async () => {
      const [api, name] = [new Api(server), browserName || defaultName()];
      const saved = Registration.safeParse(await get(server)).data;
      if (saved && (await api.isKeyValid(saved.key))) {
        if (saved.name !== name) await api.renameBrowser(saved.key, name);
        return task(api, { ...saved, name, refused: false });
      }
      const key = await api.register(name, inviteCode);
      const registration = { ...NO_ACCESS, server, key, name, refused: false, publicOrigin: server };
      await this.#save(registration);
      return task(api, registration);
    });
  }

  /**
   * Saves `registration` with the server's current grants, and drops a used or expired pairing code.
   * `linkId` names a grant just created as a link, so that it is not mistaken for a use of the code.
   */
  async #saveWithGrants(api: Api, registration: Registration, linkId?: string): Promise<void> {
    const isExpired = registration.pairing !== null && hasExpired(registration.pairing);
    // By the server's clock the code may still work, and must not become a grant unnoticed.
    if (isExpired) await api.cancelPairing(registration.key);
    const grants = await api.listGrants(registration.key);
    const knownIds = [linkId, ...registration.grants.map(({ id }) => id)];
    const isUsed = grants.some(({ id }) => !knownIds.includes(id));
    await this.#save({ ...registration, grants, pairing: isExpired || isUsed ? null : registration.pairing });
  }

  async #save(registration: Registration): Promise<void> {
    await set(registration.server, registration);
    if (registration.server === this.settings.value.serverUrl) this.#loaded.value = registration;
  }
}
