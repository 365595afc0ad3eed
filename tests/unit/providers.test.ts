// Requests to models, against scripted endpoints that refuse what the real ones refuse.
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { parseArguments, schemaOf } from "../../extension/background/dispatch/arguments";
import {
  backoffMs,
  isContextOverflow,
  toProviderError,
} from "../../extension/background/features/autopilot/errors";
import { callModel } from "../../extension/background/features/autopilot/model";
import { toWireMessages } from "../../extension/background/features/autopilot/wire-messages";
import { parseCondition } from "../../extension/background/features/triggers/conditions";
import { TOOL_DEFINITIONS } from "../../extension/background/tool-catalog";
import { call, Model, TOKENS } from "../e2e/harness/model";
import { Site } from "../e2e/harness/site";

const ALL_TOOLS = Object.fromEntries(
  [...TOOL_DEFINITIONS.values()].map((tool) => [
    tool.name,
    { description: tool.description, schema: { properties: {}, ...schemaOf(tool) } },
  ]),
);
const PNG = "iVBORw0KGgoAAAANSUhEUg==";
const CLAUDE = "claude-sonnet-5-5";
const user = (content) => ({ role: "user", content });
const results = (calls, output = { type: "text", value: "Done" }) => ({
  role: "tool",
  content: calls.map(({ id, name }) => ({ type: "tool-result", toolCallId: id, toolName: name, output })),
});
const stream = (...events) => ({
  body: events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""),
});

/** Starts an endpoint and a conversation with it. `turn` adds a reply and its results to the conversation. */
async function connect(provider, name, script = [call("click", { text: "Go" })]) {
  const site = await new Site().start();
  onTestFinished(() => site.close());
  const model = new Model(site, name).play(script);
  const config = { provider, endpoint: model.endpoint, model: name, key: "sk-scripted" };
  const messages = [user("The task")];
  const ask = () =>
    callModel(config, { system: "The rules", messages, tools: ALL_TOOLS }, new AbortController().signal);
  const turn = async (output) => {
    const reply = await ask();
    messages.push(reply.message, results(reply.calls, output));
    return reply;
  };
  const failure = () =>
    ask().then(
      () => expect.unreachable(),
      (error) => error,
    );
  return { site, model, config, messages, ask, turn, failure };
}

describe.each([
  ["openai", "gpt-6-sol"],
  ["openai", "gpt-4o"],
  ["anthropic", CLAUDE],
  ["anthropic", "claude-haiku-4-5"],
  ["gemini", "gemini-3-flash"],
  ["xai", "grok-4"],
  ["openrouter", "google/gemini-3-flash"],
  ["custom", "gemini-3-flash"],
  ["lmstudio", "mistralai/devstral-small"],
])("%s, %s", (provider, name) => {
  test("takes every tool, and a conversation with parallel calls, images and the user's messages", async () => {
    const both = {
      text: "Two at once.",
      calls: [
        ["click", { text: "Go" }],
        ["list_tabs", {}],
      ],
    };
    const script = [both, { text: "\n", ...call("click", '{"text": "G') }, both];
    const { model, messages, turn } = await connect(provider, name, provider === "gemini" ? [both] : script);
    expect((await turn()).calls.map(({ args }) => args)).toEqual([{ text: "Go" }, {}]);
    await turn();
    messages.push(user([{ type: "image", image: PNG, mediaType: "image/png" }]), user("Use the blue one"));
    await turn({ type: "content", value: [{ type: "image-data", data: PNG, mediaType: "image/png" }] });
    const { usage, inputTokens, outputTokens, isCutOff, isRefused } = await turn();
    expect(model.refusals).toEqual([]);
    const { text } = model.requests.at(-1);
    expect(text).toContain("Use the blue one");
    expect(text.split("\n").filter((line) => line.endsWith(PNG))).toHaveLength(3);
    expect([inputTokens, outputTokens, isCutOff, isRefused]).toEqual([
      TOKENS.input,
      TOKENS.output,
      false,
      false,
    ]);
    expect(usage.reasoning).toBe(provider === "anthropic" ? 0 : TOKENS.reasoning);
  });

  test("a reply that is cut off, refused or broken is told from an answer", async () => {
    const { ask, failure } = await connect(provider, name, [
      { text: "The first half", finish: "length" },
      { text: "I will not.", finish: "refusal" },
      { ...call("click", { text: "Go" }), isTruncated: true },
      { status: 429, retryAfterSeconds: 37.5 },
    ]);
    expect(await ask()).toMatchObject({ text: "The first half", isCutOff: true, isRefused: false });
    expect(await ask()).toMatchObject({ isCutOff: false, isRefused: true });
    expect(backoffMs(await failure(), 1, 0)).toBe(1000);
    expect(backoffMs(await failure(), 1, 0)).toBe(37_500);
  });
});

