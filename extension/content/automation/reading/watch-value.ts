// Reads a trigger's value, and tells the service worker when it may have changed.
import { ALL_MUTATIONS } from "../../../../web/mirror/dom";
import { attempt } from "../../../../web/util/attempt";
import { attributeOf, fieldValue } from "../elements/describe-element";
import { find } from "../elements/find";
import { safeTruncate } from "../elements/privacy";
import { readText } from "./read-element";

/** Changes within this time are read as one. */
const DEBOUNCE_MS = 200;
/** The value is also polled, as setting a field's value or changing an inner shadow root fires no event. */
const POLL_INTERVAL_MS = 1000;
/** A watch ends by itself after this long. The service worker renews those that it needs every minute. */
const LEASE_MS = 180_000;
const MAX_VALUE_CHARS = 10_000;

interface ValueSource {
  selector: string;
  fallback?: string | undefined;
  attribute?: string | undefined;
}

const watches = new Map<string, AbortController>();

const elementOf = ({ selector, fallback }: ValueSource): Element | undefined =>
  attempt(() => find(selector)) ?? (fallback ? attempt(() => find(fallback)) : undefined);

function read(source: ValueSource): string | undefined {
  const element = elementOf(source);
  if (!element) return undefined;
  const { attribute, selector, fallback = selector } = source;
  const text = attribute
    ? (attributeOf(element, attribute) ?? "")
    : (fieldValue(element) ?? (attempt(() => readText(selector)) ?? readText(fallback)).text);
  return safeTruncate(text.trim(), MAX_VALUE_CHARS);
}

export function unwatchValue(key: string): void {
  watches.get(key)?.abort();
  watches.delete(key);
}

/** Returns the value, or undefined while the element is missing. With a `key`, it also keeps watching. */
export function readValue(source: ValueSource, key?: string): string | undefined {
  let last = read(source);
  if (key === undefined) return last;
  unwatchValue(key);
  const controller = new AbortController();
  watches.set(key, controller);
  const signal = AbortSignal.any([controller.signal, AbortSignal.timeout(LEASE_MS)]);
  const notify = () =>
    void attempt(() => chrome.runtime.sendMessage({ triggerChanged: true }).catch(() => controller.abort()));
  let timer: ReturnType<typeof setTimeout> | undefined;
  const check = () => {
    const before = last;
    [timer, last] = [undefined, read(source)];
    if (last !== before) notify();
  };
  // Later changes do not restart the delay, or a page that never rests would never be read.
  const scheduleCheck = () => {
    timer ??= setTimeout(check, DEBOUNCE_MS);
  };
  const observer = new MutationObserver(scheduleCheck);
  const pollTimer = setInterval(scheduleCheck, POLL_INTERVAL_MS);
  for (const root of [document, elementOf(source)?.getRootNode() ?? document])
    observer.observe(root, ALL_MUTATIONS);
  addEventListener("input", scheduleCheck, { capture: true, signal });
  // Wakes a stopped worker in time to see the next page arrive.
  addEventListener("pagehide", notify, { signal });
  signal.addEventListener("abort", () => {
    observer.disconnect();
    clearInterval(pollTimer);
    clearTimeout(timer);
  });
  return last;
}
