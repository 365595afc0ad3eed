// The mirror's protocol: the operations that build a tree of documents and keep it current.
//
// A stream is one capture: a document and every same-origin frame under it. Stream 0 is the tab's top
// document, and a cross-origin frame is a stream of its own. Ids are unique within a stream and are never
// reused. Comments are not mirrored.

import type { LayoutSample } from "./layout-check";

export const TOP_STREAM = 0;

export const Op = {
  Document: 1,
  Add: 2,
  Remove: 3,
  Text: 4,
  Attribute: 5,
  Shadow: 6,
  Frame: 7,
  Sheet: 8,
  Adopt: 9,
  Value: 10,
  State: 11,
  Scroll: 12,
  Viewport: 13,
  Asset: 14,
  Paint: 15,
  Media: 16,
  Pointer: 17,
  Selection: 18,
  Dialog: 19,
  Animations: 20,
  Slot: 21,
  Ready: 22,
  Overlay: 23,
  Font: 24,
  Unmirrored: 25,
  Load: 26,
  LayoutCheck: 27,
  RemoveFont: 32,
  Selectors: 34,
  Matches: 35,
  Files: 36,
  Highlights: 37,
  Properties: 38,
  AnimationTimes: 30,
  SvgClock: 31,
} as const;
type Codes = typeof Op;

const LAYOUT_NEUTRAL_OPS = new Set<number>([
  Op.Scroll,
  Op.Asset,
  Op.Media,
  Op.Pointer,
  Op.Selection,
  Op.Dialog,
  Op.Highlights,
  Op.Ready,
  Op.Overlay,
  Op.LayoutCheck,
]);
/** Whether an op says that the source's layout may have changed. */
export const changesLayout = ([code]: Op): boolean => !LAYOUT_NEUTRAL_OPS.has(code);

/** Ends the element that was opened last. */
export const CLOSE = 0;
/**
 * Nodes in document order. A string is a text node; an array opens an element and holds its name,
 * then attribute names and values in turn. Each takes the next id.
 */
export type Token = string | string[] | typeof CLOSE;

/**
 * Namespaces other than HTML's, by prefix. An element in one is named by the prefix, a space and its tag. The
 * prefix of any other namespace is "=" and its percent-encoded URI.
 */
export const NAMESPACES = {
  svg: "http://www.w3.org/2000/svg",
  math: "http://www.w3.org/1998/Math/MathML",
  other: "urn:fsb:other",
} as const;
export const HTML = "http://www.w3.org/1999/xhtml";

/** Pseudo-classes that are mirrored, because an element's attributes do not show them. */
export const STATES = [
  "hover",
  "active",
  "focus",
  "focus-visible",
  "focus-within",
  "target",
  "autofill",
  "user-invalid",
  "user-valid",
  "fullscreen",
  "-webkit-full-screen-ancestor",
  "-webkit-drag",
  "picture-in-picture",
  "interest-source",
  "interest-target",
] as const;
/**
 * A state in a State op. `ring` is the browser's own focus outline, and `--name` is a custom state. `layer:`
 * gives an element's order in the top layer, and `anchor:` the id of the element that opened a popover.
 */
export type State =
  | (typeof STATES)[number]
  | "ring"
  | "undefined"
  | "checked"
  | "indeterminate"
  | "modal"
  | "popover"
  | "design-mode"
  | `layer:${number}`
  | `anchor:${number}`
  | `--${string}`;

/** How a document differs from an HTML one in standards or quirks mode. */
export type DocumentMode = "limited-quirks" | "xml";

/** How many selectors a stream may report. A viewer matches later ones itself. */
export const MAX_REPORTED_SELECTORS = 4096;
/** How many ranges a document's highlights may have in all. Later ones are not drawn. */
export const MAX_HIGHLIGHT_RANGES = 20_000;
/** A custom highlight. Each range is four numbers: the id and offset of its start, then of its end. */
export type HighlightState = [name: string, priority: number, ranges: number[]];

