// The official client, with and without a handshake, and the conformance suite, against the real extension.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join, resolve } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Agent, test as base, expect } from "./harness";
import { serveMcp } from "./harness/mcp-flow";
import { call, done, scriptModel } from "./harness/model";
import { BINARY } from "./harness/server";

/** The scenarios that need none of the suite's own tools, resources or prompts. */
const GENERAL_SCENARIOS = [
  "initialize",
  "ping",
  "logging-set-level",
  "tools-list",
  "resources-list",
  "prompts-list",
];

const test = base.extend({
  endpoints: async ({ owner, server }, use, info) => {
    const env = Agent.environment(owner, info.outputPath("home"));
    const local = await serveMcp(env);
    await owner.wake();
    const { token } = await owner.service("access", "create", { name: "Remote", sites: [], ttlSeconds: 600 });
    const headers = { Authorization: `Bearer ${token}` };
    await use({ env, local: local.url, remote: new URL("/mcp", server.url), headers });
    await local.close();
  },
});

async function connect(name: string, mode: "auto" | "legacy", transport) {
  const client = new Client({ name, version: "1" }, { versionNegotiation: { mode } });
  await client.connect(transport);
  const call = async (name: string, args = {}, options = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: args }, options);
    if (isError) throw new Error(content[0].text);
    return JSON.parse(content[0].text);
  };
  return { client, call };
}

test("an agent keeps its name and tab, sees progress and cancels, in each version and transport", async ({
  endpoints: { env, local, remote, headers },
  site,
}) => {
  const transports = {
    stdio: () => new StdioClientTransport({ command: BINARY, args: ["mcp"], env, stderr: "ignore" }),
    HTTP: () => new StreamableHTTPClientTransport(local),
    Remote: () => new StreamableHTTPClientTransport(remote, { requestInit: { headers } }),
  };
  const other = await connect("Other", "auto", transports.HTTP());
  for (const [name, transport] of Object.entries(transports))
    for (const [mode, version] of Object.entries({ auto: "2026-07-28", legacy: "2025-11-25" }))
      await test.step(`${name}, ${version}`, async () => {
        const { client, call } = await connect(name, mode, transport());
        expect(client.getNegotiatedProtocolVersion()).toBe(version);
        expect((await client.listTools()).tools.map((tool) => tool.name)).toContain("click");
        const { tabId } = await call("open_tab", { url: site.page("/", `<h1>${name} ${mode}</h1>`) });
        expect((await call("get_text", { selector: "h1" })).text).toBe(`${name} ${mode}`);
        await expect(other.call("switch_tab", { tabId })).rejects.toThrow(`belongs to ${name}.`);

        const stop = new AbortController();
        const options = { signal: stop.signal, onprogress: ({ message }) => stop.abort(message) };
        const watch = { trigger_id: mode, selector: "h1", condition: { kind: "changed" } };
        await expect(call("trigger", watch, options)).rejects.toThrow("Watching");
        await expect
          .poll(() => call("get_trigger_status", { trigger_id: mode }))
          .toMatchObject({ outcome: "stopped", reason: "cancelled" });
        await client.close();
      });
  await other.client.close();
});

test("a task outlasts the client's wait, and its result is collected later", async ({
  endpoints: { local, remote, headers },
  owner,
  site,
}) => {
  for (const url of [local, remote]) {
    const transport = new StreamableHTTPClientTransport(
      url,
      url === remote ? { requestInit: { headers } } : {},
    );
    const agent = await connect("Patient", "auto", transport);
    await agent.call("open_tab", { url: site.page("/", "<h1>Start</h1>") });
    const held = site.hold("/slow");
    await scriptModel(owner, site, [call("navigate", { url: site.url("/slow") }), done("It loaded")]);
    const { status, callId } = await agent.call("run_task", { task: "Load it", max_wait_ms: 100 });
    expect(status).toBe("running");
    const response = await held;
    // Longer than the server holds a response's head back.
    expect(await agent.call("wait_for_call", { callId, max_wait_ms: 1200 })).toMatchObject({
      status: "running",
      progress: { action: "navigate" },
    });
    response.writeHead(200, { "Content-Type": "text/html" }).end("<p>At last");
    expect(await agent.call("wait_for_call", { callId })).toMatchObject({
      status: "completed",
      result: "It loaded",
    });
    await agent.client.close();
  }
});

/** Runs the conformance suite, and gives each scenario's checks by its name. */
async function runConformance(url: string, folder: string) {
  const program = resolve("node_modules/@modelcontextprotocol/conformance/dist/index.js");
  await once(
    spawn(process.execPath, [program, "server", "--url", url, "-o", folder], { stdio: "ignore" }),
    "exit",
  );
  const checksIn = (name: string) => JSON.parse(readFileSync(join(folder, name, "checks.json"), "utf8"));
  return Object.fromEntries(
    readdirSync(folder).map((name) => [name.replace(/^(server-)+|-\d{4}-.*/g, ""), checksIn(name)]),
  );
}

test("both HTTP endpoints pass the general conformance scenarios", async ({ endpoints }, info) => {
  // The suite cannot send a token, so this adds it.
  const proxy = createServer((incoming, outgoing) => {
    const options = { method: incoming.method, headers: { ...incoming.headers, ...endpoints.headers } };
    const forwarded = request(endpoints.remote, options, (response) => {
      response.pipe(outgoing.writeHead(response.statusCode, response.headers));
    });
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  const urls = [endpoints.local.href, `http://127.0.0.1:${proxy.address().port}/mcp`];
  const [local, remote] = await Promise.all(
    urls.map((url, n) => runConformance(url, info.outputPath(`conformance-${n}`))),
  ).finally(() => proxy.close().closeAllConnections());

  const general = GENERAL_SCENARIOS.flatMap((scenario) => [local[scenario], remote[scenario]]);
  // Only the local port has sessions, which several streams need.
  for (const checks of [...general, local["sse-multiple-streams"]]) {
    expect(checks).toContainEqual(expect.objectContaining({ status: "SUCCESS" }));
    expect(checks.filter(({ status }) => /FAILURE|WARNING/.test(status))).toEqual([]);
  }
  // The second check sends a loopback `Origin`, which the local port refuses like any other.
  expect(local["dns-rebinding-protection"]).toMatchObject([
    { status: "SUCCESS" },
    { status: "FAILURE", details: { statusCode: 403 } },
  ]);
});
