// What the cards of the Capabilities section share.
import type { ComponentChildren, JSX } from "preact";
import type { Capabilities } from "../../../background/features/capabilities/capabilities";
import { type Recipe, sideEffectOf } from "../../../background/features/capabilities/recipe";

export type CapabilitiesState = Awaited<ReturnType<Capabilities["state"]>>;

/** A recipe's method and path. The method is coloured by its side effect. */
export function RequestLine({ method, endpoint }: Pick<Recipe, "method" | "endpoint">): JSX.Element {
  return (
    <span class="request">
      <b class={sideEffectOf({ method })}>{method}</b> {endpoint}
    </span>
  );
}

/** A scrolling list. It is focusable, so that the keyboard can scroll it. */
export function ScrollList({ label, children }: { label: string; children: ComponentChildren }): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <ul class="requests" aria-label={label} tabIndex={0}>
      {children}
    </ul>
  );
}
