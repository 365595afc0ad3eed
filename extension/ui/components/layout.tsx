// The building blocks of every screen: its header, cards, badges and the loading state.
import type { ComponentChildren, JSX } from "preact";
import { Failure } from "../../../web/ui/components";

export function Brand(): JSX.Element {
  return (
    <span class="brand">
      <img src="icons/48.png" alt="" width="24" height="24" />
      FSB
    </span>
  );
}

/** The top of the popup and the side panel: the logo, then `children`. */
export function Header({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    <header>
      <h1>
        <Brand />
      </h1>
      {children}
    </header>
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

export type BadgeProps = { label: string; tone?: "ok" | "warn" | "error" };

export function Badge({ label, tone }: BadgeProps): JSX.Element {
  return <span class={tone ? `badge ${tone}` : "badge"}>{label}</span>;
}

/** Stands in for content that is still loading, or shows why it failed to load. */
export function Loading({ error }: { error?: string }): JSX.Element {
  return error ? <Failure error={error} /> : <p class="muted">Loading…</p>;
}
