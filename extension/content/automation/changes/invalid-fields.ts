// Finds the fields that the browser or the page rejects, and the reason for each.
import { matches } from "../../../../web/mirror/dom";
import { toLine } from "../../../../web/util/text";
import { isWithin } from "../../dom/shadow-roots";
import { isVisible, labelOf, safeLineOf } from "../elements/describe-element";
import { hidePrivateText, privacyModeOf, safeTruncate } from "../elements/privacy";
import { assignRefs, refOf } from "../elements/refs";
import type { Line } from "../outline/lines";

const MAX_FIELDS = 30;
const MAX_REASON_CHARS = 300;
const MARKED = "[aria-invalid]:not([aria-invalid=false i],[aria-invalid=''])";
const ERROR = "[role=alert],[class*=error i],[id*=error i],[class*=invalid i],[class*=danger i]";
const FIELD = "input:not([type=hidden]),select,textarea,[aria-invalid]";

/** Each field with its reason, and the elements in which the page shows that reason. */
export type InvalidFields = Map<Element, { reason: string; messages: Element[] }>;

const isShownMessage = (element: Element): boolean =>
  isVisible(element) && privacyModeOf(element) !== "block" && safeLineOf(element) !== "";

/** Returns the error texts beside a field, in the widest box around it that holds no other field. */
function errorsBeside(field: Element): Element[] {
  let box = field;
  for (let up = 0; up < 3 && box.parentElement?.querySelectorAll(FIELD).length === 1; up++)
    box = box.parentElement;
  const errors = [...box.querySelectorAll(ERROR)].filter(
    (one) => !one.contains(field) && !matches(one, "label[for]:not(.error)"),
  );
  return errors.filter((one) => !errors.some((other) => other !== one && other.contains(one)));
}

/** Returns the elements that say what is wrong with a field. Its description may be only a hint, so is last. */
function messagesOf(field: Element): Element[] {
  const root = field.getRootNode() as Document | ShadowRoot;
  const named = (attribute: string) =>
    (field.getAttribute(attribute) ?? "").split(/\s+/).flatMap((id) => root.getElementById(id) ?? []);
  const described = named("aria-describedby");
  const candidates = [
    named("aria-errormessage"),
    described.filter((one) => matches(one, ERROR)),
    errorsBeside(field),
    described,
  ];
  return candidates.map((some) => some.filter(isShownMessage)).find((some) => some.length > 0) ?? [];
}

/** Returns the visible fields that the page marks with `aria-invalid`. */
export function markedFields(roots: ParentNode[]): InvalidFields {
  const fields = roots
    .flatMap((root) => [...root.querySelectorAll(MARKED)])
    .filter((field) => isVisible(field) && privacyModeOf(field) !== "block")
    .slice(0, MAX_FIELDS);
  return new Map(
    fields.map((field) => {
      const messages = messagesOf(field);
      const reason = messages.map(safeLineOf).join(" ") || "The page marks it as invalid.";
      return [field, { reason, messages }];
    }),
  );
}

/** Returns those of `fields` that the browser still rejects, and of each group of radio buttons only one. */
export function rejectedFields(fields: Iterable<HTMLInputElement>): InvalidFields {
  const rejected = [...fields].filter(
    (field) => field.isConnected && field.validity?.valid !== true && privacyModeOf(field) !== "block",
  );
  const isFirstOfGroup = (field: HTMLInputElement) =>
    field.type !== "radio" ||
    rejected.find(({ name, form }) => name === field.name && form === field.form) === field;
  return new Map(
    rejected.filter(isFirstOfGroup).map((field) => {
      // A custom element keeps its message to itself.
      const message = hidePrivateText(toLine(field.validationMessage ?? "Its value is not valid."), field);
      return [
        field,
        { reason: isVisible(field) ? message : `${message} The field is hidden.`, messages: [] },
      ];
    }),
  );
}

/** Leaves out the lines that only repeat a field's reason. */
export function withoutMessages<T extends Line>(lines: T[], fields: InvalidFields): T[] {
  const messages = [...fields.values()].flatMap(({ messages }) => messages);
  const isMessage = ({ element, parts }: Line) =>
    parts.every((part) => typeof part === "string") && messages.some((one) => isWithin(element, one));
  return lines.filter((line) => !isMessage(line));
}

/** Returns the `invalid_fields` of a reply. */
export async function describeInvalid(fields: InvalidFields) {
  const listed = [...fields].slice(0, MAX_FIELDS);
  await assignRefs(listed.map(([field]) => field));
  return listed.map(([field, { reason }]) => ({
    ref: refOf(field),
    label: labelOf(field) || safeTruncate(field.getAttribute("name") ?? field.id, 100),
    reason: safeTruncate(reason, MAX_REASON_CHARS),
  }));
}
