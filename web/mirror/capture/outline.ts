// Tells viewers which element to outline: the one that an agent's request or approval is about.
import { Op } from "../protocol/ops";
import type { Context, Feature } from "./context";

export function trackOutline({ host, signal, idOf, emit }: Context): Feature {
  let sentId = 0;
  function update(): void {
    const element = host.outline?.element;
    const id = element?.isConnected && element.checkVisibility() ? idOf(element) : 0;
    if (id === sentId) return;
    sentId = id;
    const box = id ? element?.getBoundingClientRect() : undefined;
    emit(box ? [Op.Overlay, [box.x, box.y, box.width, box.height], "", id] : [Op.Overlay, null, ""]);
  }
  host.outline?.addEventListener("change", update, { signal });
  return { ready: update, poll: update };
}
