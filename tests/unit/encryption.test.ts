// Encrypted viewers in ordinary life, behind an honest relay: they are Live, see no false alarm, and get no more
// than their grant allows.
import { randomBytes } from "node:crypto";
import { expect, test, vi } from "vitest";
import { MAX_TAGS, StreamOpener } from "../../web/relay/encryption/stream";
import { Flag, Kind } from "../../web/relay/protocol/frame";
import { StreamReader } from "../../web/relay/viewer/stream-reader";
import { isStream, jsonOf, pass, Room, STATE } from "./support/scripted-relay";

/** All that the relay can read, but for handshakes and the probe that comes before a typed code's. */
const readable = ({ frames, texts }: Room) => [
  ...texts,
  ...frames
    .filter(({ flags }) => !(flags & (Flag.Encrypted | Flag.Handshake)))
    .map(jsonOf)
    .filter((json) => json?.type !== "clock" || "now" in json),
];

async function expectLive(room: Room, ...tabs) {
  room.change();
  await pass(1000);
  for (const tab of tabs) expect(tab.shown).toEqual(room.lines);
}

test.each(["link", "qr", "code"])(
  "a device from a %s watches and types, and the relay reads nothing",
  async (kind) => {
    const room = new Room();
    const device = room.grant(kind);
    const tab = await room.watch(device);
    tab.type("secret keys");
    await expectLive(room, tab);
    expect([room.commands, tab.problems, readable(room)]).toEqual([["secret keys"], [], []]);
    expect(Buffer.concat(room.frames.map(({ body }) => body)).includes("secret")).toBe(false);
    expect([tab.dataset.encrypted, tab.status.title]).toEqual(["true", "secret title"]);
    const number = room.records.get(device.id).number ?? null;
    expect(tab.status.encryption).toMatchObject({ number, isVerified: kind !== "code" });
    expect(number).toEqual(kind === "code" ? expect.stringMatching(/^\d{6}$/) : null);
  },
);

test.each([
  ["the viewer reconnects", (_room, tab) => tab.viewer.link.redial()],
  ["the source reconnects", (room) => room.dropSource()],
  ["a new worker replaces the source unannounced", (room) => room.restartWorker()],
])("it is Live again after %s", async (_, interrupt) => {
  const room = new Room();
  const [tab, other] = [await room.watch(room.grant("code")), await room.watch()];
  interrupt(room, tab);
  await expectLive(room, tab, other);
  tab.type("after");
  await pass();
  expect([room.commands, tab.problems, other.problems, readable(room)]).toEqual([["after"], [], [], []]);
});

test.each(["link", "plain"])(
  "a %s viewer shows a page whose address is larger than a frame",
  async (kind) => {
    const room = new Room();
    const tab = await room.watch(room.grant(kind));
    const url = `https://diagram.example/#${randomBytes(300_000).toString("base64")}`;
    room.publisher.setState({ ...STATE, url });
    await expectLive(room, tab);
    expect([tab.status.url, tab.problems]).toEqual([url.slice(0, 2048), []]);
  },
);

test("two tabs of a device pair at once, even if one hears of it after the other has finished", async () => {
  const room = new Room();
  const device = room.grant("code");
  const [first, second, slow] = [room.open(device), room.open(device), room.open(device)];
  const held = [];
  room.toViewer = (frame, peer) => (peer === slow.peer && held.push(frame) ? [] : [frame]);
  await pass();
  room.toViewer = (frame) => [frame];
  for (const frame of held) room.tell(slow.peer, frame);
  await expectLive(room, first, second, slow);
  const { number } = room.records.get(device.id);
  for (const { problems, status } of [first, second, slow])
    expect([problems, status.encryption.number, status.encryption.others]).toEqual([[], number, []]);
});

test.each(["link", "code", "plain"].flatMap((kind) => [0, 900].map((delayMs) => [kind, delayMs])))(
  "a first viewer from a %s costs one keyframe, if the relay asks for it after %i ms",
  async (kind, delayMs) => {
    const room = new Room();
    await pass();
    room.keyframeRequestDelayMs = delayMs;
    const tab = await room.watch(room.grant(kind));
    await pass(1000);
    await expectLive(room, tab);
    expect([room.captures, tab.problems]).toEqual([1, []]);
  },
);