/** Returns the URL that stands for a resource in attributes and CSS. An Asset op binds it to its content. */
export const resourceUrl = (resource: number): string => `fsb:${resource}`;

/** Matches a resource's URL, and captures its number and any fragment. */
export const RESOURCE_URL = /^fsb:(\d+)(#.*)?$/s;

export interface Viewport {
  width: number;
  height: number;
  /** The width that a classic scrollbar takes from the page. */
  scrollbar: number;
  dark: boolean;
}

export const SCROLL_END = "end";
/**
 * What a scroll position shows along one axis: the point at `fraction` of a node, which lies `position` pixels
 * into the scrolled content; or the end of that content; or nothing but the pixels.
 */
export type ScrollAnchor = [id: number, fraction: number, position: number] | typeof SCROLL_END | null;

/** A point in one of an element's boxes, as fractions of that box. */
export type PointInElement = [id: number, box: number, x: number, y: number];

/** Why a viewer gets snapshots of a media element in place of playing it. */
export type VideoFallbackReason = "blob" | "stream" | "drm" | "private" | "unreachable";

export interface MediaState {
  /** An http(s) URL that the viewer may try, or "". */
  src: string;
  reason?: VideoFallbackReason;
  /** Position in seconds when the source's clock read `at` (epoch ms). */
  time: number;
  at: number;
  paused: boolean;
  rate: number;
  loop: boolean;
}

/** A dialog's message and default value are cut to this length. */
const MAX_DIALOG_CHARS = 4096;

export interface PageDialog {
  type: "alert" | "confirm" | "prompt";
  message: string;
  defaultValue: string;
}

/** Bounds a dialog that came from a page or a source, either of which may have forged it. */
export function sanitizeDialog({ type, message, defaultValue }: PageDialog): PageDialog {
  const text = (value: unknown) => String(value ?? "").slice(0, MAX_DIALOG_CHARS);
  return {
    type: type === "confirm" || type === "prompt" ? type : "alert",
    message: text(message),
    defaultValue: text(defaultValue),
  };
}

/** What a mirror cannot show: a PDF, Chrome's XML tree, a select's styled list, a frame, or so large a page. */
export const UNMIRRORED = ["pdf", "xml", "list", "frame", "size", "other"] as const;
export type Unmirrored = (typeof UNMIRRORED)[number];

/** The duration of the paused animation that stands in for a scroll-driven one. */
export const PROGRESS_MS = 1000;

/** An animation. One from CSS has a `name`, and has `keyframes` only if it is scroll-driven or a script set them. */
export interface AnimationState {
  name?: string;
  keyframes?: Keyframe[];
  timing?: EffectTiming;
  composite?: CompositeOperation;
  /** The property, if it is a CSS transition. */
  transition?: string;
  /** Set if it follows a scroll or view timeline. AnimationTimes ops then move it. */
  scrolled?: boolean;
  pseudo?: string;
  /** Position in milliseconds when the source's clock read `at`. */
  time: number;
  at: number;
  rate: number;
  paused: boolean;
}

/** The clock of an outermost `svg`, in seconds. */
export interface SvgClock {
  /** The clock's time when the source's clock read `at`. */
  time: number;
  at: number;
  paused: boolean;
  /** The animation elements that an event or a script began, each with the time at which it did. */
  begins: [id: number, time: number][];
}

/** The arguments of each op. Where one names a node that may be absent, 0 means none. */
export interface OpArguments {
  /** Starts a new, empty document: the stream's own if `frame` is 0, else that iframe's. */
  Document: [id: number, frame: number, quirks: boolean, mode?: DocumentMode];
  /** Inserts nodes after the sibling `after`, or first. */
  Add: [parent: number, after: number, firstId: number, tokens: Token[]];
  /** Removes nodes with their descendants, and constructed sheets. Unknown ids are ignored. */
  Remove: [ids: number[]];
  Text: [id: number, data: string];
  Attribute: [id: number, name: string, value: string | null];
  Shadow: [id: number, host: number, manualSlots: boolean];
  /** Makes an iframe show another stream. */
  Frame: [id: number, stream: number];
  /** Splices the top-level rules of a `style` or `link` element, or of a constructed sheet. */
  Sheet: [id: number, media: string, start: number, remove: number, rules: string[]];
  /** Sets the constructed sheets of a document or shadow root. It comes before their rules. */
  Adopt: [root: number, sheets: number[]];
  /** Sets a field's text, or the indexes selected in a `select`. */
  Value: [id: number, value: string | number[]];
  /** Sets all of an element's states, joined by spaces. */
  State: [id: number, states: string];
  /** Sets the scroll position of an element or a document. */
  Scroll: [id: number, x: number, y: number, anchorX?: ScrollAnchor, anchorY?: ScrollAnchor];
  Viewport: [viewport: Viewport];
  /** Binds a resource to its content, whose size is `bytes`. */
  Asset: [resource: number, hash: string, type: string, bytes?: number];
  /**
   * Sets what an image, canvas or video shows, and its natural size. Resource 0 is a broken image.
   * `fragment` chooses a view of an SVG image, as in "#icon".
   */
  Paint: [id: number, resource: number, width: number, height: number, fragment?: string];
  Media: [id: number, state: MediaState];
  /** Moves the mouse pointer, in the viewport of the document `id`. */
  Pointer: [id: number, x: number, y: number, pressed: boolean, over?: PointInElement];
  /** Sets the selection. In a text field, both ends name the field and the offsets are in its value. */
  Selection: [anchor: number, anchorOffset: number, focus: number, focusOffset: number];
  Dialog: [dialog: PageDialog | null];
  Animations: [id: number, animations: AnimationState[]];
  /** Sets the times of an element's scroll-driven animations, in the order of its last Animations op. */
  AnimationTimes: [id: number, times: number[]];
  SvgClock: [id: number, clock: SvgClock];
  /** Sets the nodes that a script assigned to a slot manually. */
  Slot: [id: number, nodes: number[]];
  /** Says that the stream's whole tree has been sent, however many batches that took. */
  Ready: [];
  /** Shows what an agent is doing: a box in the viewport to outline, a caption or "", and the box's element. */
  Overlay: [box: [x: number, y: number, width: number, height: number] | null, caption: string, id?: number];
  /** Adds a `@font-face` rule, for a font that a script added to the document. */
  Font: [document: number, rule: string];
  /** Says what is on screen that the stream cannot show, or that nothing is any more. */
  Unmirrored: [cause: Unmirrored | null];
  /** Says when the top document was loaded, which tells a new document from a new keyframe of the same. */
  Load: [at: number];
  /** Numbers some simple selectors, written as in the sheets, for Matches ops to refer to. */
  Selectors: [selectors: [number: number, selector: string][]];
  /** Says which numbered selectors an element matches, as in "+1 -4". The viewer decides the others. */
  Matches: [id: number, results: string];
  /** Sets the number of files in a file field, and the name if there is one file. */
  Files: [id: number, count: number, name: string];
  /** Sets all of a document's custom highlights. */
  Highlights: [document: number, highlights: HighlightState[]];
  /** Adds `@property` rules for what a script registered. An inferred rule yields to the page's own. */
  Properties: [document: number, rules: string[], isInferred: boolean];
  /** Describes some elements on screen as they are at this point of the stream. */
  LayoutCheck: [samples: LayoutSample[]];
  /** Removes a rule that a Font op added. */
  RemoveFont: [document: number, rule: string];
}

export type Op = { [Name in keyof Codes]: [Codes[Name], ...OpArguments[Name]] }[keyof Codes];

/** The body of a Keyframe or Delta frame, as JSON. */
export type Batch = [stream: number, ...ops: Op[]];
