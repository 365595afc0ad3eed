// Keeps a mirror's top layer in the source's order: modal dialogs, popovers and the full-screen element.
import { attempt } from "../../util/attempt";
import { localName, matches } from "../dom";

/** How many elements one document's top layer may hold. Further ones stay closed. */
const MAX_LAYERS = 100;

export interface Layer {
  kind: "modal" | "popover" | "fullscreen";
  /** Higher is nearer the top. Undefined from a source that sends none: the element then goes on top. */
  order: number | undefined;
  /** The element that opened a popover. */
  anchor: Element | undefined;
}
interface OpenLayer extends Layer {
  /** The element's own `popover` attribute, while it has been made a manual popover. */
  ownType?: string | null;
}

const stacks = new WeakMap<Document, Map<HTMLElement, OpenLayer>>();
const isShown = (element: Element): boolean => matches(element, ":modal,:popover-open");

/** Puts an element in the top layer, or takes it out if `layer` is undefined. */
export function setLayer(target: Element, layer: Layer | undefined): void {
  const element = target as HTMLElement;
  const stack = stacks.get(element.ownerDocument) ?? new Map<HTMLElement, OpenLayer>();
  const previous = stack.get(element);
  const isSame =
    previous?.kind === layer?.kind && previous?.order === layer?.order && previous?.anchor === layer?.anchor;
  if (isSame) return;
  stacks.set(element.ownerDocument, stack);
  for (const one of stack.keys()) if (!one.isConnected) stack.delete(one);
  preservingFocus(element, () => {
    if (previous && stack.delete(element)) {
      hide(element, previous);
      if (previous.ownType === null) element.removeAttribute("popover");
      else if (previous.ownType !== undefined) element.setAttribute("popover", previous.ownType);
    }
    if (!layer || stack.size >= MAX_LAYERS) return;
    const added: OpenLayer = { ...layer };
    stack.set(element, added);
    if (layer.kind === "fullscreen") makeManual(element, added);
    if (layer.order === undefined) show(element, added);
    else restack([...stack].sort(([, a], [, b]) => (a.order ?? 0) - (b.order ?? 0)));
  });
}

/** Shows the first layer that is not shown, and all above it again. */
function restack(layers: [HTMLElement, OpenLayer][]): void {
  const from = layers.findIndex(([element]) => !isShown(element));
  if (from < 0) return;
  for (const [element, layer] of layers.slice(from).reverse()) hide(element, layer);
  for (const [element, layer] of layers.slice(from)) {
    const below = layers.filter(([one]) => isShown(one));
    show(element, layer);
    if (layer.kind !== "popover" || "ownType" in layer || below.every(([one]) => isShown(one))) continue;
    // It closed a popover that it is nested in at the source. A manual one closes nothing.
    makeManual(element, layer);
    restack(layers);
    return;
  }
}

function makeManual(element: HTMLElement, layer: OpenLayer): void {
  layer.ownType = element.getAttribute("popover");
  element.setAttribute("popover", "manual");
}

function show(element: HTMLElement, layer: Layer): void {
  attempt(() => {
    if (layer.kind !== "modal") return element.showPopover({ source: layer.anchor as HTMLElement });
    closeDialog(element as HTMLDialogElement);
    (element as HTMLDialogElement).showModal();
  });
}

function hide(element: HTMLElement, { kind }: Layer): void {
  attempt(() => {
    if (kind !== "modal") return element.hidePopover();
    const dialog = element as HTMLDialogElement;
    const { open } = dialog;
    closeDialog(dialog);
    dialog.open = open;
  });
}

function closeDialog(dialog: HTMLDialogElement): void {
  if (localName(dialog) !== "dialog") return;
  // A modal whose attribute is gone still blocks the page, and close() ignores it.
  dialog.open = true;
  dialog.close();
}

/** Runs `action` and restores the focus, since opening a dialog would move it out of the dashboard. */
function preservingFocus(element: Element, action: () => void): void {
  const focused = document.activeElement as HTMLElement | null;
  attempt(action);
  (element.ownerDocument.activeElement as HTMLElement | null)?.blur();
  if (document.activeElement === focused) return;
  (document.activeElement as HTMLElement | null)?.blur();
  focused?.focus({ preventScroll: true });
}
