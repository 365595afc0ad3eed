// What a build consists of: the bundles that esbuild makes, and the files that are copied as they are.
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { runInThisContext } from "node:vm";
import { unshadowFormProperties } from "./form-properties.mjs";
import { writeGeoData } from "./geo-data.mjs";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

const COMMON = {
  absWorkingDir: ROOT,
  bundle: true,
  write: false,
  entryNames: "[name]",
  logLevel: "warning",
  loader: { ".ftl": "text" },
};
const MODULES = { format: "esm", splitting: true };
const SITE_BROWSERS = Object.entries(
  JSON.parse(readFileSync(join(ROOT, "web/ui/minimum-browsers.json"), "utf8")),
).map(([name, version]) => name.toLowerCase() + version);
const EXTENSION_BROWSERS = "chrome125";

/** The options that bundle the tool definitions for `evaluateTools`. */
export const TOOLS_OPTIONS = {
  ...COMMON,
  entryPoints: ["extension/background/tool-catalog.ts"],
  globalName: "tools",
};

/** Runs the bundled tool definitions in Node, and returns their module's exports. */
export const evaluateTools = ([{ text }]) =>
  runInThisContext(`(() => { ${text}; return tools; })()`, { filename: "tools.js", displayErrors: false });

function writeFile(path, contents) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, contents);
}

/** Lists the bundles of a build in `out`. Each has esbuild's `options`, and can `save` its output files. */
export function bundles(out) {
  const inFolder = (folder, options) => ({
    options: { ...COMMON, outdir: join(out, folder), ...options },
    save(files) {
      for (const file of files)
        writeFile(
          file.path,
          file.path === join(out, "extension/page.js") ? unshadowFormProperties(file.text) : file.contents,
        );
    },
  });
  return [
    inFolder("site", {
      ...MODULES,
      entryPoints: ["web/entries/*"],
      target: SITE_BROWSERS,
      // The server lets browsers keep files of this name for good.
      chunkNames: "chunk-[hash]",
    }),
    // A classic script, which every browser takes as a service worker.
    inFolder("site", { entryPoints: ["web/dashboard/push/service-worker.ts"], target: SITE_BROWSERS }),
    inFolder("extension", {
      ...MODULES,
      entryPoints: ["extension/entries/*.tsx"],
      target: EXTENSION_BROWSERS,
      chunkNames: "chunks/[hash]",
    }),
    // Content scripts cannot be modules, and the service worker cannot import on demand.
    inFolder("extension", {
      entryPoints: ["extension/entries/*.ts", "extension/entries/*.css"],
      target: EXTENSION_BROWSERS,
    }),
    // A web worker's CSP lets it import nothing, so each is one file. Mermaid is slow to bundle, so
    // the site and the extension share the result.
    {
      options: {
        ...COMMON,
        entryPoints: ["web/tasks/workers/*"],
        entryNames: "[name]-worker",
        outdir: out,
        target: SITE_BROWSERS,
      },
      save(files) {
        for (const { path, contents } of files)
          for (const folder of ["site", "extension"]) writeFile(join(out, folder, basename(path)), contents);
      },
    },
    {
      options: TOOLS_OPTIONS,
      save: (files) => writeFile(join(out, "data/tools.json"), JSON.stringify(evaluateTools(files).catalog)),
    },
  ];
}

export function copyStaticFiles(out) {
  cpSync(join(ROOT, "web/static"), join(out, "site"), { recursive: true });
  cpSync(join(ROOT, "extension/static"), join(out, "extension"), { recursive: true });
  // The bundled dashboard names the logo by its path on the site.
  cpSync(join(ROOT, "web/static/logo.svg"), join(out, "extension/assets/logo.svg"));
}

/** Clears an earlier build from `out`, and writes all that is not a bundle. */
export function startBuild(out) {
  for (const folder of ["site", "extension"]) rmSync(join(out, folder), { recursive: true, force: true });
  copyStaticFiles(out);
  writeGeoData(out);
}
