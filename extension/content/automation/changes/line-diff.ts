// Records the lines that a document shows, and compares two such records. Comparing what is drawn, and not
// the DOM, finds a menu however it was revealed, and ignores nodes that are hidden or were redrawn alike.
import { matches } from "../../../../web/mirror/dom";
import { toLine } from "../../../../web/util/text";
import { selfAndAncestors } from "../elements/boxes";
import { attributeOf, isEditor, renderedText, safeLineOf } from "../elements/describe-element";
import { hidePrivateText } from "../elements/privacy";
import { refOf } from "../elements/refs";
import { Diagrams } from "../outline/diagrams";
import { type Control, controlsIn, type Line } from "../outline/lines";
import { type OutlineOptions, outline } from "../outline/outline";

export interface ShownLine extends Line {
  /** Its text and its controls' labels as they were, since its elements may change or go. */
  words: string[];
  /** Its position among the document's lines. */
  place: number;
}

const isTransparent = (element: Element | null): boolean =>
  !!element && !element.checkVisibility({ opacityProperty: true }) && element.checkVisibility();

/** Whether a line's text is transparent, and not only its start, as in a row whose icon shows on hover. */
function hasTransparentText({ element, parts }: Line): boolean {
  if (!isTransparent(element)) return false;
  const last = parts.findLast((part) => typeof part === "string" && /[\p{L}\p{N}]/u.test(part)) ?? "";
  const outermost = selfAndAncestors(element).findLast(isTransparent);
  return toLine(outermost?.textContent ?? "").includes(toLine(String(last)));
}

/** Whether the element is in a fixed box outside the viewport, as a closed drawer is. */
function isSlidAway(element: Element): boolean {
  let box = element;
  while (box instanceof HTMLElement && box.offsetParent instanceof Element) box = box.offsetParent;
  if (box === document.body || getComputedStyle(box).position !== "fixed") return false;
  const { left, top, right, bottom } = box.getBoundingClientRect();
  return right > left && (right <= 0 || bottom <= 0 || left >= innerWidth || top >= innerHeight);
}

/** A label that is cheap to read, unlike the accessible name, and changes when that does. */
function quickLabel({ element, showsContent, label: labelElement, ends }: Control): string {
  if (labelElement) return safeLineOf(labelElement);
  // Of several children some may be hidden, or drawn apart.
  const text = () =>
    element.childElementCount > 1 && !matches(element, "select,g")
      ? renderedText(element)
      : element.textContent;
  const content = showsContent || isEditor(element) || matches(element, "textarea") ? "" : text();
  const value = matches(element, "input:is([type=submit],[type=button])") && attributeOf(element, "value");

  const label =
    toLine(content) || value || attributeOf(element, "aria-label") || attributeOf(element, "title");
  return label ? hidePrivateText(label, element) : (ends?.join(" → ") ?? "");
}

