// Applies the state that an element's attributes do not hold: values, states and the top layer.
import { localName } from "../dom";
import { MATCH_ATTRIBUTE, STATE_ATTRIBUTE, statePart } from "../state-selectors";
import { setLayer } from "./top-layer";

/** A file field with more files shows this number. */
const MAX_FILES = 10_000;
const LAYER_KINDS = ["modal", "popover", "fullscreen"] as const;

export function setValue(element: Element, value: string | number[]): void {
  const tag = localName(element);
  if (tag === "select" && Array.isArray(value)) {
    const select = element as HTMLSelectElement;
    select.selectedIndex = -1;
    for (const index of value) {
      const option = select.options[index];
      if (option) option.selected = true;
    }
  } else if (tag === "input" || tag === "textarea") {
    (element as HTMLInputElement).value = String(value);
  }
}

/** Fills a file field with empty files, for it to show their name or number. */
export function setFiles(element: Element, count: number, name: string): void {
  const transfer = new DataTransfer();
  for (let i = 0; i < Math.min(count, MAX_FILES); i++) transfer.items.add(new File([], String(name)));
  if (localName(element) === "input") (element as HTMLInputElement).files = transfer.files;
}

export function setMatches(element: Element, results: string): void {
  if (results) element.setAttribute(MATCH_ATTRIBUTE, results);
  else element.removeAttribute(MATCH_ATTRIBUTE);
}

export function setStates(element: Element, text: string, nodeOf: (id: number) => Node | undefined): void {
  const states = text.split(" ");
  if (text) element.setAttribute(STATE_ATTRIBUTE, text);
  else element.removeAttribute(STATE_ATTRIBUTE);
  if (localName(element) === "input") {
    const input = element as HTMLInputElement;
    input.checked = states.includes("checked");
    input.indeterminate = states.includes("indeterminate");
  }
  addStateParts(element);
  const { ownerDocument } = element;
  if (element.parentNode === ownerDocument) {
    const designMode = states.includes("design-mode") ? "on" : "off";
    if (ownerDocument.designMode !== designMode) ownerDocument.designMode = designMode;
    return;
  }
  const numberAfter = (prefix: string) => {
    const word = states.find((state) => state.startsWith(prefix));
    return word ? Number(word.slice(prefix.length)) || 0 : undefined;
  };
  const kind = LAYER_KINDS.find((one) => states.includes(one));
  const anchor = nodeOf(numberAfter("anchor:") ?? 0) as Element | undefined;
  setLayer(element, kind && { kind, order: numberAfter("layer:"), anchor });
}

/** Gives a shadow part a further name for each of its states, since `::part()` can test no attribute. */
export function addStateParts(element: Element): void {
  const parts = element.getAttribute("part");
  if (parts === null) return;
  const names = element.getAttribute(STATE_ATTRIBUTE)?.split(" ").map(statePart) ?? [];
  const own = parts.split(` ${statePart("")}`)[0];
  element.setAttribute("part", [own, ...names].join(" "));
  const hostOf = (node: Node): Element | undefined => (node.getRootNode() as ShadowRoot).host;
  for (let host = hostOf(element); host?.hasAttribute("exportparts"); host = hostOf(host)) {
    const exported = host.getAttribute("exportparts")?.split(",") ?? [];
    const missing = names.filter((name) => !exported.includes(name) && !name.includes(":"));
    if (missing.length > 0) host.setAttribute("exportparts", [...exported, ...missing].join());
  }
}
