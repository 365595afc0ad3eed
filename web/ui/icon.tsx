// Line icons on a 20 by 20 grid. They are decoration: the control around one carries the label.
import type { JSX } from "preact";

const PATHS = {
  chevron: "m6 8 4 4 4-4",
  close: "m5 5 10 10M15 5 5 15",
  check: "m4.5 10.5 3.5 3.5 7.5-8",
  steps: "M3.5 5h.01M7.5 5h9M3.5 10h.01M7.5 10h9M3.5 15h.01M7.5 15h9",
  edit: "m3.5 16.5 1-4 9-9 3 3-9 9zm8-11 3 3",
  plus: "M10 4v12M4 10h12",
  minus: "M4 10h12",
  expand: "M3 7V3h4m6 0h4v4m0 6v4h-4m-6 0H3v-4",
  shrink: "M7 3v4H3m14 0h-4V3m0 14v-4h4M3 13h4v4",
  sound: "M3 8v4h3l4 4V4L6 8zm10-.5a3.5 3.5 0 0 1 0 5M15 5a7 7 0 0 1 0 10",
  muted: "M3 8v4h3l4 4V4L6 8zm10 0 4 4m0-4-4 4",
  lock: "M4.5 9h11v8h-11zM7 9V6a3 3 0 0 1 6 0v3",
  unlocked: "M3 9h11v8H3zm8.5 0V5.5a3 3 0 0 1 6 0V7",
  play: "M6 4v12l10-6z",
  film: "M2.5 4h15v12h-15zM8.5 7.5v5l4-2.5z",
  picture: "M2.5 4h15v12h-15zm0 10 4.5-4.5 4 4 2-2 4.5 4M13 7.5h.01",
  pause: "M7 4v12m6-12v12",
  clock: "M10 2.5a7.5 7.5 0 1 0 0 15 7.5 7.5 0 0 0 0-15M10 6v4l2.5 2",
  window: "M2.5 4h15v12h-15zm0 3.5h15",
  offline: "M10 2.5v7M5.5 5a6.75 6.75 0 1 0 9 0",
  back: "M16 10H4m5-5-5 5 5 5",
  forward: "M4 10h12m-5-5 5 5-5 5",
  reload: "M16 10a6 6 0 1 1-2-4.5L16 7.5m0-4v4h-4",
  keyboard: "M2.5 5h15v10h-15zM6 8.5h.01M10 8.5h.01M14 8.5h.01M7 12h6",
  phone: "M5.5 2.5h9v15h-9zM9 14.5h2",
  pin: "M7 3h6m-5 0v5l-3 4h10l-3-4V3m-2 9v5",
  bell: "M3.5 14.5h13L15 12V8A5 5 0 0 0 5 8v4zm5 3h3",
  "bell-off": "M3.5 14.5h11M15 11V8a5 5 0 0 0-8-4M5 8v4l-1.5 2.5m5 3h3M3 3l14 14",
  wait: "M10 2.5a7.5 7.5 0 1 1-7.5 7.5",
};
export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface IconButtonProps {
  icon: IconName;
  label: string;
  disabled?: boolean;
  "aria-pressed"?: boolean;
  onClick(): void;
}

/** A button that shows only an icon. `label` is its accessible name and its tooltip. */
export function IconButton({ icon, label, ...button }: IconButtonProps): JSX.Element {
  return (
    <button type="button" class="button quiet square" aria-label={label} title={label} {...button}>
      <Icon name={icon} />
    </button>
  );
}
