// What a hostile relay tries ends in a refusal or in different numbers, never in a command or a false page.
import { ed25519 } from "@noble/curves/ed25519.js";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { newKey } from "../../web/relay/encryption/keys";
import { initiate } from "../../web/relay/encryption/noise";
import { presharedFor } from "../../web/relay/encryption/session";
import { MAX_TAGS, StreamSealer } from "../../web/relay/encryption/stream";
import { Flag, Kind } from "../../web/relay/protocol/frame";
import { ViewerChannel } from "../../web/relay/viewer/channel";
import { StreamReader } from "../../web/relay/viewer/stream-reader";
import { fromBase64Url, toBase64Url } from "../../web/util/bytes";
import {
  batchOf,
  falsePage,
  frameOf,
  handshake,
  isStream,
  jsonOf,
  pass,
  Room,
  STATE,
} from "./support/scripted-relay";

const command = (peer) => frameOf(Kind.Control, peer, { type: "text", text: "forged" });
const stockCommand = (peer) => ({
  type: "relay:command",
  payload: { peer, message: { type: "dash:navigate", payload: { url: "https://forged.example/" } } },
});
const flip = (frame, at = 0) => ({
  ...frame,
  body: frame.body.map((byte, i) => (i === at ? byte ^ 1 : byte)),
});
/** What a relay can do with two frames in a row. */
const TAMPERING = {
  alters: (a, b) => [flip(a), b],
  renumbers: (a, b) => [{ ...a, sequence: a.sequence + 1 }, b],
  "flips the flag of": (a, b) => [{ ...a, flags: a.flags ^ Flag.Encrypted }, b],
  replays: (a, b) => [a, a, b],
  reorders: (a, b) => [b, a],
  drops: (_a, b) => [b],
};

/** A hook that holds the first frame that `matches`, and gives it and the second to `tamper`. */
function onPair(matches, tamper) {
  const pair = [];
  return (frame, peer) => {
    if (pair.length === 2 || !matches(frame, peer)) return [frame];
    return pair.push(frame) === 2 ? tamper(...pair) : [];
  };
}

/** A room whose stream is proved in one of the three ways, and one of its viewers. */
async function roomWith(proof: string) {
  const room = new Room();
  const others = { tags: ["link"], signatures: Array(MAX_TAGS).fill("link"), checkpoints: ["plain"] }[proof];
  for (const kind of others) await room.watch(room.grant(kind));
  const tab = await room.watch();
  expect(tab.shown).toEqual(room.lines);
  return { room, tab };
}

describe.each(["tags", "signatures", "checkpoints"])("a stream with %s", (proof) => {
  test.each([...Object.keys(TAMPERING), "passes"])("when the relay %s a delta", async (name) => {
    const { room, tab } = await roomWith(proof);
    const { peer } = tab;
    const tamper = TAMPERING[name] ?? ((a, b) => [a, b]);
    room.toViewer = onPair((frame, to) => to === peer && isStream(frame), tamper);
    for (let count = 0; count < 3; count++) room.change();
    await pass();
    expect(tab.shown).toEqual(name === "passes" ? room.lines : "tampered");
    expect(tab.drawn).toEqual(room.lines.slice(0, tab.drawn.length));
    await pass(1000);
    expect(tab.shown).toEqual(room.lines);
  });

  test("refuses a delta from another viewer, who has the stream's key", async () => {
    const started = vi.spyOn(StreamReader.prototype, "start").mockClear();
    const { room, tab } = await roomWith(proof);
    const [info] = started.mock.calls.at(proof === "checkpoints" ? -1 : -2);
    const forge = (tagKey) => {
      // A sealer that is where the source's is: the same key, seed and frames.
      const random = vi.spyOn(crypto, "getRandomValues");
      for (const key of [info.key ?? [], info.seed].flat())
        random.mockImplementationOnce(() => fromBase64Url(key));
      const sealer = new StreamSealer(info.keyframe, info.key === null);
      random.mockRestore();
      const prover = tagKey ? { tagKeys: [tagKey] } : { signingKey: ed25519.keygen().secretKey };
      sealer.seal({ ...falsePage, sequence: info.keyframe, body: batchOf(room.lines[0]) }, prover);
      return sealer.seal({ ...falsePage, kind: Kind.Delta, sequence: info.keyframe + 1 }, prover);
    };
    room.tell(tab.peer, forge(proof === "tags" ? info.tagKey : undefined));
    room.change();
    await pass();
    expect([tab.shown, tab.drawn]).toEqual(["tampered", ["secret 0"]]);
    // The forgery is good in all else: the viewer whose own tag key made it takes it.
    if (proof !== "tags") return;
    const own = new StreamReader();
    own.start(info);
    own.push(room.frames.find(({ kind }) => kind === Kind.Keyframe));
    expect(own.push(forge(info.tagKey)).map(jsonOf)).toEqual([[0, ["forged"]]]);
  });

  test("refuses a false keyframe", async () => {
    const { room, tab } = await roomWith(proof);
    room.tell(tab.peer, falsePage);
    await pass();
    expect([tab.shown, tab.drawn]).toEqual(["tampered", ["secret 0"]]);
  });

  test("shows a late viewer nothing of an altered log", async () => {
    const { room } = await roomWith(proof);
    room.change();
    await pass();
    room.toViewer = (frame) => [frame.kind === Kind.Delta ? { ...frame, body: batchOf("forged") } : frame];
    const late = await room.watch();
    expect([late.shown, late.drawn]).toEqual(["tampered", []]);
  });
});

