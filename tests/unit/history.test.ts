// What a session keeps, who may read it, and how its steps are classed for a replay.
import fc from "fast-check";
import { expect, test } from "vitest";
import { SitePolicy } from "../../extension/background/dispatch/site-policy";
import { canRead, sessionInvolves } from "../../extension/background/features/history/access";
import { describeStep } from "../../extension/background/features/history/describe-step";
import { buildManifest, manifestHashOf } from "../../extension/background/features/history/manifest";
import { replayOutcome } from "../../extension/background/features/history/replay-outcome";
import { redactSession, toStep } from "../../extension/background/features/history/sanitize";
import {
  MAX_SESSION_BYTES,
  MAX_STEPS,
  Session,
  trimToLimits,
} from "../../extension/background/features/history/session";
import { addUsage, NO_TOKENS, usageSince } from "../../extension/background/features/history/usage";
import { TOOL_DEFINITIONS } from "../../extension/background/tool-catalog";
import { jsonBytes } from "../../web/util/bytes";

const SEEDED = { seed: 7, numRuns: 100 };
const URL = "https://shop.example/";

const record = (name: string, args = {}, result = {}, receivedSecret = false) =>
  toStep(
    {
      tool: TOOL_DEFINITIONS.get(name),
      args,
      result: { success: true, ...result },
      step: { reason: "", url: URL, at: 1 },
      page: { fingerprints: new Map(), receivedSecret: receivedSecret },
    },
    "tab-1",
  );
const step = (...args) => record(...args).step;
const session = (steps = [], more = {}) =>
  Session.parse({
    id: "s",
    task: "Shop",
    source: "mcp",
    agent: "A",
    isDistant: false,
    startTime: 1,
    status: "completed",
    result: "",
    urls: [URL],
    origins: ["https://shop.example"],
    steps,
    ...more,
  });

test.each([
  ["type_text", { selector: "e1", text: "hush" }, {}, true],
  ["type_text", { selector: "#password", text: "hush" }],
  ["type_text", { selector: "e1", text: "hush" }, { success: false }],
  ["insert_text", { text: "hush" }, {}, true],
  ["fill_form", { fields: [{ selector: "e1", value: "hush" }] }, { filled: [{ value: "••••••••" }] }],
  ["handle_dialog", { text: "hush" }, { handled: { message: "Your password?" } }],
  ["navigate", { url: "https://me:hush@shop.example/?access_token=hush#code=hush" }],
  ["execute_js", { code: "form.password.value = 'hush'" }],
  ["upload_file", { selector: "e1", file_path: "/home/hush/cv.pdf" }],
  ["invoke_capability", { slug: "a.b", params: { deep: [{ apiKey: "hush" }] } }],
])("%s keeps no secret of %j, and is not replayed", (...call) => {
  const kept = step(...call);
  expect(JSON.stringify(kept)).not.toContain("hush");
  expect(buildManifest(session([kept]), true, TOOL_DEFINITIONS).isRunnable).toBe(false);
});

test("a typed secret is redacted from the whole session, also where it is encoded", () => {
  const secrets = fc.tuple(fc.string({ unit: "grapheme" }), fc.string()).map((ends) => ends.join("Zq9x"));
  const property = fc.property(secrets, (secret) => {
    const typed = record("type_text", { selector: "e1", text: secret }, {}, true);
    const url = `${URL}?${new URLSearchParams({ q: secret })}`;
    const steps = [step("navigate", { url }), typed.step, step("search", { query: secret })];
    const whole = session(steps, { task: `Use ${secret}`, result: secret, urls: [url] });
    const clean = redactSession(whole, typed.secrets);
    expect(JSON.stringify(clean)).not.toContain("Zq9x");
    expect(clean.steps.map(({ isRedacted }) => isRedacted)).toEqual([true, true, true]);
  });
  fc.assert(property, SEEDED);
});

