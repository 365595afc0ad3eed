// Finds the words that tell a person what a field is for, and the row of boxes that a field is part of.
import {
  isElement,
  isInside,
  localName,
  matches,
  nextSibling,
  nodeType,
  outerParent,
  previousSibling,
} from "../dom";

/** A longer text is a paragraph about the form, and no label. */
const MAX_LABEL_CHARS = 160;
/** How many nodes are passed in looking for what stands beside a field. */
const MAX_STEPS = 40;
/** The most boxes that one code or number is split over. */
const MAX_BOXES = 10;
const MAX_BOX_CHARS = 6;
const NAMING_ATTRIBUTES = ["aria-label", "label"];
const HINT_ATTRIBUTES = ["placeholder", "aria-placeholder", "data-placeholder", "title"];
const FIELDS = "input:not([type=hidden]),textarea,select,[contenteditable],iframe";
const SKIPPED = "a,button,head,script,style,svg,template,[hidden],input[type=hidden]";

const hasLetters = (text: string): boolean => /\p{L}/u.test(text);

/** Each root's labels by their `for`. It is kept until the script yields, as `labels` searches the whole root. */
const labelsByRoot = new Map<Node, Map<string, HTMLLabelElement[]>>();

function labelsOf(field: Element): Element[] {
  const root = field.getRootNode() as Document;
  if (field.id && !labelsByRoot.has(root)) {
    if (labelsByRoot.size === 0) queueMicrotask(() => labelsByRoot.clear());
    const labels = root.querySelectorAll<HTMLLabelElement>("label[for]");
    labelsByRoot.set(
      root,
      Map.groupBy(labels, ({ htmlFor }) => htmlFor),
    );
  }
  const ids = field.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  return [
    ...(labelsByRoot.get(root)?.get(field.id) ?? []),
    ...ids.map((id) => root.getElementById?.(id)),
    field.closest("label"),
    // A floating label comes after its field, often with no `for`.
    matches(field, ":first-child:has(+ label:not([for]):last-of-type):only-of-type") &&
      field.nextElementSibling,
  ].filter((label) => !!label);
}

/** Returns a label's text, without that of the fields, links and buttons in it. */
function textOf(node: Node): string {
  if (!isElement(node)) return nodeType(node) === Node.TEXT_NODE ? (node as Text).data : "";
  if (matches(node, FIELDS)) return "";
  const children = (node as HTMLSlotElement).assignedNodes?.({ flatten: true }) ?? [...node.childNodes];
  return children
    .slice(0, MAX_STEPS)
    .map((child) => (isElement(child) && matches(child, SKIPPED) ? "" : textOf(child)))
    .join(" ");
}

/** Returns the first or last node that is drawn inside another: in its open shadow root, or through its slot. */
function edgeChild(node: Node, edge: "firstChild" | "lastChild"): Node | null {
  const slotted = (node as HTMLSlotElement)
    .assignedNodes?.()
    .filter((one) => isElement(one) || hasLetters(textOf(one)));
  return slotted?.at(edge === "firstChild" ? 0 : -1) ?? ((node as Element).shadowRoot ?? node)[edge];
}

/** Returns the nearest field or text with letters, before or after `start`, also outside its component or frame. */
function neighbour(start: Node, direction: "before" | "after"): Node | undefined {
  const sibling = direction === "before" ? previousSibling : nextSibling;
  let node: Node | null = start;
  for (let steps = 0; node && steps < MAX_STEPS; steps++) {
    let next: Node | null = sibling(node);
    if (!next) node = (node as Element).assignedSlot ?? outerParent(node);
    for (; next; next = edgeChild(next, direction === "before" ? "lastChild" : "firstChild")) {
      node = next;
      if (nodeType(node) === Node.TEXT_NODE && hasLetters((node as Text).data)) return node;
      if (isElement(node) && matches(node, SKIPPED)) break;
      if (isElement(node) && matches(node, FIELDS)) return node;
    }
  }
  return undefined;
}

