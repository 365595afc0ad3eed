// Says what an action changed in a document, from the watch that ran meanwhile.
import { isElement, matches } from "../../../../web/mirror/dom";
import { focusedElement, isWithin } from "../../dom/shadow-roots";
import { DIALOG, endWatch, MAX_RECORDS, shownIn, type Watch } from "../changes/changes";
import {
  describeInvalid,
  type InvalidFields,
  markedFields,
  rejectedFields,
  withoutMessages,
} from "../changes/invalid-fields";
import { diffLines, type ShownLine, shownLines } from "../changes/line-diff";
import { elementOf, watchIdlePage } from "../changes/periodic-changes";
import { describeStates, fieldStates, type OldAttributes } from "../changes/state-changes";
import { fieldValue, isVisible } from "../elements/describe-element";
import { rootsIn } from "../elements/find";
import { privacyModeOf } from "../elements/privacy";
import { shortSelectorOf } from "../elements/unique-selector";
import { describeAdded, describeRemoved } from "./report-lines";

const MAX_DIALOGS = 3;

function oldAttributesOf(records: MutationRecord[]): OldAttributes {
  const attributes: OldAttributes = new Map();
  for (const { target, attributeName, oldValue } of records) {
    if (!attributeName || !target.isConnected || !isElement(target)) continue;
    const old = attributes.get(target) ?? new Map();
    if (!old.has(attributeName)) attributes.set(target, old.set(attributeName, oldValue));
  }
  return attributes;
}

const isSameValue = (name: string, a: string | null, b: string | null): boolean =>
  a === b || (/^(class|style)$/.test(name) && !a && !b);

/** Whether a lasting change may show although no line did change, as a colour, a picture or masked text does. */
function mayLookDifferent({ records, count, farBlocks }: Watch, attributes: OldAttributes): boolean {
  const isDrawn = (element: Element | null) => !!element?.isConnected && isVisible(element);
  const added = new Set(records.flatMap(({ addedNodes }) => [...addedNodes]));
  const hasChangedNodes = (record: MutationRecord) => {
    const parent = elementOf(record);
    if (record.attributeName || !parent) return false;
    if (matches(parent, "style") || ((privacyModeOf(parent) || farBlocks.holds(parent)) && isDrawn(parent)))
      return true;
    const hasGone = (node: Node) =>
      isElement(node) &&
      !added.has(node) &&
      !matches(node, "script,[hidden],[type=hidden]") &&
      isDrawn(parent);
    const hasCome = (node: Node) =>
      isElement(node) && (isDrawn(node) || (node.isConnected && matches(node, "style,[rel=stylesheet]")));
    return [...record.removedNodes].some(hasGone) || [...record.addedNodes].some(hasCome);
  };
  const hasChangedAttributes = ([element, old]: [Element, Map<string, string | null>]) =>
    [...old].some(
      ([name, value]) =>
        !isSameValue(name, value, element.getAttribute(name)) &&
        (isDrawn(element) || (/^(class|style|hidden)$/.test(name) && isDrawn(element.parentElement))),
    );
  return count > MAX_RECORDS || [...attributes].some(hasChangedAttributes) || records.some(hasChangedNodes);
}

/** Returns a test of whether a line changed only because something in it ticks by itself. */
function createTickTest({ records, periodicRecords }: Watch): (line: ShownLine) => boolean {
  const ticks = periodicRecords.filter(({ attributeName }) => !attributeName);
  const ticking = [
    ...new Set(ticks.flatMap((record) => [elementOf(record) ?? [], ...record.removedNodes].flat())),
  ];
  return ({ element }) => {
    if (ticking.length === 0) return false;
    let block = element.closest("tr") ?? element;
    while (block.parentElement && /^(inline|$)/.test(getComputedStyle(block).display))
      block = block.parentElement;
    const isInLine = (node: Node) => block.contains(node) || node.contains(block);
    return ticking.some(isInLine) && !records.some(({ target }) => block.contains(target));
  };
}

