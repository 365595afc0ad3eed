// Finds shadow roots, however and whenever they are attached, and follows slots assigned by hand.
import { isDocument, isElement, localName } from "../dom";
import { Op } from "../protocol/ops";
import type { Context, Feature } from "./context";
import { Signal } from "./signals";
import type { Tree } from "./tree";

/** The built-in elements that can hold a shadow root. */
const HOSTS =
  "article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span".split(" ");

export function shadows(context: Context, tree: Tree): Feature {
  const manualSlots = new Map<HTMLSlotElement, string>();
  return {
    tags: [...HOSTS, "-", "slot"],
    element(element, _, tag) {
      // Asking for a closed root is slow, and highlighted code is made of thousands of plain spans.
      if (tag === "span" && !element.shadowRoot && element.parentElement?.localName === "code") return;
      if (tag !== "slot") tree.addShadow(element);
      else if ((element.getRootNode() as ShadowRoot).slotAssignment === "manual") {
        manualSlots.set(element as HTMLSlotElement, "");
      }
    },
    forget: (element) => manualSlots.delete(element as HTMLSlotElement),
    root(root, signal) {
      if (!isDocument(root) || root.readyState !== "loading") return;
      // The parser attaches declarative roots silently, perhaps after their host was sent.
      const sweep = () => {
        for (const node of [...tree.ids.keys()]) {
          const tag = isElement(node) ? localName(node) : "";
          if (HOSTS.includes(tag) || tag.includes("-")) tree.addShadow(node as Element);
        }
      };
      root.addEventListener("DOMContentLoaded", sweep, { signal });
    },
    signals: {
      [Signal.Shadow]: (host) => isElement(host) && tree.addShadow(host),
      [Signal.Slot]: context.wake,
    },
    flush() {
      for (const [slot, sent] of manualSlots) {
        const ids = slot.assignedNodes().map(context.idOf);
        if (ids.join() === sent) continue;
        manualSlots.set(slot, ids.join());
        context.emit([Op.Slot, context.idOf(slot), ids]);
      }
    },
  };
}
