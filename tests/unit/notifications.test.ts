// What is pushed and posted, to whom, and what is kept back. Delivery itself is tested in tests/e2e.
import { createECDH, randomBytes } from "node:crypto";
import { signal } from "@preact/signals-core";
import fc from "fast-check";
import ece from "http_ece";
import { expect, test, vi } from "vitest";
import { EMPTY_CHAT } from "../../extension/background/features/autopilot/chat";
import { lifecycleTools } from "../../extension/background/features/browser-tools/lifecycle";
import { requestMessage } from "../../extension/background/notifications/content";
import { startNotifications } from "../../extension/background/notifications/notifier";
import { MAX_PER_MINUTE } from "../../extension/background/notifications/post";
import { MAX_DEVICES } from "../../extension/background/notifications/push-devices";
import {
  encryptFor,
  isEndpointAllowed,
  vapidSubject,
} from "../../extension/background/notifications/web-push";
import { webhookRequest } from "../../extension/background/notifications/webhook";
import { Supervisor } from "../../extension/background/supervision/supervisor";
import { Tasks } from "../../extension/background/supervision/tasks";
import { NotificationContent } from "../../web/relay/protocol/push";
import { createDispatch, LOCAL, settle } from "./support/dispatch";

const secrets = vi.hoisted(() => new Map());
vi.mock("../../extension/background/platform/key-store", () => ({
  loadSecret: async (name) => secrets.get(name) ?? "",
  saveSecret: async (name, text) => void secrets.set(name, text),
}));

const SEEDED = { seed: 7, numRuns: 40 };
const [PUBLIC, LOOPBACK] = ["https://fsb.example.org", "http://127.0.0.1:3847"];
const [ecdh, auth] = [createECDH("prime256v1"), randomBytes(16)];
const KEYS = { p256dh: ecdh.generateKeys("base64url"), auth: auth.toString("base64url") };
const decrypt = (body) =>
  JSON.parse(ece.decrypt(Buffer.from(body), { version: "aes128gcm", privateKey: ecdh, authSecret: auth }));
const phone = (peer) => ({ peer, grantId: `grant ${peer}`, scope: "control", dialect: "native" });

/** The real notifier, supervisor and task rules, with a webhook, one subscribed phone, and `fetch` scripted. */
async function notifying() {
  const world = await createDispatch();
  secrets.clear();
  const [pushes, posts, replies] = [[], [], []];
  const answer = vi.fn(async () => new Response(null, { status: 201 }));
  vi.stubGlobal("navigator", { locks: { request: (_, task) => task() } });
  vi.stubGlobal("fetch", (url, { body, headers }) => {
    if (typeof body === "string") posts.push(body);
    else pushes.push({ url, ttl: headers.ttl, ...decrypt(body) });
    return answer(url);
  });
  const phones = Array.from({ length: MAX_DEVICES + 1 }, (_, index) => phone(index + 1));
  const grants = phones.map(({ grantId }) => ({ id: grantId }));
  const registration = signal({ name: "Desk", server: PUBLIC, publicOrigin: PUBLIC, grants });
  const link = { send: (_, body, peer) => replies.push({ ...body, peer }) };
  const deps = {
    ...world,
    account: { registration, isShared: signal(false), refreshed: vi.fn() },
    autopilot: { current: signal(), isRunning: signal(false), chat: { state: signal(EMPTY_CHAT) } },
    connection: { watchers: signal(phones), publisher: signal({ link }), onReport: signal() },
    history: { syncSource: { changes: signal() }, list: async () => [], deleteListeners: new Set() },
    providers: { saved: signal(), state: async () => ({}) },
    remote: { controller: signal() },
    tabs: { rules: world.rules, target: signal(), describe: () => undefined, setAgentTab() {} },
  };
  Object.assign(deps, { supervisor: await Supervisor.start(deps), tasks: await Tasks.load(deps) });
  const webhook = await startNotifications(deps);
  await webhook.save("ntfy.example.org/topic");
  for (const tool of lifecycleTools) world.tools.set(tool.name, tool);
  const subscribe = (peer, more = {}) =>
    deps.remote.onPush(phone(peer), {
      type: "push-subscribe",
      subscription: { endpoint: `https://push.example.org/${peer}`, keys: KEYS, ...more },
    });
  await subscribe(1);
  return {
    ...{ ...deps, pushes, posts, answer, subscribe, webhook },
    ask: (title, more = {}) => void world.approvals.ask({ title, detail: "", ownerOnly: false, ...more }),
    end: (name, args) => world.dispatcher.call(LOCAL, name, args),
    visit: (url) =>
      world.run(
        LOCAL,
        { target: "tab", effect: "read", run: () => ({}) },
        { tab_id: world.openTab(LOCAL, url) },
      ),
    statusOf: (peer) => replies.findLast((reply) => reply.type === "push" && reply.peer === peer),
    /** Waits until both the phone and the webhook have had exactly these texts, in any order. */
    expectTold: (...bodies) =>
      vi.waitFor(() => {
        expect(posts.toSorted()).toEqual(bodies.toSorted());
        expect(pushes.map(({ body }) => body).sort()).toEqual(bodies.toSorted());
      }),
  };
}

