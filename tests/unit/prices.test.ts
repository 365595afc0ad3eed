// What a reply costs, and which model is proposed. List prices are those of the pinned price package.
import { afterEach, expect, test, vi } from "vitest";
import { callModel } from "../../extension/background/features/autopilot/model";
import { listModels, proposeModel } from "../../extension/background/features/autopilot/model-list";
import { costOfReply, priceOf } from "../../extension/background/features/autopilot/prices";
import { PROVIDERS } from "../../extension/background/features/autopilot/provider-list";

afterEach(() => vi.unstubAllGlobals());

const config = (provider, model, more = {}) => ({
  provider,
  model,
  endpoint: PROVIDERS[provider].endpoint,
  key: "k",
  price: undefined,
  ...more,
});
const NONE = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0, reasoning: 0 };
const cost = (config, usage, model = config.model) =>
  costOfReply(config, { usage: { ...NONE, ...usage }, model });

test("cached, cache-write and reasoning tokens each cost their own price", async () => {
  const usage = { input: 1000, cacheRead: 10_000, cacheWrite: 2000, output: 100, reasoning: 400 };
  expect(await cost(config("anthropic", "claude-sonnet-4-6"), usage)).toBeCloseTo(
    (1000 * 3 + 10_000 * 0.3 + 2000 * 3.75 + 500 * 15) / 1e6,
    9,
  );
  // Without a price for writes, they cost as much as other input.
  expect(await cost(config("openai", "gpt-4o"), usage)).toBeCloseTo(
    (3000 * 2.5 + 10_000 * 1.25 + 500 * 10) / 1e6,
    9,
  );
});

test("a request's own size sets its tier, with its cached tokens", async () => {
  const grok = config("xai", "grok-4.3");
  expect(await cost(grok, { input: 100_000, output: 1000 })).toBeCloseTo(0.125 + 0.0025, 9);
  expect(await cost(grok, { input: 200_000, output: 1000 })).toBeCloseTo(0.5 + 0.005, 9);
  const cached = { input: 1000, cacheRead: 250_000 };
  expect((await cost(grok, { ...cached, output: 1000 })) - (await cost(grok, cached))).toBeCloseTo(0.005, 9);
});

test("an alias costs what the model that answered costs", async () => {
  const retired = config("xai", "grok-4-1-fast");
  expect(await cost(retired, { input: 100_000 }, "grok-4.3")).toBeCloseTo(0.125, 9);
  expect(await cost(retired, { input: 100_000 }, "grok-99")).toBeNull();
  expect(await cost(config("openai", "gpt-4o"), { input: 1e5 }, "gpt-4o-2031-01-01")).toBeCloseTo(0.25, 9);
});

test("Gemini's alias is priced by the version in its reply", async () => {
  const event = {
    candidates: [{ content: { role: "model", parts: [{ text: "Hi" }] }, finishReason: "STOP" }],
    usageMetadata: { promptTokenCount: 1000, candidatesTokenCount: 100, thoughtsTokenCount: 900 },
    modelVersion: "gemini-3.5-flash",
  };
  vi.stubGlobal("fetch", async () => new Response(`data: ${JSON.stringify(event)}\n\n`));
  const alias = config("gemini", "gemini-flash-latest");
  const request = { messages: [{ role: "user", content: "Hello" }] };
  const reply = await callModel(alias, request, new AbortController().signal);
  expect(await costOfReply(alias, reply)).toBeCloseTo((1000 * 1.5 + 1000 * 9) / 1e6, 9);
});

test("the provider's figure comes first, then the user's price", async () => {
  const own = config("xai", "grok-4.3", { price: [10, 20] });
  expect(await cost(own, { input: 1e5, costUsd: 0.07 })).toBe(0.07);
  expect(await cost(own, { input: 1e5, costUsd: 0 })).toBe(0);
  expect(await cost(own, { input: 5e4, cacheRead: 5e4, reasoning: 1e5 })).toBe(3);
});

