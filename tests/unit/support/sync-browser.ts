// A browser for sync tests: the real ledgers and merging, over items and storage in memory.
import { mergeMaps } from "../../../extension/background/features/site-maps/merge-maps";
import { Ledgers } from "../../../extension/background/features/sync/ledger";
import { synchronise } from "../../../extension/background/features/sync/replica";
import { SYNC_KINDS, type SyncApi, type SyncKind } from "../../../web/api/sync";

export class CutOff extends Error {}

/** `api` gives the server. Each kind's items are a Map, such as `memory`. */
export function syncBrowser(api: Pick<SyncApi, "pull" | "push">, storage = new Map(), server = "server") {
  const items = Object.fromEntries(SYNC_KINDS.map((kind) => [kind, new Map()]));
  const conflicts = [];
  /** The cursor of each pull. */
  const pulls = [];
  let stepsLeft = -1;
  const step = () => {
    if (stepsLeft-- === 0) throw new CutOff();
  };
  const request = async (send) => {
    step();
    const answer = await send();
    step();
    return answer;
  };
  const ledgers = new Ledgers(
    {
      get: async (key) => structuredClone(storage.get(key)),
      async set(key, value) {
        step();
        storage.set(key, structuredClone(value));
      },
    },
    server,
  );

  /** Syncs `kinds`. Step number `cutOffAt` fails, where a request, an answer and a write each are one. */
  async function sync(kinds: SyncKind[] = ["memory"], cutOffAt = -1): Promise<void> {
    stepsLeft = cutOffAt;
    for (const kind of kinds) {
      const own = items[kind];
      await synchronise({
        kind,
        ledgers,
        api: {
          pull: (...args) => request(() => pulls.push(args[1]) && api.pull(...args)),
          push: (...args) => request(() => api.push(...args)),
        },
        store: {
          all: async () => new Map(own),
          get: async (id) => own.get(id),
          accept: async (id, value) => (value === null ? void own.delete(id) : own.set(id, value).get(id)),
        },
        merge: kind === "maps" ? mergeMaps : undefined,
        onConflict: async (id, mine) => void conflicts.push({ kind, id, mine }),
      });
    }
  }
  return {
    ...(items as Record<SyncKind, Map<string, unknown>>),
    api,
    conflicts,
    pulls,
    ledgers,
    storage,
    sync,
  };
}
