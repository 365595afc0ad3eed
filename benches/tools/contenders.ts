// The two MCP servers behind one interface, each driven by the official client over stdio.
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { Cookie } from "@playwright/test";
import { Agent } from "../../tests/e2e/harness";
import { CHROMIUM_ARGS, chromiumPath } from "../../tests/e2e/harness/chromium";

/** Each call gives all the text that a model would have to read. */
export interface Contender {
  open(url: string): Promise<string>;
  read(args?: object): Promise<string>;
  click(selector: string): Promise<string>;
}

async function say(agent: Agent, tool: string, args = {}): Promise<string> {
  const { content, isError } = await agent.raw(tool, args, { timeout: 300_000 });
  const text = content.map((block) => block.text ?? "").join("\n");
  if (isError) throw new Error(`${tool} failed:\n${text}`);
  return text;
}

export const fsb = (agent: Agent): Contender => ({
  open: (url) => say(agent, "navigate", { url }),
  read: (args) => say(agent, "get_page_snapshot", args),
  click: (selector) => say(agent, "click", { selector }),
});

/** With its own defaults, but our Chromium, which resolves no outside name, and our viewport. */
export async function startPlaywrightMcp(cookies: Cookie[] = []): Promise<Agent> {
  const cli = resolve("benches/tools/node_modules/@playwright/mcp/cli.js");
  if (!existsSync(cli)) throw new Error("First run: npm install --no-package-lock --prefix benches/tools");
  const agent = new Agent();
  agent.home = mkdtempSync(join(tmpdir(), "fsb-peer-"));
  const browser = {
    browserName: "chromium",
    isolated: true,
    launchOptions: {
      executablePath: chromiumPath(),
      args: CHROMIUM_ARGS,
      headless: true,
      chromiumSandbox: false,
    },
    contextOptions: { viewport: { width: 1280, height: 720 }, storageState: { cookies, origins: [] } },
  };
  writeFileSync(join(agent.home, "config.json"), JSON.stringify({ browser }));
  return agent.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [cli, "--config", "config.json"],
      cwd: agent.home,
      env: { HOME: agent.home },
    }),
  );
}

export function playwrightMcp(agent: Agent): Contender {
  // A reply may only link to its snapshot.
  const whole = async (tool: string, args = {}) =>
    (await say(agent, tool, args)).replace(/- \[Snapshot]\((.*?)\)/, (_, path) =>
      readFileSync(resolve(agent.home, path), "utf8"),
    );
  return {
    open: (url) => whole("browser_navigate", { url }),
    read: () => whole("browser_snapshot"),
    click: (target) => whole("browser_click", { target }),
  };
}
