// The build that ships: minified, with a Brotli copy of each of the site's text files.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, constants } from "node:zlib";
import { build } from "esbuild";
import { bundles, startBuild } from "./bundles.mjs";

const BROTLI = { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } };

export async function buildRelease(out) {
  startBuild(out);
  await Promise.all(
    bundles(out).map(async ({ options, save }) =>
      save((await build({ ...options, minify: true })).outputFiles),
    ),
  );
  for (const name of readdirSync(join(out, "site")).filter((name) => /\.(js|css|json|svg)$/.test(name))) {
    const file = join(out, "site", name);
    writeFileSync(`${file}.br`, brotliCompressSync(readFileSync(file), BROTLI));
  }
}