/** Returns the text that stands just before a node, and that of the cell or line which it ends. */
export function textsBefore(node: Node): string[] {
  const text = neighbour(node, "before");
  if (!text || isElement(text)) return [];
  const earlier = neighbour(text, "before");
  // Where each field has its label after it, the text before one belongs to the last.
  if (earlier && isElement(earlier) && isElement(node) && textAfter(earlier) && textAfter(node)) return [];
  const texts = [textOf(text)];
  let block = text.parentElement;
  for (; block && !isInside(node, block) && texts.length < 4; block = block.parentElement) {
    if (matches(block, "label[for]") && (block as HTMLLabelElement).control && isElement(node)) return [];
    if (block.querySelector(FIELDS)) break;
    texts.push(textOf(block));
  }
  // A label may be spelt in several nodes, or be followed by a hint.
  if (
    earlier &&
    !isElement(earlier) &&
    (block?.contains(earlier) ?? false) &&
    block?.querySelectorAll(FIELDS).length === 1
  )
    texts.push(earlier.parentElement?.closest("h1,h2,h3,h4") ? "" : `${textOf(earlier)} ${textOf(text)}`);
  return texts.filter((one) => one.trim().length <= MAX_LABEL_CHARS);
}

/** Returns the text that follows a field in a wrapper with nothing before it, as a floating label does. */
export function textAfter(field: Element): string {
  const [before, after] = [neighbour(field, "before"), neighbour(field, "after")];
  if (!after || isElement(after)) return "";
  const wrapper = [field.parentElement, field.parentElement?.parentElement].find((one) =>
    one?.contains(after),
  );
  const isAlone = wrapper?.querySelectorAll(FIELDS).length === 1 && !wrapper.contains(before ?? null);
  return isAlone ? textOf(after) : "";
}

/** Returns a field, and the components around it that hold no other. */
function ownersOf(field: Element): Element[] {
  const root = field.getRootNode() as ShadowRoot;
  const isAlone =
    nodeType(root) === Node.DOCUMENT_FRAGMENT_NODE &&
    root.host &&
    root.querySelectorAll(
      localName(field).includes("-") ? `${FIELDS},${CSS.escape(localName(field))}` : FIELDS,
    ).length === 1;
  return isAlone ? [field, ...ownersOf(root.host)] : [field];
}

/** Returns a field's labels, and the hints that it shows while empty. A component's own count for its field. */
export function namesOf(field: Element): { labels: string[]; hints: string[] } {
  const owners = ownersOf(field);
  const attributes = (names: string[]) =>
    owners.flatMap((one) => names.map((name) => one.getAttribute(name) ?? ""));
  const useful = (texts: string[]) =>
    texts.map((text) => text.trim().slice(0, MAX_LABEL_CHARS)).filter(hasLetters);
  return {
    labels: useful([...owners.flatMap(labelsOf).map(textOf), ...attributes(NAMING_ATTRIBUTES)]),
    hints: useful(attributes(HINT_ATTRIBUTES)),
  };
}

function isBox(node: Node | undefined): node is HTMLInputElement {
  if (!node || !isElement(node) || localName(node) !== "input") return false;
  const { type, maxLength, value } = node as HTMLInputElement;
  return /^(text|tel|number|password)$/.test(type) && Math.max(maxLength, value.length) <= MAX_BOX_CHARS;
}

/** Returns the short fields that stand in a row with `field`, with no words between. A grid is no such row. */
export function boxesAround(field: Element): HTMLInputElement[] {
  if (!isBox(field)) return [];
  const boxes = [field];
  for (const direction of ["before", "after"] as const) {
    for (let box = neighbour(field, direction); isBox(box); box = neighbour(box, direction)) {
      boxes[direction === "before" ? "unshift" : "push"](box);
      if (boxes.length > MAX_BOXES) return [];
    }
  }
  return boxes.length >= 3 ? boxes : [];
}
