// Our tools beside @playwright/mcp, on the same real pages. ROUNDS and PAGES=admin,vec narrow a run.
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { countTokens } from "gpt-tokenizer";
import { Agent, expect, test } from "../../tests/e2e/harness";
import { REAL_PAGES, serveRealPages } from "../../tests/e2e/harness/real-pages";
import { BINARY } from "../../tests/e2e/harness/server";
import { median } from "../mirror/trace";
import { type Contender, fsb, playwrightMcp, startPlaywrightMcp } from "./contenders";

const ROUNDS = Number(process.env.ROUNDS ?? 5);
const PAGES = process.env.PAGES?.toLowerCase().match(/\w+/g) ?? Object.keys(REAL_PAGES);
/** Shown, but held to no aim: their load takes a snapshot, so their first read is the page's second. */
const FIRST_READ = "First read alone, ms";
const UNCUT = { max_chars: 2_000_000 };
/** Lets a page finish drawing itself, so that it takes no core from the call being timed. */
const REST_MS = 1500;

/** What to click, and the sign of its effect, which the reply must show and the page before must not. */
const CLICKS: Record<string, [selector: string, effect: RegExp]> = {
  vec: ["#toggle-all-docs", /Show all/],
  admin: ["[data-target='#collapseTwo']", /Custom Components/],
  table: ["#dataTable_next a", /Charde Marshall/],
  editor: ["button.jsoneditor-modes", /Preview/],
  slides: [".navigate-right", /demo\.html#\/1/],
};

async function timed(call: () => Promise<string>) {
  const start = performance.now();
  const text = await call();
  return { ms: performance.now() - start, text };
}

/** Every round loads the page afresh, so that no read profits from an earlier round's. */
async function visit(contender: Contender, url: string, name: string, readArgs?: object) {
  const [selector, effect] = CLICKS[name];
  const load = await timed(() => contender.open(url));
  await new Promise((done) => setTimeout(done, REST_MS));
  const first = await timed(() => contender.read(readArgs));
  const read = await timed(() => contender.read(readArgs));
  const click = await timed(() => contender.click(selector));
  expect(effect.test(read.text), `${effect} before the click`).toBe(false);
  expect(effect.test(click.text), `${effect} in ${click.text.slice(0, 3000)}`).toBe(true);
  await contender.open(new URL("/still", url).href);
  return { load, first, read, click };
}

const row = (cells: unknown[]) =>
  console.log(
    `| ${cells.map((cell) => (typeof cell === "number" ? Math.round(cell).toLocaleString("en") : cell)).join(" | ")} |`,
  );
const head = (titles: string[]) =>
  console.log(`\n| ${titles.join(" | ")} |\n|${"---|".repeat(titles.length)}`);

test("reads and verified clicks", async ({ agent, site }) => {
  expect(Object.keys(CLICKS), "PAGES").toEqual(expect.arrayContaining(PAGES));
  serveRealPages(site);
  site.page("/still", "<p>Nothing runs here.");
  const peer = await startPlaywrightMcp();
  try {
    const [ours, theirs] = [fsb(agent), playwrightMcp(peer)];
    head(["Page", "Measure", "FSB", "FSB, uncut", "Playwright MCP", "Worse ratio"]);
    for (const name of PAGES) {
      const url = site.url(REAL_PAGES[name]);
      const [usual, uncut, peers] = [[], [], []];
      for (let round = 0; round < ROUNDS; round++) {
        usual.push(await visit(ours, url, name));
        peers.push(await visit(theirs, url, name));
        uncut.push(await visit(ours, url, name, UNCUT));
      }
      expect(uncut[0].read.text.includes("lines left out"), "the uncut snapshot was cut").toBe(false);
      for (const [label, figure] of Object.entries({
        "Load and first read, ms": ({ load, first }) => load.ms + first.ms,
        [FIRST_READ]: ({ first }) => first.ms,
        "Later read, ms": ({ read }) => read.ms,
        "Verified click, ms": ({ click }) => click.ms,
        "Snapshot, characters": ({ read }) => read.text.length,
        "Snapshot, tokens": ({ read }) => countTokens(read.text),
      })) {
        const medians = [usual, uncut, peers].map((runs) => median(runs.map(figure)));
        const ratio = Math.max(medians[0], medians[1]) / medians[2];
        row([name, label, ...medians, ratio.toFixed(2)]);
        if (label !== FIRST_READ) expect.soft(ratio, `${name}: ${label}`).toBeLessThanOrEqual(1);
      }
    }
  } finally {
    await peer.close();
  }
});

test("tool lists", async ({ agent, owner }) => {
  const env = Agent.environment(owner, agent.home);
  const slim = await new Agent().connect(
    new StdioClientTransport({ command: BINARY, args: ["mcp", "--profile", "slim"], env, stderr: "ignore" }),
  );
  const peer = await startPlaywrightMcp();
  head(["Tool list", "Tools", "Tokens"]);
  for (const [name, { client }, most] of [
    ["FSB", agent, 12_000],
    ["FSB, slim", slim, 4000],
    ["Playwright MCP", peer],
  ]) {
    const { tools } = await client.listTools();
    const tokens = countTokens(JSON.stringify(tools));
    row([name, tools.length, tokens]);
    if (most) expect.soft(tokens, name).toBeLessThan(most);
  }
  await Promise.all([slim.close(), peer.close()]);
});
