// Watches a document while an action runs, waits for it to settle, and reports what changed.

import { isSecret } from "../../../web/mirror/capture/secret-fields";
import { SECRET_PLACEHOLDER } from "../../../web/mirror/capture/secret-text";
import { isElement, localName } from "../../../web/mirror/dom";
import { focusedIn } from "../../../web/mirror/geometry";
import { shadowRootOf } from "../dom/shadow-roots";
import {
  attributeOf,
  cut,
  drawnText,
  fieldValue,
  guarded,
  infoOf,
  isChecked,
  isOurs,
  isVisible,
  privacyModeOf,
  selectorOf,
  squeeze,
} from "./describe-element";
import { rootsIn } from "./find";
import { REGIONS } from "./outline";

/** A page has settled after this long without a change. */
const QUIET_MS = 100;
/** A page that has not changed at all gets this long to begin. */
const PATIENCE_MS = 300;
const MAX_SETTLE_MS = 600;
const POLL_MS = 20;
const MAX_RECORDS = 2000;
const MAX_FIELDS = 500;
const MAX_LISTED = 20;
/** If nobody asks for the report, watching ends by itself. */
const MAX_WATCH_MS = 150_000;

interface Watch {
  life: AbortController;
  records: MutationRecord[];
  count: number;
  changedAt: number;
  roots: ParentNode[];
  fields: Map<Element, string>;
  dialogs: Set<Element>;
  title: string;
  focus: Element | undefined;
}

let watch: Watch | undefined;

const all = (roots: ParentNode[], selector: string): Element[] =>
  roots.flatMap((root) => [...root.querySelectorAll(selector)]);
const dialogsIn = (roots: ParentNode[]): Element[] =>
  all(roots, `${REGIONS.Dialog},:popover-open`).filter((one) => !isOurs(one) && isVisible(one));
const stateOf = (field: Element): string => fieldValue(field) ?? String(isChecked(field));

export function stir(): void {
  if (watch) watch.changedAt = performance.now();
}

export function watchChanges(): void {
  watch?.life.abort();
  const life = new AbortController();
  const roots = [...rootsIn(document)];
  const fields = all(roots, "input:not([type=hidden]),textarea,select,[contenteditable]").slice(
    0,
    MAX_FIELDS,
  );
  const now: Watch = {
    life,
    records: [],
    count: 0,
    changedAt: 0,
    roots,
    fields: new Map(
      fields.filter((field) => privacyModeOf(field) !== "block").map((field) => [field, stateOf(field)]),
    ),
    dialogs: new Set(dialogsIn(roots)),
    title: document.title,
    focus: focusedIn(document, shadowRootOf),
  };
  watch = now;
  const observer = new MutationObserver((records) => {
    const theirs = records.filter(
      ({ target, addedNodes, removedNodes }) => ![target, ...addedNodes, ...removedNodes].some(isOurs),
    );
    if (theirs.length) stir();
    now.count += theirs.length;
    now.records.push(...theirs.slice(0, MAX_RECORDS - now.records.length));
  });
  for (const root of roots) {
    observer.observe(root, {
      subtree: true,
      childList: true,
      characterData: true,
      attributes: true,
      attributeOldValue: true,
    });
    for (const type of ["input", "scroll", "toggle", "play", "pause", "submit", "invalid"])
      root.addEventListener(type, stir, { capture: true, signal: life.signal });
  }
  const timer = setTimeout(() => life.abort(), MAX_WATCH_MS);
  life.signal.onabort = () => {
    observer.disconnect();
    clearTimeout(timer);
  };
}

/** `isPatient` waits a little for a page that has not changed yet. */
export async function settle(isPatient: boolean): Promise<void> {
  const start = performance.now();
  for (let now = start; watch && now - start < MAX_SETTLE_MS; now = performance.now()) {
    const quiet = watch.changedAt || !isPatient ? QUIET_MS : PATIENCE_MS;
    if (now - Math.max(watch.changedAt, start) >= quiet) return;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

/** True also in a document that came after the action. */
export const hasChanged = (): boolean => watch?.changedAt !== 0;

const brief = (element: Element) => ({
  tag: localName(element),
  text: cut(guarded(squeeze(drawnText(element)), element), 100),
  selector: element.isConnected ? selectorOf(element) : localName(element),
});

/** Undefined in a document that came after the action. */
export function takeChanges() {
  if (!watch) return undefined;
  const { life, records, count, changedAt, roots, fields, dialogs, title, focus } = watch;
  life.abort();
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
  const isTold = (element: Element) =>
    !/^(script|style|link|meta)$/.test(localName(element)) && privacyModeOf(element) !== "block";
  const changed = [...attributes]
    .filter(([element]) => element.isConnected && !added.has(element))
    .slice(0, MAX_LISTED)
    .flatMap(([element, before]) =>
      [...before]
        .filter(([attr, was]) => was !== element.getAttribute(attr))
        .map(([attr, was]) => ({
          selector: selectorOf(element),
          attr,
          before: was && (attr === "value" && isSecret(element) ? SECRET_PLACEHOLDER : cut(was, 80)),
          after: element.hasAttribute(attr) ? cut(attributeOf(element, attr) ?? "", 80) : null,
        })),
    );
  const inputs = [...fields]
    .filter(([field, before]) => field.isConnected && stateOf(field) !== before)
    .slice(0, MAX_LISTED);
  const focused = focusedIn(document, shadowRootOf);
  const nameFocus = (element?: Element) =>
    element?.isConnected && element !== document.body ? selectorOf(element) : null;
  return {
    isStirred:
      changedAt > 0 || (focused !== focus && focused !== undefined && fieldValue(focused) !== undefined),
    title_changed: title !== document.title,
    dialogs_opened: dialogsIn(roots)
      .filter((one) => !dialogs.has(one))
      .map((one) => ({ selector: selectorOf(one), text: infoOf(one).text })),
    nodes_added: [...added]
      .filter((one) => one.isConnected && isTold(one) && !added.has(one.parentElement as Element))
      .slice(0, MAX_LISTED)
      .map(brief),
    nodes_removed: [...removed]
      .filter((one) => !one.isConnected && isTold(one))
      .slice(0, MAX_LISTED)
      .map(brief),
    attrs_changed: changed.slice(0, MAX_LISTED),
    inputs_changed: Object.fromEntries(
      inputs.map(([field, before]) => [
        selectorOf(field),
        { before: cut(before, 100), after: cut(stateOf(field), 100) },
      ]),
    ),
    focus_shift: focused === focus ? null : { from: nameFocus(focus), to: nameFocus(focused) },
    mutation_count: count,
  };
}
export type Changes = NonNullable<ReturnType<typeof takeChanges>>;
