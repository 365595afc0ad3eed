// Stores the sessions that have ended. Each is signed by this browser, unless it came by sync.
import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import * as z from "zod/mini";
import { jsonBytes } from "../../../../web/util/bytes";
import { isSameValue } from "../../../shared/merge-values";
import { Collection } from "../../platform/collection";
import { loadKey } from "../../platform/key-store";
import type { SyncSource } from "../sync/sync";
import { manifestHashOf } from "./manifest";
import {
  MAX_SESSION_BYTES,
  MAX_SESSIONS,
  Session,
  type SessionSummary,
  summarise,
  trimToLimits,
} from "./session";

const StoredSession = z.object({ session: Session, signature: z.optional(z.string()) });
type StoredSession = z.infer<typeof StoredSession>;

const signedBytes = (session: Session) => new TextEncoder().encode(manifestHashOf(session));

export class SessionStore {
  readonly deleteListeners = new Set<(id: string) => void>();
  readonly #sessions = new Collection("history", StoredSession);
  #summaries: Promise<Map<string, SessionSummary>> | undefined;

  readonly syncSource: SyncSource = {
    changes: this.#sessions.changes,
    store: {
      all: async () => {
        const all = [...(await this.#sessions.all())].map(([id, one]) => [id, this.#forSync(one)] as const);
        return new Map(all.filter(([, session]) => session));
      },
      get: async (id) => this.#forSync(await this.#sessions.get(id)),
      accept: async (id, value) => {
        const session = Session.safeParse(value).data;
        const isUsable =
          session?.id === id && session.status !== "running" && jsonBytes(session) <= MAX_SESSION_BYTES;
        if (value === null) await this.remove(id);
        else if (isUsable) await this.#put({ session: { ...session, isSynced: true } });
        return this.#forSync(await this.#sessions.get(id));
      },
    },
  };

  /** Sync never sees a session that `isSyncable` refuses. */
  constructor(private readonly isSyncable: (session: Session) => boolean) {}

  /** Lists the sessions without their steps, newest first. */
  async list(): Promise<SessionSummary[]> {
    return [...(await this.#loadSummaries()).values()].sort((a, b) => b.startTime - a.startTime);
  }

  async get(id: string): Promise<Session | undefined> {
    return (await this.#sessions.get(id))?.session;
  }

  /** Whether this browser signed exactly these steps. */
  async verify(session: Session): Promise<boolean> {
    const { signature } = (await this.#sessions.get(session.id)) ?? {};
    if (signature === undefined) return false;
    const key = await loadKey("sessions");
    return crypto.subtle.verify("HMAC", key, hexToBytes(signature), signedBytes(session));
  }

  /** Signs and stores a session that ended in this browser. */
  async add(session: Session): Promise<void> {
    const signature = await crypto.subtle.sign("HMAC", await loadKey("sessions"), signedBytes(session));
    await this.#put({ session, signature: bytesToHex(new Uint8Array(signature)) });
  }

  /** Stores again each session that `change` changes. Only one whose signature held is signed again. */
  async rewrite(change: (session: Session) => Session): Promise<void> {
    for (const { session } of await this.#sessions.list()) {
      const changed = change(session);
      if (isSameValue(changed, session)) continue;
      const trimmed = trimToLimits(changed);
      await ((await this.verify(session)) ? this.add(trimmed) : this.#put({ session: trimmed }));
    }
  }

  async remove(id: string): Promise<void> {
    (await this.#loadSummaries()).delete(id);
    await this.#sessions.put(id, null);
    for (const listener of this.deleteListeners) listener(id);
  }

  #forSync(stored: StoredSession | undefined): Session | undefined {
    return stored && this.isSyncable(stored.session) ? { ...stored.session, isSynced: undefined } : undefined;
  }

  /** Returns the summaries by id. They are read only once, since whole sessions are large. */
  #loadSummaries(): Promise<Map<string, SessionSummary>> {
    this.#summaries ??= this.#sessions
      .list()
      .then((all) => new Map(all.map(({ id, session }) => [id, summarise(session)])));
    return this.#summaries;
  }

  /** Stores a session. Past `MAX_SESSIONS`, those that ended first are deleted. */
  async #put(stored: StoredSession): Promise<void> {
    (await this.#loadSummaries()).set(stored.session.id, summarise(stored.session));
    await this.#sessions.put(stored.session.id, stored);
    const latestFirst = (await this.list()).sort((a, b) => (b.endTime ?? 0) - (a.endTime ?? 0));
    for (const { id } of latestFirst.slice(MAX_SESSIONS)) await this.remove(id);
  }
}
