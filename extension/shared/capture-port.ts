// The messages between the service worker and the content script that captures one document.

import type { CanvasVisibility } from "../../web/mirror/capture/canvas-visibility";
import type { StyleText } from "../../web/mirror/capture/host";
import type { PrivacyOptions } from "../../web/mirror/capture/privacy";
import type { Point } from "../../web/mirror/geometry";
import type { ElementPoint } from "../../web/mirror/protocol/node-ref";

export const CAPTURE_PORT = "capture";

/** What typing needs to know about a text field. */
export interface FieldFacts {
  id: number | undefined;
  /** A `box` takes one character of a code, and a `part` a few. Either may then pass the focus on. */
  kind: "box" | "part" | "free";
  isFull: boolean;
  /** The length of a masked field that holds only what was typed under control. */
  typedLength?: number;
}

export interface ElementTarget {
  signature: string;
  field?: FieldFacts;
}

/** What a page did with a paste event. `handled` means that it changed the field or the focus. */
export type PasteResult = "cancelled" | "handled" | "ignored";

/** Where input would land: an element's signature, a cross-origin frame to ask, or undefined if forbidden. */
export type InputTarget = ElementTarget | { stream: number; point: Point } | undefined;

/** What the service worker asks a document before input or a screenshot. Points are in its viewport. */
export interface CaptureQueries {
  /** Finds a point in an element. For a press, it scrolls the element into view if it has to. */
  locate(spot: ElementPoint, isPress: boolean): Point | "gone" | "covered";
  /** Converts a point in one of its cross-origin frames to its own viewport. */
  pointFromFrame(stream: number, point: Point): Point | undefined;
  targetAtPoint(point: Point, isRightClick: boolean): InputTarget;
  targetOfKeys(): InputTarget;
  /** Fires a paste event at the focused element. Undefined if that is hidden. */
  paste(text: string): PasteResult | undefined;
  /** Sets a date, time or colour input, and returns whether it took the value. */
  setValue(id: number, value: string): boolean;
  canvasVisibility(id: number): CanvasVisibility | undefined;
  /** Chooses an option of a select. May return a key that must be pressed to complete the choice. */
  choose(id: number, index: number, byKey: boolean): "ArrowDown" | "done" | "gone";
  /** Makes the last choice without its key, if the page cancelled that. */
  completeChoice(): void;
}

export type ToPage =
  /** Gives the document its stream id, which a frame announces to its parent. */
  | { type: "assign"; stream: number; privacy: PrivacyOptions }
  | { type: "start" }
  | { type: "stop" }
  | { type: "hold"; isHeld: boolean }
  | { type: "controller"; name: string | null }
  | { type: "ask"; call: number; question: keyof CaptureQueries; args: unknown[] }
  | { type: "screenshot-done"; isTaken: boolean }
  | { type: "archived-done"; call: number; isSupplied: boolean }
  | { type: "frame"; url: string; isShareable: boolean }
  | { type: "video-snapshots"; id: number }
  | { type: "style"; url: string; sheet?: StyleText };

export type FromPage =
  /** A batch as JSON, which a port takes faster than the arrays themselves. */
  | string
  /** `url` is a data URL if the page could read the content itself. */
  | { type: "resource"; resource: number; url: string; origin?: string }
  /** Asks for an image to be taken from an archive of the tab. */
  | { type: "archived"; call: number; resource: number; url: string }
  | { type: "answer"; call: number; answer: unknown }
  | { type: "screenshot"; id: number; resource: number }
  | { type: "backlog"; since?: number }
  | { type: "frame"; url: string; isPdf: boolean }
  | { type: "end-control" }
  | { type: "style"; url: string }
  | { type: "embedded"; stream: number; embedded: boolean };
