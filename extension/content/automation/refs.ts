// Refs such as e12. The worker lends out the numbers, so none ever means two elements, in any tab.
import { ToolError } from "../../shared/errors";

/** Elements that tools are working on. Older ones are forgotten. */
const MAX_HANDLES = 100;

const refs = new WeakMap<Element, string>();
const elements = new Map<string, WeakRef<Element>>();
const collected = new FinalizationRegistry((ref: string) => elements.delete(ref));
const handles = new Map<string, Element>();

export async function giveRefs(wanted: Element[]): Promise<void> {
  const fresh = [...new Set(wanted)].filter((element) => !refs.has(element));
  if (fresh.length === 0) return;
  const first: number = await chrome.runtime.sendMessage({ lendRefs: fresh.length });
  for (const [index, element] of fresh.entries()) {
    const ref = refs.get(element) ?? `e${first + index}`;
    refs.set(element, ref);
    elements.set(ref, new WeakRef(element));
    collected.register(element, ref);
  }
}

export const refOf = (element: Element): string | undefined => refs.get(element);

/** A selector for the worker's own use, which means this very element. */
export function handleOf(element: Element): string {
  const handle = `@${Math.random().toString(36).slice(2)}`;
  handles.set(handle, element);
  if (handles.size > MAX_HANDLES) handles.delete(handles.keys().next().value as string);
  return handle;
}

/** Undefined if `selector` is neither a ref nor a handle. */
export function referredTo(selector: string): Element | undefined {
  const ref = /^[`[@]?(?:ref[=:] ?)?(e\d+)[`\]]?$/i.exec(selector)?.[1]?.toLowerCase();
  if (!ref && !/^@[a-z\d]+$/.test(selector)) return undefined;
  const element = ref ? elements.get(ref)?.deref() : handles.get(selector);
  if (element?.isConnected) return element;
  throw new ToolError("STALE_REF", `${ref ?? "The element"} is not on this page any more.`);
}
