// Bundles the site and the extension: `node web/build.mjs OUT` writes OUT/site, OUT/extension,
// and OUT/data for the server's own use.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { brotliCompressSync, constants } from "node:zlib";
import { build } from "esbuild";
import { writePlaces } from "./places.mjs";
import { loadTools } from "./tools.mjs";

const root = resolve(dirname(fileURLToPath(import.meta.url)), "..");
const out = resolve(process.argv[2] ?? "dist");

/** Each file in a part's `entries` folder becomes a bundle; its `static` folder is copied as it is. */
const parts = [
  {
    from: "web",
    to: "site",
    target: ["chrome111", "firefox115", "safari16.4"],
    // The server lets browsers keep files of this name for good.
    chunkNames: "chunk-[hash]",
    isModule: () => true,
  },
  {
    from: "extension",
    to: "extension",
    target: "chrome125",
    chunkNames: "chunks/[hash]",
    // Content scripts cannot be modules, and the service worker cannot import on demand.
    isModule: (name) => name.endsWith(".tsx"),
  },
];

for (const { from, to, isModule, ...options } of parts) {
  const [entries, files, outdir] = [join(root, from, "entries"), join(root, from, "static"), join(out, to)];
  rmSync(outdir, { recursive: true, force: true });
  mkdirSync(outdir, { recursive: true });
  if (existsSync(files)) cpSync(files, outdir, { recursive: true });
  const bundle = (splitting) =>
    build({
      ...options,
      absWorkingDir: root,
      entryPoints: readdirSync(entries)
        .filter((name) => isModule(name) === splitting)
        .map((name) => join(entries, name)),
      outdir,
      format: splitting ? "esm" : "iife",
      splitting,
      bundle: true,
      minify: true,
      logLevel: "warning",
    });
  await Promise.all([bundle(true), bundle(false)]);
}

// A worker's CSP lets it import nothing, so each is one file. Mermaid is slow to bundle, so it is done once.
const workers = join(root, "web/tasks/workers");
const { outputFiles } = await build({
  entryPoints: readdirSync(workers).map((name) => join(workers, name)),
  entryNames: "[name]-worker",
  outdir: out,
  target: parts[0].target,
  bundle: true,
  minify: true,
  write: false,
  logLevel: "warning",
});
for (const { path, contents } of outputFiles)
  for (const { to } of parts) writeFileSync(join(out, to, basename(path)), contents);

writePlaces(out);
writeFileSync(join(out, "data", "tools.json"), JSON.stringify((await loadTools()).catalog));

for (const name of readdirSync(join(out, "site")).filter((name) => /\.(js|css|json|svg)$/.test(name))) {
  const file = join(out, "site", name);
  const params = { [constants.BROTLI_PARAM_QUALITY]: 9 };
  writeFileSync(`${file}.br`, brotliCompressSync(readFileSync(file), { params }));
}
