// A place in an element, as a tool's caller gives it.

/** CSS pixels from an element's top left corner. A missing one means its middle. */
export interface Offset {
  x?: number;
  y?: number;
}

export const hasOffset = (offset?: Offset): offset is Offset => (offset?.x ?? offset?.y) !== undefined;
