// States that selectors see and the DOM does not show: hover, focus, checkedness, the top layer and more.
import { isDocument, localName, matches } from "../dom";
import { Op, STATES, type State } from "../protocol/ops";
import type { Context, Feature, Root } from "./context";
import { Signal } from "./signals";
import type { Tree } from "./tree";

/** States that pass from element to element, so that their holders have to be searched for. */
const ROAMING = ":hover,:active,:focus-within,:target,:popover-open";
const ROAMING_EVENTS = "pointerover pointerout pointerdown pointerup focusin focusout toggle".split(" ");
const ANY_STATE = `${STATES.map((state) => `:${state}`).join()},:not(:defined),:modal,:popover-open`;

export function states(context: Context, tree: Tree): Feature {
  /** With the id that it was sent under: an element that is sent again has lost its state. */
  const sent = new Map<Element, { id: number; states: string }>();
  /** Elements whose state can change with no event: fields, dialogs and custom elements. */
  const watched = new Set<Element>();
  const due = new Set<Element>();
  let roamed = true;

  function statesOf(element: Element): State[] {
    const found: State[] = [];
    const tag = localName(element);
    if (matches(element, ANY_STATE)) {
      found.push(...STATES.filter((state) => matches(element, `:${state}`)));
      if (found.includes("focus") && getComputedStyle(element).outlineStyle === "auto") found.push("ring");
      if (!matches(element, ":defined")) found.push("undefined");
      if (tag === "dialog" && matches(element, ":modal")) found.push("modal");
      if (matches(element, ":popover-open")) found.push("popover");
    }
    if (tag === "input") {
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
    const former = sent.get(element);
    if (now) sent.set(element, { id, states: now });
    else sent.delete(element);
    if (now !== (former?.id === id ? former.states : "")) context.emit([Op.State, id, now]);
  }

  /** A root is entered only through a holder that has a roaming state itself. */
  function search(root: Root): void {
    for (const element of root.querySelectorAll(ROAMING)) {
      due.add(element);
      const inner = tree.inner.get(element);
      if (inner && !isDocument(inner)) search(inner);
    }
  }

  function roam(): void {
    roamed = true;
    context.wake();
  }
  function mark(node: Node): void {
    due.add(node as Element);
    // Checking one radio button silently clears another.
    if ((node as HTMLInputElement).type === "radio") markAll();
    context.wake();
  }
  function markAll(): void {
    for (const element of watched) due.add(element);
    context.wake();
  }

  return {
    tags: ["input", "textarea", "select", "dialog", "-"],
    element(element) {
      watched.add(element);
      due.add(element);
    },
    changed: mark,
    forget: (element) => watched.delete(element),
    root(root, signal) {
      for (const element of root.querySelectorAll(":popover-open")) due.add(element);
      roamed = true;
      if (isDocument(root)) root.defaultView?.addEventListener("hashchange", roam, { signal });
    },
    events: {
      ...Object.fromEntries(
        ROAMING_EVENTS.map((type) => [
          type,
          (target: Element) => {
            if (target.nodeType === Node.ELEMENT_NODE) due.add(target);
            roam();
          },
        ]),
      ),
      change: mark,
      reset: markAll,
    },
    signals: { [Signal.Field]: mark, [Signal.Defined]: markAll },
    flush() {
      if (roamed) for (const element of sent.keys()) due.add(element);
      if (roamed) for (const root of tree.roots) if (isDocument(root)) search(root);
      roamed = false;
      for (const element of due) check(element);
      due.clear();
    },
    ready() {
      for (const root of tree.roots) for (const element of root.querySelectorAll(ROAMING)) check(element);
    },
    audit() {
      for (const element of new Set([...watched, ...sent.keys()])) check(element);
    },
  };
}
