// `fsb mcp` and the stock server, between the official SDK and the real extension.
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Agent, expect, test } from "./harness";
import { delegate, fsbMcp, placeOrder, serveMcp } from "./harness/mcp-flow";

const STOCK_PORT = 7225;

test("over stdio a client does an errand, sees progress and cancels a call", async ({ agent, site }) => {
  const { client } = agent;
  const { tools } = await client.listTools();
  const isReadOnly = (name) => tools.find((tool) => tool.name === name).annotations.readOnlyHint === true;
  expect(["read_page", "click"].map(isReadOnly)).toEqual([true, false]);
  await placeOrder(agent, site);
  await agent.call("open_tab", { url: site.url("/shop") });
  for (const { uri } of (await client.listResources()).resources) {
    expect(JSON.parse((await client.readResource({ uri })).contents[0].text)).toBeInstanceOf(Object);
  }
  for (const { name, arguments: wanted = [] } of (await client.listPrompts()).prompts) {
    const given = Object.fromEntries(wanted.map(({ name }) => [name, `<${name}>`]));
    const { messages } = await client.getPrompt({ name, arguments: given });
    for (const value of Object.values(given)) expect(messages[0].content.text).toContain(value);
  }

  // The first call holds the queue until the site answers, so the second waits and reports progress.
  const held = site.hold("/slow");
  const first = agent.call("navigate", { url: site.url("/slow") });
  const response = await held;
  const stop = new AbortController();
  const progress = [];
  const onprogress = (note) => {
    progress.push(note);
    stop.abort(new Error("Changed my mind"));
  };
  const second = agent.call("navigate", { url: site.url("/never") }, { signal: stop.signal, onprogress });
  await expect(second).rejects.toThrow("Changed my mind");
  expect(progress).toMatchObject([{ total: 100 }]);
  await agent.call("list_tabs");
  response.writeHead(200, { "Content-Type": "text/html" }).end("<p>At last");
  await first;
  await agent.call("navigate", { url: site.url("/shop") });
  expect(site.requests).not.toContain("/never");
});

test("over HTTP each session is an agent, whose tabs are freed with it", async ({ owner, site }, info) => {
  const server = await serveMcp(Agent.environment(owner, info.outputPath("home")));
  const transports = [1, 2].map(() => new StreamableHTTPClientTransport(server.url));
  const [one, two] = [new Agent("One"), new Agent("Two")];
  try {
    await Promise.all([one.connect(transports[0]), two.connect(transports[1]), owner.wake()]);
    await placeOrder(one, site);
    const { tabId } = await one.call("open_tab", { url: site.url("/shop") });
    expect(await two.fail("refresh", { tab_id: tabId })).toContain("TAB_NOT_OWNED");
    await transports[0].terminateSession();
    await expect(() => two.call("switch_tab", { tabId })).toPass();
  } finally {
    await Promise.all([one.close(), two.close(), server.close()]);
  }
});

test("clients keep their tabs when the first one, the hub, exits", async ({ agent, newAgent, site }) => {
  await agent.call("list_tabs");
  const others = [await newAgent("Second"), await newAgent("Third")];
  for (const [n, other] of others.entries())
    await other.call("open_tab", { url: site.page(`/${n}`, `<h1>Page ${n}</h1>`) });
  await agent.client.close();
  for (const [n, other] of others.entries())
    expect(await other.call("get_text", { selector: "h1" })).toMatchObject({ text: `Page ${n}` });
});

test("doctor follows a wrong pin, its reset and a hung page", async ({ owner, site }, info) => {
  const env = Agent.environment(owner, info.outputPath("home"));
  const doctor = async (words = "") => {
    const { output, code } = await fsbMcp(env, `doctor --json ${words}`.trim());
    return { ...JSON.parse(output), exit: code };
  };
  mkdirSync(env.FSB_DATA_DIR, { recursive: true });
  writeFileSync(join(env.FSB_DATA_DIR, "bridge-pin"), "chrome-extension://another");
  const server = await serveMcp(env);
  const held = site.hold("/hold");
  try {
    await owner.wake();
    await expect
      .poll(() => doctor("--timeout 0"))
      .toMatchObject({ diagnosticLayer: "extension", code: "ORIGIN_PIN_MISMATCH", exit: 1 });
    await fsbMcp(env, "pair --reset");
    expect((await fsbMcp(env, "wait-for-extension")).code).toBe(0);

    const tab = await owner.open(site.page("/", "<h1>Hello</h1>"));
    expect(await doctor()).toMatchObject({
      diagnosticLayer: "healthy",
      exit: 0,
      pinnedOrigin: (await owner.worker()).url().match(/.*?\/\/\w+/)[0],
      contentScript: { ready: true },
    });
    const hanging = tab.evaluate(() => {
      const request = new XMLHttpRequest();
      request.open("GET", "/hold", false);
      request.send();
    });
    const response = await held;
    expect(await doctor()).toMatchObject({ diagnosticLayer: "content_script", exit: 1 });
    response.end();
    await hanging;
  } finally {
    await server.close();
  }
});

test("the stock server drives the extension, as our hub and as our relay", async ({
  newAgent,
  newOwner,
  site,
}, info) => {
  // Its port is fixed. This fails if a real server has it, which would lead to a real browser.
  const probe = createServer().listen(STOCK_PORT, "127.0.0.1");
  await once(probe, "listening");
  await once(probe.close(), "close");
  const startStock = () => {
    const args = [resolve("node_modules/fsb-mcp-server/build/index.js")];
    // With no PATH it finds no coding agents to ask for their versions.
    const env = { HOME: info.outputPath("home"), PATH: "" };
    const transport = new StdioClientTransport({ command: process.execPath, args, env, stderr: "ignore" });
    return new Agent("Stock").connect(transport);
  };
  const stock = await startStock();
  let later: Agent | undefined;
  try {
    const owner = await newOwner({ bridgePort: STOCK_PORT });
    await expect(() => stock.call("list_tabs")).toPass();
    await placeOrder(stock, site);
    await delegate(stock, owner, site);
    expect(await stock.fail("list_credentials")).toContain("VAULT_NOT_SET_UP");

    const ours = await newAgent("Ours", owner);
    await ours.call("open_tab", { url: site.url("/shop") });
    process.kill(stock.client.transport.pid);
    await expect(async () => expect(await ours.snapshot()).toContain("Place order")).toPass();

    later = await startStock();
    await expect(() => later.call("list_tabs")).toPass();
    await later.call("open_tab", {
      url: site.page("/relayed", "<h1>Relayed</h1>"),
      visual_reason: "Reading",
      client: "Claude",
    });
    expect(await later.snapshot()).toContain("Relayed");
  } finally {
    for (const { client } of [stock, later ?? stock])
      if (client.transport?.pid) process.kill(client.transport.pid);
  }
});
