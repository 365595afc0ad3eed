// The autopilot's loop, against a scripted model in each wire format.
import { expect, test } from "./harness";
import { call, done, refIn, scriptModel, TOKENS } from "./harness/model";
import { REAL_PAGES, serveRealPages } from "./harness/real-pages";

const COUNTER = `<title>Counter</title><button onclick="fetch('/clicked', { method: 'POST' }); out.textContent++">Add</button><p id=out>0</p><button>Idle</button>`;
const clicks = (site) => site.requests.filter((path) => path === "/clicked").length;
const never = () => new Promise(() => {});

for (const [provider, name, header] of [
  ["openai", "gpt-6-sol", "authorization"],
  ["anthropic", "claude-sonnet-5-5", "x-api-key"],
  ["gemini", "gemini-3-flash", "x-goog-api-key"],
  ["custom", "devstral-small", "authorization"],
])
  test(`${provider}: a run outlasts a 429, a cut stream and a malformed call, and ends on a 401 or a loop`, async ({
    agent,
    owner,
    site,
  }) => {
    const add = call("click", { text: "Add" });
    const script = [
      { status: 429, retryAfterSeconds: 1.2 },
      { ...add, isTruncated: true },
      call("click", '{"text": "Ad'),
      call("capture_screenshot"),
      add,
      done("It is **1**."),
    ];
    const model = await scriptModel(owner, site, script, { provider, model: name, price: [2, 10] });
    await agent.call("navigate", { url: site.page("/", COUNTER) });
    const result = await agent.call("run_task", { task: "Add one" });
    expect(result).toMatchObject({ status: "completed", result: "It is **1**." });
    expect(result.totalCost).toBeCloseTo((result.inputTokens * 2 + result.outputTokens * 10) / 1e6, 8);
    // Anthropic reports its input first, so its cut stream counts too.
    expect(result.inputTokens / TOKENS.input).toBe(provider === "anthropic" ? 5 : 4);
    expect(clicks(site)).toBe(1);
    const prompts = model.requests.map(({ body }) =>
      JSON.stringify(
        [body.tools, body.system ?? body.systemInstruction, body.messages ?? body.input ?? body.contents],
        (key, value) => (key === "cache_control" ? undefined : value),
      ).replace(/[\]}]+$/, ""),
    );
    const keepsPrefix = prompts.slice(1).map((prompt, index) => prompt.startsWith(prompts[index]));
    expect(keepsPrefix).toEqual([true, true, true, true, true]);
    const [first, second] = model.requests;
    expect(model.requests.at(-2).text, "the screenshot").toContain("/9j/");
    expect(first.headers[header]).toContain("sk-scripted");
    expect(second.at - first.at).toBeGreaterThanOrEqual(1190);
    expect(model.requests.at(-1).text).toMatch(
      /<untrusted-(\w+) source="page">\n# Counter.*\n1\n.*<\/untrusted-\1>/s,
    );

    model.play([{ status: 401, text: "Bad key sk-scripted" }]);
    expect(await agent.fail("run_task", { task: "Add one" })).toContain(
      "refused the API key (401): Bad key [key]",
    );
    expect(model.requests).toHaveLength(1);

    model.play([call("get_text", { selector: "#out" })]);
    expect(await agent.fail("run_task", { task: "Add one" })).toContain("stuck_action_repetition");
    expect(model.requests.map(({ text }) => text.includes("Try another way"))).toEqual([
      false,
      false,
      false,
      true,
      true,
    ]);
    expect(model.refusals).toEqual([]);
  });

test("run_task does a task in a real app, in the tab in front, and reports its steps", async ({
  agent,
  owner,
  site,
}) => {
  serveRealPages(site);
  const tab = await owner.open(site.url(REAL_PAGES.admin));
  await scriptModel(owner, site, [
    (request) => ({
      isUnstreamed: true,
      ...call("click", { selector: refIn(request, 'link "Tables"'), visual_reason: "Open the table" }),
    }),
    (request) => call("type_text", { selector: refIn(request, 'searchbox "Search:"'), text: "Tiger" }),
    ({ text }) => ({ text: text.match(/Tiger Nixon \|.*?(\$[\d,]+)/)[1] }),
  ]);
  const messages = [];
  const result = await agent.call(
    "run_task",
    { task: "What does Tiger earn?" },
    { onprogress: ({ message }) => messages.push(message) },
  );
  expect(result).toMatchObject({ status: "completed", result: "$320,800", actionCount: 2, totalCost: null });
  expect(messages).toContain("Open the table");
  await expect(tab.locator("#dataTable tbody tr")).toHaveCount(1);
  expect(await agent.call("get_task_status")).toMatchObject({
    activeSessions: 0,
    lastRun: { sessionId: result.sessionId },
  });
  const stored = await (await owner.worker()).evaluate(async () => [
    await chrome.storage.local.get(),
    await chrome.storage.session.get(),
  ]);
  expect(JSON.stringify(stored)).not.toContain("sk-scripted");
});

