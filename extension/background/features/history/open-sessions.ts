// Stores the sessions that are still open. Each is a first record, and the changes that were appended to it.
import { createStore, entries, promisifyRequest, set } from "idb-keyval";
import { notifyUi } from "../../platform/ui-revision";
import { MAX_ORIGINS, type Session, type SessionStep, trimUrls } from "./session";

/** What is added to a session: fields that replace its own, steps, and the places that it has been. */
export interface SessionChange {
  fields?: Partial<Omit<Session, "id" | "steps" | "urls" | "origins">>;
  steps?: SessionStep[];
  urls?: string[];
  origins?: string[];
}

export function applyChange(
  session: Session,
  { fields, steps = [], urls = [], origins = [] }: SessionChange,
): Session {
  return {
    ...session,
    ...fields,
    steps: [...session.steps, ...steps],
    urls: trimUrls([...new Set([...session.urls, ...urls].reverse())].reverse()),
    origins: [...new Set([...session.origins, ...origins])].slice(0, MAX_ORIGINS),
  };
}

/** A session's first record is under its id. Its changes are under `[id, 1]`, `[id, 2]` and so on. */
type Key = string | [id: string, index: number];

export class OpenSessions {
  readonly #store = createStore("open-sessions", "open-sessions");
  /** What is stored, with the changes applied. */
  readonly #sessions = new Map<string, { session: Session; lastIndex: number }>();

  static async load(): Promise<OpenSessions> {
    const open = new OpenSessions();
    // IndexedDB sorts strings before arrays, so each first record comes before its changes.
    for (const [key, value] of await entries<Key, unknown>(open.#store)) {
      if (typeof key === "string") open.#sessions.set(key, { session: value as Session, lastIndex: 0 });
      else open.#apply(...key, value as SessionChange);
    }
    return open;
  }

  get(id: string): Session | undefined {
    return this.#sessions.get(id)?.session;
  }

  list(): Session[] {
    return [...this.#sessions.values()].map(({ session }) => session);
  }

  /** Writes only the change. */
  async append(id: string, change: SessionChange): Promise<void> {
    const open = this.#sessions.get(id);
    if (!open) return;
    const index = open.lastIndex + 1;
    await set([id, index], change, this.#store);
    this.#apply(id, index, change);
    notifyUi();
  }

  /** Replaces all that is stored of a session in one transaction, or deletes it for null. */
  async replace(id: string, session: Session | null): Promise<void> {
    await this.#store("readwrite", (store) => {
      store.delete(IDBKeyRange.bound([id, 0], [id, Number.POSITIVE_INFINITY]));
      if (session) store.put(session, id);
      else store.delete(id);
      return promisifyRequest(store.transaction);
    });
    if (session) this.#sessions.set(id, { session, lastIndex: 0 });
    else this.#sessions.delete(id);
    notifyUi();
  }

  #apply(id: string, lastIndex: number, change: SessionChange): void {
    const session = this.get(id);
    if (session) this.#sessions.set(id, { session: applyChange(session, change), lastIndex });
  }
}