test.each([
  ["openai", "gpt-4o-ultra", {}, undefined],
  ["openai", "constructor", {}, undefined],
  ["gemini", "gemma-3-27b-it", {}, undefined],
  ["gemini", "models/gemini-2.5-flash", {}, [0.3, 2.5]],
  ["openrouter", "openai/gpt-4o", {}, [2.5, 10]],
  ["anthropic", "claude-sonnet-4-6", { endpoint: "https://gateway.example/v1" }, [3, 15]],
  ["custom", "openai/GPT-4o-2024-11-20", { endpoint: "http://localhost:4000/v1", key: "" }, [2.5, 10]],
  ["custom", "gpt-oss-20b", { endpoint: "https://host.example/v1" }, undefined],
  ["custom", "mistral-large-latest", { endpoint: "https://host.example/v1" }, undefined],
  ["custom", "gpt-oss-20b", { endpoint: "http://192.168.1.4/v1", key: "" }, [0, 0]],
  ["custom", "gpt-99", { endpoint: "http://localhost:4000/v1", key: "" }, undefined],
  ["custom", "mine", { endpoint: "http://192.168.1.4/v1" }, undefined],
  ["lmstudio", "openai/gpt-oss-20b", {}, [0, 0]],
])("the price of %s's %s at %o is %o", async (provider, model, more, price) => {
  expect(await priceOf(config(provider, model, more))).toEqual(price);
});

async function proposal(provider, list, more = {}) {
  vi.stubGlobal("fetch", async () => Response.json(list));
  const connection = config(provider, "", more);
  return proposeModel(connection, await listModels(connection));
}
/** A list in OpenAI's format, oldest first. */
const dated = (...ids) => ({ data: ids.map((id, index) => ({ id, created: 1.7e9 + index })) });

test("the newest general model with a moderate price is proposed", async () => {
  const openai = ["gpt-4o", "gpt-6-sol", "gpt-6-luna", "gpt-6-astra", "gpt-5.3-codex", "gpt-99", "tts-1"];
  expect(await proposal("openai", dated(...openai))).toBe("gpt-6-sol");
  expect(await proposal("xai", dated("grok-4.3", "grok-2-1212", "grok-build-0.1"))).toBe("grok-4.3");
  const claude = Object.entries({ "opus-5-5": 9, "sonnet-4-6": 2, "sonnet-5": 6 });
  const data = claude.map(([id, month]) => ({
    id: `claude-${id}`,
    created_at: `2026-0${month}-01T00:00:00Z`,
  }));
  expect(await proposal("anthropic", { data })).toBe("claude-sonnet-5");
  const models = ["2.5-pro", "3.8-flash", "3.8-live", "3.1-pro-preview", "flash-latest"].map((id) => ({
    name: `models/gemini-${id}`,
    supportedGenerationMethods: ["generateContent"],
  }));
  expect(await proposal("gemini", { models })).toBe("gemini-3.8-flash");
});

test("a model without tools, with an end date or with an unknown price is not proposed", async () => {
  const pricing = { prompt: "0.000001", completion: "0.000005" };
  const data = [
    { id: "openai/good" },
    { id: "openai/no-tools", supported_parameters: ["seed"] },
    { id: "openai/ending", expiration_date: "2027-01-01" },
    { id: "openai/routed", pricing: { prompt: "-1", completion: "-1" } },
    { id: "other/newest" },
  ].map((entry, created) => ({ created, pricing, supported_parameters: ["tools"], ...entry }));
  expect(await proposal("openrouter", { data })).toBe("openai/good");
  expect(await proposal("openai", dated("gpt-99", "gpt-5.5-pro"))).toBeUndefined();
  expect(await proposal("lmstudio", dated("text-embedding-a", "first", "second"))).toBe("first");
  const ollama = { endpoint: "http://box.lan:11434/v1", key: "" };
  expect(await proposal("custom", dated("qwen3:latest", "llama3.2:latest"), ollama)).toBe("qwen3:latest");
});
