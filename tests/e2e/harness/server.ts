// The real `fsb` binary, on a free loopback port with a temporary database.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

export const BINARY = resolve(
  process.env.FSB_BIN ?? join(process.env.CARGO_TARGET_DIR ?? "target", "debug/fsb"),
);

let ports = 0;

/** Below the range that the system hands out, and apart from other workers', so that it stays free. */
export async function freePort(): Promise<number> {
  // Workers that run side by side have different indexes, and so never share a range.
  const range = (process.pid % 100) * 4 + (Number(process.env.TEST_PARALLEL_INDEX ?? 0) % 4);
  const port = 10_000 + range * 50 + (ports++ % 50);
  const probe = createServer().listen(port, "127.0.0.1");
  const isFree = await once(probe, "listening").then(
    () => true,
    () => false,
  );
  await new Promise((closed) => probe.close(closed));
  return isFree ? port : freePort();
}

export class Server {
  /** Without a trailing slash. It stays the same across restarts. */
  url = "";
  readonly #data = mkdtempSync(join(tmpdir(), "fsb-server-"));
  readonly #env: Record<string, string>;
  readonly #flags: string[];
  #child: ChildProcess | undefined;
  #backups: string | undefined;
  #backupCount = 0;

  /** Rate limits are off unless `env` says otherwise, since all tests come from one address. */
  constructor(env: Record<string, string> = {}, flags: string[] = []) {
    this.#env = env;
    this.#flags = flags;
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  /** Does nothing if the server is running. */
  async start(): Promise<this> {
    if (this.#child) return this;
    const child = spawn(BINARY, ["serve", ...this.#flags], {
      env: this.#environment(),
      stdio: ["ignore", "pipe", "pipe"],
    });
    this.#child = child;
    let log = "";
    child.stderr.on("data", (chunk) => {
      log += chunk;
    });
    this.url = await new Promise((found, failed) => {
      createInterface(child.stdout).on("line", (line) => {
        const url = line.match(/http:\/\/[\w.]+:\d+/)?.[0];
        if (url) found(url);
      });
      child.on("error", (cause) => failed(new Error(`Cannot run ${BINARY}: use tests/run e2e`, { cause })));
      child.on("close", (code) => failed(new Error(`fsb exited with code ${code}:\n${log}`)));
    });
    return this;
  }

  /** SIGKILL stands for a crash: sockets end without a close frame. */
  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    const child = this.#child;
    this.#child = undefined;
    if (child?.kill(signal)) await once(child, "exit");
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  /** Restarts with an empty database. */
  async wipe(): Promise<void> {
    await this.stop();
    rmSync(this.#data, { recursive: true });
    await this.start();
  }

  /** Runs one of the binary's commands on this server's data, and returns what it prints. */
  run(...args: string[]): string {
    return execFileSync(BINARY, args, { env: this.#environment(), encoding: "utf8" });
  }

  /** Runs `fsb backup`, and returns the file. */
  backup(): string {
    this.#backups ??= mkdtempSync(join(tmpdir(), "fsb-backups-"));
    const file = join(this.#backups, `${this.#backupCount++}.db`);
    this.run("backup", file);
    return file;
  }

  /** Restarts with nothing in the data folder but a backup. */
  async restore(backup: string): Promise<void> {
    await this.stop();
    rmSync(this.#data, { recursive: true });
    mkdirSync(this.#data);
    copyFileSync(backup, join(this.#data, "fsb.db"));
    await this.start();
  }

  /** Writes the unpacked extension, pointing at `serverUrl`. */
  writeExtension(folder: string, serverUrl: string = this.url): void {
    this.run("extension", "--out", folder, "--server", serverUrl);
  }

  async close(): Promise<void> {
    await this.stop("SIGKILL");
    for (const folder of [this.#data, this.#backups])
      if (folder) rmSync(folder, { recursive: true, force: true });
  }

  #environment(): NodeJS.ProcessEnv {
    // The developer's own configuration must not reach a test's server.
    const inherited = Object.entries(process.env).filter(
      ([name]) => name === "FSB_WEB_DIR" || !/^(FSB_|DATABASE_URL|REDIS_URL)/.test(name),
    );
    return {
      ...Object.fromEntries(inherited),
      PORT: this.url ? new URL(this.url).port : "0",
      FSB_DATA_DIR: this.#data,
      FSB_RATE_LIMITS: "off",
      ...this.#env,
    };
  }
}
