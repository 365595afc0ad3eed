// The record of agents' sessions, on the options page.
import type { JSX } from "preact";

export function HistorySection(): JSX.Element | null {
  return null;
}
