// What the autopilot remembers, on the options page.
import type { JSX } from "preact";

export function MemorySection(): JSX.Element | null {
  return null;
}
