// Names for elements: refs such as e12 for agents, and handles for the service worker. The worker allocates
// the refs' numbers, so none ever means two elements, in any tab.
import { ToolError } from "../../shared/errors";

/** How many handles are kept. Older ones are dropped. */
const MAX_HANDLES = 100;

const refs = new WeakMap<Element, string>();
const elements = new Map<string, WeakRef<Element>>();
const finalizer = new FinalizationRegistry((ref: string) => elements.delete(ref));
const handles = new Map<string, Element>();

/** Gives a ref to each of the elements that has none yet. */
export async function assignRefs(wanted: Element[]): Promise<void> {
  const withoutRef = [...new Set(wanted)].filter((element) => !refs.has(element));
  if (withoutRef.length === 0) return;
  const first: number = await chrome.runtime.sendMessage({ allocateRefs: withoutRef.length });
  for (const [index, element] of withoutRef.entries()) {
    const ref = refs.get(element) ?? `e${first + index}`;
    refs.set(element, ref);
    elements.set(ref, new WeakRef(element));
    finalizer.register(element, ref);
  }
}

export const refOf = (element: Element): string | undefined => refs.get(element);

/** Returns a new handle: a selector for the service worker's own use, which means this very element. */
export function handleOf(element: Element): string {
  const handle = `@${Math.random().toString(36).slice(2)}`;
  handles.set(handle, element);
  if (handles.size > MAX_HANDLES) handles.delete(handles.keys().next().value as string);
  return handle;
}

/** Returns the element of a ref or handle, and throws if it is gone. Undefined for any other selector. */
export function resolveRef(selector: string): Element | undefined {
  const ref = /^[`[@]?(?:ref[=:] ?)?(e\d+)[`\]]?$/i.exec(selector)?.[1]?.toLowerCase();
  if (!ref && !/^@[a-z\d]+$/.test(selector)) return undefined;
  const element = ref ? elements.get(ref)?.deref() : handles.get(selector);
  if (element?.isConnected) return element;
  throw new ToolError("STALE_REF", `${ref ?? "The element"} is not on this page any more.`);
}
