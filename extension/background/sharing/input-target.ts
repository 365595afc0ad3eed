// Finds the element that input would reach, going down through a tab's frames.
import type { Point } from "../../../web/mirror/geometry";
import { TOP_STREAM } from "../../../web/mirror/protocol/ops";
import type { ElementTarget, InputTarget } from "../../shared/capture-port";
import type { TabCapture } from "./tab-capture";

export const MAX_FRAME_DEPTH = 16;

/** An element and the stream that it is in, or undefined if the owner hides it from viewers. */
export type FoundTarget = (ElementTarget & { stream: number }) | undefined;

async function descend(
  start: Point,
  ask: (stream: number, point: Point) => Promise<InputTarget>,
): Promise<FoundTarget> {
  let at = { stream: TOP_STREAM as number, point: start };
  for (let depth = 0; depth < MAX_FRAME_DEPTH; depth++) {
    const found = await ask(at.stream, at.point);
    if (!found || "signature" in found) return found && { ...found, stream: at.stream };
    at = found;
  }
  return undefined;
}

export const findKeyTarget = (capture: TabCapture): Promise<FoundTarget> =>
  descend([0, 0], (stream) => capture.ask(stream, "targetOfKeys"));

export const findPointerTarget = (
  capture: TabCapture,
  point: Point,
  isRightClick: boolean,
): Promise<FoundTarget> =>
  descend(point, (stream, at) => capture.ask(stream, "targetAtPoint", at, isRightClick));
