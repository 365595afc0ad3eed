// Draws the selection in a text field, which a browser does only for the focused one. A transparent copy of
// the text is laid over the field, and the selection drawn in that. A highlight is used only while the field is
// partly covered, because it fills neither the height of a line nor its break.
import { attempt } from "../../util/attempt";
import { localName } from "../dom";
import { SELECTION_HIGHLIGHT } from "../state-selectors";
import { drawSelection } from "./highlights";

type Field = HTMLInputElement & { createValueRange(start: number, end: number): AbstractRange };

const TEXT_PROPERTIES =
  `font-family font-size font-style font-weight font-stretch font-variant font-feature-settings line-height
  letter-spacing word-spacing text-align text-indent text-transform tab-size direction white-space
  overflow-wrap word-break padding-top padding-right padding-bottom padding-left`.split(/\s+/);

/** Whether the middle of one of the field's edges is covered or clipped by something else. */
function isCovered(field: Element): boolean {
  const { x, y, width, height } = field.getBoundingClientRect();
  const root = field.getRootNode() as Document | ShadowRoot;
  const points = [
    [x + width / 2, y + 1],
    [x + width / 2, y + height - 1],
    [x + 1, y + height / 2],
    [x + width - 1, y + height / 2],
  ] as const;
  return points.some(([left, top]) => (root.elementFromPoint(left, top) ?? field) !== field);
}

/** Draws a field's selection. Returns a function that removes what `drawSelection` does not. */
export function drawFieldSelection(field: HTMLInputElement, start: number, end: number): () => void {
  const range = attempt(() => (field as Field).createValueRange(start, end));
  const { ownerDocument: document, value } = field;
  const host = Object.assign(document.createElement("fsb-selection"), { popover: "manual" });
  const root = host.attachShadow({ mode: "open" });
  // The page's own rules reach the host, and these overrule them.
  root.appendChild(document.createElement("style")).textContent =
    ":host{all:initial!important;position:fixed!important;top:0!important;left:0!important}:host::backdrop{display:none!important}";
  const box = root.appendChild(document.createElement("div"));
  const text = box.appendChild(document.createElement("div"));
  const selected = document.createElement("span");
  // A selected line break is as wide as a space.
  selected.textContent = value.slice(start, end).replaceAll("\n", " \n");
  text.append(value.slice(0, start), selected, value.slice(end));

  box.style.cssText =
    "position:absolute;box-sizing:border-box;transform-origin:0 0;overflow:clip;color:transparent;pointer-events:none";
  const style = getComputedStyle(field);
  for (const name of TEXT_PROPERTIES) box.style.setProperty(name, style.getPropertyValue(name));
  if (localName(field) === "input") {
    box.style.cssText += "white-space:pre;display:grid;grid-template-columns:100%;align-content:center";
    // Chrome ignores the line height of an input that has a height of its own.
    if (String(field.computedStyleMap?.().get("height")) !== "auto") box.style.lineHeight = "normal";
  }
  const { color, backgroundColor } = getComputedStyle(field, `::highlight(${SELECTION_HIGHLIGHT})`);
  const hasColors = backgroundColor !== "" && backgroundColor !== "rgba(0, 0, 0, 0)";
  selected.style.cssText = hasColors
    ? `color:${color};background:${backgroundColor}`
    : "color:HighlightText;background:Highlight";

  let frame = 0;
  let isHighlight = false;
  /** Follows the field, which may scroll or move with no event here. */
  function place(): void {
    const { left, top, width } = field.getBoundingClientRect();
    const scale = width / field.offsetWidth || 0;
    Object.assign(box.style, {
      width: `${field.clientWidth}px`,
      height: `${field.clientHeight}px`,
      transform: `translate(${left}px,${top}px) scale(${scale}) translate(${field.clientLeft}px,${field.clientTop}px)`,
    });
    text.style.translate = `${-field.scrollLeft}px ${-field.scrollTop}px`;
    if (range && isHighlight !== isCovered(field)) {
      isHighlight = !isHighlight;
      box.style.visibility = isHighlight ? "hidden" : "";
      drawSelection(document, isHighlight ? [range] : undefined);
    }
    if (field.isConnected && field.value === value) frame = requestAnimationFrame(place);
    else host.remove();
  }
  document.documentElement.append(host);
  host.showPopover();
  // An inline background is as high as the font, and a selection as high as the line.
  const gap = `(1lh - ${selected.getClientRects()[0]?.height ?? 0}px) / 2`;
  selected.style.padding = `round(down, ${gap}, 1px) 0 round(up, ${gap}, 1px)`;
  place();
  return () => {
    cancelAnimationFrame(frame);
    host.remove();
  };
}
