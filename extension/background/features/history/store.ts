// The sessions that have ended, each signed by this browser unless it came by sync.
import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import * as z from "zod/mini";
import { Collection } from "../../platform/collection";
import { loadKey } from "../../platform/key-store";
import type { Source } from "../sync/sync";
import { hashOf } from "./manifest";
import { bytesOf, MAX_SESSION_BYTES, MAX_SESSIONS, Session, type Summary, summarise } from "./session";

const Kept = z.object({ session: Session, signature: z.optional(z.string()) });
type Kept = z.infer<typeof Kept>;

export class Store {
  readonly #kept = new Collection("history", Kept);
  /** Read once, since whole sessions are large. */
  #summaries: Promise<Map<string, Summary>> | undefined;

  readonly source: Source = {
    changes: this.#kept.changes,
    shelf: {
      all: async () => {
        const all = (await this.#kept.list()).map((kept) => [kept.id, this.#portable(kept)] as const);
        return new Map(all.filter(([, session]) => session));
      },
      get: async (id) => this.#portable(await this.#kept.get(id)),
      accept: async (id, value) => {
        const session = Session.safeParse(value).data;
        if (value === null) await this.remove(id);
        else if (session?.id === id && session.status !== "running" && bytesOf(session) <= MAX_SESSION_BYTES)
          await this.#put({ session: { ...session, isSynced: true } });
        return this.#portable(await this.#kept.get(id));
      },
    },
  };

  /** To sync, a session that is not shared does not exist. */
  constructor(readonly isShared: (session: Session) => boolean) {}

  /** Newest first. */
  async list(): Promise<Summary[]> {
    return [...(await this.#index()).values()].sort((a, b) => b.startTime - a.startTime);
  }

  async get(id: string): Promise<Session | undefined> {
    return (await this.#kept.get(id))?.session;
  }

  /** Whether this browser signed exactly these steps. */
  async verify(session: Session): Promise<boolean> {
    const { signature } = (await this.#kept.get(session.id)) ?? {};
    const [key, hash] = await this.#toSign(session);
    return signature !== undefined && crypto.subtle.verify("HMAC", key, hexToBytes(signature), hash);
  }

  async add(session: Session): Promise<void> {
    const signature = await crypto.subtle.sign("HMAC", ...(await this.#toSign(session)));
    await this.#put({ session, signature: bytesToHex(new Uint8Array(signature)) });
  }

  async remove(id: string): Promise<void> {
    (await this.#index()).delete(id);
    await this.#kept.put(id, null);
  }

  #portable(kept: Kept | undefined): Session | undefined {
    return kept && this.isShared(kept.session) ? { ...kept.session, isSynced: undefined } : undefined;
  }

  async #toSign(session: Session): Promise<[CryptoKey, BufferSource]> {
    return [await loadKey("sessions"), new TextEncoder().encode(hashOf(session))];
  }

  #index(): Promise<Map<string, Summary>> {
    this.#summaries ??= this.#kept
      .list()
      .then((all) => new Map(all.map(({ id, session }) => [id, summarise(session)])));
    return this.#summaries;
  }

  async #put(kept: Kept): Promise<void> {
    (await this.#index()).set(kept.session.id, summarise(kept.session));
    await this.#kept.put(kept.session.id, kept);
    const byEnd = (await this.list()).sort((a, b) => (b.endTime ?? 0) - (a.endTime ?? 0));
    for (const { id } of byEnd.slice(MAX_SESSIONS)) await this.remove(id);
  }
}