test.each([
  ["tags", 1, "link"],
  ["signatures", MAX_TAGS + 1, "link"],
  ["checkpoints", 1, "plain"],
])("a late viewer of a stream with %s costs no keyframe", async (_, count, kind) => {
  const room = new Room();
  const tabs = [];
  while (tabs.length < count) tabs.push(await room.watch(room.grant(kind)));
  await expectLive(room, ...tabs);
  const { captures } = room;
  const late = await room.watch();
  await expectLive(room, late, ...tabs);
  for (const tab of tabs.splice(1)) tab.close();
  await pass(3000);
  await expectLive(room, late, ...tabs);
  expect([room.captures, late.problems]).toEqual([captures, []]);
});

test.each(["link", "plain"])("a viewer beside a %s one recovers from falling off the log", async (kind) => {
  const room = new Room();
  await room.watch(room.grant(kind));
  const tab = await room.watch();
  const held = [];
  room.toViewer = (frame, peer) => (peer === tab.peer && held.push(frame) ? [] : [frame]);
  for (const step of ["change", "capture", "change", "capture", "change", "change"]) room[step]();
  await pass(2000);
  room.toViewer = (frame) => [frame];
  // The replies go first, and then the log from its last keyframe.
  const log = held.slice(held.findLastIndex(({ kind }) => kind === Kind.Keyframe)).filter(isStream);
  for (const frame of [...held.filter((one) => !isStream(one)), ...log]) room.tell(tab.peer, frame);
  await expectLive(room, tab);
  expect(tab.problems).toEqual([]);
});

test("a command that a busy relay drops costs a handshake, and later ones run", async () => {
  const room = new Room();
  const [tab, other] = [await room.watch(), await room.watch()];
  room.toSource = () => [];
  tab.type("dropped");
  await pass();
  room.toSource = (frame) => [frame];
  await pass(4000);
  tab.type("later");
  await expectLive(room, tab, other);
  expect([room.commands, tab.problems]).toEqual([["later"], []]);
});

test("the page is plain only while a plain watcher is admitted, and the lock says so", async () => {
  const room = new Room();
  const tab = await room.watch();
  const plain = await room.watch(room.grant("plain"));
  tab.type("secret keys");
  await expectLive(room, tab, plain);
  expect([tab.dataset.encrypted, tab.status.encryption.others]).toEqual(["false", ["plain"]]);
  expect(JSON.stringify(readable(room))).toContain("secret 1");
  expect(JSON.stringify(readable(room))).not.toContain("secret keys");

  plain.close();
  await pass();
  room.frames = [];
  await expectLive(room, tab);
  expect([tab.dataset.encrypted, tab.problems, readable(room)]).toEqual(["true", [], []]);
});

test("the strict setting shuts out plain and unconfirmed devices until it is off", async () => {
  const room = new Room();
  const tabs = [];
  for (const kind of ["qr", "code", "plain"]) tabs.push(await room.watch(room.grant(kind)));
  room.setStrict(true);
  await pass();
  room.frames = [];
  for (const [index, tab] of tabs.entries()) tab.type(`from ${index}`);
  await expectLive(room, tabs[0]);
  expect([tabs[1].shown, tabs[2].shown, room.commands]).toEqual(["unverified", "not-encrypted", ["from 0"]]);
  expect([...tabs[1].drawn, ...tabs[2].drawn]).not.toContain("secret 1");
  expect(JSON.stringify(readable(room))).not.toContain("secret");
  room.setStrict(false);
  await expectLive(room, ...tabs);
});

