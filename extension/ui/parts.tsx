// Small pieces that the popup and the options page share.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Scope } from "../../web/mirror/protocol/messages";
import { isLoopback } from "../sites";

export const SCOPE_NAMES: Record<Scope, string> = {
  view: "Watch only",
  control: "Watch and control",
  agent: "Run tools",
};

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

/** An ISO time as "3 hours ago" or "in 2 days". */
export function relativeTime(time: string): string {
  const ms = Date.parse(time) - Date.now();
  const unit = UNITS.find(([, size]) => Math.abs(ms) >= size * 0.99);
  if (!unit) return ms > 0 ? "within a minute" : "just now";
  return new Intl.RelativeTimeFormat("en").format(Math.round(ms / unit[1]), unit[0]);
}

export function Brand(): JSX.Element {
  return (
    <span class="brand">
      <img src="icons/48.png" alt="" width="24" height="24" />
      FSB
    </span>
  );
}

export function Failure({ error, id }: { error: string | undefined; id?: string }): JSX.Element | null {
  return error ? (
    <p class="notice error" role="alert" id={id}>
      {error}
    </p>
  ) : null;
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