test.each([
  ["the changes", isStream, () => undefined],
  ["a new keyframe", isStream, (room) => room.capture()],
  ["everything", () => true, () => undefined],
])(
  "a page is not Live while the relay holds back %s, and answers pings and probes",
  async (_, isHeld, act) => {
    const { room, tab } = await roomWith("tags");
    room.toViewer = (frame) => (isHeld(frame) ? [] : [frame]);
    act(room);
    room.change();
    for (let second = 0; second < 4; second++) {
      const now = Date.now();
      room.tell(tab.peer, frameOf(Kind.Reply, 0, { type: "clock", sent: now, now, sequence: 1 }));
      await pass(1000);
    }
    expect([tab.shown, tab.drawn]).toEqual(["behind", ["secret 0"]]);
  },
);

describe("a session", () => {
  test.each([...Object.keys(TAMPERING), "passes"])("when the relay %s a command", async (name) => {
    const { room, tab } = await roomWith("tags");
    room.toSource = onPair(({ kind }) => kind === Kind.Control, TAMPERING[name] ?? ((a, b) => [a, b]));
    tab.type("one");
    tab.type("two");
    await pass();
    expect(room.commands).toEqual({ passes: ["one", "two"], replays: ["one"] }[name] ?? []);
  });

  test.each(Object.keys(TAMPERING))("ends when the relay %s a state", async (name) => {
    const { room, tab } = await roomWith("tags");
    const { peer } = tab;
    room.toViewer = onPair((frame) => frame.peer === peer, TAMPERING[name]);
    for (const title of ["one", "two"]) room.publisher.setState({ ...STATE, title });
    await pass();
    expect(tab.status.state).toBe("stale");
    expect(tab.statuses.map(({ title }) => title)).not.toContain("two");
  });

  test("takes no frame that is reflected, or moved from another socket of its grant", async () => {
    const room = new Room();
    const device = room.grant("link");
    const [first, second, third] = [
      await room.watch(device),
      await room.watch(device),
      await room.watch(device),
    ];
    const [from, to] = [first.peer, second.peer];
    room.toSource = (frame) => {
      if (frame.kind !== Kind.Control) return [frame];
      room.tell(from, frame);
      return [{ ...frame, peer: to }];
    };
    room.toViewer = (frame) => {
      if (frame.peer !== from) return [frame];
      room.tell(third.peer, { ...frame, peer: third.peer });
      room.tellSource({ ...frame, kind: Kind.Control });
      return [];
    };
    first.type("moved");
    room.publisher.link.send(Kind.Reply, { type: "refused", reason: "barred" }, from);
    await pass();
    expect([room.commands, first.problems, third.problems]).toEqual([[], ["tampered"], ["tampered"]]);
    expect(third.status.refusal).toBeNull();
  });

  test("takes no plain state, reply or command", async () => {
    const { room, tab } = await roomWith("checkpoints");
    room.tell(tab.peer, frameOf(Kind.State, 0, { ...STATE, title: "forged" }));
    room.tell(tab.peer, frameOf(Kind.Reply, 0, { type: "refused", reason: "forged" }));
    room.tellSource(stockCommand(tab.peer));
    room.tellSource(command(tab.peer));
    room.tellSource(command(tab.peer));
    await pass();
    expect([room.commands, JSON.stringify(tab.statuses).includes("forged")]).toEqual([[], false]);
    // The same do count from the plain watcher.
    const { peer } = room.admitted[0];
    for (const message of [stockCommand(peer), command(peer)]) room.tellSource(message);
    await pass();
    expect(room.commands).toEqual(["navigate", "forged"]);
  });

  test("cannot be replayed to either end after a worker restart", async () => {
    const room = new Room();
    const tab = await room.watch();
    tab.type("once");
    await pass();
    const [recorded, { peer }] = [room.frames.splice(0), tab];
    room.toViewer = room.toSource = () => [];
    room.restartWorker();
    await pass();
    for (const frame of recorded)
      if (frame.kind >= Kind.Request) room.tellSource(frame);
      else room.tell(peer, frame);
    await pass();
    expect([room.commands, tab.shown, tab.drawn]).toEqual([["once"], "tampered", ["secret 0"]]);
  });

  test("cannot be started by another holder of the link", async () => {
    const room = new Room();
    const device = room.grant("link");
    const { sharedKey, sourceKey } = device.keys;
    room.toViewer = room.toSource = () => [];
    const tab = await room.watch(device);
    const impostor = initiate(presharedFor(tab.peer, sharedKey, sourceKey), fromBase64Url(newKey()));
    const offer = { type: "offer", key: sourceKey, message: toBase64Url(impostor.message) };
    room.tell(tab.peer, handshake(Kind.Reply, tab.peer, offer));
    await pass();
    const accept = room.frames.map(jsonOf).find((json) => json?.type === "accept");
    expect(() => impostor.finish(fromBase64Url(accept.message))).toThrow("invalid tag");
    expect(tab.status.encryption.mode).toBe("waiting");
  });
});

