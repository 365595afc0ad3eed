// Places the pointer and the agent's outline over a mirror: by their nodes, which other fonts may have moved,
// and otherwise by the source's pixels.
import { attempt } from "../../util/attempt";
import { isElement } from "../dom";
import { hitTest, type Point, pointIn } from "../geometry";
import type { OpArguments } from "../protocol/ops";
import type { Replica } from "./replica";

type Box = OpArguments["Overlay"][0];

interface MarkerHost {
  onPointer(x: number, y: number, pressed: boolean): void;
  onOverlay(box: Box, caption: string): void;
}

const boxesOf = (node: Node | undefined): DOMRect[] =>
  node && isElement(node) ? [...Element.prototype.getClientRects.call(node)] : [];

/** Returns the pointer's position in its own document's viewport. */
function pointerPosition(replica: Replica, [, x, y, , over]: OpArguments["Pointer"]): Point {
  const boxes = over ? boxesOf(replica.nodeOf(over[0])) : [];
  const box = over && (boxes[over[1]] ?? boxes.at(-1));
  if (!over || !box) return [x, y];
  return [Math.round(box.x + over[2] * box.width), Math.round(box.y + over[3] * box.height)];
}

/** Returns an element's box in the viewport of `top`. */
function boxIn(top: Document, node: Node | undefined): Box {
  if (!node?.ownerDocument || boxesOf(node).length === 0) return null;
  const { left, top: upper, right, bottom } = Element.prototype.getBoundingClientRect.call(node);
  const [x, y] = pointIn(top, node.ownerDocument, [left, upper]);
  const [endX, endY] = pointIn(top, node.ownerDocument, [right, bottom]);
  return [x, y, endX - x, endY - y];
}

export class Markers {
  /** The pointer's last move, until it has been placed. */
  #pointer: [Replica, OpArguments["Pointer"]] | undefined;
  #overlay: [Replica, OpArguments["Overlay"]] | undefined;

  constructor(private readonly host: MarkerHost) {}

  /** Returns the element that the outline is around: the one named, or else the one in its middle. */
  outlinedIn(top: Document): Element | undefined {
    if (!this.#overlay) return undefined;
    const [replica, [box, , id = 0]] = this.#overlay;
    const node = replica.nodeOf(id);
    if (node && isElement(node)) return node;
    if (!box) return undefined;
    const middle: Point = [box[0] + box[2] / 2, box[1] + box[3] / 2];
    return attempt(() => hitTest(top, middle, (host) => host.shadowRoot)?.[0]);
  }

  setPointer(replica: Replica, ...pointer: OpArguments["Pointer"]): void {
    this.#pointer = [replica, pointer];
  }

  setOverlay(replica: Replica, ...overlay: OpArguments["Overlay"]): void {
    const [box, caption] = overlay;
    this.host.onOverlay(box, caption);
    this.#overlay = box ? [replica, overlay] : undefined;
  }

  clear(): void {
    this.#pointer = this.#overlay = undefined;
    this.host.onOverlay(null, "");
  }

  /** Places both in the viewport of `top`. Call it once the mirror has been scrolled. */
  place(top: Document): void {
    if (this.#pointer) {
      const [replica, pointer] = this.#pointer;
      const document = replica.nodeOf(pointer[0]) as Document | undefined;
      const point = document && attempt(() => pointIn(top, document, pointerPosition(replica, pointer)));
      if (point) this.host.onPointer(...point, pointer[3] === true);
      this.#pointer = undefined;
    }
    if (this.#overlay) {
      const [replica, [box, caption, id = 0]] = this.#overlay;
      this.host.onOverlay(attempt(() => boxIn(top, replica.nodeOf(id))) ?? box, caption);
    }
  }
}
