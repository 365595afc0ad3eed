// A provider's stored key and prices, its first model, and the connection test, against local endpoints.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import * as z from "zod/mini";
import { Providers } from "../../extension/background/features/autopilot/providers";
import { stubLocks } from "./support/locks";
// Loaded here, so that no test spends its time limit on them.
import "@pydantic/genai-prices";
import "../../extension/background/features/autopilot/model";

const secrets = vi.hoisted(() => new Map());
vi.mock("../../extension/background/platform/key-store", () => ({
  saveSecret: async (name, secret) => void secrets.set(name, secret),
  loadSecret: async (name) => secrets.get(name) ?? "",
}));
vi.mock("../../extension/background/platform/alarms", () => ({ withWorkerAlive: (work) => work }));

let storage: object;
beforeEach(() => {
  storage = {};
  secrets.clear();
  stubLocks();
  const set = async (items) => Object.assign(storage, JSON.parse(JSON.stringify(items)));
  vi.stubGlobal("chrome", { storage: { local: { get: async () => storage, set } } });
});

const TOOLS = [{ name: "read_page", description: "Reads the page.", input: z.object({}) }];
const calling = (name, args = "{}") => ({
  tool_calls: [{ id: "call_1", type: "function", function: { name, arguments: args } }],
});

/** Starts an OpenAI-compatible endpoint. Each reply is a message, or a status to refuse with. */
async function startEndpoint(...replies) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    requests.push({ key: request.headers.authorization, body: body && JSON.parse(body) });
    const send = (status, json) =>
      response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(json));
    if (!body) return send(200, { data: [{ id: "grok-4.3" }] });
    const reply = replies.shift() ?? 401;
    if (typeof reply === "number") return send(reply, { error: { message: "Not this" } });
    const choices = [{ index: 0, message: { role: "assistant", ...reply }, finish_reason: "stop" }];
    send(200, { model: "grok-4.3", choices, usage: { prompt_tokens: 1000, completion_tokens: 100 } });
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  return { endpoint: `http://127.0.0.1:${server.address().port}/v1`, requests };
}

test.each(["xai", "custom"])("a stored key of %s goes only to the origin it came with", async (provider) => {
  const [own, other] = [await startEndpoint(), await startEndpoint()];
  const providers = await Providers.load();
  await providers.save({ provider, endpoint: own.endpoint, model: "m", key: "secret" });
  const moved = { provider, endpoint: other.endpoint, model: "m" };
  await providers.models(moved);
  await expect(providers.test(moved, TOOLS)).rejects.toThrow("stored API key is for another endpoint");
  await providers.save(moved);
  const restarted = await Providers.load();
  await restarted.models(moved);
  expect(await restarted.modelConfig().catch(({ message }) => ({ message }))).toMatchObject(
    provider === "xai" ? { message: expect.stringContaining("Enter the key") } : { key: "" },
  );
  expect(other.requests.filter(({ key }) => key)).toEqual([]);

  await restarted.save({ ...moved, endpoint: `${own.endpoint}/other-path` });
  expect((await restarted.modelConfig()).key).toBe("secret");
  await restarted.save({ ...moved, key: "Bearer second" });
  await restarted.models(moved);
  expect(other.requests.at(-1).key).toBe("Bearer second");
});

test("an entered price stays with its model and endpoint", async () => {
  const providers = await Providers.load();
  const form = { provider: "custom", endpoint: "a.example", model: "small" };
  await providers.save({ ...form, price: [1, 2] });
  for (const change of [{ model: "large" }, { endpoint: "b.example" }]) {
    await providers.save({ ...form, ...change });
    expect((await providers.modelConfig()).price).toBeUndefined();
  }
  expect((await (await Providers.load()).state()).choices.custom.prices).toEqual([
    { endpoint: "https://a.example/v1", model: "small", price: [1, 2] },
  ]);
  await expect(providers.save({ ...form, model: "", price: [1, 2] })).rejects.toThrow("belongs to a model");
});

test("released settings keep their key and price, bound to their endpoint and model", async () => {
  storage = JSON.parse(readFileSync("tests/fixtures/released/v1/laptop-storage.json", "utf8")).local;
  secrets.set("custom", "old");
  const providers = await Providers.load();
  expect(await providers.modelConfig()).toMatchObject({ model: "scripted", key: "old", price: [20, 100] });
  await providers.save({ provider: "custom", endpoint: "http://other.test/v1", model: "scripted" });
  expect(await providers.modelConfig()).toMatchObject({ key: "", price: undefined });
});

test("the first run of a user who chose no model saves the proposed one, without the old price", async () => {
  const { endpoint, requests } = await startEndpoint();
  const xai = { endpoint, model: "", price: [0.2, 0.5], hasKey: true };
  storage = { providers: { provider: "xai", choices: { xai } } };
  secrets.set("xai", "old");
  expect((await (await Providers.load()).state()).isReady).toBe(true);
  expect(await (await Providers.load()).modelConfig()).toMatchObject({ model: "grok-4.3", price: undefined });
  const providers = await Providers.load();
  expect((await providers.state()).choices.xai).toMatchObject({
    model: "grok-4.3",
    prices: [{ model: "grok-4-1-fast", price: [0.2, 0.5] }],
  });
  await providers.save({ provider: "xai", endpoint, model: "mine" });
  expect((await providers.modelConfig()).model).toBe("mine");
  expect(requests).toHaveLength(1);
  await providers.save({ provider: "openai", endpoint, model: "", key: "k" });
  vi.spyOn(globalThis, "fetch").mockResolvedValueOnce(new Response("", { status: 503 }));
  await expect(providers.modelConfig()).rejects.toThrow(/no model yet.*503.*Choose a model/);
});

test("a compatible endpoint is ready without a model, since one is proposed for it too", async () => {
  const providers = await Providers.load();
  await providers.save({ provider: "custom", endpoint: "", model: "" });
  expect((await providers.state()).isReady).toBe(false);
  await providers.save({ provider: "custom", endpoint: (await startEndpoint()).endpoint, model: "" });
  expect((await providers.state()).isReady).toBe(true);
  expect((await providers.modelConfig()).model).toBe("grok-4.3");
});

async function runTest(...replies) {
  const { endpoint, requests } = await startEndpoint(...replies);
  const form = { provider: "custom", endpoint, model: "grok-4-1-fast", key: "k" };
  return { result: await (await Providers.load()).test(form, TOOLS), requests };
}

test("the connection test returns a call's result to the model, and prices what answered", async () => {
  const { result, requests } = await runTest(calling("read_page"), { content: "maple" });
  expect(result).toMatchObject({ answeredBy: "grok-4.3", costUsd: expect.closeTo(0.003, 9) });
  expect(requests[0].body.tools[0].function.name).toBe("read_page");
  expect(requests[1].body.messages.find(({ role }) => role === "tool")).toMatchObject({
    tool_call_id: "call_1",
    content: expect.stringContaining("maple"),
  });
});

test.each([
  [[401], /Turn 1.*refused the API key/],
  [[{ content: "OK" }], /Turn 1.*called no tool/],
  [[calling("nothing")], /Turn 1.*does not exist/],
  [[calling("read_page", "{oops")], /Turn 1.*not a JSON object/],
  [[calling("read_page"), 400], /turn 2.*400: Not this/],
  [[calling("read_page"), { content: "" }], /turn 2.*empty reply/],
])("the connection test says what failed: %j", async (replies, message) => {
  await expect(runTest(...replies)).rejects.toThrow(message);
});
