// Shows links and secrets for the user to copy.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../../../web/ui/button";
import { rich, t } from "../../i18n/messages";
import { isLoopback } from "../../shared/sites";

export function CopyButton({ text, label }: { text: string; label: string }): JSX.Element {
  const [feedback, setFeedback] = useState<string>();
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => setFeedback(t("copied")),
      () => setFeedback(t("copy-failed")),
    );
  return (
    <Button
      label={feedback ?? label}
      aria-live="polite"
      onClick={copy}
      onBlur={() => setFeedback(undefined)}
    />
  );
}

/** A read-only text field with a Copy button. */
export function Copyable({ label, text }: { label: string; text: string }): JSX.Element {
  return (
    <div class="row copyable">
      <label class="field">
        <span>{label}</span>
        <input class="input" readOnly value={text} onFocus={(event) => event.currentTarget.select()} />
      </label>
      <CopyButton text={text} label={t("copy")} />
    </div>
  );
}

/** Warns that other devices cannot open `url`, if it is a loopback address. */
export function LoopbackHint({ url }: { url: string }): JSX.Element | null {
  return isLoopback(url) ? (
    <p class="notice warn">{rich("loopback-hint", { command: <code>fsb serve --lan</code> })}</p>
  ) : null;
}
