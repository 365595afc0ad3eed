// The events between the recorder and the hooks in the page's world. The two worlds share only the DOM, so a
// hook reports a change by an event on the node concerned, with its kind in `detail`.

export const HOOK_EVENT = "fsb-mirror-signal";
/** Reports a dialog. It is a CustomEvent on the document, whose `detail` is the dialog, or null, as JSON. */
export const DIALOG_EVENT = "fsb-mirror-dialog";
/** Reports a registered custom property. It is a CustomEvent on the document, with the definition as JSON. */
export const PROPERTY_EVENT = "fsb-mirror-property";
/** Asks the hooks to set the `src` of the image in `relatedTarget` to its `alt`. It is fired on the document. */
export const IMAGE_EVENT = "fsb-mirror-image";
/** Asks for the hooks on drawing, which are costly to install. It is fired on the document. */
export const CANVAS_EVENT = "fsb-mirror-canvas";
/** Reports a new FontFace. It is a CustomEvent on the document, whose `detail` is a `FontSource`. */
export const FONT_EVENT = "fsb-mirror-font";
export type FontSource = { family: string; source: string | BufferSource };
/** Turns the hooks on or off. The recorder fires it on its window, with the window to hook in `view`. */
export const HOOK_CONTROL_EVENT = "fsb-mirror-switch";

export const HookControl = { Probe: 0, On: 1, Off: 2 } as const;

/** The kinds of change that a hook reports. */
export const HookEvent = {
  /** Top-level rules of the element's sheet were inserted or deleted. */
  Rules: 1,
  /** Anything in the element's sheet may have changed. */
  Sheet: 2,
  Adopted: 3,
  Shadow: 4,
  Field: 5,
  Canvas: 6,
  WebGl: 7,
  /** A custom element was defined, or its states changed. */
  Defined: 8,
  Animation: 9,
  Scroll: 10,
  Slot: 11,
  Highlight: 20,
} as const;
export type HookEvent = (typeof HookEvent)[keyof typeof HookEvent];
