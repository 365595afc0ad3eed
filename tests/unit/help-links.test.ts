// The life of a help link, which device it admits, whose tab is shown, and what a holder is sent.
import { computed, signal } from "@preact/signals-core";
import { expect, onTestFinished, test, vi } from "vitest";
import { createQuestion } from "../../extension/background/dispatch/approvals";
import { HelpLinks } from "../../extension/background/supervision/help-links";
import { HelpVisitors } from "../../extension/background/supervision/help-visitors";
import { HASH_LENGTH } from "../../web/mirror/protocol/assets";
import { decodeFrame, encodeFrame, Kind } from "../../web/relay/protocol/frame";
import { Publisher } from "../../web/relay/source/publisher";
import { createDispatch, LOCAL, settle } from "./support/dispatch";

const KEY = { type: "key", action: "down", key: "a" };

async function setUp(grants = [{ id: "paired", scope: "control" }]) {
  const world = await createDispatch();
  const registration = signal({ grants, pairing: null });
  const setGrants = (change) =>
    Object.assign(registration, { value: { grants: change(registration.value.grants) } });
  let made = 0;
  const account = {
    registration,
    createHelpLink: vi.fn(async () => {
      const id = await Promise.resolve(`grant ${++made}`);
      setGrants((all) => [...all, { id, scope: "help" }]);
      return { id, url: `url of ${id}` };
    }),
    revoke: async (id) => setGrants((all) => all.filter((one) => one.id !== id)),
  };
  const [statuses, helpTab, controller, dropped] = [new Map(), signal(), signal(), signal()];
  const connection = {
    watchers: signal([]),
    linkHolder: signal(),
    onControl: vi.fn(async () => undefined),
    publisher: signal({ link: { send: (_, body, peer) => statuses.set(peer, body) } }),
  };
  const lockedTab = signal(null);
  const target = computed(() => ({ kind: "shareable", tabId: lockedTab.value ?? helpTab.value }));
  const deps = {
    ...world,
    account,
    connection,
    preferences: { ...world.preferences, lockedTab },
    remote: {
      controller,
      dropped,
      release() {
        controller.value = dropped.value = undefined;
      },
    },
    supervisor: { showQuestion() {} },
    shownHolder: computed(() =>
      connection.linkHolder.value?.tabId === target.value.tabId ? connection.linkHolder.value : undefined,
    ),
    tabs: { rules: world.rules, target, setHelpTab: (value) => Object.assign(helpTab, { value }) },
  };
  const helpLinks = await HelpLinks.load(deps);
  new HelpVisitors({ ...deps, helpLinks });
  let lastPeer = 0;
  return {
    ...deps,
    helpLinks,
    helpGrants: () => registration.value.grants.filter(({ scope }) => scope === "help"),
    async ask(fields = {}) {
      const tabId = world.openTab(LOCAL);
      const base = { kind: "turn", title: "Your turn", detail: "Sign in", ownerOnly: false, caller: LOCAL };
      const request = createQuestion({ ...base, tabId, timeoutMs: 900_000, ...fields });
      const answer = world.approvals.add(request);
      return { request, answer, ...(await helpLinks.linkTo(request)), grantId: `grant ${made}` };
    },
    async visit({ grantId }, device) {
      const watcher = { peer: ++lastPeer, grantId, scope: "help", dialect: "native" };
      const send = (command) => connection.onHelpControl(watcher, command);
      connection.watchers.value = [...connection.watchers.value, watcher];
      expect(statuses.get(watcher.peer)).toEqual({ type: "help", state: "identify" });
      await send({ type: "help-hello", device });
      const leave = () => {
        connection.watchers.value = connection.watchers.value.filter((one) => one !== watcher);
      };
      return {
        send,
        leave,
        status: () => statuses.get(watcher.peer),
        state: () => statuses.get(watcher.peer).state,
      };
    },
  };
}

test("no server is asked for a link by an unpaired browser, or about a never-share site", async () => {
  for (const [grants, fields] of [
    [[], {}],
    [undefined, { detail: "Sign in to bank.test" }],
  ]) {
    const { ask, account } = await setUp(grants);
    expect(await ask(fields)).toHaveProperty("noUrlReason");
    expect(account.createHelpLink).not.toHaveBeenCalled();
  }
});

test("a slow server holds a call for 5 s, and its link is given to a repeat", async () => {
  const { ask, account, helpLinks } = await setUp();
  let answer: (link: object) => void;
  account.createHelpLink.mockReturnValueOnce(new Promise((resolve) => (answer = resolve)));
  const asking = ask();
  await settle(5000);
  const { request, noUrlReason } = await asking;
  expect(noUrlReason).toContain("did not answer in time");
  const repeat = helpLinks.linkTo(request);
  answer({ id: "late", url: "late url" });
  expect([await repeat, account.createHelpLink.mock.calls.length]).toEqual([{ url: "late url" }, 1]);
});

test("a grant is revoked when its request expires, and so is one left from before a restart", async () => {
  const { ask, helpGrants } = await setUp([
    { id: "paired", scope: "view" },
    { id: "old", scope: "help" },
  ]);
  const { grantId } = await ask();
  await settle(899_000);
  expect(helpGrants()).toEqual([{ id: grantId, scope: "help" }]);
  await settle(1000);
  expect(helpGrants()).toEqual([]);
});

