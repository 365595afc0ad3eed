// Walks what a document renders, and turns it into lines of text with its controls in place.

import { maskText } from "../../../web/mirror/capture/privacy";
import { canHostShadowRoot, isElement, localName, matches, nodeType } from "../../../web/mirror/dom";
import { toLine } from "../../../web/util/text";
import { isInjectedUi } from "../dom/injected-ui";
import { shadowRootOf } from "../dom/shadow-roots";
import { createCursorTest, INTERACTIVE_CURSOR } from "./cursors";
import { isEditor } from "./describe-element";
import { frameIdOf } from "./frames";
import { privacy, privacyModeOf } from "./privacy";
import { safeTextOf } from "./secret-occurrences";

const MAX_DEPTH = 400;
const MAX_NODES = 300_000;
/** Longer text continues on another line, so that a budget can cut between them. */
const MAX_LINE_CHARS = 800;
/** A control with more text than this is followed by its content, in place of a name. */
const MAX_LEAF_CHARS = 60;

export const REGIONS = {
  Dialog: "dialog,[role=dialog],[role=alertdialog]",
  Navigation: "nav,[role=navigation]",
  Header: "header:not(main *,article *,section *),[role=banner]",
  "Main Content": "main,[role=main]",
  Sidebar: "aside:not(main *,article *),[role=complementary]",
  Footer: "footer:not(main *,article *,section *),[role=contentinfo]",
};
type Region = keyof typeof REGIONS;

const ANY_REGION = Object.values(REGIONS).join();
const ROLES =
  "button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem combobox textbox searchbox slider spinbutton";
const CONTROLS = `a[href],area[href],button,input,select,textarea,summary,canvas,video,audio,${ROLES.split(" ").map((role) => `[role=${role}]`)}`;
const CLICKABLE = "a[title],[onclick],[draggable=true],[tabindex]:not([tabindex^='-'])";

const UNRENDERED = /^(head|script|style|noscript|template|defs|title|desc|datalist)$/;

export interface Control {
  element: Element;
  /** The role to show when the element has none. */
  kind: string;
  /** Whether its content follows it, in place of a name. */
  showsContent: boolean;
}

export interface Line {
  region: Region;
  parts: (string | Control)[];
  /** Its distance from the viewport in pixels, or 0 within it. */
  distance: number;
  /** Set if the line is a placeholder for a frame's content. */
  frameId?: number;
}

/** Returns the text of a line that has no controls. */
export const lineText = ({ parts }: Line): string => toLine(parts.join(""));

/** What the walk knows about the element whose children it is visiting. */
interface Scope {
  region: Region;
  parent: Element;
  /** The style of `parent`. Each is read once, since reading styles is most of a walk's time. */
  style?: CSSStyleDeclaration;
  isVisible: boolean;
  cursor: string;
  isMasked: boolean;
  /** Inside a table row, which stays on one line. */
  isInRow: boolean;
  isInControl: boolean;
  /** Inside a list that is clickable as a whole. Its items get the refs. */
  isMenu?: boolean;
  depth: number;
}

function childrenOf(element: Element, tag: string): ArrayLike<Node> {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : undefined;
  if (assigned?.length) return assigned;
  if (tag === "details" && !element.hasAttribute("open")) return element.querySelectorAll(":scope>summary");
  return ((canHostShadowRoot(tag) && shadowRootOf(element)) || element).childNodes;
}

function distanceOf(element: Element): number {
  let box = element.getBoundingClientRect();
  for (let at = element.parentElement; at && !box.width && !box.height; at = at.parentElement)
    box = at.getBoundingClientRect();
  // Distance above the viewport counts triple, since that part has probably been seen already.
  return Math.max(0, box.top - innerHeight, -3 * box.bottom, box.left - innerWidth, -box.right);
}

/** Returns what kind of control an element is, if any. `scope` is the element's own, `outer` its parent's. */
function kindOf(scope: Scope, outer: Scope, overflow: string, hasOwnCursor: boolean): string | undefined {
  const { parent: element, cursor } = scope;
  if (matches(element, CONTROLS) || (matches(element, "[contenteditable],html") && isEditor(element)))
    return "control";
  if (/^(html|body)$/.test(localName(element))) return undefined;
  if (/auto|scroll/.test(overflow) && element.scrollHeight > element.clientHeight + 4) return "scrollable";
  if (outer.isInControl) return undefined;
  if (element instanceof HTMLLabelElement && element.control)
    return element.control.checkVisibility()
      ? undefined
      : (element.control.getAttribute("type") ?? "clickable");
  const isActive = INTERACTIVE_CURSOR.test(cursor);
  const hasCursor = hasOwnCursor || (isActive && cursor !== outer.cursor);
  // A script's drag handle has to stop touch from scrolling the page, which identifies it.
  const isHandle = hasCursor
    ? isActive && cursor !== "pointer"
    : overflow !== "" && scope.style?.touchAction === "none";
  if (isHandle || matches(element, "[draggable=true]")) return "draggable";
  return hasCursor || outer.isMenu || matches(element, CLICKABLE) ? "clickable" : undefined;
}

