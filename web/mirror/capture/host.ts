// What a recorder needs from the program that runs it: the extension, or a page that shares itself.
import type { Batch } from "../protocol/ops";
import type { PrivacyOptions } from "./privacy";

export interface StyleText {
  text: string;
  /** The sheet's URL after redirects, which is the base of its relative URLs. */
  url: string;
}

/** Holds the element that viewers should outline, and fires `change` when that is set. */
export type Outline = EventTarget & { element?: Element };

export interface RecorderHost {
  stream: number;
  privacy: PrivacyOptions;
  send(batch: Batch): void;
  /** Called with the time when changes start to wait, and with undefined when all have been sent. */
  onBacklog?(since: number | undefined): void;
  /** Receives a resource's content, or the URL of a font that the page's own `fetch` cannot read. */
  supply(resource: number, content: Blob | string, url?: string): void;
  /** Supplies an image from an archive of the page. Resolves to whether the archive had it. */
  supplyArchived?(resource: number, url: string): Promise<boolean>;
  /** An element that the host itself put in the page. It is not mirrored. */
  ignoredElement?: Element;
  outline?: Outline;
  /** Fetches a style sheet that the page's own `fetch` cannot read. */
  fetchStyle?(url: string): Promise<StyleText | undefined>;
  /** Supplies a resource from a screenshot of a canvas. Resolves to whether that worked. */
  screenshotCanvas?(id: number, resource: number): Promise<boolean>;
  /** Returns an element's shadow root, even a closed one. Without it, only open roots are mirrored. */
  shadowRootOf?(element: Element): ShadowRoot | null;
  /** Whether a picture could show the unmirrored frame that points at `url`. The answer may be one call late. */
  isFrameShareable?(url: string, isPdf: boolean): boolean;
  /** Starts or stops the recorder of a cross-origin frame. */
  setEmbedded?(stream: number, embedded: boolean): void;
}
