// The messages between the worker and the content script of one document.

import type { Exposure } from "../../web/mirror/capture/canvas-visibility";
import type { StyleText } from "../../web/mirror/capture/host";
import type { PrivacyOptions } from "../../web/mirror/capture/privacy";
import type { Point } from "../../web/mirror/geometry";
import type { Spot } from "../../web/mirror/protocol/node-ref";

export const CAPTURE_PORT = "capture";

/** What is there; or the cross-origin frame to ask next; or nothing, if input must not go there. */
export type Admission = { likeness: string } | { stream: number; point: Point } | undefined;

/** What the worker asks before it sends input or takes a screenshot. Points are in the viewport of the document that is asked. */
export interface Questions {
  locate(spot: Spot, isPress: boolean): Point | "gone" | "covered";
  /** Where a point in one of its cross-origin frames is. */
  lift(stream: number, point: Point): Point | undefined;
  admitPoint(point: Point, isRightClick: boolean): Admission;
  admitKeys(): Admission;
  exposure(id: number): Exposure | undefined;
  /** Readies a drop-down list, and names the key that completes the choice. */
  choose(id: number, index: number, byKey: boolean): "ArrowDown" | "done" | "gone";
}

export type ToPage =
  /** Names the document's stream. A frame passes the name to its parent. */
  | { type: "assign"; stream: number; privacy: PrivacyOptions }
  | { type: "start" }
  | { type: "stop" }
  | { type: "controller"; name: string | null }
  | { type: "ask"; call: number; question: keyof Questions; args: unknown[] }
  | { type: "photographed"; isTaken: boolean }
  | { type: "stills"; id: number }
  | { type: "style"; url: string; sheet?: StyleText };

export type FromPage =
  /** A batch as JSON, which a port takes faster than the arrays themselves. */
  | string
  /** `url` is a data URL if the page could read the content itself. */
  | { type: "resource"; resource: number; url: string; origin?: string }
  | { type: "answer"; call: number; answer: unknown }
  | { type: "photograph"; id: number; resource: number }
  | { type: "end-control" }
  | { type: "style"; url: string }
  | { type: "embedded"; stream: number; embedded: boolean };
