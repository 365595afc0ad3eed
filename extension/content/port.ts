// The messages between the worker and the content script of one document.
import type { StyleText } from "../../web/mirror/capture/context";
import type { PrivacyOptions } from "../../web/mirror/capture/privacy";

export const CAPTURE_PORT = "capture";

export type ToPage =
  /** Names the document's stream. A frame passes the name to its parent. */
  | { type: "assign"; stream: number; privacy: PrivacyOptions }
  | { type: "start" }
  | { type: "stop" }
  | { type: "stills"; id: number }
  | { type: "style"; url: string; sheet?: StyleText };

export type FromPage =
  /** A batch, as JSON. */
  | string
  /** `url` is a data URL if the page could read the content itself. */
  | { type: "resource"; resource: number; url: string }
  | { type: "style"; url: string }
  | { type: "embedded"; stream: number; embedded: boolean };
