// Lists a document's controls as records, with their positions and attributes.
import { outOfFrame } from "../../../../web/mirror/geometry";
import { attributeOf, fieldValue, infoOf, isChecked, isDisabled, nameOf } from "../elements/describe-element";
import { scopeOf } from "../elements/find";
import { type ByFrame, frameElement } from "../elements/frames";
import { safeTruncate } from "../elements/privacy";
import { assignRefs, refOf } from "../elements/refs";
import { controlsIn, type Line } from "../outline/lines";
import { outline } from "../outline/outline";

const ATTRIBUTES = "href src name type role placeholder title alt aria-label data-testid".split(" ");

function toRecord(element: Element, kind: string) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const inViewport = x < innerWidth && y < innerHeight && x + width > 0 && y + height > 0;
  const { tag, role, text, selector } = infoOf(element);
  const attributes = ATTRIBUTES.filter((name) => element.hasAttribute(name)).map((name) => [
    name,
    safeTruncate(attributeOf(element, name) ?? "", 200),
  ]);
  return {
    elementId: refOf(element),
    type: tag,
    text,
    value: fieldValue(element),
    id: element.getAttribute("id") ?? "",
    class: safeTruncate(element.getAttribute("class") ?? "", 200),
    position: {
      x: Math.round(x),
      y: Math.round(y),
      width: Math.round(width),
      height: Math.round(height),
      inViewport,
    },
    attributes: Object.fromEntries(attributes),
    interactionState: {
      disabled: isDisabled(element),
      checked: isChecked(element),
      focused: element.matches(":focus"),
    },
    accessibilityName: nameOf(element),
    implicitRole: role || kind,
    selectors: [selector],
  };
}
export type ElementRecord = ReturnType<typeof toRecord>;

/** Lists up to `limit` controls in document order, preferring those nearest the viewport. */
export async function elementList(
  frames: ByFrame<ElementRecord[]>,
  limit: number,
  selector?: string,
): Promise<ElementRecord[]> {
  const lines = outline(scopeOf(selector), true);
  const controlsOf = (some: Line[]) => some.flatMap(controlsIn).filter(({ kind }) => kind !== "clipped");
  const nearest = new Set(controlsOf(lines.toSorted((a, b) => a.distance - b.distance)).slice(0, limit));
  const controls = controlsOf(lines).filter((control) => nearest.has(control));
  await assignRefs(controls.map(({ element }) => element));
  const inFrames = lines.flatMap(({ frameId = -1, distance }) =>
    (frames[frameId] ?? []).map((record) => {
      const { position } = record;
      const [x, y] = outOfFrame(frameElement(frameId), [position.x, position.y]);
      const inViewport = position.inViewport && distance === 0;
      return { ...record, position: { ...position, x: Math.round(x), y: Math.round(y), inViewport } };
    }),
  );
  return [...controls.map(({ element, kind }) => toRecord(element, kind)), ...inFrames].slice(0, limit);
}
