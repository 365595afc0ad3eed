// Draws the selection in a text field, which a browser does only for the focused one. Where a highlight cannot
// reach a field's text, a transparent copy of the text is laid over the field, and the selection drawn in that.
import { attempt } from "../../util/attempt";
import { localName } from "../dom";
import { SELECTION_HIGHLIGHT } from "../state-selectors";
import { drawSelection } from "./highlights";

type Field = HTMLInputElement & { createValueRange(start: number, end: number): AbstractRange };

const TEXT_PROPERTIES =
  `font-family font-size font-style font-weight font-stretch font-variant font-feature-settings line-height
  letter-spacing word-spacing text-align text-indent text-transform tab-size direction white-space
  overflow-wrap word-break padding-top padding-right padding-bottom padding-left`.split(/\s+/);

/** Draws a field's selection. Returns a function that removes what `drawSelection` does not. */
export function drawFieldSelection(field: HTMLInputElement, start: number, end: number): () => void {
  const range = attempt(() => (field as Field).createValueRange(start, end));
  if (!range) return drawCopy(field, start, end);
  drawSelection(field.ownerDocument, [range]);
  return () => undefined;
}

function drawCopy(field: HTMLInputElement, start: number, end: number): () => void {
  const { ownerDocument: document, value } = field;
  const host = Object.assign(document.createElement("fsb-selection"), { popover: "manual" });
  const root = host.attachShadow({ mode: "open" });
  // The page's own rules reach the host, and these overrule them.
  root.appendChild(document.createElement("style")).textContent =
    ":host{all:initial!important;position:fixed!important;top:0!important;left:0!important}:host::backdrop{display:none!important}";
  const box = root.appendChild(document.createElement("div"));
  const text = box.appendChild(document.createElement("div"));
  const selected = Object.assign(document.createElement("span"), { textContent: value.slice(start, end) });
  text.append(value.slice(0, start), selected, value.slice(end));

  box.style.cssText =
    "position:absolute;box-sizing:border-box;transform-origin:0 0;overflow:clip;color:transparent;pointer-events:none";
  const style = getComputedStyle(field);
  for (const name of TEXT_PROPERTIES) box.style.setProperty(name, style.getPropertyValue(name));
  if (localName(field) === "input")
    box.style.cssText += "white-space:pre;display:grid;grid-template-columns:100%;align-content:center";
  const { color, backgroundColor } = getComputedStyle(field, `::highlight(${SELECTION_HIGHLIGHT})`);
  const hasColors = /^rgb\(/.test(backgroundColor);
  selected.style.cssText = hasColors
    ? `color:${color};background:${backgroundColor}`
    : "color:HighlightText;background:Highlight";

  let frame = 0;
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
    if (field.isConnected && field.value === value) frame = requestAnimationFrame(place);
    else host.remove();
  }
  document.documentElement.append(host);
  host.showPopover();
  place();
  return () => {
    cancelAnimationFrame(frame);
    host.remove();
  };
}