/** Returns the fields that the action made the browser or the page reject. A submit counts for all marked ones. */
function invalidFieldsOf({ rejected, marked, hasSubmitted }: Watch, roots: ParentNode[]): InvalidFields {
  const isNew = ([field, { reason }]: [Element, { reason: string }]) =>
    hasSubmitted || rejected.has(field as HTMLInputElement) || marked.get(field)?.reason !== reason;
  const byBrowser = rejectedFields(rejected);
  const byPage = [...markedFields(roots)].filter(isNew);
  return new Map([
    ...byBrowser,
    ...byPage.filter(([field, { messages }]) => messages[0] || !byBrowser.has(field)),
  ]);
}

async function focusShift(from: Element | undefined, to: Element | undefined) {
  const name = (element?: Element) =>
    element?.isConnected && element !== document.body && privacyModeOf(element) !== "block"
      ? shortSelectorOf(element)
      : null;
  const shift = from === to ? undefined : { from: await name(from), to: await name(to) };
  return shift && shift.from !== shift.to ? shift : null;
}

/**
 * Stops watching, and returns what changed, with at most `budget` characters of new lines. Undefined in a
 * document that loaded after `watchChanges`.
 */
export async function takeChanges(budget: number) {
  const before = endWatch();
  if (!before) return undefined;
  const { farBlocks, records } = before;
  // Of a block that was not read before the action, only what is in view can be told to be new.
  const lines = shownLines(farBlocks.skipsAgain(records.flatMap((record) => elementOf(record) ?? []))).filter(
    ({ distance, element }) => distance === 0 || !farBlocks.holds(element),
  );
  const [roots, focused] = [[...rootsIn(document)], focusedElement()];
  watchIdlePage(roots);
  const [diff, isTick] = [diffLines(before.lines, lines), createTickTest(before)];
  const [added = [], removed = []] = [diff.added, diff.removed].map((some) =>
    some.filter((one) => !isTick(one)),
  );
  const [attributes, invalid] = [oldAttributesOf(records), invalidFieldsOf(before, roots)];
  const dialogs = shownIn(roots, DIALOG).filter((one) => !before.dialogs.has(one));
  const outerDialogs = dialogs.filter(
    (one) => !dialogs.some((other) => other !== one && isWithin(one, other)),
  );
  const frames = lines.flatMap(({ frameId, element }) => (frameId === undefined ? [] : { frameId, element }));
  const title_changed = before.title !== document.title;
  const hadActivity =
    before.hadEvent ||
    added.length + removed.length > 0 ||
    (focused !== before.focus && focused !== undefined && fieldValue(focused) !== undefined) ||
    (title_changed && records.some(({ target }) => document.head?.contains(target))) ||
    mayLookDifferent(before, attributes);
  const [appeared, states] = await Promise.all([
    describeAdded(withoutMessages(added, invalid), outerDialogs.slice(0, MAX_DIALOGS), budget),
    describeStates([before.fields, fieldStates(lines)], attributes, added),
  ]);
  const describeFrame = async ({ frameId, element }: (typeof frames)[number]) => ({
    frameId,
    isNew: !before.frames.has(element),
    selector: await shortSelectorOf(element),
  });
  return {
    hadActivity,
    invalid_fields: await describeInvalid(invalid),
    frames: await Promise.all(frames.map(describeFrame)),
    report: {
      title_changed,
      dialogs_opened: appeared.dialogs_opened,
      nodes_added: appeared.nodes_added,
      nodes_removed: describeRemoved(removed),
      attrs_changed: states.attrs_changed,
      inputs_changed: states.inputs_changed,
      focus_shift: await focusShift(before.focus, focused),
      mutation_count: before.count,
      truncated: appeared.truncated || states.truncated,
    },
  };
}
export type Changes = NonNullable<Awaited<ReturnType<typeof takeChanges>>>;