test("a full session keeps its first steps, and counts the rest", () => {
  for (const [count, chars] of [
    [MAX_STEPS + 5, 1],
    [60, 19_000],
  ]) {
    const steps = Array.from({ length: count }, (_, at) =>
      step("insert_text", { text: `${at}`.padEnd(chars, "é") }),
    );
    const kept = trimToLimits({ ...session(), steps });
    expect(jsonBytes(Session.parse(kept))).toBeLessThanOrEqual(MAX_SESSION_BYTES);
    expect(kept.droppedSteps).toBeGreaterThan(0);
    expect(kept.steps).toEqual(steps.slice(0, count - kept.droppedSteps));
  }
});

test.each([
  ["read ready", "read_page"],
  ["navigation ready", "navigate", { url: URL }],
  ["write approval-once", "press_key", { key: "Enter" }, {}, true],
  ["write approval-per-step", "click_at", { x: 1, y: 1 }],
  ["arbitrary-code approval-per-step", "execute_js", { code: "return 1" }],
  ["destructive approval-per-step", "close_tab"],
  ["destructive approval-per-step", "invoke_capability", { slug: "a.b" }],
  ["inspect-only unsupported", "click", { text: "Go" }, { success: false }],
  ["inspect-only unsupported", "complete_task", { summary: "Done" }],
  ["inspect-only needs-input", "click", { text: "Go" }, { success: false, mayHaveExecuted: true }],
  ["inspect-only needs-input", "insert_text", { text: "a".repeat(50_001) }],
  ["inspect-only needs-input", "hand_over", { reason: "Log in" }],
])("%s: %s", (expected, ...call) => {
  const [{ replay }] = buildManifest(session([step(...call)]), true, TOOL_DEFINITIONS).steps;
  expect(`${replay.risk} ${replay.availability}`).toBe(expected);
});

const clicked = (hadEffect) => step("click", { text: "Add" }, { hadEffect });
const [opened, filled] = [
  step("navigate", { url: URL }),
  step("type_text", { text: "a" }, { hadEffect: true }),
];
const refused = step("click", { text: "Pay" }, { success: false, errorCode: "APPROVAL_DENIED" });

test.each([
  [refused, "unsupported", "refused"],
  [{ ...refused, errorCode: "NO_ANSWER" }, "unsupported", "did not answer"],
  [{ ...refused, errorCode: "RECIPE_CONSENT_REQUIRED", approval: "refused" }, "unsupported", "refused"],
  [{ ...refused, mayHaveExecuted: true }, "needs-input", "refused"],
])("a step that the user did not approve is not replayed (%#)", (recorded, availability, reason) => {
  const [{ replay }] = buildManifest(session([recorded]), true, TOOL_DEFINITIONS).steps;
  expect(replay).toMatchObject({ availability, reason: expect.stringContaining(reason) });
});

// The last column has the effect of each step that the replay ran.
test.each([
  ["completed", /^Ran 2 of the 2 recorded steps.$/, [opened, clicked(true)], [undefined, true]],
  ["completed", /^Ran 1 of/, [opened], [undefined]],
  ["completed", /^Ran 1 of/, [step("invoke_capability", { slug: "a.b" }), refused], [undefined]],
  ["completed", /^Ran 2 of/, [filled, clicked(true)], [false, true]],
  [
    "failed",
    /Nothing changed.\nStep 2, click text: "Add": It had no effect/,
    [opened, clicked(true)],
    [undefined, false],
  ],
  ["failed", /Nothing changed/, [filled], [false]],
  ["failed", /every step failed or was left out/, [step("get_text", { selector: "p" })], []],
  ["partial", /steps.\nStep 2, click.*no effect/, [filled, clicked(true)], [true, false]],
  ["partial", /every action was left out.\nStep 2, .*refused/, [opened, refused], [undefined]],
  ["partial", /no change was seen when it was recorded/, [clicked(false)], [false]],
])("a replay ends as %s: %s", (status, result, steps, effects) => {
  const manifest = buildManifest(session(steps), true, TOOL_DEFINITIONS);
  const ran = new Map(effects.map((effect, at) => [manifest.steps[at], effect]));
  expect(replayOutcome(manifest, ran, TOOL_DEFINITIONS)).toEqual({
    status,
    result: expect.stringMatching(result),
  });
});

