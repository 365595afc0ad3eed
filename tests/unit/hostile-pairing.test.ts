// A relay that meddles with a pairing gets a refusal, different numbers, or a device that says it is plain.
import { describe, expect, test } from "vitest";
import {
  commitmentTo,
  finishAsSource,
  newKey,
  newPairingRecord,
  publicKeyOf,
} from "../../web/relay/encryption/keys";
import { initiate } from "../../web/relay/encryption/noise";
import { presharedFor } from "../../web/relay/encryption/session";
import { jsonFragment, Kind } from "../../web/relay/protocol/frame";
import { fromBase64Url, toBase64Url } from "../../web/util/bytes";
import { falsePage, handshake, jsonOf, pass, Room } from "./support/scripted-relay";

/** Changes the handshake messages of one type. */
const editing = (type, change) => (frame) =>
  jsonOf(frame)?.type === type
    ? [{ ...frame, ...jsonFragment({ ...jsonOf(frame), ...change }, frame.flags) }]
    : [frame];

describe("a pairing", () => {
  /** Pairs with each end under the relay's own keys. Returns the relay's record of the device. */
  async function intercept(room: Room, tab) {
    const own = newPairingRecord({ scope: "control", expiresAt: 0 }, undefined);
    room.tell(
      tab.peer,
      handshake(Kind.Reply, tab.peer, { type: "commit", commitment: commitmentTo(own.publicKey) }),
    );
    await pass();
    const sent = room.frames.map(jsonOf).findLast((json) => json?.type === "key");
    const record = finishAsSource(own, sent.key, undefined);
    const { message } = initiate(
      presharedFor(tab.peer, record.sharedKey, own.publicKey),
      fromBase64Url(own.privateKey),
    );
    room.tell(
      tab.peer,
      handshake(Kind.Reply, tab.peer, { type: "offer", key: own.publicKey, message: toBase64Url(message) }),
    );
    room.tellSource(handshake(Kind.Request, tab.peer, { ...sent, key: publicKeyOf(newKey()) }));
    await pass();
    return record;
  }

  async function intercepted(kind: string) {
    const room = new Room();
    const device = room.grant(kind);
    room.toViewer = room.toSource = () => [];
    const tab = await room.watch(device);
    return { room, device, tab, relays: await intercept(room, tab) };
  }

  test("by code shows different numbers if the keys are swapped, and neither end gives a second try", async () => {
    const { room, device, tab, relays } = await intercepted("code");
    const [keys, record] = [device.keys, room.records.get(device.id)];
    expect(tab.status.encryption.number).toBe(relays.number);
    expect(record).toMatchObject({ kind: "encrypted", isVerified: false });
    expect(record.sharedKey).not.toBe(relays.sharedKey);
    expect(record.number).not.toBe(relays.number);

    tab.viewer.link.redial();
    await pass(1000);
    await intercept(room, tab);
    expect([device.keys, room.records.get(device.id), tab.shown]).toEqual([keys, record, "wrong-key"]);
  });

  test("takes no second commitment, and no key but the committed one", async () => {
    const room = new Room();
    const device = room.grant("code");
    room.toViewer = editing("offer", { key: publicKeyOf(newKey()) });
    const tab = await room.watch(device);
    expect([tab.shown, tab.status.encryption.number]).toEqual(["wrong-key", null]);
    await intercept(room, tab);
    expect([tab.shown, device.keys.kind]).toEqual(["wrong-key", "pairing"]);
  });

  test("by link is refused at both ends if the keys are swapped", async () => {
    const { room, device, tab } = await intercepted("qr");
    expect([tab.shown, room.records.get(device.id).kind, room.admitted]).toEqual([
      "wrong-key",
      "pairing",
      [],
    ]);
    expect(room.frames.map(jsonOf)).toContainEqual({ type: "refused", reason: "wrong-key" });
  });

  test("by link is refused, and not verified, if the proof is stripped", async () => {
    const room = new Room();
    const device = room.grant("qr");
    room.toSource = editing("key", { proof: undefined });
    const tab = await room.watch(device);
    expect([tab.shown, room.records.get(device.id).isVerified, room.admitted]).toEqual([
      "wrong-key",
      false,
      [],
    ]);
  });

  test.each([
    ["qr", "no-session", "waiting"],
    ["code", ["secret 0"], "plain"],
  ])("by %s never claims encryption if the device's offer of it is stripped", async (kind, shown, mode) => {
    const room = new Room();
    room.listAs = (watcher) => ({ ...watcher, encrypts: false });
    const tab = await room.watch(room.grant(kind));
    await pass(16_000);
    tab.type("keys");
    await pass();
    expect([tab.shown, tab.status.encryption.mode, tab.dataset.encrypted]).toEqual([shown, mode, "false"]);
    expect(room.commands).toEqual(kind === "qr" ? [] : ["keys"]);
  });

  test("in one tab ends a plain page that the relay shows another", async () => {
    const room = new Room();
    const device = room.grant("code");
    room.toViewer = () => [];
    const fooled = await room.watch(device);
    room.tell(fooled.peer, falsePage);
    await pass();
    expect([fooled.shown, fooled.dataset.encrypted]).toEqual([["forged"], "false"]);
    room.toViewer = (frame, peer) => (peer === fooled.peer ? [] : [frame]);
    await room.watch(device);
    fooled.type("secret keys");
    await pass();
    expect(fooled.status.state).toBe("stale");
    expect(JSON.stringify(room.frames.map(jsonOf))).not.toContain("secret");
  });
});
