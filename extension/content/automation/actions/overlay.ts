// Shows that an agent is working in this tab, and why. It is part of the page, so the mirror shows it too.
import { attachStyledShadow, createHtmlElement } from "../../dom/injected-ui";
import { outline } from "../../dom/outlined-element";
import { find } from "../elements/find";

/** The overlay goes away this long after the last action. */
const LIFETIME_MS = 60_000;

const STYLE = `
:host { all: initial !important }
div { position: fixed; inset: 0; width: auto; height: auto; margin: 0; padding: 0; border: 0; overflow: hidden; background: none;
  box-shadow: inset 0 0 0 2px #5b8cff, inset 0 0 24px #5b8cff55; pointer-events: none }
p { position: absolute; inset: 12px 0 auto; margin: 0 auto; width: fit-content; max-width: calc(100vw - 64px); padding: 6px 14px;
  overflow: hidden; text-overflow: ellipsis; white-space: nowrap; border: 1px solid #fff4; border-radius: 99px;
  background: #14171ce6; color: #fff; font: 13px/20px system-ui, sans-serif }
b { margin-right: 8px; color: #9dbcff }`;

let parts: ReturnType<typeof build> | undefined;
let changedAt = 0;
let timer: ReturnType<typeof setTimeout> | undefined;

function build() {
  const host = createHtmlElement("fsb-overlay");
  const glow = createHtmlElement("div");
  const label = createHtmlElement("p");
  const client = createHtmlElement("b");
  const reason = createHtmlElement("span");
  label.append(client, reason);
  Object.assign(glow, { popover: "manual" }).append(label);
  attachStyledShadow(host, STYLE).append(glow);
  return { host, glow, client, reason };
}

interface Caption {
  client: string;
  reason: string;
}

/**
 * Shows the overlay, or removes it if there is no caption. Returns the caption that was showing. If two calls
 * arrive out of order, the later `at` wins.
 */
export function showOverlay(caption?: Caption, at: number = Date.now()): Caption | undefined {
  const previous = parts?.host.isConnected
    ? { client: parts.client.textContent, reason: parts.reason.textContent }
    : undefined;
  if (at < changedAt) return previous;
  changedAt = at;
  clearTimeout(timer);
  if (!caption) {
    parts?.host.remove();
    return previous;
  }
  parts ??= build();
  if (previous?.client !== caption.client) parts.client.textContent = caption.client;
  if (previous?.reason !== caption.reason) parts.reason.textContent = caption.reason;
  if (!previous) document.documentElement?.append(parts.host);
  if (parts.glow.isConnected) parts.glow.togglePopover(true);
  timer = setTimeout(() => showOverlay(), LIFETIME_MS);
  return previous;
}

/** Removes the outline once the focus has moved on from its element, where it would pass for the focus ring. */
function onFocusOut({ relatedTarget }: Event & { relatedTarget?: Node | null }): void {
  if (relatedTarget && !outline.element?.contains(relatedTarget)) setOutline();
}

/**
 * Has the mirror outline an element, which is scrolled into view. Without one, it removes the outline.
 * `isStart` says that the element is only where a person should begin.
 */
export function setOutline(handle?: string, isStart = false): void {
  outline.element?.removeEventListener("focusout", onFocusOut);
  outline.element = handle ? find(handle) : undefined;
  if (isStart) outline.element?.addEventListener("focusout", onFocusOut);
  // Unlike the standard method, this centres an element only if it is out of view.
  (outline.element as { scrollIntoViewIfNeeded(): void } | undefined)?.scrollIntoViewIfNeeded();
  outline.dispatchEvent(new Event("change"));
}
