// What a viewer's browser receives from the relay, for tests of what is and is not sent.
import type { Page } from "@playwright/test";
import { decodeFrame, Kind, Reassembler } from "../../../web/relay/protocol/frame";

export interface Wire {
  keyframes: number;
  /** Every body so far, inflated and joined. */
  text: string;
}

/** Call it before the viewer connects. */
export function tapWire(viewer: Page): Wire {
  const wire = { keyframes: 0, text: "" };
  viewer.on("websocket", (socket) => {
    const [log, other] = [new Reassembler(), new Reassembler()];
    socket.on("framereceived", ({ payload }) => {
      if (typeof payload === "string") {
        wire.text += payload;
        return;
      }
      const frame = decodeFrame(payload);
      if (frame.kind === Kind.Keyframe) wire.keyframes++;
      const isLogged = frame.kind === Kind.Keyframe || frame.kind === Kind.Delta;
      wire.text += new TextDecoder().decode((isLogged ? log : other).push(frame));
    });
  });
  return wire;
}
