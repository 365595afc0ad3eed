// Tracks the current values of form fields, which attributes do not show.
import { localName } from "../dom";
import { Op } from "../protocol/ops";
import type { Context, Feature } from "./context";
import { HookEvent } from "./hook-events";
import { maskText } from "./privacy";
import { readField } from "./secret-echoes";
import { isSecret, markSecret, secretState } from "./secret-fields";

type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

/** Input types whose `value` only reflects the attribute, or cannot be set. */
const NO_VALUE = /^(checkbox|radio|submit|button|reset|image|file|hidden)$/;
const MAX_VALUE_CHARS = 1_000_000;

const identityOf = (field: Element): string => field.id || (field.getAttribute("name") ?? "");

export function trackFields(context: Context): Feature {
  /** Each field's value when it was last checked. Null forces a send. */
  const lastValues = new Map<Field, string | null>();
  /** What was sent for each field whose value is withheld. That can end without a change to the value. */
  const withheld = new Map<Field, string>();
  const dirty = new Set<Field>();
  /** The ids or names of the secret fields removed since the last flush. "Show password" may replace its field. */
  const removedSecrets = new Set<string>();

  function markDirty(node: Node): void {
    if (!lastValues.has(node as Field)) return;
    dirty.add(node as Field);
    context.requestFlush();
  }

  /** Reads a field at once, since the page may copy its value and empty it before the next flush. */
  function onEdit(node: Node): void {
    if (lastValues.has(node as Field)) readField(node as Field);
    markDirty(node);
  }

  const optionsOf = (field: Field) =>
    localName(field) === "select" ? [...(field as HTMLSelectElement).selectedOptions] : undefined;
  // The options' ids are compared too, because the mirror resets its selection when they are replaced.
  const currentValue = (field: Field): string =>
    optionsOf(field)
      ?.map((option) => `${option.index}:${context.idOf(option)}`)
      .join() ?? field.value;
  const hasChanged = (field: Field): boolean =>
    lastValues.has(field) && !NO_VALUE.test(field.type) && currentValue(field) !== lastValues.get(field);

  function send(field: Field, shown: string): void {
    lastValues.set(field, currentValue(field));
    const options = optionsOf(field);
    const masked = context.privacy.isMasked(field);
    let value: string | number[] = shown.slice(0, MAX_VALUE_CHARS);
    if (options) value = isSecret(field) || masked ? [] : options.map(({ index }) => index);
    else if (shown !== field.value) withheld.set(field, shown);
    else withheld.delete(field);
    if (masked && typeof value === "string") value = maskText(value);
    context.emit([Op.Value, context.idOf(field), value]);
  }

  return {
    tags: ["input", "textarea", "select"],
    element(field: Field) {
      if (removedSecrets.size > 0 && removedSecrets.has(identityOf(field))) markSecret(field);
      const blank = localName(field) !== "select" && !field.value && !field.hasAttribute("value");
      lastValues.set(field, blank ? "" : null);
      // Whatever it holds next was typed, and is not what it was found with.
      if (blank) readField(field);
      dirty.add(field);
    },
    changed(field: Field) {
      // The mirror's field may have reset itself on a new type or default value.
      if (lastValues.has(field)) lastValues.set(field, null);
      markDirty(field);
    },
    removed(field: Field) {
      if (secretState.fields.has(field) && field.type !== "hidden" && identityOf(field))
        removedSecrets.add(identityOf(field));
      lastValues.delete(field);
      withheld.delete(field);
    },
    events: {
      input: onEdit,
      change: markDirty,
      // A placeholder that names a secret may go once typing starts.
      focusin: (target) => void isSecret(target),
      reset() {
        for (const field of lastValues.keys()) markDirty(field);
      },
    },
    hookEvents: { [HookEvent.Field]: markDirty },
    flush() {
      if (withheld.size + dirty.size + removedSecrets.size === 0) return;
      // Reading a withheld value keeps its copies hidden.
      for (const [field, shown] of withheld) {
        if (secretState.fields.has(field) || readField(field) === shown) continue;
        lastValues.set(field, null);
        dirty.add(field);
      }
      const changed = [...dirty].filter(hasChanged);
      const shown = changed.map(readField);
      // One field may repeat a secret that was read after it.
      const isReadAgain = changed.length > 1 && secretState.typed.list.length > 0;
      for (const [at, field] of changed.entries())
        send(field, isReadAgain ? readField(field) : (shown[at] ?? ""));
      dirty.clear();
      removedSecrets.clear();
    },
    poll() {
      for (const field of lastValues.keys()) if (hasChanged(field)) dirty.add(field);
      this.flush?.();
    },
  };
}
