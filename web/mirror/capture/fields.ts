// Tracks the current values of form fields, which attributes do not show.
import { localName } from "../dom";
import { Op } from "../protocol/ops";
import type { Context, Feature } from "./context";
import { HookEvent } from "./hook-events";
import { maskText } from "./privacy";
import { isSecret } from "./secret-fields";
import { SECRET_PLACEHOLDER } from "./secret-text";

type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

/** Input types whose `value` only reflects the attribute, or cannot be set. */
const NO_VALUE = /^(checkbox|radio|submit|button|reset|image|file|hidden)$/;
const MAX_VALUE_CHARS = 1_000_000;

export function trackFields(context: Context): Feature {
  /** Each field's value when it was last checked. Null forces a send. */
  const lastValues = new Map<Field, string | null>();
  const dirty = new Set<Field>();

  function markDirty(node: Node): void {
    if (!lastValues.has(node as Field)) return;
    dirty.add(node as Field);
    context.requestFlush();
  }

  function check(field: Field): void {
    if (!lastValues.has(field) || NO_VALUE.test(field.type)) return;
    const options =
      localName(field) === "select" ? [...(field as HTMLSelectElement).selectedOptions] : undefined;
    // The options' ids are compared too, because the mirror resets its selection when they are replaced.
    const current = options?.map((option) => `${option.index}:${context.idOf(option)}`).join() ?? field.value;
    if (current === lastValues.get(field)) return;
    lastValues.set(field, current);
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
    element(field: Field) {
      const blank = localName(field) !== "select" && !field.value && !field.hasAttribute("value");
      lastValues.set(field, blank ? "" : null);
      dirty.add(field);
    },
    changed(field: Field) {
      // The mirror's field may have reset itself on a new type or default value.
      if (lastValues.has(field)) lastValues.set(field, null);
      markDirty(field);
    },
    removed: (field) => lastValues.delete(field as Field),
    events: {
      input: markDirty,
      change: markDirty,
      reset() {
        for (const field of lastValues.keys()) markDirty(field);
      },
    },
    hookEvents: { [HookEvent.Field]: markDirty },
    flush() {
      for (const field of dirty) check(field);
      dirty.clear();
    },
    poll() {
      for (const field of lastValues.keys()) check(field);
    },
  };
}
