// Maps Chrome's frame ids to frame elements. A frame identifies itself by posting its parent a token that the
// service worker gave to both.
import { outOfFrame, type Point } from "../../../../web/mirror/geometry";
import { ToolError } from "../../../shared/errors";
import { queryDeep } from "./find";
import { privacyModeOf } from "./privacy";

/** A result from each child frame, by frame id. */
export type ByFrame<T> = Record<number, T | undefined>;

const HANDSHAKE_TIMEOUT_MS = 1000;
const frameIds = new WeakMap<object, number>();

/** Waits for a child frame to post `token`, and records its id. Resolves to false on a timeout. */
export function expectFrame(token: string, frameId: number): Promise<boolean> {
  return new Promise((resolve) => {
    const signal = AbortSignal.timeout(HANDSHAKE_TIMEOUT_MS);
    signal.onabort = () => resolve(false);
    const onMessage = (event: MessageEvent) => {
      if (event.data !== token || !event.source || !event.isTrusted) return;
      event.stopImmediatePropagation();
      removeEventListener("message", onMessage, true);
      frameIds.set(event.source, frameId);
      resolve(true);
    };
    addEventListener("message", onMessage, { capture: true, signal });
  });
}

/** Posts the token that `expectFrame` waits for in the parent. */
export const postFrameToken = (token: string): void => parent.postMessage(token, "*");

export function frameIdOf(element: Element): number | undefined {
  const inner = (element as HTMLIFrameElement).contentWindow;
  return inner ? frameIds.get(inner) : undefined;
}

export function frameElement(frameId: number): Element {
  const frame = queryDeep(document, "iframe,frame,object").find((one) => frameIdOf(one) === frameId);
  if (frame) return frame;
  throw new ToolError("ELEMENT_NOT_VISIBLE", "The element's frame is not on the page.");
}

/** Whether the owner's privacy selectors mask or block a child frame. */
export const isFramePrivate = (frameId: number): boolean =>
  privacyModeOf(frameElement(frameId)) !== undefined;

/** Converts points from a child frame's viewport to this one. */
export const pointsFromFrame = (frameId: number, points: Point[]): Point[] =>
  points.map((point) => outOfFrame(frameElement(frameId), point));
