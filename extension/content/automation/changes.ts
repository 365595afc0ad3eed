// Watches a document while an action runs, waits for it to settle, and reports what changed.

import { isSecret } from "../../../web/mirror/capture/secret-fields";
import { SECRET_PLACEHOLDER } from "../../../web/mirror/capture/secret-text";
import { ALL_MUTATIONS, isElement, localName } from "../../../web/mirror/dom";
import { sleep } from "../../../web/util/async";
import { isInjectedUi } from "../dom/injected-ui";
import { focusedElement } from "../dom/shadow-roots";
import { attributeOf, fieldValue, infoOf, isChecked, isVisible, safeLineOf } from "./describe-element";
import { rootsIn } from "./find";
import { REGIONS } from "./outline";
import { privacyModeOf, safeTruncate } from "./privacy";
import { selectorOf } from "./unique-selector";

/** A page has settled after this long without a change. */
const QUIET_MS = 100;
/** How long a page that has not changed at all gets to begin. */
const FIRST_CHANGE_WAIT_MS = 300;
const MAX_SETTLE_MS = 600;
const POLL_MS = 20;
const MAX_RECORDS = 2000;
const MAX_FIELDS = 500;
const MAX_LISTED = 20;
/** Watching ends by itself after this long, in case nobody asks for the report. */
const MAX_WATCH_MS = 150_000;

let watch: ReturnType<typeof createWatch> | undefined;

const queryAll = (roots: ParentNode[], selector: string): Element[] =>
  roots.flatMap((root) => [...root.querySelectorAll(selector)]);
const dialogsIn = (roots: ParentNode[]): Element[] =>
  queryAll(roots, `${REGIONS.Dialog},:popover-open`).filter((one) => !isInjectedUi(one) && isVisible(one));
const stateOf = (field: Element): string => fieldValue(field) ?? String(isChecked(field));

/** Returns the page's state before an action, and an empty log of its changes. */
function createWatch() {
  const roots = [...rootsIn(document)];
  const fields = queryAll(roots, "input:not([type=hidden]),textarea,select,[contenteditable]")
    .slice(0, MAX_FIELDS)
    .filter((field) => privacyModeOf(field) !== "block");
  return {
    controller: new AbortController(),
    records: [] as MutationRecord[],
    count: 0,
    changedAt: 0,
    roots,
    fields: new Map(fields.map((field) => [field, stateOf(field)])),
    dialogs: new Set(dialogsIn(roots)),
    title: document.title,
    focus: focusedElement(),
  };
}

export function noteChange(): void {
  if (watch) watch.changedAt = performance.now();
}

/** Starts watching the document, in place of any earlier watch. */
export function watchChanges(): void {
  watch?.controller.abort();
  const now = createWatch();
  const { controller, roots } = now;
  watch = now;
  const observer = new MutationObserver((records) => {
    const pageRecords = records.filter(
      ({ target, addedNodes, removedNodes }) => ![target, ...addedNodes, ...removedNodes].some(isInjectedUi),
    );
    if (pageRecords.length) noteChange();
    now.count += pageRecords.length;
    now.records.push(...pageRecords.slice(0, MAX_RECORDS - now.records.length));
  });
  for (const root of roots) {
    observer.observe(root, { ...ALL_MUTATIONS, attributeOldValue: true });
    for (const type of ["input", "scroll", "toggle", "play", "pause", "submit", "invalid"])
      root.addEventListener(type, noteChange, { capture: true, signal: controller.signal });
  }
  const timer = setTimeout(() => controller.abort(), MAX_WATCH_MS);
  controller.signal.onabort = () => {
    observer.disconnect();
    clearTimeout(timer);
  };
}

/** Waits until the page stops changing. With `expectsChange`, it waits a little for a first change too. */
export async function settle(expectsChange: boolean): Promise<void> {
  const start = performance.now();
  for (let now = start; watch && now - start < MAX_SETTLE_MS; now = performance.now()) {
    const quiet = watch.changedAt || !expectsChange ? QUIET_MS : FIRST_CHANGE_WAIT_MS;
    if (now - Math.max(watch.changedAt, start) >= quiet) return;
    await sleep(POLL_MS);
  }
}

