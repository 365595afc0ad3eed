// The button that every screen uses.
import type { ButtonHTMLAttributes, JSX } from "preact";
import { Icon, type IconName } from "./icon";

interface ButtonProps extends Omit<ButtonHTMLAttributes<HTMLButtonElement>, "class" | "role" | "children"> {
  label: string;
  icon?: IconName;
  /** The classes that it has besides `button`. */
  variant?: "primary" | "quiet" | "danger" | "stop" | "quiet danger" | "quiet back";
}

/** Keeps an Enter key that is held down from pressing a button, or submitting a form, again. */
export function ignoreHeldEnter(event: KeyboardEvent): void {
  if (event.key === "Enter" && event.repeat) event.preventDefault();
}

/** Drops a second click or tap on a button. Capture it around buttons that a tap can bring up. */
export function dropRepeatedClick(event: MouseEvent): void {
  if (event.detail < 2 || !(event.target as Element).closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
}

/** Any two quick taps that are near each other count as a repeat, so only a mouse's is surely one. */
const isDoubleClick = (event: MouseEvent): boolean =>
  event.detail > 1 && (event as PointerEvent).pointerType !== "touch";

/**
 * A button with a text. It submits its form only with `type="submit"`. It ignores the second click of a
 * double click and a held Enter, which would answer whatever the first press brought up.
 */
export function Button({ label, icon, variant, onClick, ...button }: ButtonProps): JSX.Element {
  return (
    <button
      type="button"
      class={variant ? `button ${variant}` : "button"}
      onClick={(event) => (isDoubleClick(event) ? event.preventDefault() : onClick?.(event))}
      onKeyDownCapture={ignoreHeldEnter}
      {...button}
    >
      {icon && <Icon name={icon} />}
      {label}
    </button>
  );
}
