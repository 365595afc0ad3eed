// What a viewer's browser receives from the relay, for tests of what is and is not sent.
import type { Page } from "@playwright/test";
import { decodeFrame, Kind, Reassembler } from "../../../web/relay/protocol/frame";

export interface Traffic {
  keyframes: number;
  /** Every body so far, inflated and joined. */
  text: string;
}

/** Call it before the viewer connects. */
export function recordTraffic(viewer: Page): Traffic {
  const traffic = { keyframes: 0, text: "" };
  viewer.on("websocket", (socket) => {
    const [log, other] = [new Reassembler(), new Reassembler()];
    socket.on("framereceived", ({ payload }) => {
      if (typeof payload === "string") {
        traffic.text += payload;
        return;
      }
      const frame = decodeFrame(payload);
      if (frame.kind === Kind.Keyframe) traffic.keyframes++;
      const isLogged = frame.kind === Kind.Keyframe || frame.kind === Kind.Delta;
      traffic.text += new TextDecoder().decode((isLogged ? log : other).push(frame));
    });
  });
  return traffic;
}