test("the hash covers everything that a replay acts on", () => {
  const [first, second] = [step("click", { text: "A" }), step("click", { text: "B" })];
  const changes = [
    {},
    { tool: "hover" },
    { url: "https://b.example/" },
    { logicalTab: "tab-2" },
    { isPopup: true },
    { success: false },
    { elements: [null] },
    { isRedacted: true },
  ];
  const hashes = [
    [second, first],
    [first],
    ...changes.map((change) => [first, { ...second, ...change }]),
  ].map((steps) => manifestHashOf(session(steps)));
  expect(new Set(hashes).size).toBe(hashes.length);
  expect(manifestHashOf(JSON.parse(JSON.stringify(session([first]))))).toBe(hashes[1]);
});

test("any arguments read as one line, so none can pass for another step", () => {
  const names = fc.constantFrom("url", "selector", "fields", "text", "a\n2. b");
  const values = fc.oneof(fc.jsonValue(), fc.constant("a\n2. b"), fc.constant([{ "a\nb": 1 }, null]));
  const property = fc.property(
    fc.dictionary(names, values),
    (args) => !describeStep({ tool: "click", arguments: args }, TOOL_DEFINITIONS).includes("\n"),
  );
  fc.assert(property, SEEDED);
});

test("a session is closed if any of its sites is, or if it names a never-share site", () => {
  const rules = { neverShare: ["x.example"], origins: [], files: false };
  const isOpen = (caller, more) => canRead(new SitePolicy(caller, rules), session([], more));
  const [local, remote, limited] = [
    { kind: "local" },
    { kind: "remote" },
    { kind: "remote", sites: ["shop.example"] },
  ];
  const who = (more) => [local, remote, limited].map((caller) => isOpen(caller, more));
  expect(who({})).toEqual([true, true, true]);
  expect(who({ origins: ["https://shop.example", "https://box.example"] })).toEqual([true, true, false]);
  expect(who({ origins: [] })).toEqual([true, true, false]);
  expect(who({ origins: ["https://a.x.example"] })).toEqual([true, false, false]);
  for (const result of ["See\nX.example", "?to=https%3A%2F%2Fx.example", "打开x.example"])
    expect(who({ result })).toEqual([true, false, false]);
  const many = Array.from({ length: 100 }, (_, at) => `https://${at}.shop.example`);
  expect(sessionInvolves(session([], { origins: many }), rules.neverShare)).toBe(true);
});

test("usage adds up by day and model, keeps unknown prices apart, and forgets old days but not their total", () => {
  const [day, now] = [86_400_000, new Date(2026, 5, 1, 12).getTime()];
  const used = (requests: number, costUsd) => ({
    requests,
    inputTokens: 10 * requests,
    outputTokens: requests,
    costUsd,
  });
  let log = addUsage({ days: [], total: NO_TOKENS }, "p", "old", used(1, 1), now - 400 * day);
  log = addUsage(log, "p", "m", usageSince(used(3, 3), used(1, 1)), now);
  log = addUsage(log, "p", "m", used(1, null), now);
  expect(log).toMatchObject({
    days: [{ day: "2026-06-01", model: "m", requests: 3, costUsd: 2, unpricedTokens: 11 }],
    total: { inputTokens: 40, outputTokens: 4 },
  });
});

test("a key that went into a secret field is redacted only if it is a character", () => {
  const stored = (key) => step("press_key", { key }, {}, true).arguments.key;
  expect(["a", "Shift+A", "Tab"].map(stored)).toEqual(["[redacted]", "[redacted]", "Tab"]);
});

test("an element stands for a step's text only where the tool finds elements by text", () => {
  const elements = [{ role: "button", text: "Go", near: [], look: [] }];
  const describe = (tool) => describeStep({ tool, arguments: { text: "Hi" }, elements }, TOOL_DEFINITIONS);
  expect(["click", "insert_text"].map(describe)).toEqual(["click button “Go”", 'insert_text text: "Hi"']);
});
