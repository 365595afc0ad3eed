// Small pieces that the popup and the options page share.
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Scope } from "../../../web/relay/protocol/messages";
import { isLoopback } from "../../shared/sites";

/** How long the worker's new status may take to follow its answer. */
const SETTLE_MS = 500;

export const SCOPE_NAMES: Record<Scope, string> = {
  view: "Watch only",
  control: "Watch and control",
  agent: "Run tools",
};

export function Brand(): JSX.Element {
  return (
    <span class="brand">
      <img src="icons/48.png" alt="" width="24" height="24" />
      FSB
    </span>
  );
}

export function Card({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <section class="card stack">
      <h2>{title}</h2>
      {children}
    </section>
  );
}

interface ToggleProps {
  label: string;
  hint?: string;
  isOn: boolean;
  onChange(isOn: boolean): Promise<unknown>;
}

/** Shows the new state at once, and goes back if the change fails. */
export function Toggle({ label, hint, isOn, onChange }: ToggleProps): JSX.Element {
  const [wanted, setWanted] = useState<boolean>();
  const change = async ({ currentTarget: { checked } }: { currentTarget: HTMLInputElement }) => {
    setWanted(checked);
    await onChange(checked);
    setTimeout(() => setWanted(undefined), SETTLE_MS);
  };
  return (
    <div class="scopes">
      <label>
        <input type="checkbox" checked={wanted ?? isOn} onChange={change} />
        <span>
          <strong>{label}</strong>
          <span class="hint">{hint}</span>
        </span>
      </label>
    </div>
  );
}

export function CopyButton({ text, label }: { text: string; label: string }): JSX.Element {
  const [outcome, setOutcome] = useState<string>();
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => setOutcome("Copied"),
      () => setOutcome("Copy failed"),
    );
  return (
    <button
      type="button"
      class="button"
      aria-live="polite"
      onClick={copy}
      onBlur={() => setOutcome(undefined)}
    >
      {outcome ?? label}
    </button>
  );
}

export function LoopbackHint({ url }: { url: string }): JSX.Element | null {
  return isLoopback(url) ? (
    <p class="notice warn">
      Only this computer can open this address. For a phone, start the server with <code>FSB_HOST</code> and{" "}
      <code>FSB_PUBLIC_URL</code> set to an address on your network.
    </p>
  ) : null;
}

export function Copyable({ label, text }: { label: string; text: string }): JSX.Element {
  return (
    <div class="row copyable">
      <label class="field">
        <span>{label}</span>
        <input class="input" readOnly value={text} onFocus={(event) => event.currentTarget.select()} />
      </label>
      <CopyButton text={text} label="Copy" />
    </div>
  );
}

interface LifetimeProps {
  label: string;
  choices: readonly (readonly [name: string, seconds: number])[];
  value: number;
  onChange(seconds: number): void;
}

export function LifetimeSelect({ label, choices, value, onChange }: LifetimeProps): JSX.Element {
  return (
    <select
      class="input"
      aria-label={label}
      value={value}
      onChange={(event) => onChange(Number(event.currentTarget.value))}
    >
      {choices.map(([name, seconds]) => (
        <option key={name} value={seconds}>
          For {name}
        </option>
      ))}
    </select>
  );
}
