// `npm run dev`: serves FSB, and rebuilds the web code and the extension on each save.
// The server takes its usual settings from the environment. FSB_BIN names a binary to use without compiling.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { ROOT } from "./bundles.mjs";
import { BINARY, BUILD, COMPILED_WEB_FOLDERS, cargo } from "./cargo.mjs";
import { watchBuilds } from "./watch.mjs";

const WEB_DIR = join(ROOT, "dist/dev");
const EXTENSION_DIR = join(ROOT, "dist/dev-extension");
const binary = process.env.FSB_BIN ?? BINARY;
// A log line for each request would bury the build errors.
const env = { FSB_LOG: "warn", ...process.env, FSB_WEB_DIR: WEB_DIR };

const stopping = new AbortController();
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => stopping.abort());

/** Starts the server. If it ends by itself, so does this program. */
async function startServer() {
  const child = spawn(binary, ["serve"], { env, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  const onExit = (code) => process.exit(code ?? 1);
  child.on("exit", onExit);
  const [greeting] = await once(createInterface(child.stdout), "line");
  const url = greeting.split(" ").at(-1);
  // A restart keeps the port, even one that the system chose.
  env.PORT = new URL(url).port;
  const stop = () => {
    child.off("exit", onExit).kill();
    return exited;
  };
  return { url, stop };
}

let server;
let servedTools;
try {
  for await (const { changed, isBuilt } of watchBuilds(WEB_DIR, stopping.signal)) {
    if (stopping.signal.aborted) break;
    if (!isBuilt) {
      console.error("The build failed. Save a file to try again.");
      continue;
    }
    const isFirst = !server;
    if (isFirst && !process.env.FSB_BIN && (await cargo(BUILD, stopping.signal)) !== 0) process.exit(1);

    // The server reads the tool catalog only once.
    const tools = readFileSync(join(WEB_DIR, "data/tools.json"), "utf8");
    if (tools !== servedTools) {
      await server?.stop();
      server = await startServer();
      servedTools = tools;
    }
    execFileSync(binary, ["extension", "--out", EXTENSION_DIR], { env });

    if (isFirst)
      console.log(`FSB is running at ${server.url}
In chrome://extensions, turn on Developer mode, choose Load unpacked and pick ${EXTENSION_DIR}
After a save, reload the page, or the extension in chrome://extensions.
After a change to Rust, ${COMPILED_WEB_FOLDERS.join(" or ")}, press Ctrl-C and run this again.`);
    else if (changed.some((file) => COMPILED_WEB_FOLDERS.some((folder) => file.startsWith(folder))))
      console.log("Templates and translations are compiled in: press Ctrl-C and run this again.");
    else
      console.log(
        `Rebuilt after a change to ${changed.length > 1 ? `${changed.length} files` : changed[0]}.`,
      );
  }
} catch (error) {
  // Ctrl-C also ends whichever of Cargo and esbuild is at work.
  if (!stopping.signal.aborted) throw error;
} finally {
  await server?.stop();
}
// esbuild's contexts would keep the process alive.
process.exit();
