// Keeps a development build up to date. It is not minified, and has no Brotli copies to go stale.
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { context } from "esbuild";
import { bundles, copyStaticFiles, startBuild } from "./bundles.mjs";
import { modifiedTimes } from "./modified-times.mjs";

/** Polling sees every way in which editors and git replace files, on every system. */
const POLL_MS = 150;

/** Gives a function that builds one bundle again if it uses a changed file, and says if that worked. */
async function incremental({ options, save }) {
  const builder = await context({ ...options, metafile: true });
  /** Unknown until a build has worked. */
  let inputs;
  const entryFolders = options.entryPoints.map((pattern) => dirname(pattern));
  return async (changed) => {
    if (inputs && !changed.some((file) => file in inputs || entryFolders.includes(dirname(file))))
      return true;
    inputs = undefined;
    try {
      const { outputFiles, metafile } = await builder.rebuild();
      save(outputFiles);
      inputs = metafile.inputs;
    } catch (error) {
      // esbuild has printed its own errors.
      if (!error.errors) console.error(error);
    }
    return inputs !== undefined;
  };
}

/** Builds into `out` now and after each save. Yields the files that changed, and whether the build worked. */
export async function* watchBuilds(out, signal) {
  startBuild(out);
  const rebuilds = await Promise.all(bundles(out).map(incremental));
  for (let before = new Map(); !signal.aborted; await sleep(POLL_MS)) {
    const now = modifiedTimes(["web", "extension"]);
    const files = [...new Set([...before.keys(), ...now.keys()])];
    const changed = files.filter((file) => before.get(file) !== now.get(file));
    before = now;
    if (changed.length === 0) continue;
    copyStaticFiles(out);
    const results = await Promise.all(rebuilds.map((rebuild) => rebuild(changed)));
    yield { changed, isBuilt: results.every(Boolean) };
  }
}
