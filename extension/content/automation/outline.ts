// Walks what a document renders, and gives it as lines of text with its controls in place.

import { maskText } from "../../../web/mirror/capture/privacy";
import { isElement, localName, matches, nodeType } from "../../../web/mirror/dom";
import { shadowRootOf } from "../dom/shadow-roots";
import { ACTIVE_CURSOR, ownCursors } from "./cursors";
import { isEditor, isOurs, privacy, privacyModeOf } from "./describe-element";
import { frameIdOf } from "./frames";
import { safeData } from "./secret-occurrences";

const MAX_DEPTH = 400;
const MAX_NODES = 300_000;
/** Longer text goes on in another line, so that a budget can cut it. */
const MAX_LINE_CHARS = 800;
/** A control with more text than a name holds is followed by its content. */
const MAX_LEAF_CHARS = 60;

export const REGIONS = {
  Dialog: "dialog,[role=dialog],[role=alertdialog]",
  Navigation: "nav,[role=navigation]",
  Header: "header:not(main *,article *,section *),[role=banner]",
  "Main Content": "main,[role=main]",
  Sidebar: "aside:not(main *,article *),[role=complementary]",
  Footer: "footer:not(main *,article *,section *),[role=contentinfo]",
};
export type Region = keyof typeof REGIONS;

const ANY_REGION = Object.values(REGIONS).join();
const ROLES =
  "button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem combobox textbox searchbox slider spinbutton";
const CONTROLS = `a[href],area[href],button,input,select,textarea,summary,canvas,video,audio,${ROLES.split(" ").map((role) => `[role=${role}]`)}`;
const CLICKABLE = "a[title],[onclick],[draggable=true],[tabindex]:not([tabindex^='-'])";
/** No other element can have a shadow root, and asking is slow. */
const SHADOW_HOSTS = /-|^(div|span|p|h[1-6]|section|article|aside|blockquote|body|footer|header|main|nav)$/;
const UNRENDERED = /^(head|script|style|noscript|template|defs|title|desc|datalist)$/;

export interface Control {
  element: Element;
  /** The role to show when the element has none. */
  kind: string;
  /** Whether its content follows it, in place of a name. */
  isOpen: boolean;
}

export interface Line {
  region: Region;
  parts: (string | Control)[];
  /** Pixels from the viewport; 0 within it. */
  distance: number;
  /** Set for a line that stands for a frame's content. */
  frameId?: number;
}

interface Place {
  region: Region;
  parent: Element;
  /** Of `parent`. Each is read once, since reading styles is most of a walk's time. */
  style: CSSStyleDeclaration | undefined;
  isShown: boolean;
  cursor: string;
  isMasked: boolean;
  /** Inside a table row, which stays on one line. */
  isInRow: boolean;
  isInControl: boolean;
  /** A list that is clickable as a whole. It is its items that get refs. */
  isMenu?: boolean;
  depth: number;
}

function childrenOf(element: Element, tag: string): ArrayLike<Node> {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : undefined;
  if (assigned?.length) return assigned;
  if (tag === "details" && !element.hasAttribute("open")) return element.querySelectorAll(":scope>summary");
  return ((SHADOW_HOSTS.test(tag) && shadowRootOf(element)) || element).childNodes;
}

function distanceOf(element: Element): number {
  let box = element.getBoundingClientRect();
  for (let at = element.parentElement; at && !box.width && !box.height; at = at.parentElement)
    box = at.getBoundingClientRect();
  // What is above has likely been seen already.
  return Math.max(0, box.top - innerHeight, -3 * box.bottom, box.left - innerWidth, -box.right);
}

/** `place` is the element's own, and `around` its parent's. */
function kindOf(place: Place, around: Place, overflow: string, hasOwnCursor: boolean): string | undefined {
  const { parent: element, cursor } = place;
  if (matches(element, CONTROLS) || (matches(element, "[contenteditable],html") && isEditor(element)))
    return "control";
  if (/^(html|body)$/.test(localName(element))) return undefined;
  if (/auto|scroll/.test(overflow) && element.scrollHeight > element.clientHeight + 4) return "scrollable";
  if (around.isInControl) return undefined;
  if (element instanceof HTMLLabelElement && element.control)
    return element.control.checkVisibility()
      ? undefined
      : (element.control.getAttribute("type") ?? "clickable");
  const isActive = ACTIVE_CURSOR.test(cursor);
  const hasCursor = hasOwnCursor || (isActive && cursor !== around.cursor);
  // What a script drags must keep a finger from scrolling the page.
  const isHandle = hasCursor
    ? isActive && cursor !== "pointer"
    : overflow !== "" && place.style?.touchAction === "none";
  if (isHandle || matches(element, "[draggable=true]")) return "draggable";
  return hasCursor || around.isMenu || matches(element, CLICKABLE) ? "clickable" : undefined;
}

