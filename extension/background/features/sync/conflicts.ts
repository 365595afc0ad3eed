// Keeps the local edits that lost to another browser's, until the owner restores or drops them.
import * as z from "zod/mini";
import { SYNC_KINDS, type SyncKind } from "../../../../web/api/sync";
import { toLine } from "../../../../web/util/text";
import { Collection } from "../../platform/collection";
import { type Difference, differences } from "./differences";
import type { MergeTarget } from "./merge";

const MAX_DIFFERENCES = 20;
const MAX_TITLE_CHARS = 100;

/** `item` is the item's id, and `mine` this browser's value. `theirs` is what replaced it, if the two were merged. */
const Conflict = z.object({
  kind: z.enum(SYNC_KINDS),
  item: z.string(),
  mine: z.unknown(),
  theirs: z.optional(z.unknown()),
  at: z.number(),
});
type Conflict = z.infer<typeof Conflict>;

/** The field that names an item: a map's, a memory's, a session's or a recording's. */
const Title = z.union([
  z.pipe(
    z.object({ map: z.object({ domain: z.string() }) }),
    z.transform(({ map }) => map.domain),
  ),
  z.pipe(
    z.object({ text: z.string() }),
    z.transform(({ text }) => text),
  ),
  z.pipe(
    z.object({ task: z.string() }),
    z.transform(({ task }) => task),
  ),
  z.pipe(
    z.object({ title: z.string() }),
    z.transform(({ title }) => title),
  ),
]);

/** A conflict as the options page shows it. */
export interface ConflictView extends Pick<Conflict, "kind" | "item" | "at"> {
  id: string;
  title: string;
  /** The side that has no such item. */
  deletedBy?: "mine" | "current";
  /** What restoring this browser's side would change now. */
  differences: Difference[];
  moreDifferences: number;
}

export class Conflicts {
  readonly #conflicts = new Collection("conflicts", Conflict);

  constructor(private readonly sources: Record<SyncKind, Pick<MergeTarget, "store" | "merge">>) {}

  add(conflict: Omit<Conflict, "at">): Promise<void> {
    return this.#conflicts.put(crypto.randomUUID(), { ...conflict, at: Date.now() });
  }

  async count(): Promise<number> {
    return (await this.#conflicts.list()).length;
  }

  async list(): Promise<ConflictView[]> {
    const conflicts = (await this.#conflicts.list()).sort((a, b) => b.at - a.at);
    return Promise.all(
      conflicts.map(async (conflict): Promise<ConflictView> => {
        const { id, kind, item, at } = conflict;
        const { mine, current } = await this.#sides(conflict);
        const all = differences(mine, current).filter(({ path }) => path.join() !== "updatedAt");
        return {
          ...{ id, kind, item, at },
          title: toLine(Title.safeParse(current ?? mine).data || item, MAX_TITLE_CHARS),
          deletedBy: mine === null ? "mine" : current === null ? "current" : undefined,
          differences: all.slice(0, MAX_DIFFERENCES),
          moreDifferences: Math.max(0, all.length - MAX_DIFFERENCES),
        };
      }),
    );
  }

  /** Resolves a conflict, by restoring this browser's side or by dropping it. */
  async resolve(id: string, keepsMine: boolean): Promise<void> {
    const conflict = await this.#conflicts.get(id);
    if (conflict && keepsMine)
      await this.sources[conflict.kind].store.accept(conflict.item, (await this.#sides(conflict)).mine);
    await this.#conflicts.put(id, null);
  }

  /** Returns the item as it is, and as restoring would make it: later edits to its other fields stay. */
  async #sides({ kind, item, mine, theirs }: Conflict): Promise<{ mine: unknown; current: unknown }> {
    const { store, merge } = this.sources[kind];
    const current = (await store.get(item)) ?? null;
    return { current, mine: merge && theirs && current ? merge(theirs, mine, current, "mine") : mine };
  }
}
