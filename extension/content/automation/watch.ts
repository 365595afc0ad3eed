// Reads a trigger's value, and tells the worker when it may have changed.
import { attempt } from "../../../web/util/attempt";
import { attributeOf, cut, fieldValue } from "./describe-element";
import { find } from "./find";
import { readText } from "./snapshot";

/** Changes within this time are read as one. */
const DEBOUNCE_MS = 200;
/** A script that sets a field's value, or changes an inner shadow root, announces nothing. */
const LOOK_MS = 1000;
/** The worker renews a watch every minute. One that it has forgotten ends by itself. */
const LEASE_MS = 180_000;
const MAX_VALUE_CHARS = 10_000;

export interface Source {
  selector: string;
  fallback?: string | undefined;
  attribute?: string | undefined;
}

const watches = new Map<string, AbortController>();

const elementOf = ({ selector, fallback }: Source): Element | undefined =>
  attempt(() => find(selector)) ?? (fallback ? attempt(() => find(fallback)) : undefined);

function read(source: Source): string | undefined {
  const element = elementOf(source);
  if (!element) return undefined;
  const { attribute, selector, fallback = selector } = source;
  const text = attribute
    ? (attributeOf(element, attribute) ?? "")
    : (fieldValue(element) ?? (attempt(() => readText(selector)) ?? readText(fallback)).text);
  return cut(text.trim(), MAX_VALUE_CHARS);
}

export function unwatchValue(key: string): void {
  watches.get(key)?.abort();
  watches.delete(key);
}

/** Undefined while the element is not there. With a `key`, goes on watching. */
export function readValue(source: Source, key?: string): string | undefined {
  let last = read(source);
  if (key === undefined) return last;
  unwatchValue(key);
  const life = new AbortController();
  watches.set(key, life);
  const signal = AbortSignal.any([life.signal, AbortSignal.timeout(LEASE_MS)]);
  const tell = () =>
    void attempt(() => chrome.runtime.sendMessage({ triggerStirred: true }).catch(() => life.abort()));
  let timer: ReturnType<typeof setTimeout> | undefined;
  const look = () => {
    const before = last;
    [timer, last] = [undefined, read(source)];
    if (last !== before) tell();
  };
  // Later changes do not put it off, or a page that never rests would never be read.
  const stir = () => {
    timer ??= setTimeout(look, DEBOUNCE_MS);
  };
  const [observer, looks] = [new MutationObserver(stir), setInterval(stir, LOOK_MS)];
  for (const root of [document, elementOf(source)?.getRootNode() ?? document])
    observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
  addEventListener("input", stir, { capture: true, signal });
  // Wakes a stopped worker in time to see the next page arrive.
  addEventListener("pagehide", tell, { signal });
  signal.addEventListener("abort", () => {
    observer.disconnect();
    clearInterval(looks);
    clearTimeout(timer);
  });
  return last;
}
