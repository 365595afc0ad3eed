// Pages that we did not write: the Rust toolchain's own docs, and apps from npm packages.
import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { extname, join, normalize } from "node:path";
import type { Site } from "./site";

const TYPES = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".cjs": "text/javascript",
  ".svg": "image/svg+xml",
};

export const REAL_PAGES = {
  vec: "/rust/std/vec/struct.Vec.html",
  admin: "/npm/startbootstrap-sb-admin-2/index.html",
  table: "/npm/startbootstrap-sb-admin-2/tables.html",
  editor: "/npm/jsoneditor/examples/03_switch_mode.html",
  slides: "/npm/reveal.js/demo.html",
};

export function serveRealPages(site: Site): void {
  const sysroot = execFileSync("rustc", ["--print", "sysroot"], { encoding: "utf8" }).trim();
  const folders = { rust: join(sysroot, "share/doc/rust/html"), npm: "node_modules" };
  site.route("*", async (request, response) => {
    const [, folder, ...path] = normalize(new URL(request.url, site.url()).pathname).split("/");
    const body = folders[folder] && (await readFile(join(folders[folder], ...path)).catch(() => undefined));
    const type = TYPES[extname(path.at(-1) ?? "")] ?? "application/octet-stream";
    response.writeHead(body ? 200 : 404, { "Content-Type": type }).end(body);
  });
}