test("Claude reads each turn's prefix from its cache, and the tools in the next run", async () => {
  const many = { calls: Array(15).fill(["click", { text: "Go" }]) };
  const { model, messages, ask, turn } = await connect("anthropic", CLAUDE, [many]);
  expect((await turn()).usage).toMatchObject({ input: 0, cacheRead: 0, cacheWrite: TOKENS.input });
  const page = { type: "text", value: "A long page. ".repeat(300) };
  await turn(page);
  await turn();
  const { usage } = await ask();
  expect(usage.cacheRead).toBeGreaterThan(900);
  expect(model.requests.at(-1).body.messages[1].content[0].type).toBe("thinking");
  messages.splice(0, Infinity, user("Another task"));
  expect((await ask()).usage.cacheRead).toBeGreaterThan(900);
});

test.each([
  [CLAUDE, 0],
  ["a-gateway-alias", 1],
])("%s goes on after its history is rewritten", async (name, refusals) => {
  const { model, messages, turn } = await connect("anthropic", name);
  await turn();
  messages[0] = user("The task, and a digest");
  await turn();
  await turn();
  expect(model.refusals).toEqual(Array(refusals).fill(expect.stringContaining("different conversation")));
});

test.each([
  ["custom", "nemo-12b", "length of 9", "/v1/chat/completions"],
  ["custom", "gpt-6-sol", "use /v1/responses", "/v1/responses"],
])("%s, %s: one refusal teaches the endpoint's rules", async (provider, name, refusal, path) => {
  const { model, messages, turn } = await connect(provider, name);
  await turn();
  await turn();
  messages.push(user("Use the blue one"));
  await turn();
  expect(model.refusals).toEqual([expect.stringContaining(refusal)]);
  expect(model.requests.at(-1).path).toBe(path);
});

test.each([404, 405, 200])(
  "OpenAI at an endpoint that answers %i to Responses uses chat completions",
  async (status) => {
    const { site, turn } = await connect("openai", "llama");
    site.route("/v1/responses", (_, response) =>
      response
        .writeHead(status, { "Content-Type": "application/json" })
        .end('{"error":"Unexpected endpoint"}'),
    );
    await turn();
    await turn();
    expect(site.requests).toEqual(["/v1/responses", "/v1/chat/completions", "/v1/chat/completions"]);
  },
);

test("a refusal on the Responses API is reported, not the one that points back to it", async () => {
  const { config, failure } = await connect("openai", "gpt-6-sol", [{ status: 400, text: "Bad image" }]);
  expect(toProviderError(await failure(), config).message).toBe("OpenAI answered 400: Bad image");
});

test("a free-form object reaches its tool from Gemini as text, and stays an object for others", async () => {
  const condition = { kind: "threshold", operator: "<", target: 5 };
  const params = { id: 7, note: null };
  const calls = [
    ["trigger", { selector: "p", condition: JSON.stringify(condition) }],
    ["invoke_capability", { slug: "a", params: JSON.stringify(params) }],
  ];
  const gemini = await connect("gemini", "gemini-3-flash", [{ calls }]);
  const [trigger, invoke] = (await gemini.ask()).calls.map(({ name, args }) =>
    parseArguments(TOOL_DEFINITIONS.get(name), args),
  );
  expect([parseCondition(trigger.condition), invoke.params]).toEqual([condition, params]);
  const openai = await connect("openai", "gpt-6-sol");
  await openai.ask();
  const { parameters } = openai.model.requests[0].body.tools.find(({ name }) => name === "invoke_capability");
  expect(parameters.properties.params).toMatchObject({ type: "object", additionalProperties: true });
});

