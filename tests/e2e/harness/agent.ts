// An MCP client: the official SDK, over any of its transports.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { Owner } from "./owner";
import { BINARY } from "./server";

const textOf = (reply) => reply.content.flatMap((block) => block.text ?? []).join("\n");

/** Lists the strings in a result, at any depth. */
export const stringsOf = (value): string[] =>
  typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsOf);

export class Agent {
  readonly client: Client;
  /** The home folder of its `fsb mcp`. */
  home = "";

  constructor(name = "Test agent") {
    this.client = new Client({ name, version: "1" });
  }

  /** What `fsb mcp` needs to reach `owner`, and nothing of the developer's own. */
  static environment(owner: Owner, home: string): Record<string, string> {
    const { PATH = "", FSB_WEB_DIR = "" } = process.env;
    return {
      PATH,
      FSB_WEB_DIR,
      HOME: home,
      FSB_DATA_DIR: join(home, "data"),
      FSB_BRIDGE_PORT: String(owner.bridgePort),
    };
  }

  static async overStdio(owner: Owner, name?: string): Promise<Agent> {
    const agent = new Agent(name);
    agent.home = mkdtempSync(join(tmpdir(), "fsb-agent-"));
    const env = Agent.environment(owner, agent.home);
    await agent.connect(new StdioClientTransport({ command: BINARY, args: ["mcp"], env, stderr: "ignore" }));
    // Playwright would dismiss a page's dialogs by itself.
    owner.context.on("dialog", Agent.#leaveOpen);
    agent.client.onclose = () => owner.context.off("dialog", Agent.#leaveOpen);
    await owner.wake();
    return agent;
  }

  static #leaveOpen(): void {}

  async connect(transport: Transport): Promise<this> {
    await this.client.connect(transport);
    return this;
  }

  /** The MCP reply as it is. */
  raw(name: string, args = {}, options = {}) {
    return this.client.callTool({ name, arguments: args }, undefined, options);
  }

  /** The result's JSON. Throws if the call fails. */
  async call(name: string, args = {}, options = {}) {
    const reply = await this.raw(name, args, options);
    if (reply.isError) throw new Error(`${name} failed:\n${textOf(reply)}`);
    return JSON.parse(reply.content[0].text);
  }

  /** The failure's text. Throws if the call succeeds. */
  async fail(name: string, args = {}): Promise<string> {
    const reply = await this.raw(name, args);
    if (!reply.isError) throw new Error(`${name} did not fail:\n${textOf(reply)}`);
    return textOf(reply);
  }

  async snapshot(args = {}): Promise<string> {
    return (await this.call("get_page_snapshot", args)).snapshot;
  }

  /** The ref of the first control whose description starts with `control`, such as `button "Pay"`. */
  async ref(control: string): Promise<string> {
    const snapshot = await this.snapshot();
    const ref = [...snapshot.matchAll(/`(e\d+): ([^`]*)`/g)].find(([, , text]) =>
      text.startsWith(control),
    )?.[1];
    if (!ref) throw new Error(`No ${control} in:\n${snapshot}`);
    return ref;
  }

  async close(): Promise<void> {
    await this.client.close();
    if (this.home) rmSync(this.home, { recursive: true, force: true });
  }
}

/** Returns the value of an expression in the agent's tab. */
export const evaluate = async (agent: Agent, code: string) =>
  JSON.parse((await agent.call("execute_js", { code: `return [${code}]` })).result)[0];
