// Small components that the dashboard and the extension share, and saving a file.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { t } from "../i18n/messages";
import { Button } from "./button";
import { useWhileMounted } from "./hooks";

/** Shows an error message, or nothing if there is none. */
export function Failure({ error, id }: { error: string | undefined; id?: string }): JSX.Element | null {
  return error ? (
    <p class="notice error" role="alert" id={id}>
      {error}
    </p>
  ) : null;
}

interface RowProps {
  title: ComponentChildren;
  /** Shown under the title, joined by dots. Empty items are skipped. */
  detail?: (string | false | null | undefined)[];
  /** The row's buttons. */
  children?: ComponentChildren;
  below?: ComponentChildren;
}

/** An entry of a `ul.rows`. */
export function Row({ title, detail = [], children, below }: RowProps): JSX.Element {
  return (
    <li>
      <div>
        <strong dir="auto">{title}</strong>
        <p class="hint">{detail.filter(Boolean).join(" · ")}</p>
      </div>
      <div class="buttons">{children}</div>
      {below && <div class="below">{below}</div>}
    </li>
  );
}

/** How long a confirmation ignores presses. Two quick taps or key presses are not marked as a double click. */
const CONFIRM_DELAY_MS = 500;

interface ConfirmProps {
  label: string;
  /** The accessible name before the first press, if the label does not say what it acts on. */
  name?: string;
  /** What the button says after the first press. */
  question?: string;
  onConfirm(): void;
}

/** A button for what cannot be undone: one press asks, and a later one acts. Escape or leaving it cancels. */
export function Confirm({
  label,
  name,
  question = t("confirm-question", { label }),
  onConfirm,
}: ConfirmProps): JSX.Element {
  const [stage, setStage] = useState<"idle" | "waiting" | "ready">("idle");
  useEffect(() => {
    if (stage !== "waiting") return;
    const timer = setTimeout(() => setStage((now) => (now === "waiting" ? "ready" : now)), CONFIRM_DELAY_MS);
    return () => clearTimeout(timer);
  }, [stage]);
  const button = useRef<HTMLButtonElement>(null);
  const cancel = () => setStage("idle");
  useWhileMounted(
    (signal) => {
      const cancelIfElsewhere = ({ target }: Event) => target !== button.current && cancel();
      if (stage !== "idle") addEventListener("click", cancelIfElsewhere, { capture: true, signal });
    },
    [stage],
  );
  const press = () => {
    if (stage === "ready") onConfirm();
    setStage(stage === "ready" ? "idle" : "waiting");
  };
  const cancelOnEscape = (event: KeyboardEvent) => {
    if (event.key !== "Escape" || stage === "idle") return;
    // Otherwise Chrome closes the whole popup.
    event.preventDefault();
    cancel();
  };
  return (
    <Button
      label={stage === "idle" ? label : question}
      variant={stage === "idle" ? "quiet danger" : "danger"}
      ref={button}
      aria-label={stage === "idle" ? name : undefined}
      aria-live="polite"
      aria-disabled={stage === "waiting"}
      onClick={press}
      onKeyDown={cancelOnEscape}
      // While the mouse is down, a shorter label could move what is being clicked.
      onBlur={() => document.documentElement.matches(":active") || cancel()}
    />
  );
}

type FileButtonProps = { label: string; accept: string; onFile(file: File): void };

/** A button that opens the file picker. */
export function FileButton({ label, accept, onFile }: FileButtonProps): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const onChange = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    const file = currentTarget.files?.[0];
    if (file) onFile(file);
    // So that the same file can be chosen again once it is fixed.
    currentTarget.value = "";
  };
  return (
    <>
      <Button label={label} onClick={() => input.current?.click()} />
      <input type="file" hidden accept={accept} ref={input} onChange={onChange} />
    </>
  );
}

/** Downloads a blob, or an object as JSON. */
export function saveFile(content: Blob | object, name: string): void {
  const href = URL.createObjectURL(
    content instanceof Blob ? content : new Blob([JSON.stringify(content, null, 2)]),
  );
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