test("the relay is left no plain title or page for those whom the strict setting refuses", async () => {
  const room = new Room();
  const tab = await room.watch(room.grant("plain"));
  await expectLive(room, tab);
  const last = (kind) => room.frames.findLast((frame) => frame.kind === kind);
  expect([jsonOf(last(Kind.State)).title, last(Kind.Keyframe).flags & Flag.Encrypted]).toEqual([
    "secret title",
    0,
  ]);
  room.setStrict(true);
  await pass();
  expect(jsonOf(last(Kind.State))).toEqual({ status: "loading", url: "", title: "" });
  expect(last(Kind.Keyframe).flags & Flag.Encrypted).toBe(Flag.Encrypted);
  room.setStrict(false);
  await expectLive(room, tab);
  expect(tab.status.title).toBe("secret title");
});

/** Collects the stream keys that viewers are given. */
function collectStreamKeys() {
  const spy = vi.spyOn(StreamReader.prototype, "start");
  spy.mockClear();
  return () => spy.mock.calls.map(([info]) => info);
}

function canRead(info, frames) {
  const opener = new StreamOpener({ ...info, checkpoint: undefined });
  try {
    return frames.flatMap((frame) => opener.push(frame, undefined)).length > 0;
  } catch {
    return false;
  }
}

test.each([
  ["is revoked", (room, device) => room.revoke(device)],
  ["expires", () => pass(5000)],
])("a device that %s is told so at once, and cannot read the frames that still reach it", async (_, end) => {
  const [room, given] = [new Room(), collectStreamKeys()];
  room.refresh = () => new Promise(() => undefined);
  const device = room.grant("link", "control", 5000);
  const [ended, other] = [await room.watch(device), await room.watch()];
  const [known] = given();
  expect(canRead(known, room.frames.filter(isStream))).toBe(true);
  room.frames = [];
  await end(room, device);
  ended.type("too late");
  await expectLive(room, other);
  expect([ended.shown, ended.problems, ended.drawn]).toEqual(["not-invited", ["not-invited"], ["secret 0"]]);
  expect([room.commands, canRead(known, room.frames.filter(isStream))]).toEqual([[], false]);
  expect(given().map(({ key }) => key === known.key)).toEqual([true, true, false]);
});

test("the key also changes for a device that is revoked after it has left", async () => {
  const [room, given] = [new Room(), collectStreamKeys()];
  const device = room.grant("link");
  const [other, left] = [await room.watch(), await room.watch(device)];
  left.close();
  await pass();
  room.revoke(device);
  await expectLive(room, other);
  expect(given().at(-1).key).not.toBe(given()[0].key);
});

test.each(["link", "plain"])(
  "a %s grant's command is not run past its expiry, though timers slept",
  async (kind) => {
    const room = new Room();
    const tab = await room.watch(room.grant(kind, "control", 60_000));
    tab.type("in time");
    await pass();
    vi.setSystemTime(Date.now() + 60_000);
    tab.type("too late");
    await pass();
    expect(room.commands).toEqual(["in time"]);
  },
);

test("a help link gets only the key of a stream that names it", async () => {
  const [room, given] = [new Room(), collectStreamKeys()];
  const owner = await room.watch();
  const helper = await room.watch(room.grant("link", "help"));
  await expectLive(room, owner);
  expect([helper.drawn, helper.status.title, given().length]).toEqual([[], "", 1]);

  [room.linkHolder, room.lines] = [helper.peer, ["its tab"]];
  room.capture();
  await expectLive(room, owner, helper);
  [room.linkHolder, room.lines] = [0, ["another tab"]];
  room.capture();
  await pass(4000);
  expect([helper.drawn, helper.status.state, given().length]).toEqual([["its tab", "secret 1"], "stale", 4]);
});

test("a help link does not inherit the tab of another whose peer number it is given", async () => {
  const room = new Room();
  await room.watch();
  const first = await room.watch(room.grant("link", "help"));
  const { peer } = first;
  room.linkHolder = peer;
  room.capture();
  await expectLive(room, first);
  first.close();
  await pass();

  room.nextPeer = peer;
  const second = await room.watch(room.grant("link", "help"));
  room.change();
  await pass(1000);
  expect(room.admitted.at(-1)).toMatchObject({ peer, scope: "help" });
  expect([second.drawn, second.status.title]).toEqual([[], ""]);
});
