// The interfaces between a recorder, its features and the program that hosts it.
import type { Batch, Op } from "../protocol/ops";
import type { HookEvent } from "./hook-events";
import type { Privacy, PrivacyOptions } from "./privacy";
import type { Resources } from "./resources";

export type Root = Document | ShadowRoot;

export interface StyleText {
  text: string;
  /** The sheet's URL after redirects, which is the base of its relative URLs. */
  url: string;
}

/** What a recorder needs from the program that runs it. */
export interface RecorderHost {
  stream: number;
  privacy: PrivacyOptions;
  send(batch: Batch): void;
  /** Receives a resource's content, or its URL if the page's own `fetch` cannot read it. */
  supply(resource: number, content: Blob | string, url?: string): void;
  /** An element that the host itself put in the page. It is not mirrored. */
  ignoredElement?: Element;
  /** Fetches a style sheet that the page's own `fetch` cannot read. */
  fetchStyle?(url: string): Promise<StyleText | undefined>;
  /** Supplies a resource from a screenshot of a canvas. Resolves to whether that worked. */
  screenshotCanvas?(id: number, resource: number): Promise<boolean>;
  /** Returns an element's shadow root, even a closed one. Without it, only open roots are mirrored. */
  shadowRootOf?(element: Element): ShadowRoot | null;
  /** Starts or stops the recorder of a cross-origin frame. */
  setEmbedded?(stream: number, embedded: boolean): void;
}

/** What a recorder gives to its features. */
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
  /** Returns the id of a mirrored node, or 0 if the node is not mirrored or is blocked. */
  idOf(node: Node | null | undefined): number;
  newId(): number;
  emit(op: Op): void;
  /** Schedules a flush. */
  requestFlush(): void;
  /** Runs `action` once the ops emitted so far have gone to the host. */
  afterSend(action: () => void): void;
}

/** Tracks one aspect of a page beside its tree, such as field values or scrolling. */
export interface Feature {
  /**
   * The tags that `element`, `changed` and `removed` are called for. "*" is any tag, "-" any custom element.
   */
  tags?: string[];
  /** Called when an element starts being mirrored. */
  element?(element: Element, id: number, tag: string): void;
  /** Called when the element's attributes or children change. */
  changed?(element: Element): void;
  /** Called when an element stops being mirrored. */
  removed?(element: Element): void;
  /** Called when a document or shadow root starts being mirrored. `signal` aborts when that ends. */
  root?(root: Root, signal: AbortSignal): void;
  /** Listeners for DOM events, added to every root in the capture phase. */
  events?: Record<string, (target: Element, event: Event) => void>;
  /** Listeners for what the hooks in the page's world report. */
  hookEvents?: Partial<Record<HookEvent, (target: Node, event: FocusEvent) => void>>;
  /** Emits the pending ops. Called after the tree's own changes. */
  flush?(): void;
  /** Called once, when the first whole tree has been emitted. */
  ready?(): void;
  /** Called periodically, to look for changes that fire no event. */
  poll?(): void;
}