/** Whether the page has changed since `watchChanges`. Also true in a document that loaded after it. */
export const hasChanged = (): boolean => watch?.changedAt !== 0;

const summarize = (element: Element) => ({
  tag: localName(element),
  text: safeTruncate(safeLineOf(element), 100),
  selector: element.isConnected ? selectorOf(element) : localName(element),
});

/** Stops watching, and returns what changed. Undefined in a document that loaded after `watchChanges`. */
export function takeChanges() {
  if (!watch) return undefined;
  const { controller, records, count, changedAt, roots, fields, dialogs, title, focus } = watch;
  controller.abort();
  watch = undefined;
  const [added, removed] = [new Set<Element>(), new Set<Element>()];
  const attributes = new Map<Element, Map<string, string | null>>();
  for (const { type, target, addedNodes, removedNodes, attributeName, oldValue } of records) {
    const parent = isElement(target) ? target : target.parentElement;
    if (parent && privacyModeOf(parent)) continue;
    // New text is reported as the element that holds it.
    for (const node of type === "characterData" ? [target] : addedNodes) {
      const element = isElement(node) ? node : node.textContent?.trim() && parent;
      if (element) added.add(element);
    }
    for (const node of removedNodes) if (isElement(node) && !added.delete(node)) removed.add(node);
    if (!parent || !attributeName) continue;
    const before = attributes.get(parent) ?? new Map();
    if (!before.has(attributeName)) attributes.set(parent, before.set(attributeName, oldValue));
  }
  const isReportable = (element: Element) =>
    !/^(script|style|link|meta)$/.test(localName(element)) && privacyModeOf(element) !== "block";
  const safeOldValue = (element: Element, attr: string, value: string) =>
    attr === "value" && isSecret(element) ? SECRET_PLACEHOLDER : safeTruncate(value, 80);
  const changed = [...attributes]
    .filter(([element]) => element.isConnected && !added.has(element))
    .slice(0, MAX_LISTED)
    .flatMap(([element, before]) =>
      [...before]
        .filter(([attr, oldValue]) => oldValue !== element.getAttribute(attr))
        .map(([attr, oldValue]) => ({
          selector: selectorOf(element),
          attr,
          before: oldValue && safeOldValue(element, attr, oldValue),
          after: element.hasAttribute(attr) ? safeTruncate(attributeOf(element, attr) ?? "", 80) : null,
        })),
    );
  const inputs = [...fields]
    .filter(([field, before]) => field.isConnected && stateOf(field) !== before)
    .slice(0, MAX_LISTED);
  const focused = focusedElement();
  const focusSelector = (element?: Element) =>
    element?.isConnected && element !== document.body ? selectorOf(element) : null;
  return {
    hadActivity:
      changedAt > 0 || (focused !== focus && focused !== undefined && fieldValue(focused) !== undefined),
    title_changed: title !== document.title,
    dialogs_opened: dialogsIn(roots)
      .filter((one) => !dialogs.has(one))
      .map((one) => ({ selector: selectorOf(one), text: infoOf(one).text })),
    nodes_added: [...added]
      .filter((one) => one.isConnected && isReportable(one) && !added.has(one.parentElement as Element))
      .slice(0, MAX_LISTED)
      .map(summarize),
    nodes_removed: [...removed]
      .filter((one) => !one.isConnected && isReportable(one))
      .slice(0, MAX_LISTED)
      .map(summarize),
    attrs_changed: changed.slice(0, MAX_LISTED),
    inputs_changed: Object.fromEntries(
      inputs.map(([field, before]) => [
        selectorOf(field),
        { before: safeTruncate(before, 100), after: safeTruncate(stateOf(field), 100) },
      ]),
    ),
    focus_shift: focused === focus ? null : { from: focusSelector(focus), to: focusSelector(focused) },
    mutation_count: count,
  };
}
export type Changes = NonNullable<ReturnType<typeof takeChanges>>;