test.each([
  ["https://web.push.apple.com/a", PUBLIC, PUBLIC, true],
  ["https://fcm.googleapis.com/fcm/send/a", LOOPBACK, LOOPBACK, true],
  ["https://127.0.0.1:8443/a", LOOPBACK, LOOPBACK, true],
  ["https://127.0.0.1:8443/a", LOOPBACK, PUBLIC, false],
  ["https://localhost/a", PUBLIC, LOOPBACK, false],
  ["https://0x7f.1/a", PUBLIC, PUBLIC, false],
  ["https://192.168.1.1/a", LOOPBACK, LOOPBACK, false],
  ["https://[fd00::1]/a", PUBLIC, PUBLIC, false],
  ["https://printer.local./a", PUBLIC, PUBLIC, false],
  ["https://nas/a", PUBLIC, PUBLIC, false],
  ["http://127.0.0.1:8080/a", LOOPBACK, LOOPBACK, false],
  ["http://push.example.org/a", PUBLIC, PUBLIC, false],
  ["https://me@push.example.org/a", PUBLIC, PUBLIC, false],
  ["push", PUBLIC, PUBLIC, false],
])("endpoint %s, with the server at %s and %s: %s", (endpoint, server, publicOrigin, isAllowed) => {
  expect(isEndpointAllowed(endpoint, { server, publicOrigin })).toBe(isAllowed);
});

test("the VAPID subject is never a local address, which Apple refuses", () => {
  expect([`${PUBLIC}:8443`, LOOPBACK, "https://mac.local"].map(vapidSubject)).toEqual([
    PUBLIC,
    "https://example.com",
    "https://example.com",
  ]);
});

test("any text fits in 3 KB and in a header, and arrives as it was written", async () => {
  const text = fc.oneof(
    fc.string({ unit: "binary", maxLength: 2000, size: "max" }),
    fc.constantFrom("\u0001", "語", "=?", "a\r\nb: c").map((unit) => unit.repeat(2000)),
  );
  const arrives = async (agent, title, name) => {
    const message = requestMessage(
      { id: crypto.randomUUID(), kind: "approve", agent, title, detail: title },
      name,
    );
    const body = await encryptFor({ endpoint: "", keys: KEYS }, JSON.stringify(message.content));
    expect(body.length).toBeLessThan(3000);
    expect(NotificationContent.parse(decrypt(body))).toEqual(message.content);
    const header = new Headers(webhookRequest(PUBLIC, message)[1]).get("x-title");
    const word = /^=\?UTF-8\?B\?(.*)\?=$/.exec(header)?.[1];
    expect(word ? Buffer.from(word, "base64").toString() : header).toBe(message.content.title.trim());
  };
  await fc.assert(fc.asyncProperty(text, text, text, arrives), SEEDED);
});

test("a request rings once, also across a restart, and lasts as long as it is open", async () => {
  const world = await notifying();
  world.ask("Pay 5 €?", { timeoutMs: 90_000, agent: "Shopper" });
  await world.expectTold("Pay 5 €?");
  expect(world.pushes[0]).toMatchObject({
    title: "Shopper needs an approval · Desk",
    requestId: world.approvals.pending.value[0].id,
    ttl: expect.stringMatching(/^(8\d|90)$/),
  });
  const pending = signal(world.approvals.pending.value);
  await startNotifications({ ...world, approvals: { pending } });
  world.ask("Next");
  await world.expectTold("Pay 5 €?", "Next");
});