/** Returns the lines under `root`. Without `withControls`, controls give only their text. */
export function outline(root: Element, withControls: boolean): Line[] {
  const lines: Line[] = [];
  let line: Line | undefined;
  let [prefix, length, visited] = ["", 0, 0];
  const hasOwnCursor = withControls ? createCursorTest() : () => false;

  function add(part: string | Control, { region, parent }: Scope): void {
    if (length > MAX_LINE_CHARS) line = undefined;
    if (!line) {
      length = 0;
      if (typeof part === "string" && /^[\s|]*$/.test(part)) return;
      const distance = distanceOf(typeof part === "string" ? parent : part.element);
      line = { region, parts: [prefix], distance };
      prefix = "";
      lines.push(line);
    }
    line.parts.push(part);
    length += typeof part === "string" ? part.length : 40;
  }

  function addText(text: string, scope: Scope): void {
    if (!scope.isVisible) return;
    const keepsBreaks =
      !scope.isInRow &&
      text.includes("\n") &&
      scope.style?.getPropertyValue("white-space-collapse") !== "collapse";
    const safeText = scope.isMasked ? maskText(text) : text;
    for (const [index, row] of (keepsBreaks ? safeText.split("\n") : [safeText]).entries()) {
      if (index > 0) line = undefined;
      const words = row.replace(/\s+/g, " ");
      if (words.length > MAX_LINE_CHARS)
        for (const piece of words.match(/.{1,800}(?: |$)|.{1,800}/gsu) ?? []) add(piece, scope);
      else if (words) add(words, scope);
    }
  }

  /** Whether a control holds long text or other controls. */
  function isContainer(element: Element, kind: string): boolean {
    if (toLine(element.textContent).length > MAX_LEAF_CHARS) return true;
    if (!element.firstElementChild) return false;
    const inner = [...element.querySelectorAll(kind === "control" ? CONTROLS : "*")];
    return inner.some((one) => (matches(one, CONTROLS) || hasOwnCursor(one)) && one.checkVisibility());
  }

  function visit(node: Node, outer: Scope): void {
    if (++visited > MAX_NODES || outer.depth > MAX_DEPTH) return;
    if (!isElement(node)) {
      if (nodeType(node) === Node.TEXT_NODE) addText(safeTextOf(node as Text), outer);
      return;
    }
    const tag = localName(node);
    if (UNRENDERED.test(tag) || isInjectedUi(node)) return;
    const [style, privacyMode] = [getComputedStyle(node), privacy.privacyModeOf(node)];
    const display = style.getPropertyValue("display");
    if (display === "none" || privacyMode === "block") return;
    // Empty for an element without a box of its own.
    const overflow =
      display === "inline" || display === "contents" ? "" : style.getPropertyValue("overflow-y");
    if (/hidden|clip/.test(overflow) && !node.clientHeight && !/^(html|body|svg|input)$/.test(tag)) return;

    const isVisible = style.getPropertyValue("visibility") === "visible";
    const scope: Scope = {
      region: outer.region,
      parent: node,
      style,
      isVisible,
      cursor: withControls && !outer.isInControl ? style.getPropertyValue("cursor") : "",
      isMasked: outer.isMasked || !!privacyMode,
      isInRow: outer.isInRow,
      isInControl: outer.isInControl,
      depth: outer.depth + 1,
    };
    if (scope.region !== "Dialog" && matches(node, ANY_REGION))
      scope.region =
        (Object.keys(REGIONS) as Region[]).find((name) => matches(node, REGIONS[name])) ?? scope.region;
    const isBlock = tag === "br" || !/^(inline|contents|ruby)/.test(display);
    const breakLine = () => {
      if (outer.isInRow || display === "table-cell") add(" ", scope);
      else line = undefined;
    };
    if (isBlock) breakLine();
    if (display === "table-cell" && node.previousElementSibling) add("| ", scope);
    if (display === "table-row") scope.isInRow = !node.querySelector("table,p,li");
    if (/^h[1-6]$/.test(tag) && withControls) prefix = `${"#".repeat(Math.max(3, Number(tag[1]) + 1))} `;
    if (tag === "li" && isBlock && withControls) prefix = "- ";

    let isLeaf = /^(select|textarea|input|i?frame|video|audio|canvas)$/.test(tag);
    const frameId =
      isVisible && !scope.isMasked && /^(i?frame|object)$/.test(tag) ? frameIdOf(node) : undefined;
    if (frameId !== undefined && node.clientHeight > 1) {
      lines.push({ region: scope.region, parts: [], distance: distanceOf(node), frameId });
      line = undefined;
    }
    const kind = withControls && isVisible ? kindOf(scope, outer, overflow, hasOwnCursor(node)) : undefined;
    if (kind === "clickable" && /^(ul|ol|menu|tbody)$/.test(tag) && node.childElementCount > 1)
      scope.isMenu = true;
    else if (kind) {
      const showsContent = !isLeaf && !isEditor(node) && (kind === "scrollable" || isContainer(node, kind));
      add({ element: node, kind, showsContent }, scope);
      isLeaf = !showsContent;
      scope.isInControl ||= kind === "control" && !matches(node, "[role=treeitem],[role=combobox]");
    } else if (tag === "img" && withControls && node.getAttribute("alt"))
      addText(` ![${node.getAttribute("alt")}] `, scope);
    const children = isLeaf ? [] : childrenOf(node, tag);
    for (let index = 0, count = children.length; index < count; index++)
      visit(children[index] as Node, scope);
    if (isBlock) breakLine();
    if (/^(h[1-6]|li)$/.test(tag)) prefix = "";
  }

  visit(root, {
    region: "Main Content",
    parent: root,
    isVisible: false,
    cursor: "",
    isMasked: privacyModeOf(root) !== undefined,
    isInRow: false,
    isInControl: false,
    depth: 0,
  });
  return lines;
}
