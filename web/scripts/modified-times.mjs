// Tells when files were last saved.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./bundles.mjs";

/** Maps each file at or under `paths`, which start at the project's root, to the time of its last change. */
export function modifiedTimes(paths) {
  const entriesAt = (path) => {
    // An editor's temporary file may be gone by now.
    const stats = statSync(join(ROOT, path), { throwIfNoEntry: false });
    if (!stats) return [];
    if (!stats.isDirectory()) return [[path, stats.mtimeMs]];
    return readdirSync(join(ROOT, path)).flatMap((name) => entriesAt(`${path}/${name}`));
  };
  return new Map(paths.flatMap(entriesAt));
}
