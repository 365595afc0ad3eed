// The button that every screen uses.
import type { ButtonHTMLAttributes, JSX } from "preact";
import { Icon, type IconName } from "./icon";

interface ButtonProps extends Omit<ButtonHTMLAttributes<HTMLButtonElement>, "class" | "role" | "children"> {
  label: string;
  icon?: IconName;
  /** The classes that it has besides `button`. */
  variant?: "primary" | "quiet" | "danger" | "stop" | "quiet danger" | "quiet back";
}

/** A button with a text. It submits its form only with `type="submit"`. */
export function Button({ label, icon, variant, ...button }: ButtonProps): JSX.Element {
  return (
    <button type="button" class={variant ? `button ${variant}` : "button"} {...button}>
      {icon && <Icon name={icon} />}
      {label}
    </button>
  );
}
