// The words for why a page is shown as pictures, and for why there are none.
import type { PictureCause } from "../../relay/viewer/mode-policy";

export const PICTURE_CAUSES: Record<PictureCause, string> = {
  pdf: "A PDF cannot be mirrored.",
  xml: "Chrome’s view of an XML file cannot be mirrored.",
  list: "The open list cannot be mirrored.",
  frame: "A frame in this page cannot be mirrored.",
  size: "This page is too large to mirror.",
  layout: "The mirror did not match the tab.",
  other: "Part of this page cannot be mirrored.",
};