test.each([
  ["anthropic", CLAUDE, { max_tokens: 32_000 }],
  ["openai", "gpt-6-sol", { max_output_tokens: 32_000, store: false }],
  ["openrouter", "anthropic/claude-sonnet-5.5", { max_tokens: 16_000, cache_control: { type: "ephemeral" } }],
  ["lmstudio", "qwen3-4b", { max_tokens: undefined }],
])("%s, %s is asked with %j", async (provider, name, expected) => {
  const { model, ask } = await connect(provider, name);
  await ask();
  for (const [key, value] of Object.entries(expected)) expect(model.requests[0].body[key]).toEqual(value);
});

const COUNTS = { prompt_tokens: 100, completion_tokens: 10 };
test.each([
  [
    "openrouter",
    { ...COUNTS, cost: 0.25, prompt_tokens_details: { cached_tokens: 60, cache_write_tokens: 30 } },
    { input: 10, cacheRead: 60, cacheWrite: 30, output: 10, costUsd: 0.25 },
  ],
  [
    "openrouter",
    { ...COUNTS, cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 5 } },
    { costUsd: 5.25 },
  ],
  [
    "xai",
    {
      ...COUNTS,
      total_tokens: 610,
      completion_tokens_details: { reasoning_tokens: 500 },
      cost_in_usd_ticks: 5e9,
    },
    { input: 100, output: 10, reasoning: 500, costUsd: 0.5 },
  ],
  [
    "custom",
    undefined,
    { input: expect.toSatisfy((count) => count > 5000), output: expect.toSatisfy(Boolean) },
  ],
])("%s: the usage %j is read", async (provider, usage, expected) => {
  const event = { choices: [{ delta: { content: "Hello" }, finish_reason: "stop" }], usage };
  const { ask } = await connect(provider, "scripted", [stream(event)]);
  expect((await ask()).usage).toMatchObject(expected);
});

test("where no usage is reported, a screenshot's size does not swell the estimate", async () => {
  const event = { choices: [{ delta: { content: "Hello" }, finish_reason: "stop" }] };
  const { ask, messages } = await connect("custom", "scripted", [stream(event)]);
  const before = (await ask()).inputTokens;
  messages.push(user([{ type: "image", image: "A".repeat(400_000), mediaType: "image/jpeg" }]));
  expect((await ask()).inputTokens - before).toBeCloseTo(1500, -2);
});

const LM_STUDIO =
  "Trying to keep the first 9000 tokens. The model is loaded with context length of only 4096 tokens";
const XAI = "This model's maximum prompt length is 131072 but the request contains 136973 tokens.";
const refuse = (status, body) => ({ status, body: JSON.stringify(body) });
test.each([
  ["lmstudio", stream({ error: LM_STUDIO })],
  ["lmstudio", stream({ error: { message: "Context size has been exceeded." } })],
  ["xai", refuse(400, { code: "Client specified an invalid argument", error: XAI })],
  ["openrouter", refuse(400, { error: { message: "Provider returned error", metadata: { raw: XAI } } })],
  [
    "custom",
    refuse(400, { object: "error", message: "Too large for model with 32768 maximum context length" }),
  ],
  ["custom", { status: 400, text: "Please reduce the length of the messages or completion." }],
  ["custom", { status: 400, text: "Range of input length should be [1, 98304]" }],
  ["custom", { status: 400, text: "Your request exceeded model token limit: 262144" }],
  ["custom", { status: 413, body: "" }],
  ["anthropic", { status: 400, text: "prompt is too long: 202128 tokens > 200000 maximum" }],
  ["gemini", { status: 400, text: "The input token count (1200000) exceeds the maximum allowed." }],
  ["openai", { status: 400, text: "Your input exceeds the context window of this model." }],
  ["openai", { status: 429, text: "Request too large for gpt-4o on tokens per min (TPM)" }],
])("%s: %j is an overflow", async (provider, answer) => {
  const { config, model, failure } = await connect(provider, "scripted", [answer]);
  const error = await failure();
  expect([isContextOverflow(error), backoffMs(error, 1, 0), model.requests.length]).toEqual([
    true,
    undefined,
    1,
  ]);
  expect(toProviderError(error, config).message).toContain("too long for the model");
});

