// Names for elements: refs such as e12 for agents, and handles for the service worker. The worker allocates
// the refs' numbers, so none ever means two elements, in any tab.
import { ToolError } from "../../../shared/errors";
import { RowReader, type SeenRow } from "./reused-rows";

/** How many handles are kept. Those used longest ago are dropped. */
const MAX_HANDLES = 100;

const refs = new WeakMap<Element, string>();
const elements = new Map<string, WeakRef<Element>>();
const finalizer = new FinalizationRegistry((ref: string) => elements.delete(ref));
const seenRows = new WeakMap<Element, SeenRow | undefined>();
const handles = new Map<string, Element>();
const handleNames = new WeakMap<Element, string>();

/** Gives a ref to each of the elements that has none yet, or whose row shows another item than it did. */
export async function assignRefs(wanted: Element[]): Promise<void> {
  const rows = new RowReader();
  for (const element of wanted) {
    const seen = seenRows.get(element);
    if (seen && rows.isReused(seen)) {
      elements.delete(refs.get(element) ?? "");
      refs.delete(element);
    }
    seenRows.set(element, rows.see(element));
  }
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

/** Returns the elements on the page that have a ref, the oldest first. */
export const elementsWithRefs = (): Element[] =>
  [...elements.values()].flatMap((one) => one.deref() ?? []).filter((element) => element.isConnected);

/** Returns a handle: a selector for the service worker's own use, which means this very element. */
export function handleOf(element: Element): string {
  const handle = handleNames.get(element) ?? `@${Math.random().toString(36).slice(2)}`;
  handleNames.set(element, handle);
  handles.delete(handle);
  handles.set(handle, element);
  if (handles.size > MAX_HANDLES) handles.delete(handles.keys().next().value as string);
  return handle;
}

/** Returns the element of a ref or handle, and throws if it is gone. Undefined for any other selector. */
export function resolveRef(selector: string): Element | undefined {
  const ref = /^[`[@]?(?:ref[=:] ?)?(e\d+)[`\]]?$/i.exec(selector)?.[1]?.toLowerCase();
  if (!ref && !/^@[a-z\d]+$/.test(selector)) return undefined;
  const element = ref ? elements.get(ref)?.deref() : handles.get(selector);
  const seen = ref && element?.isConnected && seenRows.get(element);
  if (seen && new RowReader().isReused(seen))
    throw new ToolError("STALE_REF", `The row of ${ref} shows another item now.`);
  // A handle that is in use is kept, however many others its call makes.
  if (element && !ref) handleOf(element);
  if (element?.isConnected) return element;
  throw new ToolError("STALE_REF", `${ref ?? "The element"} is not on this page any more.`);
}