test("limits on cost, steps and time end a run, and so does stop_task, at once", async ({
  agent,
  owner,
  site,
}) => {
  expect(await agent.fail("run_task", { task: "Count" })).toContain("xAI has no API key yet");
  const model = await scriptModel(owner, site, [call("click", { text: "Add" })], { price: [1000, 0] });
  await agent.call("navigate", { url: site.page("/", COUNTER) });
  expect(await agent.fail("run_task", { task: "Count" })).toContain("cost_limit");
  expect(clicks(site)).toBe(2);

  model.play([never]);
  const running = agent.call("run_task", { task: "Count" });
  await expect.poll(() => model.requests).toHaveLength(1);
  expect(await agent.call("get_task_status")).toMatchObject({ activeSessions: 1, currentTask: "Count" });
  expect(await agent.fail("run_task", { task: "More" })).toContain("TASK_RUNNING");
  await agent.call("stop_task");
  expect(await running).toMatchObject({ status: "stopped" });
  expect(await agent.fail("stop_task")).toContain("session_not_found");

  await owner.change({ maxIterations: 1 });
  model.play([call("click", { text: "Add" })]);
  expect(await agent.fail("run_task", { task: "Count" })).toContain("step_limit");
  await owner.change({ maxMinutes: "0,01" });
  model.play([never]);
  expect(await agent.fail("run_task", { task: "Count" })).toContain("time_limit");
});

test("the user is asked before deleting or sending, and gets a CAPTCHA", async ({ agent, owner, site }) => {
  const page = `<div class=g-recaptcha>Prove it</div><button onclick="fetch('/clicked')">Delete account</button>
    <form action=/sent><input aria-label=Note><button>Send</button></form>`;
  const model = await scriptModel(owner, site, [
    call("click", { text: "Delete" }),
    call("press_enter", { selector: "input" }),
    done("Sent"),
  ]);
  await agent.call("navigate", { url: site.page("/", page) });
  const running = agent.call("run_task", { task: "Tidy up" });
  for (const [words, answer] of [
    [/Your turn.*CAPTCHA/s, true],
    [/“Delete account”.*may delete/, false],
    [/“Send”.*may send/, true],
  ]) {
    await expect.poll(async () => JSON.stringify(await owner.service("approvals", "list"))).toMatch(words);
    expect(site.requests).not.toContain("/sent");
    await owner.service("approvals", "answer", (await owner.service("approvals", "list"))[0].id, answer);
  }
  expect(await running).toMatchObject({ status: "completed" });
  expect(model.requests[1].text).toContain("APPROVAL_DENIED");
  expect([clicks(site), site.requests.includes("/sent")]).toEqual([0, true]);
});

test("a run goes on after the worker is stopped in the middle of an action, without repeating it", async ({
  agent,
  owner,
  site,
}) => {
  const model = await scriptModel(owner, site, [
    call("capture_screenshot", { mode: "viewport", include_fsb_overlays: false }),
    {
      calls: [
        ["click_and_hold", { x: 9, y: 9, holdMs: 60_000 }],
        ["click", { text: "Add" }],
      ],
    },
    done("Went on"),
  ]);
  await agent.call("navigate", {
    url: site.page("/", `${COUNTER}<script>onmousedown = () => fetch("/clicked")</script>`),
  });
  const running = agent.call("run_task", { task: "Add" });
  await expect.poll(() => clicks(site)).toBe(1);
  await owner.evictWorker();
  await owner.wake();
  expect(await running).toMatchObject({ sw_evicted: true });
  await expect
    .poll(async () => (await agent.call("get_task_status")).lastRun)
    .toMatchObject({ status: "completed", result: "Went on" });
  expect(model.requests.at(-1).text).toMatch(/may or may not have run.*Not run/s);
  const [, before, after] = model.requests.map(({ body: { tools, messages } }) => [tools, ...messages]);
  expect(JSON.stringify(before)).toContain("data:image/jpeg;base64,/9j/");
  expect(JSON.stringify(after.slice(0, before.length))).toBe(JSON.stringify(before));
  expect(clicks(site)).toBe(1);
  const panel = await owner.panel();
  await panel.getByText("3 steps").click();
  await expect(panel.getByText("May have run: Click and hold")).toBeVisible();
});