describe("the list of watchers", () => {
  const INVENTED = {
    "an unknown grant": () => ({ grantId: "unknown" }),
    "no grant": () => ({ grantId: null }),
    "an encrypted grant, as a plain watcher": (room) => ({ grantId: room.grant("link").id }),
    "an encrypted grant, as a stock watcher": (room) => ({
      grantId: room.grant("link").id,
      dialect: "stock",
    }),
    "an agent's grant": (room) => ({ grantId: room.grant("plain", "agent").id }),
    "an expired grant": (room) => ({ grantId: room.grant("plain", "control", 0).id }),
    "a plain help link, as a stock watcher": (room) => ({
      grantId: room.grant("plain", "help").id,
      dialect: "stock",
    }),
    "an open code, under the strict setting": (room) => {
      room.setStrict(true);
      return { grantId: room.grant("code").id };
    },
    "a real plain grant": (room) => ({ grantId: room.grant("plain").id }),
  };

  test.each(Object.keys(INVENTED))("invents a watcher with %s", async (name) => {
    const { room, tab } = await roomWith("tags");
    room.invented = [
      { peer: 99, name: "Phone", scope: "control", dialect: "native", ...INVENTED[name](room) },
    ];
    room.announce();
    await pass();
    const keyframeRequest = { type: "relay:keyframe", payload: { dialect: room.invented[0].dialect } };
    for (const message of [keyframeRequest, command(99), stockCommand(99)]) room.tellSource(message);
    room.change();
    await pass(1000);
    const isReal = name === "a real plain grant";
    const isLeaked = JSON.stringify(room.frames.map(jsonOf)).includes("secret") || room.texts.length > 0;
    expect([room.commands, isLeaked]).toEqual(isReal ? [["forged", "navigate"], true] : [[], false]);
    expect([tab.shown, tab.dataset.encrypted]).toEqual([room.lines, String(!isReal)]);
  });

  test.each(["link", "qr", "plain"])("raises the scope of a %s grant", async (kind) => {
    const room = new Room();
    const received = vi.spyOn(ViewerChannel.prototype, "receive");
    const tab = await room.watch({ ...room.grant(kind, "view"), scope: "control" });
    expect(room.admitted).toMatchObject([{ scope: "view" }]);
    // The device is in on it, and sends the command that an honest viewer would keep back.
    const channel = received.mock.contexts.at(-1);
    if (channel.access) channel.access.scope = "control";
    tab.type("raised");
    await pass();
    expect([room.commands, tab.status.refusal?.reason]).toEqual([[], "barred"]);
  });

  test("gives a plain grant the peer number of an encrypted one", async () => {
    const room = new Room();
    const { peer } = await room.watch();
    const grantId = room.grant("plain", "view").id;
    room.listAs = (watcher) => ({ ...watcher, grantId });
    room.toViewer = () => [];
    for (let count = 0; count < 2; count++) room.announce();
    room.tellSource(command(peer));
    await pass();
    expect([room.commands, room.admitted]).toMatchObject([[], [{ grantId, scope: "view" }]]);
  });
});

