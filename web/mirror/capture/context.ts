// What the parts of a recorder share, and what a recorder needs from the program that hosts it.
import type { Batch, Op } from "../protocol/ops";
import type { Privacy, PrivacyOptions } from "./privacy";
import type { Resources } from "./resources";
import type { Signal } from "./signals";

export type Root = Document | ShadowRoot;

export interface StyleText {
  text: string;
  /** After redirects: the base of the sheet's relative URLs. */
  url: string;
}

export interface RecorderHost {
  stream: number;
  privacy: PrivacyOptions;
  send(batch: Batch): void;
  /** Takes a resource's content, or its URL if the page's own `fetch` cannot read it. */
  supply(resource: number, content: Blob | string, url?: string): void;
  /** An element that the host itself put in the page, which is left out. */
  own?: Element;
  /** Reads a sheet that the page's own `fetch` cannot. */
  fetchStyle?(url: string): Promise<StyleText | undefined>;
  /** Supplies a resource from a screenshot of a canvas, and resolves to whether it could. */
  photograph?(id: number, resource: number): Promise<boolean>;
  /** Sees closed roots too. Without it, only open ones are mirrored. */
  shadowRootOf?(element: Element): ShadowRoot | null;
  /** Lets the recorder in a cross-origin frame start, or stops it. */
  setEmbedded?(stream: number, embedded: boolean): void;
}

export interface Context {
  host: RecorderHost;
  window: Window;
  signal: AbortSignal;
  privacy: Privacy;
  resources: Resources;
  /** The names that the page's sheets test with `:state()`. */
  customStates: Set<string>;
  /** The families of the page's `@font-face` rules, in lower case. */
  declaredFonts: Set<string>;
  /** The id of a mirrored node whose state may be sent, or 0. */
  idOf(node: Node | null | undefined): number;
  newId(): number;
  emit(op: Op): void;
  /** Asks for a flush soon. */
  wake(): void;
  /** Runs once the ops emitted so far have gone to the host. */
  afterSend(action: () => void): void;
}

/** One aspect of a page beside its tree. Every member is optional. */
export interface Feature {
  /** The local names that `element`, `changed` and `forget` are called for, or "*"; "-" is any custom element. */
  tags?: string[];
  element?(element: Element, id: number, tag: string): void;
  /** One of its attributes or, for an element whose content is not mirrored, its content changed. */
  changed?(element: Element): void;
  forget?(element: Element): void;
  /** A document or shadow root is now mirrored, until `signal` aborts. */
  root?(root: Root, signal: AbortSignal): void;
  /** Events to hear in every root, in the capture phase. */
  events?: Record<string, (target: Element, event: Event) => void>;
  signals?: Partial<Record<Signal, (target: Node, event: FocusEvent) => void>>;
  /** Emits what is due, after the tree's own changes. */
  flush?(): void;
  /** The first whole tree has been emitted. */
  ready?(): void;
  /** Looks now and then for changes that nothing announces. */
  audit?(): void;
}
