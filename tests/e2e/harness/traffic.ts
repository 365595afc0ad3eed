// What a viewer's browser receives from the relay, for tests of what is and is not sent.
import type { Page } from "@playwright/test";
import { decodeFrame, Kind, Reassembler } from "../../../web/relay/protocol/frame";
import { FileReceiver } from "../../../web/relay/viewer/file-receiver";

export interface Traffic {
  keyframes: number;
  /** Every body so far, inflated and joined. */
  text: string;
}

/** Call it before the viewer connects. */
export function recordTraffic(viewer: Page): Traffic {
  const traffic = { keyframes: 0, text: "" };
  viewer.on("websocket", (socket) => {
    const [log, other, files] = [new Reassembler(), new Reassembler(), new FileReceiver()];
    socket.on("framereceived", ({ payload }) => {
      if (typeof payload === "string") {
        traffic.text += payload;
        return;
      }
      const frame = decodeFrame(payload);
      if (frame.kind === Kind.Keyframe) traffic.keyframes++;
      const isLogged = frame.kind === Kind.Keyframe || frame.kind === Kind.Delta;
      const parts = isLogged ? log : frame.kind === Kind.Asset ? files : other;
      traffic.text += new TextDecoder().decode(parts.push(frame));
    });
  });
  return traffic;
}
