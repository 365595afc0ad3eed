// The current values of form fields, which attributes do not show.
import { localName } from "../dom";
import { Op } from "../protocol/ops";
import type { Context, Feature } from "./context";
import { isSecret, maskText, SECRET_PLACEHOLDER } from "./privacy";
import { Signal } from "./signals";

type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

/** For these, `value` only reflects the attribute, or cannot be set. */
const NO_VALUE = /^(checkbox|radio|submit|button|reset|image|file|hidden)$/;
const MAX_VALUE_CHARS = 1_000_000;

export function fields(context: Context): Feature {
  /** What each field held when it was last looked at; null forces a send. */
  const seen = new Map<Field, string | null>();
  const due = new Set<Field>();

  function mark(node: Node): void {
    if (!seen.has(node as Field)) return;
    due.add(node as Field);
    context.wake();
  }

  function check(field: Field): void {
    if (!seen.has(field) || NO_VALUE.test(field.type)) return;
    const options =
      localName(field) === "select" ? [...(field as HTMLSelectElement).selectedOptions] : undefined;
    // Options are named by id too: the mirror chooses anew whenever they are replaced.
    const current = options?.map((option) => `${option.index}:${context.idOf(option)}`).join() ?? field.value;
    if (current === seen.get(field)) return;
    seen.set(field, current);
    const secret = isSecret(field);
    const masked = context.privacy.isMasked(field);
    let value: string | number[] = current.slice(0, MAX_VALUE_CHARS);
    if (options) value = secret || masked ? [] : options.map(({ index }) => index);
    else if (secret) value &&= SECRET_PLACEHOLDER;
    else if (masked) value = maskText(value);
    context.emit([Op.Value, context.idOf(field), value]);
  }

  return {
    tags: ["input", "textarea", "select"],
    element(element) {
      const field = element as Field;
      const blank = localName(field) !== "select" && !field.value && !field.hasAttribute("value");
      seen.set(field, blank ? "" : null);
      due.add(field);
    },
    changed(field) {
      // The mirror's field may have reset itself on a new type or default value.
      if (seen.has(field as Field)) seen.set(field as Field, null);
      mark(field);
    },
    forget: (field) => seen.delete(field as Field),
    events: {
      input: mark,
      change: mark,
      reset() {
        for (const field of seen.keys()) mark(field);
      },
    },
    signals: { [Signal.Field]: mark },
    flush() {
      for (const field of due) check(field);
      due.clear();
    },
    audit() {
      for (const field of seen.keys()) check(field);
    },
  };
}
