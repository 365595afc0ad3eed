// Small pieces that the cards of the Capabilities section share.
import type { ComponentChildren, JSX } from "preact";
import type { Capabilities } from "../../../background/features/capabilities/capabilities";
import { classOf, type Recipe } from "../../../background/features/capabilities/recipe";

export type State = Awaited<ReturnType<Capabilities["state"]>>;

export function Request({ method, endpoint }: Pick<Recipe, "method" | "endpoint">): JSX.Element {
  return (
    <span class="request">
      <b class={classOf({ method })}>{method}</b> {endpoint}
    </span>
  );
}

/** A list that scrolls, so the keyboard must be able to reach it. */
export function Scroller({ label, children }: { label: string; children: ComponentChildren }): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <ul class="requests" aria-label={label} tabIndex={0}>
      {children}
    </ul>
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

export function Select<Value extends string>({
  label,
  choices,
  value,
  onChange,
}: {
  label: string;
  choices: Partial<Record<Value, string>>;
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
        {Object.entries<string | undefined>(choices).map(([one, words]) => (
          <option key={one} value={one}>
            {words}
          </option>
        ))}
      </select>
    </label>
  );
}

/** A form's submit handler. `read` gives a field's text. */
export const submitted =
  (use: (read: (name: string) => string, form: HTMLFormElement) => void) =>
  (event: Event & { currentTarget: HTMLFormElement }): void => {
    event.preventDefault();
    const data = new FormData(event.currentTarget);
    use((name) => String(data.get(name) ?? "").trim(), event.currentTarget);
  };
