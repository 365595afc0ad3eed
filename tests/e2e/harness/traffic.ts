// What a viewer's browser receives from the relay, decrypted, for tests of what is and is not sent.
import { expect, type Page } from "@playwright/test";
import { decodeFrame, Flag, Kind, parseJson, Reassembler } from "../../../web/relay/protocol/frame";
import { FileReceiver } from "../../../web/relay/viewer/file-receiver";
import { Decrypter, Device, isStreamFrame } from "./decryption";

export interface Traffic {
  keyframes: number;
  /** Every body so far, decrypted, inflated and joined. The test fails if its last read missed a frame. */
  text: string;
}

/** The keys of the streams that the running test's viewers were given. */
const streamKeys = new Set<string>();
/** For each of the running test's records, how many frames were still sealed when it was last read. */
const missed = new Map<Traffic, number>();

/** Call it before the viewer's page loads. */
export function recordTraffic(viewer: Page): Traffic {
  const device = new Device(viewer);
  const decrypters: Decrypter[] = [];
  let text = "";
  const traffic = {
    keyframes: 0,
    get text() {
      missed.set(
        traffic,
        decrypters.reduce((sum, { unopened }) => sum + unopened, 0),
      );
      return text;
    },
    set text(value) {
      text = value;
    },
  };
  viewer.on("websocket", (socket) => {
    const [log, other, files] = [new Reassembler(), new Reassembler(), new FileReceiver()];
    const decrypter = new Decrypter(device, streamKeys);
    decrypters.push(decrypter);
    socket.on("framereceived", ({ payload }) => {
      if (typeof payload === "string") {
        text += payload;
        return;
      }
      const received = decodeFrame(payload);
      if (received.kind === Kind.Keyframe) traffic.keyframes++;
      for (const frame of decrypter.push(received)) {
        const body = (isStreamFrame(frame) ? log : frame.kind === Kind.Asset ? files : other).push(frame);
        text += frame.flags & Flag.Handshake ? withoutKeys(body) : new TextDecoder().decode(body);
      }
    });
  });
  return traffic;
}

/** A session's message without its random keys and hashes, which a test's pattern could match by chance. */
const withoutKeys = (message: Uint8Array): string => {
  const { key, seed, tagKey, hash, checkpoint, ...rest } = parseJson(message);
  return JSON.stringify(rest);
};

/** Ends a test's records, and fails it if it relied on one that lacked a sealed frame. */
export function expectTrafficDecrypted(): void {
  const counts = [...missed.values()].filter((count) => count > 0);
  missed.clear();
  streamKeys.clear();
  expect(counts, "sealed frames that recordTraffic could not open").toEqual([]);
}
