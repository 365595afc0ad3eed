// What the relay passes between an extension and its dashboards, and to whom.
import { ensure, join, lazy, matches, mutation, register, snapshot, talk, until } from "./lib.mjs";

const FRAME_LIMIT = 1024 * 1024;
const device = lazy(register);

async function room(key) {
  key ??= await device();
  return { key, extension: await join(key, "extension"), dashboard: await join(key, "dashboard") };
}

/** Passes new frames through a room to each peer. Whatever was wrongly sent to them earlier comes first. */
async function flush(extension, ...dashboards) {
  const page = snapshot();
  extension.send("ext:dom-snapshot", page);
  for (const dashboard of dashboards) await dashboard.receive("ext:dom-snapshot", page);
  const command = { trigger: page.streamSessionId };
  dashboards[0].send("dash:request-status", command);
  await extension.receive("dash:request-status", command);
}

/** A snapshot frame of exactly `bytes` bytes. */
function frameOfSize(bytes) {
  const message = { type: "ext:dom-snapshot", payload: snapshot(""), ts: Date.now() };
  message.payload.html = "x".repeat(bytes - JSON.stringify(message).length);
  return message;
}

const FROM_DASHBOARD = [
  ["dash:request-status", { trigger: "ws-open" }],
  ["dash:dom-stream-start", { trigger: "ws-open" }],
  ["dash:task-submit", { task: "Find the price" }],
  ["dash:stop-task", {}],
  ["dash:navigate-history", { direction: "back" }],
  ["dash:remote-control-start", {}],
  ["dash:ps-control-request", {}],
  ["dash:remote-click", { x: 1, y: 2, button: "left", modifiers: 0 }],
  ["dash:remote-key", { type: "insertText", key: "é", code: "KeyE", text: "é", modifiers: 0 }],
  ["dash:remote-scroll", { x: 1, y: 2, deltaX: 0, deltaY: 120 }],
];
const FROM_EXTENSION = [
  ["ext:snapshot", { taskStatus: "idle", streamStatus: "ready", streamIntentActive: false }],
  ["ext:metrics", { usage: { totalTokens: 3, totalCost: 0.5 } }],
  ["ext:stream-state", { status: "recovering", reason: "waiting-for-page-ready", tabId: 1 }],
  ["ext:request-snapshot", { reason: "sw-watchdog-tick" }],
  ["ext:task-progress", { taskRunId: "run_1", progress: 10, eta: null }],
  ["ext:task-complete", { taskRunId: "run_1", success: true, taskStatus: "success" }],
  ["ext:navigate-result", { ok: true, tabId: 1 }],
  [
    "ext:remote-control-state",
    { enabled: true, attached: true, tabId: 1, reason: "ready", ownership: "dashboard" },
  ],
  ["ext:ps-control-state", { state: "active", reason: "ready" }],
];

export const compat = {
  async "a JSON ping is answered and not relayed"() {
    const { extension, dashboard } = await room();
    await extension.ping();
    await talk(extension, dashboard);
    ensure(!extension.seen("ping").length && !dashboard.seen("ping").length, "a ping was relayed");
  },
  async "stock messages cross in both directions as text frames"() {
    const { extension, dashboard } = await room();
    for (const [from, to, messages] of [
      [dashboard, extension, FROM_DASHBOARD],
      [extension, dashboard, FROM_EXTENSION],
    ]) {
      for (const [type, payload] of messages) {
        from.send(type, payload);
        const frame = await to.receive(type, payload);
        ensure(!frame.binary && frame.envelope !== "_ps", `stock clients cannot read this ${type}`);
      }
    }
  },
  async "an _lz frame reaches the dashboard in a form it can read"() {
    const { extension, dashboard } = await room();
    const page = snapshot();
    extension.send("ext:dom-snapshot", page, "_lz");
    const frame = await dashboard.receive("ext:dom-snapshot", page);
    ensure(!frame.binary && frame.envelope !== "_ps", "stock clients cannot read this frame");
  },
  async "every dashboard gets every frame in order"() {
    const { key, extension, dashboard } = await room();
    const second = await join(key, "dashboard");
    const page = snapshot();
    const batches = Array.from({ length: 40 }, (_, i) => mutation(page, `v${i}`));
    extension.send("ext:dom-snapshot", page);
    for (const [i, batch] of batches.entries())
      extension.send("ext:dom-mutations", batch, i % 3 ? "plain" : "_lz");
    for (const viewer of [dashboard, second]) {
      await viewer.receive("ext:dom-mutations", batches.at(-1));
      const got = viewer.seen("ext:dom-mutations", { streamSessionId: page.streamSessionId });
      ensure(
        matches(
          got.map((f) => f.payload),
          batches,
        ),
        "frames were lost, repeated or reordered",
      );
    }
  },
  async "frames go to the other side only"() {
    const { key, extension, dashboard } = await room();
    const second = await join(key, "dashboard");
    await talk(extension, dashboard);
    await flush(extension, dashboard, second);
    ensure(
      !dashboard.seen("dash:navigate").length && !second.seen("dash:navigate").length,
      "a dashboard got a command",
    );
    ensure(!extension.seen("ext:page-ready").length, "the extension got its own frame");
  },
  async "a tenant never receives another tenant's frames"() {
    const a = await room();
    const b = await room(await register());
    const page = snapshot();
    b.extension.send("ext:dom-snapshot", page);
    b.dashboard.send("dash:task-submit", { task: page.streamSessionId });
    await b.dashboard.receive("ext:dom-snapshot", page);
    await b.extension.receive("dash:task-submit");
    const late = await join(a.key, "dashboard");
    await flush(a.extension, a.dashboard, late);
    const received = JSON.stringify([a.extension.frames, a.dashboard.frames, late.frames]);
    ensure(!received.includes(page.streamSessionId), "a frame crossed rooms");
  },
  async "a frame that is not JSON leaves the socket usable"() {
    const { extension, dashboard } = await room();
    extension.ws.send('{"type":');
    await talk(extension, dashboard);
  },
  async "a frame of exactly 1 MiB is relayed"() {
    const { extension, dashboard } = await room();
    const message = frameOfSize(FRAME_LIMIT);
    extension.ws.send(JSON.stringify(message));
    await dashboard.receive(message.type, message.payload, 3000);
  },
};

export const hardening = {
  // Only just over: upstream is silent within 1 KiB of the limit and closes with 1009 beyond that.
  async "an over-limit frame gets an error frame or close code 1009"() {
    const { extension } = await room();
    extension.ws.send(JSON.stringify(frameOfSize(FRAME_LIMIT + 512)));
    const wasRefused = () =>
      extension.closeCode === 1009 || extension.frames.some((f) => /error/.test(f.type));
    await until(wasRefused, 'no frame with "error" in its type, and no close 1009', 2000);
  },
};
