// Tracks states that selectors see and the DOM does not show: hover, focus, checked, the top layer and more.
import { isDocument, localName, matches } from "../dom";
import { Op, STATES, type State } from "../protocol/ops";
import type { Context, Feature, Root } from "./context";
import { HookEvent } from "./hook-events";
import { TopLayer } from "./top-layer";
import type { Tree } from "./tree";

/** States that move from element to element, so that the elements have to be searched for. */
const MOVING_STATES = ":hover,:active,:focus-within,:target,:popover-open";
const MOVING_STATE_EVENTS = "pointerover pointerout pointerdown pointerup focusin focusout toggle".split(" ");
const SUPPORTED_STATES = STATES.filter((state) => CSS.supports(`selector(:${state})`));
const ANY_STATE = `${SUPPORTED_STATES.map((state) => `:${state}`).join()},:not(:defined),:modal,:popover-open`;
/** States that are searched for in every root, but only after one of their events. */
const RARE_STATES = `:is(:fullscreen,:-webkit-full-screen-ancestor,:-webkit-drag,:picture-in-picture,:interest-source,:interest-target)`;
const RARE_STATE_EVENTS =
  "fullscreenchange dragstart dragend enterpictureinpicture leavepictureinpicture interest loseinterest".split(
    " ",
  );

export function trackStates(context: Context, tree: Tree): Feature {
  /** Each element's last sent states, and its id then: one that is sent again loses its states. */
  const sent = new Map<Element, { id: number; states: string }>();
  /** Elements whose state can change with no event: fields, dialogs and custom elements. */
  const watched = new Set<Element>();
  const dirty = new Set<Element>();
  const topLayer = new TopLayer(context);
  let needsSearch = true;
  let needsRareSearch = false;

  function statesOf(element: Element): State[] {
    const found: State[] = [];
    const tag = localName(element);
    if (matches(element, ANY_STATE)) {
      found.push(...SUPPORTED_STATES.filter((state) => matches(element, `:${state}`)));
      if (found.includes("focus") && getComputedStyle(element).outlineStyle === "auto") found.push("ring");
      if (!matches(element, ":defined")) found.push("undefined");
      if (tag === "dialog" && matches(element, ":modal")) found.push("modal");
      if (matches(element, ":popover-open")) found.push("popover");
    }
    const isPopover = found.includes("popover");
    if (isPopover || found.includes("modal") || (found.includes("fullscreen") && tag !== "html"))
      found.push(...topLayer.statesOf(element, isPopover));
    else if (sent.has(element)) topLayer.closed(element);
    if (tag === "html") {
      if (element.ownerDocument.designMode === "on") found.push("design-mode");
    } else if (tag === "input") {
      const { checked, indeterminate } = element as HTMLInputElement;
      if (checked) found.push("checked");
      if (indeterminate) found.push("indeterminate");
    } else if (tag.includes("-")) {
      for (const name of context.customStates)
        if (matches(element, `:state(${name})`)) found.push(`--${name}`);
    }
    return found;
  }

  function check(element: Element): void {
    const id = context.idOf(element);
    const now = id ? statesOf(element).join(" ") : "";
    const previous = sent.get(element);
    if (now) sent.set(element, { id, states: now });
    else sent.delete(element);
    if (now !== (previous?.id === id ? previous.states : "")) context.emit([Op.State, id, now]);
  }

  /** Finds elements with a moving state. It enters a shadow root only if the host has one too. */
  function search(root: Root): void {
    for (const element of root.querySelectorAll(MOVING_STATES)) {
      dirty.add(element);
      const inner = tree.inner.get(element);
      if (inner && !isDocument(inner)) search(inner);
    }
  }

  /** Checks the elements with a state that matches `selector`, in every root. */
  function checkAll(selector: string): void {
    for (const root of tree.roots) for (const element of root.querySelectorAll(selector)) check(element);
  }

  /** Places what was opened unobserved: before capture began, or in a shadow root that was not mirrored yet. */
  function orderTopLayer(): void {
    if (!topLayer.needsOrder) return;
    topLayer.inferOrder(sent.keys());
    for (const element of [...sent.keys()]) check(element);
  }

  function requestRareSearch(): void {
    needsRareSearch = true;
    requestSearch();
  }
  function requestSearch(): void {
    needsSearch = true;
    context.requestFlush();
  }
  function markDirty(node: Node): void {
    dirty.add(node as Element);
    // Checking one radio button silently clears another.
    if ((node as HTMLInputElement).type === "radio") markAllDirty();
    context.requestFlush();
  }
  function markAllDirty(): void {
    for (const element of watched) dirty.add(element);
    context.requestFlush();
  }

  return {
    tags: ["input", "textarea", "select", "dialog", "html", "-"],
    element(element) {
      watched.add(element);
      dirty.add(element);
    },
    changed: markDirty,
    removed: (element) => watched.delete(element),
    root(root, signal) {
      for (const element of root.querySelectorAll(":popover-open")) dirty.add(element);
      needsSearch = true;
      if (isDocument(root)) root.defaultView?.addEventListener("hashchange", requestSearch, { signal });
    },
    events: {
      ...Object.fromEntries(
        MOVING_STATE_EVENTS.map((type) => [
          type,
          (target: Element) => {
            if (target.nodeType === Node.ELEMENT_NODE) dirty.add(target);
            requestSearch();
          },
        ]),
      ),
      ...Object.fromEntries(RARE_STATE_EVENTS.map((type) => [type, requestRareSearch])),
      beforetoggle(target, event) {
        const { newState, source } = event as ToggleEvent & { source?: Element | null };
        if (newState === "open" && event.isTrusted) topLayer.opened(target, source);
        markDirty(target);
      },
      change: markDirty,
      reset: markAllDirty,
    },
    hookEvents: { [HookEvent.Field]: markDirty, [HookEvent.Defined]: markAllDirty },
    flush() {
      if (!needsSearch && dirty.size === 0) return;
      if (needsSearch) for (const element of sent.keys()) dirty.add(element);
      if (needsSearch) for (const root of tree.roots) if (isDocument(root)) search(root);
      // What leaves the top layer goes first, or the mirror would keep it open beside what replaces it.
      for (const element of dirty) if (sent.has(element) && dirty.delete(element)) check(element);
      for (const element of dirty) check(element);
      dirty.clear();
      if (needsRareSearch) checkAll(RARE_STATES);
      needsSearch = needsRareSearch = false;
      orderTopLayer();
    },
    ready() {
      checkAll(`${MOVING_STATES},${RARE_STATES},[is]`);
      orderTopLayer();
    },
    poll() {
      for (const element of new Set([...watched, ...sent.keys()])) check(element);
    },
  };
}
