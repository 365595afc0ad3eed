// The DOM messages of PhantomStream, the protocol of stock FSB's sources and viewers. What arrives is
// untrusted, so readers check each field as they use it.

/** A node's id in a stock stream. */
export type Nid = string;

/** Names the snapshot that a message belongs to. */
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

/** Some HTML, with the ids of its elements in document order, and their shadow roots and frames. */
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
export const VOID_TAGS =
  /^(area|base|basefont|bgsound|br|col|embed|frame|hr|img|input|keygen|link|meta|param|source|track|wbr)$/;
/** The SVG and MathML elements inside which a parser reads HTML again. */
export const HTML_INTEGRATION_POINTS =
  /^(svg (foreignObject|desc|title)|math (m[ions]|mtext|annotation-xml))$/;