test("only a person's input gives a link to a device for good", async () => {
  const { ask, visit, connection } = await setUp();
  const link = await ask();
  const preview = await visit(link, "preview");
  await preview.send({ type: "take" });
  await preview.send({ type: "pointer", action: "move" });
  const phone = await visit(link, "phone");
  expect(phone.status()).toEqual({ type: "help", state: "open-elsewhere" });
  await phone.send({ type: "take" });
  expect([preview.state(), phone.state()]).toEqual(["claimed", "shown"]);

  phone.leave();
  connection.onControl.mockClear();
  for (const command of [{ type: "take" }, KEY, { type: "decide", id: link.request.id, answer: true }])
    expect(await preview.send(command)).toBe("not-asked");
  expect(connection.onControl).not.toHaveBeenCalled();

  // The relay may still list a dropped socket when the same device returns.
  const [dropped, returned] = [await visit(link, "phone"), await visit(link, "phone")];
  expect([dropped.state(), returned.state()]).toEqual(["open-elsewhere", "shown"]);
});

test("control is kept across a drop only for a device that gave input, and only while it is asked", async () => {
  const { ask, visit, remote, approvals } = await setUp();
  const link = await ask();
  const phone = await visit(link, "phone");
  const watcher = { scope: "help", grantId: link.grantId };
  remote.dropped.value = watcher;
  expect(remote.dropped.value).toBeUndefined();
  await phone.send(KEY);
  remote.dropped.value = watcher;
  expect(remote.dropped.value).toBe(watcher);
  approvals.withdraw(link.request.id);
  expect([remote.dropped.value, phone.state()]).toEqual([undefined, "ended"]);
});

test("an arrival is shown its tab, unless another holder gave input in the last 30 s", async () => {
  const { ask, visit, tabs } = await setUp();
  const links = [await ask(), await ask(), await ask()];
  const [first, second] = [await visit(links[0], "a"), await visit(links[1], "b")];
  expect([first.state(), second.state()]).toEqual(["busy", "shown"]);
  await second.send(KEY);
  const third = await visit(links[2], "c");
  expect([await third.send({ type: "take" }), third.state()]).toEqual(["busy", "busy"]);
  await settle(30_000);
  await third.send({ type: "take" });
  expect([third.state(), tabs.target.value.tabId]).toEqual(["shown", links[2].request.tabId]);
  third.leave();
  expect(first.state()).toBe("shown");
});

test("a question's holder answers in words and does not control, and the owner's switches hold", async () => {
  const { ask, visit, connection, preferences } = await setUp();
  const link = await ask({ kind: "question" });
  const phone = await visit(link, "phone");
  const decide = (answer) => phone.send({ type: "decide", id: link.request.id, answer });
  for (const command of [{ type: "take" }, KEY, { type: "history", direction: "back" }])
    expect(await phone.send(command)).toBe("help-only");
  expect(connection.onControl).not.toHaveBeenCalled();
  expect(await decide(true)).toBe("invalid");

  for (const owners of [preferences.paused, preferences.controlBlocked]) {
    owners.value = true;
    expect([await decide("Red"), phone.status()]).toEqual(["barred", { type: "help", state: "stopped" }]);
    expect(connection.linkHolder.value).toBeUndefined();
    owners.value = false;
  }
  [preferences.locked.value, preferences.lockedTab.value] = [true, 99];
  expect(phone.state()).toBe("locked");
  await decide("Blue");
  expect([await link.answer, phone.state()]).toEqual(["Blue", "answered"]);
});

test("a source sends files and pictures only to the holder that its keyframe names", async () => {
  const [sent, stop] = [[], new AbortController()];
  const socket = {
    readyState: 1,
    close() {},
    send: (data) => typeof data === "string" || sent.push(decodeFrame(data)),
  };
  vi.stubGlobal("WebSocket", Object.assign(new Proxy(class {}, { construct: () => socket }), { OPEN: 1 }));
  onTestFinished(() => void [stop.abort(), vi.unstubAllGlobals()]);
  const grants = { get: (scope) => ({ kind: "plain", scope, expiresAt: Infinity }), isStrict: () => false };
  const options = { server: "http://fsb.test", token: "key", grants, onWatchers() {}, onLinkStatus() {} };
  const publisher = new Publisher(options, stop.signal);
  const watchers = ["help", "help", "view"].map((scope, at) => ({
    peer: at + 1,
    grantId: scope,
    name: "",
    scope,
    dialect: "native",
  }));
  socket.onmessage({ data: JSON.stringify({ type: "relay:watchers", payload: { watchers } }) });
  const request = (peer, json) => {
    const body = new TextEncoder().encode(JSON.stringify(json));
    socket.onmessage({ data: encodeFrame({ kind: Kind.Request, flags: 0, sequence: 0, peer, body }).buffer });
  };

  for (const [holder, expected] of [
    [0, [3]],
    [2, [2, 3]],
  ]) {
    sent.length = 0;
    publisher.open(undefined, holder).send([0]);
    expect(sent).toMatchObject([{ kind: Kind.Keyframe, peer: holder }]);
    for (const { peer } of watchers) {
      request(peer, { type: "clock", sent: 1 });
      request(peer, { type: "assets", hashes: ["a".repeat(HASH_LENGTH)] });
      publisher.sendFile(peer, "picture", new Uint8Array(1));
    }
    const peersOf = (kind) => sent.filter((frame) => frame.kind === kind).map(({ peer }) => peer);
    await vi.waitFor(() => expect(peersOf(Kind.Asset).sort()).toEqual([...expected, ...expected].sort()));
    expect(peersOf(Kind.Reply)).toEqual(expected);
  }
});
