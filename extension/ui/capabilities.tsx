// Sites' own APIs, called from their tabs, on the options page.
import type { JSX } from "preact";

export function CapabilitiesSection(): JSX.Element | null {
  return null;
}
