// Finds the controls whose value or state an action changed.
import { matches } from "../../../../web/mirror/dom";
import { fieldValue, isChecked, isVisible, labelOf } from "../elements/describe-element";
import { editorTextOf } from "../elements/editor-text";
import { privacyModeOf, safeTruncate } from "../elements/privacy";
import { shortSelectorOf } from "../elements/unique-selector";
import { controlsIn, type Line } from "../outline/lines";

const MAX_LISTED = 8;
const MAX_VALUE_CHARS = 100;
/** How much of what two long values share is kept before their first difference. */
const CONTEXT_CHARS = 20;
const STATE_ATTRIBUTE =
  /^(aria-(checked|pressed|expanded|selected|disabled|current|sort)|disabled|readonly|open)$/;

/** The value of each attribute that changed, as it was before the action. */
export type OldAttributes = Map<Element, Map<string, string | null>>;

function stateOf(field: Element): string | undefined {
  if (matches(field, "input:is([type=checkbox],[type=radio])")) return String(isChecked(field));
  const partial = editorTextOf(field)?.partial;
  return partial ? `[draws only ${partial}] ${fieldValue(field)}` : fieldValue(field);
}

/** Returns the value of each field in `lines`. A label stands for its hidden checkbox. */
export function fieldStates(lines: Line[]): Map<Element, string> {
  const states = new Map<Element, string>();
  for (const { element } of lines.flatMap(controlsIn)) {
    const field = (element instanceof HTMLLabelElement && element.control) || element;
    const state =
      matches(field, "a:not([role])") || privacyModeOf(field) === "block" ? undefined : stateOf(field);
    if (state !== undefined) states.set(field, state);
  }
  return states;
}

/** Shortens two values so that their difference shows. */
function excerpts(before: string, after: string) {
  let start = 0;
  while (start < before.length && before[start] === after[start]) start++;
  const shared = [...before.slice(0, start)];
  const lead =
    start > MAX_VALUE_CHARS - CONTEXT_CHARS ? `…${shared.slice(-CONTEXT_CHARS).join("")}` : shared.join("");
  const cut = (value: string) => safeTruncate(lead + value.slice(start), MAX_VALUE_CHARS);
  return { before: cut(before), after: cut(after) };
}

/** Whether two values of an attribute mean the same. In ARIA, an absent state is a false one. */
const isSameState = (attr: string, a: string | null, b: string | null): boolean =>
  attr.startsWith("aria-") ? (a || "false") === (b || "false") : (a === null) === (b === null);

/** Lists the changed values, and the changed states except those that `added` lines show. */
export async function describeStates(
  [oldFields, fields]: [Map<Element, string>, Map<Element, string>],
  attributes: OldAttributes,
  added: Line[],
) {
  const listed = new Set(added.flatMap(controlsIn).map(({ element }) => element));
  const inputs = [...oldFields].flatMap(([field, before]) => {
    const after = fields.get(field) ?? before;
    return after === before ? [] : { field, before, after };
  });
  const states = [...attributes]
    .flatMap(([element, old]) =>
      [...old].map(([attr, before]) => ({ element, attr, before, after: element.getAttribute(attr) })),
    )
    .filter(({ attr, before, after }) => STATE_ATTRIBUTE.test(attr) && !isSameState(attr, before, after))
    .filter(({ element }) => !listed.has(element) && !matches(element, "dialog"))
    // A custom element passes its state on to the control inside it.
    .filter(({ element, attr }) => !attributes.get((element.getRootNode() as ShadowRoot).host)?.has(attr))
    .filter(({ element }) => isVisible(element) && !privacyModeOf(element));
  const cut = (value: string | null) => value && safeTruncate(value, 20);
  const describeState = async ({ element, attr, before, after }: (typeof states)[number]) => ({
    selector: await shortSelectorOf(element),
    label:
      safeTruncate(labelOf((attr === "open" && element.querySelector("summary")) || element), 30) ||
      undefined,
    attr,
    before: cut(before),
    after: cut(after),
  });
  const describeInput = async ({ field, before, after }: (typeof inputs)[number]) =>
    [await shortSelectorOf(field), excerpts(before, after)] as const;
  return {
    attrs_changed: await Promise.all(states.slice(0, MAX_LISTED).map(describeState)),
    inputs_changed: Object.fromEntries(await Promise.all(inputs.slice(0, MAX_LISTED).map(describeInput))),
    truncated: Math.max(states.length, inputs.length) > MAX_LISTED,
  };
}
