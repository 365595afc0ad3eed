// Two nodes on a throwaway Postgres and Redis, which listen on Unix sockets so that they need no port.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { expect } from "@playwright/test";
import { freePort, Server } from "./server";

/** Postgres refuses to run as root. */
const NOBODY = 65_534;
/** Debian keeps the server's programs off the PATH. */
const DEBIAN_POSTGRES = "/usr/lib/postgresql";

export class Cluster {
  /** The first one's address is the public URL of both. */
  nodes: Server[] = [];
  readonly #folder = mkdtempSync(join(tmpdir(), "fsb-cluster-"));
  readonly redisSocket = join(this.#folder, "redis");
  readonly #services: ChildProcess[] = [];

  async start(): Promise<this> {
    const folder = this.#folder;
    const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
    if (user) chownSync(folder, NOBODY, NOBODY);
    const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [];
    const PATH = [...versions.map((one) => join(DEBIAN_POSTGRES, one, "bin")), process.env.PATH].join(
      delimiter,
    );
    const env = { PATH, PGDATA: join(folder, "data"), PGHOST: folder, PGUSER: "fsb" };
    const run = (program: string, ...args: string[]) =>
      spawn(program, args, { ...user, env, cwd: folder, stdio: "ignore" });
    const exitCode = async (child: ChildProcess) => (await once(child, "exit"))[0];

    expect(await exitCode(run("initdb", "-U", "fsb", "-A", "trust", "-E", "UTF8", "--no-sync"))).toBe(0);
    this.#services.push(
      run("postgres", "-k", folder, "-h", "", "-F"),
      run("redis-server", "--port", "0", "--save", "", "--unixsocket", this.redisSocket),
    );
    await expect.poll(() => exitCode(run("pg_isready", "-d", "postgres"))).toBe(0);
    const port = String(await freePort());
    const shared = {
      DATABASE_URL: `postgres:///postgres?user=fsb&host=${folder}`,
      REDIS_URL: `redis+unix://${this.redisSocket}`,
      FSB_PUBLIC_URL: `http://127.0.0.1:${port}`,
    };
    this.nodes = [new Server({ ...shared, PORT: port }), new Server(shared)];
    for (const { url } of await Promise.all(this.nodes.map((node) => node.start())))
      await expect.poll(async () => (await (await fetch(`${url}/readyz`)).json()).redis).toBe(true);
    return this;
  }

  async close(): Promise<void> {
    await Promise.all(this.nodes.map((node) => node.close()));
    await Promise.all(this.#services.map((child) => child.kill("SIGINT") && once(child, "exit")));
    rmSync(this.#folder, { recursive: true, force: true });
  }
}
