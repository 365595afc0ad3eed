// Manages this browser's registration with its server: the device key, the grants and the pairing code.
//
// The registration is stored under the server's URL in IndexedDB, which content scripts cannot open. Every
// request takes both key and address from one record, so a key is never sent to another server.
// A key that is replaced is kept among the earlier keys.
import { computed, type ReadonlySignal, signal } from "@preact/signals-core";
import { del, set } from "idb-keyval";
import { Api, ApiError, type CreateLinkRequest, type Grant, type ShareLink } from "../../../web/api/client";
import { type GrantRecord, newLink, newLinkSecret, withLinkKey } from "../../../web/relay/encryption/keys";
import type { Scope } from "../../../web/relay/protocol/messages";
import type { Settings } from "../../shared/settings";
import { forgetKeys, keepKey } from "./earlier-keys";
import { IssuedGrants, termsOf } from "./issued-grants";
import { addRevocations, pendingRevocations, removeRevocations } from "./pending-revocations";
import {
  ACCEPTED,
  type FoundKey,
  findKey,
  keysBut,
  NO_ACCESS,
  newRegistration,
  type Registration,
  storedKey,
  storedRegistration,
} from "./registration";

type Task<T = void> = (api: Api, registration: Registration) => Promise<T>;

const SUSPENDED_MESSAGE = "The server’s operator has suspended this account. Ask them to resume it.";
const hasExpired = ({ expiresAt }: { expiresAt: string }): boolean => Date.parse(expiresAt) <= Date.now();
const idsOf = (grants: Grant[]): string[] => grants.map(({ id }) => id);
const hasStatus = (error: unknown, status: number) => error instanceof ApiError && error.status === status;
const isSuspension = (error: unknown) => error instanceof ApiError && error.code === "suspended";
/** Whether a request failed because the server does not know the key, or has suspended its tenant. */
export const isKeyRefusal = (error: unknown): boolean => hasStatus(error, 401) || isSuspension(error);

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
  /** Whether there is a grant or a pairing code. Only then does the extension keep a socket to the server. */
  readonly isShared: ReadonlySignal<boolean> = computed(() =>
    Boolean(this.registration.value?.pairing ?? this.registration.value?.grants.length),
  );
  /** Whether this browser has a key that the server has not rejected. */
  readonly isRegistered: ReadonlySignal<boolean> = computed(() => this.registration.value?.refused === false);
  /** Whether the server last refused the key, as unknown or as suspended. */
  readonly isRefused: ReadonlySignal<boolean> = computed(() =>
    Boolean(this.registration.value?.refused || this.registration.value?.suspended),
  );
  readonly issued = new IssuedGrants();
  #isRefreshQueued = false;

  constructor(private readonly settings: ReadonlySignal<Settings>) {}

  /** Loads the stored registration for the server in the settings. */
  async load(): Promise<void> {
    const server = this.settings.value.serverUrl;
    const saved = await storedRegistration(server);
    if (saved) await this.issued.load(saved);
    if (server === this.settings.value.serverUrl) this.#loaded.value = saved;
  }

  /** This browser's own record of a grant. It counts only while the server lists it, and so the owner sees it. */
  recordOf(grantId: string): GrantRecord | undefined {
    const { server = "", grants = [] } = this.registration.value ?? {};
    return grants.some(({ id }) => id === grantId) ? this.issued.get(server, grantId) : undefined;
  }

  /** Creates a pairing code, which then appears in `registration`. */
  async pair(scope: Scope): Promise<void> {
    await this.#registerAndRun(async (api, registration) => {
      const made = await api.generatePairing(registration.key, scope);
      const pairing = { ...made, scope, url: withLinkKey(made.url, newLinkSecret()) };
      // Listed afterwards, so that any grant that appears later can only come from this pairing.
      const grants = await api.listGrants(registration.key);
      await this.#save({ ...registration, pairing, grants, publicOrigin: new URL(pairing.url).origin });
    });
  }

  /** Creates a link or an agent token, which gives access without a pairing code. */
  createLink(request: CreateLinkRequest, isPlain = false): Promise<ShareLink> {
    return this.#registerAndRun(async (api, registration) => {
      const link = await this.#issueLink(api, registration, request, isPlain);
      await this.#saveWithGrants(api, { ...registration, publicOrigin: new URL(link.url).origin }, link.id);
      return link;
    });
  }

  /** Runs a request that makes an agent's grant, and records it without taking it for a use of the pairing code. */
  addAgent(create: () => Promise<Grant>, ttlSeconds: number): Promise<Grant> {
    return serialize(async () => {
      const grant = await create();
      await this.#withRegistration(async (api, registration) => {
        await this.issued.add(api.server, grant.id, { kind: "plain", ...termsOf("agent", ttlSeconds) });
        await this.#saveWithGrants(api, registration, grant.id);
      });
      return grant;
    });
  }

  /** Creates a help link. An agent asks for it, not the owner, so this never registers the browser. */
  async createHelpLink(name: string, ttlSeconds: number, isPlain: boolean): Promise<ShareLink> {
    let link: ShareLink | undefined;
    await this.#update(async (api, registration) => {
      link = await this.#issueLink(api, registration, { name, ttlSeconds, scope: "help" }, isPlain);
      await this.#saveWithGrants(api, registration, link.id);
    });
    if (!link) throw new Error("This browser is not registered with that server.");
    return link;
  }

  /** Registers this browser, unless the server knows it. Call it only for what the owner asked for. */
  async ensureRegistered(): Promise<void> {
    await this.#registerAndRun((_, registration) => this.#save(registration));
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

  /** Deletes the account on the server, and forgets the registration and its grants. */
  deleteTenant(): Promise<void> {
    return this.#update(async (api, { key, server, grants }) => {
      await api.deleteTenant(key);
      await this.issued.remove(server, idsOf(grants));
      await forgetKeys(server, key);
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

  /** Notes that the owner has seen a device's number on that device. */
  confirm(grantId: string, number: string): Promise<void> {
    return this.issued.update(this.settings.peek().serverUrl, grantId, (record) =>
      record.kind === "encrypted" && record.number === number ? { ...record, isVerified: true } : record,
    );
  }

  /** Ends a grant here at once, and then on the server. If that fails, the next refresh tries again. */
  async revoke(grantId: string): Promise<void> {
    await this.#revokeHere([grantId]);
    return this.#update((api, registration) => this.#saveWithGrants(api, registration));
  }

  async revokeAll(): Promise<void> {
    const grantIds = idsOf(this.registration.peek()?.grants ?? []);
    await this.#revokeHere(grantIds);
    return this.#update(async (api, registration) => {
      await api.cancelPairing(registration.key);
      await api.revokeAllGrants(registration.key);
      await removeRevocations(api.server, grantIds);
      await this.#save({ ...registration, ...NO_ACCESS });
    });
  }

  /** Refreshes if the server has missed a revocation, or has refused the key. Call it when it answers again. */
  async catchUp(): Promise<void> {
    const pending = await pendingRevocations(this.settings.peek().serverUrl);
    if (pending.length > 0 || this.isRefused.peek()) this.refresh();
  }

  rotateKey(): Promise<void> {
    return this.#update(async (api, registration) => {
      await this.#rotate(api, registration);
    });
  }

  /** Whether the server knows an earlier key too, which is then another account's. */
  async hasOtherAccount(): Promise<boolean> {
    const [api, key] = await this.credentials();
    return (await findKey(api, await keysBut(api.server, key))) !== undefined;
  }

  /** Changes to the other account that was used longest ago. The present key is kept. */
  switchAccount(): Promise<void> {
    return this.#update(async (api, { server, key }) => {
      const other = await findKey(api, await keysBut(server, key));
      if (!other) throw new Error("The server knows no other account of this browser.");
      await this.#useKey(api, other);
    });
  }

  /** Reloads the grants in the background. If the server cannot be reached, drops the expired ones. */
  refresh(): void {
    if (this.isShared.peek() || this.isRefused.peek()) this.checkKey();
  }

  /** Like `refresh`, but also while nothing is shared. Call it when the server has refused the key. */
  checkKey(): void {
    if (this.#isRefreshQueued) return;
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

  async #revokeHere(grantIds: string[]): Promise<void> {
    const { serverUrl } = this.settings.peek();
    await this.issued.remove(serverUrl, grantIds);
    await addRevocations(serverUrl, grantIds);
  }

  async #sendRevocations(api: Api, key: string): Promise<void> {
    for (const grantId of await pendingRevocations(api.server)) {
      await api.revokeGrant(key, grantId).catch((error: unknown) => {
        const isAlreadyGone = hasStatus(error, 404);
        if (!isAlreadyGone) throw error;
      });
      await removeRevocations(api.server, [grantId]);
    }
  }

  /** Has the server make a link, and records it. An encrypted link's address gets its key. */
  async #issueLink(
    api: Api,
    { key }: Registration,
    request: CreateLinkRequest,
    isPlain: boolean,
  ): Promise<ShareLink> {
    const link = await api.createShareLink(key, request);
    const terms = termsOf(request.scope ?? "view", request.ttlSeconds);
    const keyed = isPlain || terms.scope === "agent" ? undefined : newLink(terms);
    await this.issued.add(api.server, link.id, keyed?.record ?? { kind: "plain", ...terms });
    return keyed ? { ...link, url: withLinkKey(link.url, keyed.key) } : link;
  }

  /** Runs `#withRegistration` in its turn. */
  #update(task: Task): Promise<void> {
    return serialize(() => this.#withRegistration(task));
  }

  /** Runs a task if there is a registration. If the server refuses the key, notes that or finds another. */
  async #withRegistration(task: Task): Promise<void> {
    const registration = this.registration.value;
    if (!registration) return;
    const api = new Api(registration.server);
    try {
      await task(api, registration);
    } catch (error) {
      if (!isKeyRefusal(error)) throw error;
      // The task may have saved something before it failed.
      const latest = (await storedRegistration(api.server)) ?? registration;
      if (isSuspension(error)) {
        await this.#save({ ...latest, refused: false, suspended: true });
        throw new Error(SUSPENDED_MESSAGE);
      }
      await this.#save({ ...latest, ...NO_ACCESS, refused: true, suspended: false });
      const earlier = await findKey(api, (await keysBut(api.server, latest.key)).reverse());
      if (!earlier)
        throw new Error("The server no longer knows this browser. Pair a dashboard to start again.");
      await this.#useKey(api, earlier);
      // The task is not repeated, since it may have been meant for another account.
      throw new Error(
        "The server’s data has changed, and this browser is back on an earlier key. Try again.",
      );
    }
  }

  /** Runs a task, after registering this browser if the server knows none of its keys, or sending its new name. */
  #registerAndRun<T>(task: Task<T>): Promise<T> {
    const { serverUrl: server, browserName, inviteCode } = this.settings.value;
    return serialize(async () => {
      const [api, name] = [new Api(server), browserName || defaultName()];
      const registration =
        (await this.#findRegistration(api)) ?? (await this.#register(api, name, inviteCode));
      if (registration.suspended) throw new Error(SUSPENDED_MESSAGE);
      if (registration.name !== name) await api.renameBrowser(registration.key, name);
      return task(api, { ...registration, name });
    });
  }

  /** Returns the registration for the most recently used key that the server knows. */
  async #findRegistration(api: Api): Promise<Registration | undefined> {
    const key = await storedKey(api.server);
    const earlier = (await keysBut(api.server, key)).reverse();
    const found = await findKey(api, key ? [{ key }, ...earlier] : earlier);
    if (!found) return undefined;
    const saved = await storedRegistration(api.server);
    if (saved?.key !== found.key || saved.refused) return this.#useKey(api, found);
    return this.#save({ ...saved, suspended: found.suspended });
  }

  async #register(api: Api, name: string, inviteCode: string): Promise<Registration> {
    return this.#save(newRegistration(api.server, await api.register(name, inviteCode), name));
  }

  /** Makes a key that the server knows the present one, with its grants. */
  async #useKey(api: Api, { key, rotatedTo, suspended }: FoundKey): Promise<Registration> {
    const registration = newRegistration(api.server, key);
    if (suspended) return this.#save({ ...registration, suspended });
    const { publicOrigin } = (await storedRegistration(api.server)) ?? registration;
    const restored = { ...registration, publicOrigin, grants: await api.listGrants(key) };
    // A restore has brought back a key that the owner wanted to stop working.
    return rotatedTo ? this.#rotate(api, restored) : this.#save(restored);
  }

  async #rotate(api: Api, registration: Registration): Promise<Registration> {
    const rotated = await this.#save({ ...registration, key: await api.rotateKey(registration.key) });
    await keepKey(api.server, { key: registration.key, rotatedTo: rotated.key });
    return rotated;
  }

  /**
   * Saves `registration` with the server's current grants, and drops a used or expired pairing code.
   * `linkId` names a grant just created as a link, so that it is not mistaken for a use of the code.
   */
  async #saveWithGrants(api: Api, registration: Registration, linkId?: string): Promise<void> {
    await this.#sendRevocations(api, registration.key);
    const isExpired = registration.pairing !== null && hasExpired(registration.pairing);
    // By the server's clock the code may still work, and must not become a grant unnoticed.
    if (isExpired) await api.cancelPairing(registration.key);
    const grants = await api.listGrants(registration.key);
    const knownIds = [linkId, ...idsOf(registration.grants)];
    const isUsed = grants.some(({ id }) => !knownIds.includes(id));
    const pairing = isExpired || isUsed ? null : registration.pairing;
    await this.#save({ ...registration, ...ACCEPTED, grants, pairing });
  }

  async #save(registration: Registration): Promise<Registration> {
    const previous = await storedKey(registration.server);
    if (previous && previous !== registration.key) await keepKey(registration.server, { key: previous });
    await this.issued.reconcile(await storedRegistration(registration.server), registration);
    await set(registration.server, registration);
    if (registration.server === this.settings.value.serverUrl) this.#loaded.value = registration;
    return registration;
  }
}
