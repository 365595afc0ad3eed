// Tracks shadow roots, however and whenever they are attached, and manually assigned slots.
import { canHostShadowRoot, isDocument, isElement, localName, SHADOW_HOST_TAGS } from "../dom";
import { Op } from "../protocol/ops";
import type { Context, Feature } from "./context";
import { HookEvent } from "./hook-events";
import type { Tree } from "./tree";

export function trackShadowRoots(context: Context, tree: Tree): Feature {
  const manualSlots = new Map<HTMLSlotElement, string>();
  return {
    tags: [...SHADOW_HOST_TAGS, "-", "slot"],
    element(element, _, tag) {
      // Asking for a closed root is slow, and highlighted code is made of thousands of plain spans.
      if (tag === "span" && !element.shadowRoot && element.parentElement?.localName === "code") return;
      if (tag !== "slot") tree.addShadow(element);
      else if ((element.getRootNode() as ShadowRoot).slotAssignment === "manual") {
        manualSlots.set(element as HTMLSlotElement, "");
      }
    },
    removed: (element) => manualSlots.delete(element as HTMLSlotElement),
    root(root, signal) {
      if (!isDocument(root) || root.readyState !== "loading") return;
      // The parser attaches declarative roots silently, perhaps after their host was sent.
      const scan = () => {
        for (const node of [...tree.ids.keys()]) {
          const tag = isElement(node) ? localName(node) : "";
          if (canHostShadowRoot(tag)) tree.addShadow(node as Element);
        }
      };
      root.addEventListener("DOMContentLoaded", scan, { signal });
    },
    hookEvents: {
      [HookEvent.Shadow]: (host) => isElement(host) && tree.addShadow(host),
      [HookEvent.Slot]: context.requestFlush,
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