test("a private request rings without its words, and nothing rings while the owner shares nothing", async () => {
  const { ask, end, preferences, approvals, expectTold } = await notifying();
  ask("Log in to bank.test?");
  ask("Upload taxes.pdf?", { ownerOnly: true });
  for (const stop of [preferences.paused, preferences.controlBlocked]) {
    stop.value = true;
    ask("Unshared");
    await end("complete_task", { summary: "Unshared" });
    await approvals.answer(approvals.pending.value.at(-1).id, false);
    stop.value = false;
  }
  ask("Shared");
  await expectTold("Shared", ...Array(2).fill("Only the owner can answer it, at the browser itself."));
});

test("an agent's ended tasks are told, without their words if the task was on a never-share site", async () => {
  const { visit, end, pushes, expectTold } = await notifying();
  await visit("https://my.bank.test/");
  await visit("https://shop.test/");
  await end("complete_task", { summary: "You have 12 €" });
  await visit("https://shop.test/");
  await end("partial_task", { summary: "In the cart", blocker: "No card" });
  await end("complete_task", {});
  await end("fail_task", { reason: "Refused password: hunter22" });
  await expectTold(
    "The owner does not share its details.",
    "Blocked by: No card · In the cart",
    "Refused password: [redacted]",
  );
  expect(pushes.map(({ title }) => title).sort()).toEqual([
    "Local could not finish its task · Desk",
    "Local failed at its task · Desk",
    "Local finished its task · Desk",
  ]);
});

test("a flood of ended tasks is cut off and reported, and a request still rings", async () => {
  const { ask, end, webhook, expectTold } = await notifying();
  for (let count = 0; count < MAX_PER_MINUTE + 3; count++) await end("fail_task", { reason: "No" });
  await expectTold(...Array(MAX_PER_MINUTE).fill("No"));
  await end("fail_task", { reason: "No" });
  await vi.waitFor(async () => expect((await webhook.state()).last.error).toContain("in a minute"));
  ask("Help");
  await expectTold(...Array(MAX_PER_MINUTE).fill("No"), "Help");
  await settle(60_000);
  await end("fail_task", { reason: "Later" });
  await expectTold(...Array(MAX_PER_MINUTE).fill("No"), "Help", "Later");
});

test("a subscription is dropped on 404 and 410, and when its grant turns out to have ended", async () => {
  const { account, answer, ask, pushes, statusOf, subscribe } = await notifying();
  for (const peer of [2, 3, 4]) await subscribe(peer);
  const { value } = account.registration;
  account.refreshed.mockImplementation(async () => {
    account.registration.value = { ...value, grants: value.grants.filter(({ id }) => id !== "grant 4") };
  });
  answer.mockImplementation(
    async (url) => new Response(null, { status: { 1: 404, 2: 410 }[url.at(-1)] ?? 201 }),
  );
  ask("One");
  await vi.waitFor(() =>
    expect([1, 2, 3, 4].map(statusOf)).toMatchObject([
      { endpoint: null, last: { error: expect.stringContaining("ended") } },
      { endpoint: null, last: { error: expect.stringContaining("ended") } },
      { endpoint: "https://push.example.org/3", last: { error: null } },
      { endpoint: null, last: null },
    ]),
  );
  expect(pushes.map(({ url }) => url.at(-1)).sort()).toEqual(["1", "2", "3"]);
  expect(secrets.get("web-push").match(/org\/\d/g)).toEqual(["org/3"]);
});

test("a passing fault is tried once more", async () => {
  const { answer, remote, pushes, statusOf } = await notifying();
  answer.mockRejectedValueOnce(new TypeError("Failed to fetch"));
  void remote.onPush(phone(1), { type: "push-test" });
  await vi.waitFor(async () => {
    await settle(500);
    expect(statusOf(1).last).toMatchObject({ error: null });
  });
  expect(pushes).toHaveLength(2);
});

test("a subscription that cannot be kept is refused with its reason", async () => {
  const { remote, statusOf, subscribe } = await notifying();
  const refusal = (peer, more) => subscribe(peer, more).then(() => statusOf(peer).last?.error);
  expect(await refusal(2, { endpoint: "https://nas.local/" })).toContain("public https address");
  expect(await refusal(2, { keys: { ...KEYS, p256dh: "AAAA" } })).toContain("keys are not valid");
  for (let peer = 2; peer <= MAX_DEVICES; peer++) expect(await refusal(peer)).toBeUndefined();
  expect(await refusal(MAX_DEVICES + 1)).toContain(`${MAX_DEVICES} devices`);
  expect(await remote.onPush({ ...phone(1), scope: "help" }, { type: "push-test" })).toBe("invalid");
});
