// A remote MCP agent, given access as its owner would give it: through the options page.
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { test as base } from ".";
import { Agent } from "./agent";

export function connectRemotely({ url, headers }): Promise<Agent> {
  return new Agent().connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
}

export const test = base.extend({
  /** Gives the connected agent, and the options page, which still shows its token. */
  newRemoteAgent: async ({ owner }, use) => {
    const agents = [];
    await use(async (name: string, sites = "") => {
      const options = await owner.options("agents");
      await options.getByLabel("Name", { exact: true }).fill(name);
      await options.getByLabel("Only these sites").fill(sites);
      await options.getByRole("button", { name: "Create access" }).click();
      const snippet = await options.getByRole("region", { name: "New access" }).locator("pre").innerText();
      const agent = await connectRemotely(JSON.parse(snippet).mcpServers.fsb);
      agents.push(agent);
      return { agent, options };
    });
    await Promise.all(agents.map((agent) => agent.close()));
  },
});