/** Returns the document's lines without what is transparent or slid away. */
export function shownLines(skips: OutlineOptions["skips"]): ShownLine[] {
  const lines = outline(document.documentElement, true, { skips });
  const diagrams = new Diagrams(lines.flatMap(controlsIn));
  for (const control of diagrams.controls) control.ends = diagrams.endsOf(control.element);
  return lines.flatMap((line, place) => {
    const { element } = line;
    if (isSlidAway(element)) return [];
    const hasText = !hasTransparentText(line);
    // A styled checkbox is a transparent input over a drawing, and a thin line has a wide, transparent twin.
    const parts = line.parts.filter((part) =>
      typeof part === "string"
        ? hasText
        : !isTransparent(
            matches(part.element, "input,select,path,line,polyline")
              ? part.element.parentElement
              : part.element,
          ),
    );
    const isEmpty = parts.every((part) => typeof part === "string" && /^(#+ |- )?\s*$/.test(part));
    if (isEmpty && line.frameId === undefined) return [];
    return {
      ...line,
      place,
      parts,
      words: parts.map((part) => (typeof part === "string" ? part : quickLabel(part))),
    };
  });
}

const textOf = ({ parts }: Line): string => toLine(parts.filter((part) => typeof part === "string").join(""));

/** A control that had a ref and was replaced counts as new, since the agent needs its new ref. */
const keysOf = ({ parts, words }: ShownLine): string[] =>
  parts.map((part, at) =>
    typeof part === "string" ? part : `\0${refOf(part.element) ?? ""} ${words[at]}\0`,
  );

/** Pairs each line of `after` with an equal one of `before`, with one of the same element if there is one. */
function pairLines(before: ShownLine[], after: ShownLine[]): Map<ShownLine, ShownLine> {
  const keys = new Map([...before, ...after].map((line) => [line, toLine(keysOf(line).join(""))]));
  const [pairs, taken] = [new Map<ShownLine, ShownLine>(), new Set<ShownLine>()];
  for (const groupOf of [(line: ShownLine) => line.element, (line: ShownLine) => keys.get(line)]) {
    const free = Map.groupBy<unknown, ShownLine>(
      before.filter((line) => !taken.has(line)).reverse(),
      groupOf,
    );
    for (const line of after.filter((one) => !pairs.has(one))) {
      const group = free.get(groupOf(line)) ?? [];
      const at = group.findLastIndex((old) => keys.get(old) === keys.get(line));
      const [old] = at < 0 ? [] : group.splice(at, 1);
      if (old) pairs.set(line, old);
      if (old) taken.add(old);
    }
  }
  return pairs;
}

/**
 * Cuts a line down to the controls that `others` lack, if the rest of it is in them too, as in a toolbar. A bar
 * around the content, such as a status bar, loses its unchanged controls even if its text is new. A line
 * whose controls changed places, as a grid's columns do, stays whole. So does one whose controls stood beside
 * other text, as when a list reuses its rows.
 */
function withoutShared(lines: ShownLine[], others: ShownLine[]): ShownLine[] {
  const texts = new Set(["", "-", ...others.map(textOf)]);
  const labels = new Map<Element, string | undefined>();
  const places = new Map<Element, { line: ShownLine; at: number }>();
  for (const line of others)
    for (const [at, part] of line.parts.entries()) {
      if (typeof part === "string") continue;
      labels.set(part.element, line.words[at]);
      places.set(part.element, { line, at });
    }
  const isReordered = (controls: Control[]) =>
    controls
      .flatMap(({ element }) => places.get(element) ?? [])
      .some(({ line, at }, index, all) => all[index - 1]?.line === line && at < (all[index - 1]?.at ?? 0));
  return lines.flatMap((line) => {
    const controls = controlsIn(line);
    const hasNewText = !texts.has(textOf(line));
    const isBar = /^(Header|Footer|Navigation)$/.test(line.region) && !line.tableHead;
    if ((hasNewText && !isBar) || !controls.some(({ element }) => labels.has(element))) return line;
    const hadOtherText = ({ element }: Control) =>
      ![textOf(line), ""].includes(textOf(places.get(element)?.line ?? line));
    if (isReordered(controls) || (!hasNewText && textOf(line) && controls.some(hadOtherText))) return line;
    const wordOf = (part: Line["parts"][number]) => line.words[line.parts.indexOf(part)] ?? "";
    const isNew = (control: Control) => labels.get(control.element) !== wordOf(control);
    if (hasNewText) {
      const parts = line.parts.filter((part) => typeof part === "string" || isNew(part));
      return { ...line, parts, words: parts.map(wordOf) };
    }
    const parts = controls.filter(isNew);
    return parts[0] ? { ...line, parts, words: parts.map(wordOf), element: parts[0].element } : [];
  });
}

const contentOf = ({ words }: ShownLine): string => toLine(words.join(""));

/** Returns the lines of `gone` that no line of `fresh` shows again, on whatever elements. */
function withoutRedrawn(gone: ShownLine[], fresh: ShownLine[]): ShownLine[] {
  const unmatched = Map.groupBy(fresh, contentOf);
  return gone.filter((line) => !unmatched.get(contentOf(line))?.pop());
}

/**
 * Returns the lines that appeared or moved, and those that went away. A line that was edited in its element is
 * only among the first. One whose element now shows what another line did has gone away.
 */
export function diffLines(before: ShownLine[], after: ShownLine[]) {
  const [old = [], now = []] = [before, after].map((lines) =>
    lines.filter(({ frameId }) => frameId === undefined),
  );
  const pairs = pairLines(old, now);
  const kept = new Set(pairs.values());
  const order = new Map(old.filter((line) => kept.has(line)).map((line, at) => [line, at]));
  const stayed = now.filter((line) => pairs.has(line));
  const orderOf = (line?: ShownLine) => (line ? (order.get(pairs.get(line) as ShownLine) ?? 0) : -1);
  // The line after a moved block has a new neighbour too, but has kept its position.
  const moved = stayed.filter((line, at) => ![at, orderOf(stayed[at - 1]) + 1].includes(orderOf(line)));
  const [fresh, gone] = [now.filter((line) => !pairs.has(line)), old.filter((line) => !kept.has(line))];
  const earlier = new Set(gone.map(contentOf));
  const edited = new Set(
    fresh
      .filter((line) => !earlier.has(contentOf(line)))
      .flatMap((line) => [line, ...controlsIn(line)].map(({ element }) => element)),
  );
  return {
    added: [...withoutShared(fresh, gone), ...moved].sort((a, b) => a.place - b.place),
    removed: withoutShared(withoutRedrawn(gone, fresh), fresh).filter(({ element }) => !edited.has(element)),
  };
}