test.each(["stock", "native"])(
  "a device with a key takes nothing from a plain %s source",
  async (dialect) => {
    const room = new Room();
    const tab = await room.watch(room.grant("code"));
    room.toViewer = () => [];
    tab.viewer.link.redial();
    await pass(1000);
    room.frames = [];
    const snapshot = { type: "ext:dom-snapshot", payload: { html: "forged" } };
    const status = { type: "ext:status", payload: { online: true, dialect } };
    for (const message of [status, snapshot, frameOf(Kind.State, 0, STATE), falsePage])
      room.tell(tab.peer, message);
    await pass();
    tab.type("secret keys");
    await pass(2000);
    expect([tab.status.state, tab.drawn, room.texts, room.frames]).toEqual(["stale", ["secret 0"], [], []]);
  },
);

test("whatever it does to any frames, only true lines are drawn and only typed commands run, in order", async () => {
  const edit = fc.record({
    at: fc.nat(24),
    how: fc.constantFrom("drop", "repeat", "earlier", "byte", "flags", "kind", "sequence", "cut"),
    n: fc.nat(1000),
  });
  const property = fc.asyncProperty(
    fc.boolean(),
    fc.array(edit, { maxLength: 4 }),
    async (isMixed, edits) => {
      const room = new Room();
      if (isMixed) await room.watch(room.grant("plain", "view"));
      const tab = room.open(room.grant("link"));
      const [seen, peer] = [[], room.nextPeer];
      const tamper = (frame) => {
        const index = seen.push(frame) - 1;
        const { how, n } = edits.find(({ at }) => at === index) ?? {};
        if (how === "drop") return [];
        if (how === "repeat") return [frame, frame];
        if (how === "earlier") return [seen[n % seen.length], frame];
        if (how === "byte") return [flip(frame, n % frame.body.length)];
        if (how === "flags") return [{ ...frame, flags: frame.flags ^ (1 << (n % 6)) }];
        if (how === "kind") return [{ ...frame, kind: Object.values(Kind)[n % 8] }];
        if (how === "sequence") return [{ ...frame, sequence: n % 4 }];
        return [how === "cut" ? { ...frame, body: frame.body.subarray(0, n % frame.body.length) } : frame];
      };
      room.toViewer = (frame, to) => (to >= peer ? tamper(frame) : [frame]);
      room.toSource = (frame) => (frame.peer >= peer ? tamper(frame) : [frame]);
      const typed = ["a", "b", "c"];
      for (const text of typed) {
        await pass();
        room.change();
        tab.type(text);
      }
      await pass(4000);
      const { shown, drawn, status } = tab;
      room.close();
      // Each line follows the one before it, or starts a keyframe.
      const places = drawn.map((line) => room.lines.indexOf(line));
      expect(places.every((place, i) => place === 0 || (place > 0 && place === places[i - 1] + 1))).toBe(
        true,
      );
      expect(room.commands).toEqual(typed.filter((text) => room.commands.includes(text)));
      if (status.state === "live") expect(shown).toEqual(room.lines);
      if (edits.length === 0) expect([shown, room.commands]).toEqual([room.lines, typed]);
    },
  );
  await fc.assert(property, {
    seed: 18,
    numRuns: 30,
    examples: [
      [false, []],
      [true, []],
    ],
  });
});
