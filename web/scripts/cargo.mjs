// Runs Cargo so that a change to TypeScript or CSS compiles no Rust: `node web/scripts/cargo.mjs test`.
//
// A plain `cargo build` bundles and embeds the web code again after every change to it. Here the binary
// embeds a snapshot, which is renewed only when Rust has to be compiled anyway. To serve the current web
// code, run that binary with FSB_WEB_DIR.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { ROOT } from "./bundles.mjs";
import { modifiedTimes } from "./modified-times.mjs";
import { buildRelease } from "./release.mjs";

/** The web files that the binary compiles in. */
export const COMPILED_WEB_FOLDERS = ["web/templates", "web/locales"];
const RUST_INPUTS = ["server", "migrations", "tests/api", "Cargo.toml", "Cargo.lock"];

const TARGET = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");
export const BINARY = join(TARGET, "debug/fsb");

/** Builds the binary as the tests do, with their dependencies' features, so that both share one build. */
export const BUILD = ["build", "--test", "api"];

/** With a setting of its own, Cargo caches this build beside a plain one, and neither undoes the other. */
const OWN_PROFILE = ["--config", 'profile.dev.package.fsb.debug="line-tables-only"'];

/** Bundles the web code if Rust has changed since the last snapshot, and returns the snapshot's folder. */
async function webSnapshot() {
  const folder = join(TARGET, "web-snapshot");
  const stampFile = join(folder, "rust-inputs.json");
  const stamp = JSON.stringify([...modifiedTimes([...RUST_INPUTS, ...COMPILED_WEB_FOLDERS])]);
  if (!existsSync(stampFile) || readFileSync(stampFile, "utf8") !== stamp) {
    rmSync(folder, { recursive: true, force: true });
    await buildRelease(folder);
    writeFileSync(stampFile, stamp);
  }
  return folder;
}

/** Runs a Cargo command, and returns its exit code. */
export async function cargo(args, signal) {
  const env = { ...process.env, FSB_WEB_DIR: await webSnapshot() };
  const child = spawn("cargo", [...OWN_PROFILE, ...args], { cwd: ROOT, env, signal, stdio: "inherit" });
  const [code] = await once(child, "exit");
  return code ?? 1;
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  process.exitCode = await cargo(process.argv.length > 2 ? process.argv.slice(2) : BUILD);
