// PhantomStream's messages and envelopes. What arrives is untrusted, so readers check each field as they use it.
import { deflateSync } from "fflate";
import lz from "lz-string";
import { Message } from "../../relay/protocol/messages";
import { inflateBounded, ProtocolError, parseJson } from "../protocol/frame";

/** The relay's limits on a text frame, as sent and once decompressed. */
const MAX_FRAME_BYTES = 1024 * 1024;
const MAX_PLAIN_BYTES = 8 * 1024 * 1024;
const MIN_PACKED_BYTES = 1024;

export type Nid = string;

export interface Identity {
  streamSessionId?: string;
  snapshotId?: number;
}

export type StyleScope =
  { kind: "document" } | { kind: "shadow"; hostNid: Nid } | { kind: "frame"; frameNid: Nid };

export interface StyleSource {
  sourceId: string;
  scope: StyleScope;
  ownerKind?: string;
  order: number;
  href?: string | null;
  media?: string;
  disabled?: boolean;
  cssText?: string | null;
  fallback?: { reason: string } | null;
}

/** Some HTML, with the ids of its elements in document order and what they hold. */
export interface Markup {
  html: string;
  nodeIds: (Nid | null)[];
  shadowRoots?: ShadowMarkup[];
  frames?: FrameMarkup[];
  styleSources?: StyleSource[];
}

export interface ShadowMarkup extends Markup {
  hostNid: Nid;
  mode?: "open";
}

export interface DocumentMarkup extends Markup {
  url?: string;
  title?: string;
  stylesheets?: string[];
  inlineStyles?: string[];
  htmlAttrs?: Record<string, string>;
  bodyAttrs?: Record<string, string>;
  htmlStyle?: string;
  bodyStyle?: string;
  scrollX?: number;
  scrollY?: number;
}

export interface FrameMarkup extends DocumentMarkup {
  frameNid: Nid;
  kind: "same-origin" | "cross-origin";
  htmlNid?: Nid;
  bodyNid?: Nid;
  origin?: string;
}

export interface MediaSync {
  nid: Nid;
  event?: string;
  currentTime: number;
  paused: boolean;
  playbackRate: number;
  loop: boolean;
  ended?: boolean;
  sentAt?: number;
}

export interface Snapshot extends DocumentMarkup, Identity {
  viewportWidth?: number;
  viewportHeight?: number;
  truncated?: boolean;
  media?: MediaSync[];
}

export interface ValueMutation {
  op: "value";
  nid: Nid;
  value?: string;
  checked?: boolean;
  selectedIndexes?: number[];
  selectedValues?: string[];
}

export type Mutation =
  | ({ op: "add"; parentNid: Nid; beforeNid: Nid | null } & Markup)
  | { op: "rm"; nid: Nid }
  | { op: "attr"; nid: Nid; attr: string; val: string | null }
  | { op: "text"; nid: Nid; text: string }
  | ValueMutation
  | ({ op: "shadow-root" } & ShadowMarkup)
  | { op: "frame"; frameNid: Nid; frame: FrameMarkup }
  | { op: "style-source"; action: string; sourceId: string; scope: StyleScope; source?: StyleSource };

/** The elements that HTML writes with no end tag. */
export const VOID =
  /^(area|base|basefont|bgsound|br|col|embed|frame|hr|img|input|keygen|link|meta|param|source|track|wbr)$/;
/** The SVG and MathML elements inside which a parser reads HTML again. */
export const HOLDS_HTML = /^(svg (foreignObject|desc|title)|math (m[ions]|mtext|annotation-xml))$/;

export function toBase64(bytes: Uint8Array): string {
  let binary = "";
  for (let at = 0; at < bytes.length; at += 8192)
    binary += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return btoa(binary);
}

export function openEnvelope(frame: unknown): Message {
  const { _lz, _ps, d } = frame as { _lz?: unknown; _ps?: unknown; d?: unknown };
  // The relay has checked the size of this one, which lz-string cannot.
  if (_lz) return Message.parse(JSON.parse(lz.decompressFromBase64(String(d))));
  if (_ps === undefined) return Message.parse(frame);
  if (_ps !== "deflate-raw") throw new ProtocolError("unknown envelope");
  const deflated = Uint8Array.from(atob(String(d)), (char) => char.charCodeAt(0));
  return Message.parse(parseJson(inflateBounded(deflated, MAX_PLAIN_BYTES)));
}

export function plainFrame(type: string, payload: object = {}): string {
  return JSON.stringify({ type, payload, ts: Date.now() });
}

/** Undefined if the relay would refuse it. The relay unpacks it for viewers that cannot. */
export function packedFrame(type: string, payload: object): string | undefined {
  const plain = plainFrame(type, payload);
  if (plain.length < MIN_PACKED_BYTES) return plain;
  const bytes = new TextEncoder().encode(plain);
  if (bytes.length > MAX_PLAIN_BYTES) return undefined;
  const packed = JSON.stringify({ _ps: "deflate-raw", d: toBase64(deflateSync(bytes)) });
  return packed.length <= MAX_FRAME_BYTES ? packed : undefined;
}
