// Form controls that several screens use.
import type { JSX, RenderableProps } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../../../web/ui/button";
import { Failure } from "../../../web/ui/components";
import { t } from "../../i18n/messages";

/** How long after the worker's reply its new status may take to arrive. */
const STATUS_DELAY_MS = 500;

interface ToggleProps {
  label: string;
  hint?: string;
  isOn: boolean;
  onChange(isOn: boolean): Promise<unknown>;
}

/** A checkbox that saves on change. It shows the new state at once, and reverts if the save fails. */
export function Toggle({ label, hint, isOn, onChange }: ToggleProps): JSX.Element {
  const [pending, setPending] = useState<boolean>();
  const change = async ({ currentTarget: { checked } }: { currentTarget: HTMLInputElement }) => {
    setPending(checked);
    try {
      await onChange(checked);
    } finally {
      setTimeout(() => setPending(undefined), STATUS_DELAY_MS);
    }
  };
  return (
    <div class="option-list">
      <label>
        <input type="checkbox" checked={pending ?? isOn} onChange={change} />
        <span>
          <strong>{label}</strong>
          <span class="hint">{hint}</span>
        </span>
      </label>
    </div>
  );
}

/** The props of a controlled input, text area or select. */
export const inputProps = (value: string, onText: (text: string) => void) => ({
  class: "input",
  value,
  onInput: ({ currentTarget }: { currentTarget: { value: string } }) => onText(currentTarget.value),
});

/** The text of each value of a dropdown. Numbers are listed in ascending order. */
type Options<Value> = Partial<Record<NoInfer<Value> & PropertyKey, string>>;

/** The props of a controlled select, with its options. */
export const selectProps = <Value extends string | number>(
  options: Options<Value>,
  value: Value,
  onChange: (value: NoInfer<Value>) => void,
) => ({
  class: "input",
  value,
  onChange: ({ currentTarget }: { currentTarget: HTMLSelectElement }) =>
    onChange((typeof value === "number" ? Number(currentTarget.value) : currentTarget.value) as Value),
  children: Object.entries<string | undefined>(options).map(([option, text]) => (
    <option key={option} value={option}>
      {text}
    </option>
  )),
});

export type FieldProps = { id: string; label: string; hint?: string; error?: string };

/** Puts a label above the control `id`, and under it an error and a hint, as `<id>-error` and `<id>-hint`. */
export function Field({ id, label, hint, error, children }: RenderableProps<FieldProps>): JSX.Element {
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children}
      <Failure id={`${id}-error`} error={error} />
      {hint && (
        <p class="hint" id={`${id}-hint`}>
          {hint}
        </p>
      )}
    </div>
  );
}

interface TextFieldProps {
  label: string;
  name: string;
  defaultValue?: string;
  placeholder?: string;
  required?: boolean;
  value?: string;
  onInput?(event: { currentTarget: { value: string } }): void;
}

export function TextField({ label, ...input }: TextFieldProps): JSX.Element {
  return (
    <label class="field">
      <span>{label}</span>
      <input class="input" autocomplete="off" spellcheck={false} {...input} />
    </label>
  );
}

interface SelectProps<Value> {
  label: string;
  options: Options<Value>;
  value: Value;
  onChange(value: NoInfer<Value>): void;
}

/** A labelled dropdown. */
export function Select<Value extends string | number>(props: SelectProps<Value>): JSX.Element {
  return (
    <label class="field">
      <span>{props.label}</span>
      <select {...selectProps(props.options, props.value, props.onChange)} />
    </label>
  );
}

type FormButtonsProps = { label: string; busy: boolean; onCancel?(): void };

/** A form's submit button, and a Cancel button if there is `onCancel`. */
export function FormButtons({ label, busy, onCancel }: FormButtonsProps): JSX.Element {
  return (
    <div class="buttons">
      <Button label={label} type="submit" variant="primary" disabled={busy} />
      {onCancel && <Button label={t("cancel")} variant="quiet" onClick={onCancel} />}
    </div>
  );
}

/** Adds `item` to a list of ticked or unticked items, or removes it if it is there. */
export const toggled = (items: string[], item: string): string[] =>
  items.includes(item) ? items.filter((other) => other !== item) : [...items, item];

/** Makes a form's submit handler. `handle` gets a function that reads a field's trimmed text by name. */
export const submitHandler =
  (handle: (read: (name: string) => string, form: HTMLFormElement) => void) =>
  (event: Event & { currentTarget: HTMLFormElement }): void => {
    event.preventDefault();
    const data = new FormData(event.currentTarget);
    handle((name) => String(data.get(name) ?? "").trim(), event.currentTarget);
  };
