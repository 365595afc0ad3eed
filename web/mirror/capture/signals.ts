// How the hooks in the page's world tell the recorder about changes that no observer reports.
// Worlds share only the DOM, so a signal is an event on the node concerned, with its kind in `detail`.

export const SIGNAL_EVENT = "fsb-mirror-signal";
/** A CustomEvent on the document; `detail` is the dialog, or null, as JSON. */
export const DIALOG_EVENT = "fsb-mirror-dialog";
/** From the recorder to the hooks, on the window; `view` is the window to hook or to release. */
export const SWITCH_EVENT = "fsb-mirror-switch";

export const Switch = { Probe: 0, On: 1, Off: 2 } as const;

export const Signal = {
  /** Top-level rules of the element's sheet were inserted or deleted. */
  Rules: 1,
  /** Anything in the element's sheet may have changed. */
  Sheet: 2,
  Adopted: 3,
  Shadow: 4,
  Field: 5,
  Canvas: 6,
  WebGl: 7,
  Defined: 8,
  Animation: 9,
  Scroll: 10,
  Slot: 11,
} as const;
export type Signal = (typeof Signal)[keyof typeof Signal];
