// The building blocks of every screen: its header, cards, badges and the loading state.
import type { ComponentChildren, JSX } from "preact";
import { Failure } from "../../../web/ui/components";
import { t } from "../../i18n/messages";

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

type CardProps = { title: string; error?: string; children: ComponentChildren };

/** A titled box, which ends with `error` if there is one. */
export function Card({ title, error, children }: CardProps): JSX.Element {
  return (
    <section class="card stack">
      <h2>{title}</h2>
      {children}
      <Failure error={error} />
    </section>
  );
}

export type BadgeProps = { label: string; tone?: "ok" | "warn" | "error" };

export function Badge({ label, tone }: BadgeProps): JSX.Element {
  return <span class={tone ? `badge ${tone}` : "badge"}>{label}</span>;
}

/** Announces that something worked. */
export function Success({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    <p class="notice ok" role="status">
      {children}
    </p>
  );
}

/** Stands in for content that is still loading, or shows why it failed to load. */
export function Loading({ error }: { error?: string }): JSX.Element {
  return error ? <Failure error={error} /> : <p class="muted">{t("loading")}</p>;
}
