// The strip that tells the owner who is controlling this tab. It is never mirrored.
import { HTML } from "../../../web/mirror/protocol/ops";

/** Remote input passes through the strip for this long after each command, so it can reach what is under it. */
const STEP_ASIDE_MS = 120;

const STYLE = `
:host { all: initial !important }
div { position: fixed; inset: auto 0 16px; margin: 0 auto; width: fit-content; max-width: calc(100vw - 48px);
  display: flex; align-items: center; gap: 12px; padding: 6px 6px 6px 16px; border: 1px solid #fff4; border-radius: 99px;
  background: #14171c; color: #fff; font: 14px/20px system-ui, sans-serif; box-shadow: 0 8px 24px #0005; pointer-events: none }
div::before { content: ""; flex: none; width: 8px; height: 8px; border-radius: 50%; background: #ff8654 }
span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
button { flex: none; padding: 6px 14px; border: 0; border-radius: 99px; background: #fff; color: #14171c;
  font: inherit; font-weight: 600; cursor: pointer; pointer-events: auto }
button:focus-visible { outline: 2px solid #7fabff; outline-offset: 2px }`;

export class Banner {
  readonly element = document.createElementNS(HTML, "fsb-banner");
  readonly #onEnd: () => void;
  #parts: { strip: HTMLElement; label: HTMLElement; button: HTMLElement } | undefined;
  #keeper: ReturnType<typeof setInterval> | undefined;
  #aside: ReturnType<typeof setTimeout> | undefined;

  constructor(onEnd: () => void) {
    this.#onEnd = onEnd;
  }

  /** Null takes it away. */
  show(controller: string | null): void {
    clearInterval(this.#keeper);
    this.element.remove();
    if (controller === null) return;
    this.#parts ??= this.#build();
    const { strip, label } = this.#parts;
    label.textContent = `${controller} is controlling this tab`;
    // A page that redraws its root would drop it.
    const place = () => {
      if (this.element.isConnected) return;
      document.documentElement?.append(this.element);
      if (strip.isConnected) strip.showPopover();
    };
    place();
    this.#keeper = setInterval(place, 500);
  }

  stepAside(): void {
    const style = this.#parts?.button.style;
    style?.setProperty("pointer-events", "none");
    clearTimeout(this.#aside);
    this.#aside = setTimeout(() => style?.removeProperty("pointer-events"), STEP_ASIDE_MS);
  }

  #build(): { strip: HTMLElement; label: HTMLElement; button: HTMLElement } {
    const make = (tag: string) => document.createElementNS(HTML, tag) as HTMLElement;
    const [strip, label, button] = [make("div"), make("span"), make("button")];
    Object.assign(strip, { popover: "manual", role: "status" }).append(label, button);
    Object.assign(button, { textContent: "End control", onclick: this.#onEnd });
    // A constructed sheet is exempt from the page's CSP.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    const root = this.element.attachShadow({ mode: "closed" });
    root.adoptedStyleSheets = [sheet];
    root.append(strip);
    return { strip, label, button };
  }
}