test.each([
  ["custom", { status: 403, body: "" }, "PROVIDER_ERROR", "OLLAMA_ORIGINS", false],
  [
    "custom",
    { status: 403, text: "Key sk-scripted is revoked" },
    "PROVIDER_AUTH",
    "Key [key] is revoked",
    false,
  ],
  ["xai", refuse(400, { error: "Incorrect API key provided" }), "PROVIDER_AUTH", "Incorrect API key", false],
  [
    "openai",
    refuse(429, { error: { message: "No credit", code: "insufficient_quota" } }),
    "PROVIDER_ERROR",
    "No credit",
    false,
  ],
  ["xai", refuse(403, { error: "Your team doesn't have any credits" }), "PROVIDER_ERROR", "no credit", false],
  ["xai", refuse(429, { error: "It has used all available credits" }), "PROVIDER_ERROR", "no credit", false],
  [
    "openrouter",
    stream({ error: { code: 402, message: "Add credits" } }),
    "PROVIDER_ERROR",
    "402: Add credits",
    false,
  ],
  [
    "custom",
    { status: 400, text: "In context=(), a schema is invalid" },
    "PROVIDER_ERROR",
    "400: In context",
    false,
  ],
  [
    "custom",
    { status: 429, text: "Too many tokens, please wait" },
    "PROVIDER_RATE_LIMIT",
    "please wait",
    true,
  ],
  ["custom", { status: 502, body: "<html>" }, "PROVIDER_ERROR", "502: Bad Gateway", true],
  ["lmstudio", stream({ error: "Model unloaded" }), "PROVIDER_ERROR", "failed: Model unloaded", true],
])("%s: %j is explained", async (provider, answer, code, words, isRetried) => {
  const { config, failure } = await connect(provider, "scripted", [answer]);
  const error = await failure();
  expect(toProviderError(error, config)).toMatchObject({ code, message: expect.stringContaining(words) });
  expect([isContextOverflow(error), backoffMs(error, 1, 0) !== undefined]).toEqual([false, isRetried]);
});

test("a conversation that grows keeps its prefix under Mistral's rules, even if ids repeat", () => {
  const turn = fc.tuple(fc.array(fc.constantFrom("call_0", "call_1"), { minLength: 1 }), fc.nat(2));
  const dialect = { api: "compatible", isMistral: true, omitsReasoning: true };
  const property = fc.property(fc.array(turn), (turns) => {
    const messages = [user("The task")];
    for (const [ids, notes] of turns) {
      const before = toWireMessages(messages, dialect);
      const content = ids.map((toolCallId) => ({ type: "tool-call", toolCallId, toolName: "a", input: {} }));
      const answers = results(ids.map((id) => ({ id, name: "a" })));
      messages.push({ role: "assistant", content }, answers, ...Array(notes).fill(user("A note")));
      const after = toWireMessages(messages, dialect);
      expect(after.slice(0, before.length)).toEqual(before);
      const [calls, answered] = after
        .slice(before.length, before.length + 2)
        .map((one) => one.content.map((part) => part.toolCallId));
      expect([answered, new Set(calls).size]).toEqual([calls, ids.length]);
    }
  });
  fc.assert(property, { seed: 17, numRuns: 50 });
});
