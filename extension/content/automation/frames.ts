// Which element shows which of Chrome's frames. A frame proves it by posting a token from the worker.
import { outOfFrame, type Point } from "../../../web/mirror/geometry";
import { ToolError } from "../../shared/errors";
import { privacyModeOf } from "./describe-element";
import { rootsIn } from "./find";

const GREETING_TIMEOUT_MS = 1000;
const frameIds = new WeakMap<object, number>();

export function expectFrame(token: string, frameId: number): Promise<boolean> {
  return new Promise((resolve) => {
    const signal = AbortSignal.timeout(GREETING_TIMEOUT_MS);
    signal.onabort = () => resolve(false);
    const hear = (event: MessageEvent) => {
      if (event.data !== token || !event.source || !event.isTrusted) return;
      event.stopImmediatePropagation();
      removeEventListener("message", hear, true);
      frameIds.set(event.source, frameId);
      resolve(true);
    };
    addEventListener("message", hear, { capture: true, signal });
  });
}

export const greetParent = (token: string): void => parent.postMessage(token, "*");

export function frameIdOf(element: Element): number | undefined {
  const inner = (element as HTMLIFrameElement).contentWindow;
  return inner ? frameIds.get(inner) : undefined;
}

export function frameElement(frameId: number): Element {
  for (const root of rootsIn(document))
    for (const frame of root.querySelectorAll("iframe,frame,object"))
      if (frameIdOf(frame) === frameId) return frame;
  throw new ToolError("ELEMENT_NOT_VISIBLE", "The element's frame is not on the page.");
}

/** Whether the owner's selectors keep a frame's content from tools. */
export const isFrameCovered = (frameId: number): boolean =>
  privacyModeOf(frameElement(frameId)) !== undefined;

/** Where points of a frame's viewport are in this one. */
export const liftPoints = (frameId: number, points: Point[]): Point[] =>
  points.map((point) => outOfFrame(frameElement(frameId), point));
