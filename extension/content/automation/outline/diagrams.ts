// Finds the two shapes that a line of an SVG diagram joins.
import { labelOf } from "../elements/describe-element";
import type { Control } from "./lines";

/** How near the end of a line must be to a shape to count as attached to it. */
const ATTACHED_PX = 8;

/** Reads the diagrams among some controls at one moment. It caches, so it must not be kept. */
export class Diagrams {
  #shapes: { element: Element; box: DOMRect; label?: string }[] | undefined;

  constructor(readonly controls: Control[]) {}

  /** Returns the names of the shapes at a line's start and end, or undefined for any other element. */
  endsOf(element: Element): [string, string] | undefined {
    const path =
      element instanceof SVGGElement ? element.querySelector(":scope>:is(path,line,polyline)") : element;
    if (!(path instanceof SVGGeometryElement) || !/^(path|line|polyline)$/.test(path.localName))
      return undefined;
    const [matrix, total] = [path.getScreenCTM(), path.getTotalLength()];
    if (!matrix || !total) return undefined;
    this.#shapes ??= this.controls
      .filter(
        (one) => one.element instanceof SVGGElement && !one.showsContent && one.element.textContent.trim(),
      )
      .map((one) => ({ element: one.element, box: one.element.getBoundingClientRect() }));
    const [from, to] = [0, total].map((length) => {
      const { x, y } = path.getPointAtLength(length).matrixTransform(matrix);
      const gapTo = (box: DOMRect) => Math.max(box.left - x, x - box.right, box.top - y, y - box.bottom);
      return this.#shapes?.find(({ box }) => gapTo(box) <= ATTACHED_PX);
    });
    if (!from || !to || from === to) return undefined;
    from.label ??= labelOf(from.element);
    to.label ??= labelOf(to.element);
    return [from.label, to.label];
  }
}
