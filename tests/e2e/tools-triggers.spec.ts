// Triggers, through a real MCP client.
import { expect, test } from "./harness";

const statusOf = async (agent, trigger_id) => (await agent.call("get_trigger_status", { trigger_id })).status;
const arm = (agent, trigger_id, more = {}) =>
  agent.call("trigger", {
    trigger_id,
    selector: "#price",
    condition: { kind: "changed" },
    detached: true,
    ...more,
  });
const show = (agent, text) => agent.call("execute_js", { code: `price.textContent = "${text}"` });

test("a live trigger answers when it fires, outlives the worker and a reload, and ends with its tab", async ({
  agent,
  newAgent,
  owner,
  site,
}) => {
  const url = site.page("/", "<button id=price>$1,200</button><input type=password value=hunter2>");
  const { tabId } = await agent.call("navigate", { url });
  const cheap = {
    condition: { kind: "threshold", operator: "<", target: 1000 },
    selector: await agent.ref("button"),
  };
  const waiting = arm(agent, "cheap", { ...cheap, detached: false, rearm_on_fire: true });
  await expect.poll(async () => (await agent.call("list_triggers")).triggers).toHaveLength(1);
  await show(agent, "$999.50");
  expect(await waiting).toMatchObject({
    outcome: "fired",
    still_armed: true,
    event: { old_value: "$1,200", new_value: "$999.50" },
  });
  expect(await arm(agent, "late", { detached: false, timeout_ms: 50 })).toMatchObject({
    outcome: "timed_out",
  });
  expect(
    await arm(agent, "secret", { selector: "input", detached: false, safety_ceiling_ms: 50 }),
  ).toMatchObject({
    outcome: "detached",
    reason: "safety_ceiling",
    status: { current_value: "••••••••" },
  });
  expect((await arm(agent, "wordy", { ...cheap, selector: "input" })).warning).toContain(
    "“••••••••” has no number",
  );
  await agent.call("stop_trigger", { trigger_id: "wordy" });
  const stop = () => agent.call("stop_trigger", { trigger_id: "secret" });
  expect([await stop(), await stop()]).toMatchObject([{ stopped: true }, { idempotent: true }]);
  await expect(arm(agent, "x", { watch: "refresh-poll" })).rejects.toThrow("TRIGGER_TAB_WATCH_CONFLICT");
  await expect(arm(agent, "x", { selector: "#none" })).rejects.toThrow("ELEMENT_NOT_FOUND");
  await expect(arm(agent, "x", { condition: { kind: "soon" } })).rejects.toThrow("TRIGGER_CONDITION_INVALID");
  await expect(statusOf(await newAgent(), "cheap")).rejects.toThrow("TRIGGER_NOT_FOUND");

  await agent.call("refresh");
  await expect.poll(() => statusOf(agent, "cheap")).toMatchObject({ current_value: "$1,200", fire_count: 1 });
  await owner.evictWorker();
  const tab = owner.context.pages().find((one) => one.url() === url);
  await tab.evaluate("price.textContent = '$5'");
  await expect(async () => expect(await statusOf(agent, "cheap")).toMatchObject({ fire_count: 2 })).toPass();
  await agent.call("close_tab", { tab_id: tabId, allow_active: true });
  await expect
    .poll(() => statusOf(agent, "cheap"))
    .toMatchObject({ status: "stopped", attention_reason: "tab_closed" });
});

test("polled triggers share a reload, which waits for the write under way, and the cap holds", async ({
  agent,
  owner,
  site,
}) => {
  await agent.call("navigate", { url: site.page("/", "<p id=price>1.000,00 €</p>") });
  const polled = {
    watch: "refresh-poll",
    locale: "de-DE",
    condition: '{"kind":"percent_change","percent":10}',
  };
  await expect(arm(agent, "x", { ...polled, poll_interval_ms: 1000 })).rejects.toThrow("INTERVAL_TOO_LOW");
  for (let id = 0; id < 8; id++) await arm(agent, `t${id}`, polled);
  await expect(arm(agent, "x", polled)).rejects.toThrow("TRIGGER_CAP_REACHED");

  site.page("/", "<p id=price>899,99 €</p>");
  const held = new Promise((resolve) => site.route("/held", (_, response) => resolve(response)));
  const writing = agent.call("execute_js", { code: "return (await fetch('/held')).text()" });
  const response = await held;
  const worker = await owner.worker();
  await worker.evaluate(() => chrome.alarms.create("trigger-poll", { when: Date.now() }));
  // The next alarm is set just before the reload asks for its turn.
  await expect
    .poll(() =>
      worker.evaluate(async () => (await chrome.alarms.get("trigger-poll"))?.scheduledTime - Date.now()),
    )
    .toBeGreaterThan(30_000);
  response.end("whole");
  expect((await writing).result).toBe("whole");
  await expect
    .poll(async () => (await agent.call("list_triggers", { status: "fired" })).triggers)
    .toHaveLength(8);
  expect(site.requests.filter((path) => path === "/")).toHaveLength(2);
});
