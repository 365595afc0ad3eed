// The autopilot's loop with each provider's real wire format, against endpoints that refuse what the real ones refuse.
import { expect, onTestFinished, test, vi } from "vitest";
import { call, Model, TOKENS } from "../e2e/harness/model";
import { Site } from "../e2e/harness/site";
import { never, runLoop } from "./support/loop";
// Loaded here, so that no test spends its time limit on it.
import "../../extension/background/features/autopilot/model";

vi.setConfig({ testTimeout: 30_000 });

const refuse = (status, error) => ({ status, body: JSON.stringify({ error }) });
const TOO_LONG = { status: 400, text: "The maximum context length is 8192 tokens." };
const TOO_LONG_IN_STREAM = { body: 'data: {"error":"Context size has been exceeded."}\n\n' };

async function play(provider, name, script) {
  const site = await new Site().start();
  onTestFinished(() => site.close());
  const model = new Model(site, name);
  const config = { provider, endpoint: model.endpoint, model: name, key: "sk-scripted", price: [2, 10] };
  return { model, ...(await runLoop(config, (world) => model.play(script(world)))) };
}

test.each([
  ["anthropic", "claude-sonnet-5-5", { status: 400, text: "prompt is too long: 202128 tokens" }],
  ["gemini", "gemini-3-flash", { status: 400, text: "The input token count exceeds the maximum." }],
  ["openai", "gpt-6-sol", { status: 400, text: "Your input exceeds the context window." }],
  ["xai", "grok-4.3", refuse(400, "This model's maximum prompt length is 131072.")],
  ["openrouter", "google/gemini-3-flash", TOO_LONG],
  ["openrouter", "mistralai/devstral-small", TOO_LONG],
  ["lmstudio", "mistralai/devstral-small", TOO_LONG_IN_STREAM],
  ["custom", "qwen3:latest", TOO_LONG],
])(
  "%s, %s: a run outlasts steering, a restart, a 429, a cut-off and an overflow",
  async (provider, name, tooLong) => {
    const { model, end, count, run } = await play(provider, name, (world) => [
      {
        text: "The code is 4711.",
        calls: [
          ["add", {}],
          ["screenshot", { size: 8 }],
        ],
      },
      () => world.type("Use the blue one") ?? never(),
      call("add", { at: 1 }),
      () => world.restart(),
      { status: 429, retryAfterSeconds: 0.001 },
      { ...call("add", { at: 2 }), finish: "length" },
      call("add", { at: 3 }),
      tooLong,
      call("add", { at: 4 }),
      call("finish"),
    ]);
    expect(model.refusals).toEqual([]);
    expect([end.result, count]).toEqual(["Finished", 4]);
    const { requests, inputTokens, outputTokens, costUsd } = run.view.usage;
    expect([requests, inputTokens, outputTokens]).toEqual([6, 6 * TOKENS.input, 6 * TOKENS.output]);
    expect(costUsd).toBeCloseTo((inputTokens * 2 + outputTokens * 10) / 1e6, 9);
    const prompts = model.requests.map(({ body }) =>
      JSON.stringify(body.messages ?? body.input ?? body.contents, (key, value) =>
        key === "cache_control" ? undefined : value,
      ).replace(/[\]}]+$/, ""),
    );
    const newStarts = prompts.flatMap((prompt, at) => (prompt.startsWith(prompts[at - 1] ?? "") ? [] : at));
    expect(newStarts).toEqual([8]);
    expect(model.requests[1].text).toContain("iiiiiiii");
    expect(model.requests[8].text).toMatch(/Use the blue one.*The code is 4711.*Count 3/s);
  },
);

test.each([
  ["anthropic", "claude-sonnet-5-5", { ...call("add"), isTruncated: true }],
  ["gemini", "gemini-3-flash", call("add", "{oops")],
])("%s, %s: a reply that is lost counts as far as it was reported", async (provider, name, lost) => {
  const { run, count } = await play(provider, name, () => [lost, call("finish")]);
  expect([count, run.view.usage.inputTokens]).toEqual([0, 2 * TOKENS.input]);
});

test.each([
  "image input is not supported - hint: you may need to provide the mmproj",
  "this model is missing data required for image input",
])("a run goes on without a screenshot that is refused with 500: %s", async (message) => {
  const { model, end } = await play("custom", "qwen3:latest", () => [
    call("screenshot", { size: 8 }),
    ({ text }) => (text.includes("iiiiiiii") ? refuse(500, message) : call("finish")),
  ]);
  expect([end.result, model.requests.length]).toEqual(["Finished", 3]);
});

test("a Mistral model that repeats the filler between its turns has not answered", async () => {
  const { end } = await play("custom", "devstral", () => [
    call("screenshot", { size: 8 }),
    ({ body }) => ({ text: body.messages.at(-2).content }),
    call("finish"),
  ]);
  expect(end.result).toBe("Finished");
});
