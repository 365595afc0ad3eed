// Reads the extension's tool definitions in Node. Run by itself, it writes the reference in the docs.
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { runInThisContext } from "node:vm";
import { build } from "esbuild";

const near = (path) => fileURLToPath(new URL(path, import.meta.url));

export async function loadTools() {
  const entryPoints = [near("../extension/background/tool-catalog.ts")];
  const { outputFiles } = await build({ entryPoints, bundle: true, globalName: "tools", write: false });
  return runInThisContext(`${outputFiles[0].text}; tools`, { filename: "tools.js", displayErrors: false });
}

if (process.argv[1] === near("tools.mjs"))
  writeFileSync(near("../docs/tool-reference.md"), (await loadTools()).reference());
