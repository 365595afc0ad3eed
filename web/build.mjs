// Builds the web code for release: `node web/build.mjs OUT` writes OUT/site, OUT/extension, and
// OUT/data for the server's own use.
import { resolve } from "node:path";
import { buildRelease } from "./scripts/release.mjs";

await buildRelease(resolve(process.argv[2] ?? "dist"));
