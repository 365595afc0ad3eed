// MiniWoB++ as an environment: gets its pages, serves them, starts a seeded episode and reads the reward.
// Only this file touches the pages' globals. It knows nothing of who plays.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import type { Page } from "@playwright/test";
import { Site } from "../../tests/e2e/harness/site";

export const VERSION = "1.1.0";
/** In place of a task's own 10 to 30 s. A timer takes no more than 2^31 ms. */
const EPISODE_MS = 2_000_000_000;
/** Chromium tells the other kinds by itself. */
const TYPES = { ".html": "text/html; charset=utf-8", ".css": "text/css", ".svg": "image/svg+xml" };

/** Unpacks the Python package under `target/`, once, and gives the folder of its pages. Runs none of it. */
function download(): string {
  const folder = join("target", `miniwob-${VERSION}`);
  if (!existsSync(folder)) {
    mkdirSync("target", { recursive: true });
    const work = mkdtempSync(`${folder}-`);
    const python = (...args: string[]) => execFileSync("python3", ["-m", ...args], { cwd: work });
    try {
      python("pip", "download", "--quiet", "--no-deps", "--only-binary=:all:", `miniwob==${VERSION}`);
      python("zipfile", "--extract", ...readdirSync(work), "unpacked");
      renameSync(join(work, "unpacked", "miniwob", "html"), folder);
    } finally {
      rmSync(work, { recursive: true });
    }
  }
  return folder;
}

export class MiniWob {
  readonly #site = new Site();

  async start(): Promise<this> {
    const folder = download();
    await this.#site.start();
    this.#site.route("*", async ({ url = "" }, response) => {
      const { pathname } = new URL(url, this.#site.url());
      const body = await readFile(join(folder, pathname)).catch(() => undefined);
      response.writeHead(body ? 200 : 404, { "Content-Type": TYPES[extname(pathname)] ?? "" }).end(body);
    });
    return this;
  }

  url(task: string): string {
    return this.#site.url(`/miniwob/${task}.html`);
  }

  /** Loads `task` in `tab`, with the problem that `seed` gives and no time limit. */
  async begin(tab: Page, task: string, seed: number): Promise<void> {
    if (!(await tab.goto(this.url(task)))?.ok()) throw new Error(`MiniWoB++ has no task “${task}”.`);
    await tab.evaluate(`
      Math.seedrandom(${seed});
      core.EPISODE_MAX_TIME = ${EPISODE_MS};
      core.startEpisodeReal();
      core.clearTimer();
      core.hideDisplay();`);
    await tab.waitForFunction("WOB_TASK_READY");
  }

  /** From -1 to 1, without the penalty for time. Undefined until the episode has ended. */
  reward(tab: Page): Promise<number | undefined> {
    return tab.evaluate("WOB_DONE_GLOBAL ? WOB_RAW_REWARD_GLOBAL : undefined");
  }

  close(): Promise<void> {
    return this.#site.close();
  }
}
