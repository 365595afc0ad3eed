// Form controls that several screens use.
import type { JSX } from "preact";
import { useState } from "preact/hooks";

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
    await onChange(checked);
    setTimeout(() => setPending(undefined), STATUS_DELAY_MS);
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

interface LifetimeSelectProps {
  label: string;
  options: readonly (readonly [name: string, seconds: number])[];
  value: number;
  onChange(seconds: number): void;
}

/** Chooses how long a link or token stays valid, in seconds. */
export function LifetimeSelect({ label, options, value, onChange }: LifetimeSelectProps): JSX.Element {
  return (
    <select
      class="input"
      aria-label={label}
      value={value}
      onChange={(event) => onChange(Number(event.currentTarget.value))}
    >
      {options.map(([name, seconds]) => (
        <option key={name} value={seconds}>
          For {name}
        </option>
      ))}
    </select>
  );
}

export function TextField({
  label,
  ...input
}: {
  label: string;
  name: string;
  defaultValue?: string;
  placeholder?: string;
  required?: boolean;
}): JSX.Element {
  return (
    <label class="field">
      <span>{label}</span>
      <input class="input" autocomplete="off" spellcheck={false} {...input} />
    </label>
  );
}

/** A labelled dropdown. `options` maps each value to its text. */
export function Select<Value extends string>({
  label,
  options,
  value,
  onChange,
}: {
  label: string;
  options: Partial<Record<Value, string>>;
  value: Value;
  onChange(value: NoInfer<Value>): void;
}): JSX.Element {
  return (
    <label class="field">
      <span>{label}</span>
      <select
        class="input"
        value={value}
        onChange={({ currentTarget }) => onChange(currentTarget.value as Value)}
      >
        {Object.entries<string | undefined>(options).map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

export function CancelButton({ onClick }: { onClick(): void }): JSX.Element {
  return (
    <button type="button" class="button quiet" onClick={onClick}>
      Cancel
    </button>
  );
}

/** Makes a form's submit handler. `handle` gets a function that reads a field's trimmed text by name. */
export const submitHandler =
  (handle: (read: (name: string) => string, form: HTMLFormElement) => void) =>
  (event: Event & { currentTarget: HTMLFormElement }): void => {
    event.preventDefault();
    const data = new FormData(event.currentTarget);
    handle((name) => String(data.get(name) ?? "").trim(), event.currentTarget);
  };
