// What a document tells the service worker about the parts of it that a picture must not show.
import type { Box } from "../../web/mirror/box";

/** An element that holds another document. */
export interface FrameBox {
  /** Its place in `window.frames`, or -1 if it has none, as in a shadow root. */
  index: number;
  /** What to paint out if the whole frame is. Undefined if it is off screen. */
  cover?: Box;
  /** Its viewport. Undefined if it is rotated or distorted, so that boxes in it cannot be placed. */
  content?: Box;
  /** Whether the owner's selectors hide it. */
  isPrivate: boolean;
}

/** A document as it was while a picture was taken. Boxes are in the CSS pixels of its visible viewport. */
export interface PictureLayout {
  width: number;
  height: number;
  pixelRatio: number;
  privateBoxes: Box[];
  frames: FrameBox[];
  /** Where the extension's own control banner is. */
  banner?: Box;
}

export interface PictureChanges {
  /** Whether something private appeared, went or moved on screen. */
  hasChanged: boolean;
  /** For each of the layout's `frames`, whether it moved on screen. */
  movedFrames: boolean[];
  /** The texts that were drawn meanwhile, if asked for. Each list is in document order. */
  texts: string[][];
}