/** Without `withControls`, a control gives its text like any other element. */
export function outline(root: Element, withControls: boolean): Line[] {
  const lines: Line[] = [];
  let line: Line | undefined;
  let [prefix, length, visited] = ["", 0, 0];
  const hasOwnCursor = withControls ? ownCursors() : () => false;

  function add(part: string | Control, { region, parent }: Place): void {
    if (length > MAX_LINE_CHARS) line = undefined;
    if (!line) {
      length = 0;
      if (typeof part === "string" && /^[\s|]*$/.test(part)) return;
      line = {
        region,
        parts: [prefix],
        distance: distanceOf(typeof part === "string" ? parent : part.element),
      };
      prefix = "";
      lines.push(line);
    }
    line.parts.push(part);
    length += typeof part === "string" ? part.length : 40;
  }

  function addText(text: string, place: Place): void {
    if (!place.isShown) return;
    const keepsBreaks =
      !place.isInRow &&
      text.includes("\n") &&
      place.style?.getPropertyValue("white-space-collapse") !== "collapse";
    const shown = place.isMasked ? maskText(text) : text;
    for (const [index, row] of (keepsBreaks ? shown.split("\n") : [shown]).entries()) {
      if (index > 0) line = undefined;
      const words = row.replace(/\s+/g, " ");
      if (words.length > MAX_LINE_CHARS)
        for (const piece of words.match(/.{1,800}(?: |$)|.{1,800}/gsu) ?? []) add(piece, place);
      else if (words) add(words, place);
    }
  }

  function visit(node: Node, around: Place): void {
    if (++visited > MAX_NODES || around.depth > MAX_DEPTH) return;
    if (!isElement(node)) {
      if (nodeType(node) === Node.TEXT_NODE) addText(safeData(node as Text), around);
      return;
    }
    const tag = localName(node);
    if (UNRENDERED.test(tag) || isOurs(node)) return;
    const [style, cover] = [getComputedStyle(node), privacy.privacyModeOf(node)];
    const display = style.getPropertyValue("display");
    if (display === "none" || cover === "block") return;
    // Empty for an element without a box of its own.
    const overflow =
      display === "inline" || display === "contents" ? "" : style.getPropertyValue("overflow-y");
    if (/hidden|clip/.test(overflow) && !node.clientHeight && !/^(html|body|svg|input)$/.test(tag)) return;

    const isShown = style.getPropertyValue("visibility") === "visible";
    const place: Place = {
      region: around.region,
      parent: node,
      style,
      isShown,
      cursor: withControls && !around.isInControl ? style.getPropertyValue("cursor") : "",
      isMasked: around.isMasked || !!cover,
      isInRow: around.isInRow,
      isInControl: around.isInControl,
      depth: around.depth + 1,
    };
    if (place.region !== "Dialog" && matches(node, ANY_REGION))
      place.region =
        (Object.keys(REGIONS) as Region[]).find((name) => matches(node, REGIONS[name])) ?? place.region;
    const isBlock = tag === "br" || !/^(inline|contents|ruby)/.test(display);
    const edge = () => {
      if (around.isInRow || display === "table-cell") add(" ", place);
      else line = undefined;
    };
    if (isBlock) edge();
    if (display === "table-cell" && node.previousElementSibling) add("| ", place);
    if (display === "table-row") place.isInRow = !node.querySelector("table,p,li");
    if (/^h[1-6]$/.test(tag) && withControls) prefix = `${"#".repeat(Math.max(3, Number(tag[1]) + 1))} `;
    if (tag === "li" && isBlock && withControls) prefix = "- ";

    let isLeaf = /^(select|textarea|input|i?frame|video|audio|canvas)$/.test(tag);
    const frameId =
      isShown && !place.isMasked && /^(i?frame|object)$/.test(tag) ? frameIdOf(node) : undefined;
    if (frameId !== undefined && node.clientHeight > 1) {
      lines.push({ region: place.region, parts: [], distance: distanceOf(node), frameId });
      line = undefined;
    }
    const kind = withControls && isShown ? kindOf(place, around, overflow, hasOwnCursor(node)) : undefined;
    if (kind === "clickable" && /^(ul|ol|menu|tbody)$/.test(tag) && node.childElementCount > 1)
      place.isMenu = true;
    else if (kind) {
      const isLong = () => node.textContent.replace(/\s+/g, " ").trim().length > MAX_LEAF_CHARS;
      const isOpen =
        !isLeaf &&
        !isEditor(node) &&
        (kind === "scrollable" ||
          isLong() ||
          (node.firstElementChild !== null &&
            [...node.querySelectorAll(kind === "control" ? CONTROLS : "*")].some(
              (one) => (matches(one, CONTROLS) || hasOwnCursor(one)) && one.checkVisibility(),
            )));
      add({ element: node, kind, isOpen }, place);
      isLeaf = !isOpen;
      place.isInControl ||= kind === "control" && !matches(node, "[role=treeitem],[role=combobox]");
    } else if (tag === "img" && withControls && node.getAttribute("alt"))
      addText(` ![${node.getAttribute("alt")}] `, place);
    const children = isLeaf ? [] : childrenOf(node, tag);
    for (let index = 0, count = children.length; index < count; index++)
      visit(children[index] as Node, place);
    if (isBlock) edge();
    if (/^(h[1-6]|li)$/.test(tag)) prefix = "";
  }

  const start = {
    region: "Main Content",
    parent: root,
    style: undefined,
    isShown: false,
    cursor: "",
    isInRow: false,
    isInControl: false,
    depth: 0,
  } as const;
  visit(root, { ...start, isMasked: privacyModeOf(root) !== undefined });
  return lines;
}
