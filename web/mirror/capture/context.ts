// The interfaces between a recorder and its features.
import type { Op } from "../protocol/ops";
import type { HookEvent } from "./hook-events";
import type { Privacy } from "./privacy";
import type { ResourceContext } from "./resource-reader";
import type { Resources } from "./resources";
import type { StylePolicy } from "./style-policy";

export type Root = Document | ShadowRoot;

/** Collects what decides which selectors a mirror would match wrongly. */
export interface SelectorNotes {
  /** Collects the selectors and `attr()` names of a rule. */
  noteRule(rule: string): void;
  /** Notes an attribute's value in the page, and the value that is sent for it. */
  noteAttribute(element: Element, tag: string, name: string, value: string | null, sent: string | null): void;
}

/** What a recorder gives to its features. */
export interface Context extends ResourceContext {
  privacy: Privacy;
  resources: Resources;
  selectors: SelectorNotes;
  /** The names of the page's `@property` rules. */
  declaredProperties: Set<string>;
  stylePolicy: StylePolicy;
  /** The names that the page's sheets test with `:state()`. */
  customStates: Set<string>;
  /** The `fontKey` of each of the page's `@font-face` rules. */
  declaredFonts: Set<string>;
  /** How many ops so far may have changed the layout. */
  changeCount: number;
  /** How many sheets are still to be sent, because their text is being fetched. */
  fetchingSheets: number;
  /** Returns the id of a mirrored node, or 0 if the node is not mirrored or is blocked. */
  idOf(node: Node | null | undefined): number;
  newId(): number;
  /** Reports an element with a `contenteditable` attribute, whose text may be a secret. */
  watchEditor(element: Element): void;
  emit(op: Op): void;
  /** Schedules a flush. */
  requestFlush(): void;
  /** Runs `action` and then a flush, at a moment when reading styles and boxes is cheap. */
  afterLayout(action: () => void): void;
}

/** Tracks one aspect of a page beside its tree, such as field values or scrolling. */
export interface Feature {
  /** The tags for `element`, `changed` and `removed`. "*" is any tag, and "-" any custom element. */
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
