// Records which notes came by sync and are not accepted in this browser, since a server could have written them.
import * as z from "zod/mini";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import { StoredMemory } from "./entry";
import { isNote } from "./notes";

const Entries = z.array(z.tuple([z.string(), z.enum(["waiting", "declined"])]));
type State = z.infer<typeof Entries>[number][1];

export class SyncedNotes {
  static async load(): Promise<SyncedNotes> {
    return new SyncedNotes(await loadStored("local", "syncedNotes", withDefault(Entries, [])));
  }

  private constructor(private readonly stored: Stored<z.infer<typeof Entries>>) {}

  /** Returns the state of each unconfirmed note, by id. */
  states(): Map<string, State> {
    return new Map(this.stored.peek());
  }

  /** Sets the state of notes. Without one they count as the owner's. */
  async set(ids: string[], state?: State): Promise<void> {
    const states = this.states();
    if (!state && !ids.some((id) => states.has(id))) return;
    for (const id of ids) state ? states.set(id, state) : states.delete(id);
    await this.stored.save([...states]);
  }

  /** Marks a synced value that is a new or changed note. Call it before storing the value. */
  async markIfChanged(id: string, before: StoredMemory | undefined, value: unknown): Promise<void> {
    const after = StoredMemory.safeParse(value).data;
    if (!after || !isNote(after)) return;
    const isSame = before && isNote(before) && before.text === after.text && before.domain === after.domain;
    if (!isSame) await this.set([id], "waiting");
  }
}
