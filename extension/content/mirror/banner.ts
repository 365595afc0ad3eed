// The banner that tells the owner who is controlling this tab. It is never mirrored.
import { attachStyledShadow, createHtmlElement } from "../dom/injected-ui";

/** How long the banner lets input through after a remote command, to reach what is under it. */
const CLICK_THROUGH_MS = 120;

const STYLE = `
:host { all: initial !important }
div { position: fixed; inset: auto 0 16px; margin: 0 auto; width: fit-content; max-width: calc(100vw - 48px);
  display: flex; align-items: center; gap: 12px; padding: 6px 6px 6px 16px; border: 1px solid #fff4; border-radius: 99px;
  background: #14171c; color: #fff; font: 14px/20px system-ui, sans-serif; box-shadow: 0 8px 24px #0005; pointer-events: none }
div::before { content: ""; flex: none; width: 8px; height: 8px; border-radius: 50%; background: #ff8654 }
span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
button { flex: none; padding: 6px 14px; border: 0; border-radius: 99px; background: #fff; color: #14171c;
  font: inherit; font-weight: 600; cursor: pointer; pointer-events: auto }
button:focus-visible { outline: 2px solid #7fabff; outline-offset: 2px }
@media (max-width: 520px) {
  div { gap: 8px; padding-left: 12px; border-radius: 22px; font-size: 13px; line-height: 16px }
  span { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 3; white-space: normal; overflow-wrap: anywhere }
  button { padding: 8px 12px }
}`;

export class Banner {
  readonly element = createHtmlElement("fsb-banner");
  #parts: { bar: HTMLElement; label: HTMLElement; button: HTMLElement } | undefined;
  #reattachTimer: ReturnType<typeof setInterval> | undefined;
  #clickThroughTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly onEnd: () => void) {}

  /** Shows the banner with the controller's name, or removes it for null. */
  show(controller: string | null): void {
    clearInterval(this.#reattachTimer);
    this.element.remove();
    if (controller === null) return;
    this.#parts ??= this.#build();
    const { bar, label } = this.#parts;
    label.textContent = chrome.i18n.getMessage("controlBanner", controller);
    // It is put back periodically, since a page that redraws its root would drop it.
    const attach = () => {
      if (this.element.isConnected) return;
      document.documentElement?.append(this.element);
      if (bar.isConnected) bar.showPopover();
    };
    attach();
    this.#reattachTimer = setInterval(attach, 500);
  }

  /** Lets input pass through the banner's button for a moment. */
  allowClickThrough(): void {
    const style = this.#parts?.button.style;
    style?.setProperty("pointer-events", "none");
    clearTimeout(this.#clickThroughTimer);
    this.#clickThroughTimer = setTimeout(() => style?.removeProperty("pointer-events"), CLICK_THROUGH_MS);
  }

  #build(): { bar: HTMLElement; label: HTMLElement; button: HTMLElement } {
    const bar = createHtmlElement("div");
    const label = createHtmlElement("span");
    const button = createHtmlElement("button");
    Object.assign(bar, { popover: "manual", role: "status" }).append(label, button);
    Object.assign(button, { textContent: chrome.i18n.getMessage("endControl"), onclick: this.onEnd });
    attachStyledShadow(this.element, STYLE).append(bar);
    return { bar, label, button };
  }
}
