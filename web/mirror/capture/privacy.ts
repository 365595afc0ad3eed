// What must not leave the page: secret fields always, and whatever the owner's selectors name.
import { attempt } from "../../util/attempt";
import { isElement, localName, matches, outerParent } from "../dom";
import { passesLuhn, Secrets } from "./secret-text";

export { SECRET_PLACEHOLDER } from "./secret-text";

export interface PrivacyOptions {
  /** Text and field values under these are replaced by asterisks. */
  maskSelectors: string[];
  /** These become empty boxes of the same size. */
  blockSelectors: string[];
}

export type Cover = "mask" | "block";

const SECRET_AUTOCOMPLETE = /\b(cc-(?!type)|one-time-code|(current|new)-password)/i;
/** For pages that set no autocomplete; tested against names with their words set apart. */
const SECRET_NAME =
  /\b(pass(word|wd|phrase|code)|pwd|pin|t?otp|2fa|mfa|cv[vcn]2?|csc|(cc|card|credit ?card) ?(num(ber)?|no|code|exp\w*)|(security|verification|one time|auth\w*) ?code)\b/i;
const NEVER_SECRET_TYPE = /^(checkbox|radio|submit|button|reset|image|range|color)$/;

interface Known {
  /** Once secret, always secret, across recorders too: "show password" only changes a field's type. */
  secrets: WeakSet<Element>;
  filled: Secrets;
}

/**
 * Each bundle in each frame has its own copy of this module, and a recorder reads same-origin frames, so
 * they meet on the outermost such window. The key is a symbol because an element's id can pose as a global.
 */
function shared(): Known {
  let view = globalThis as unknown as Window & Record<symbol, Known | undefined>;
  while (attempt(() => view.frameElement)) view = view.parent as typeof view;
  const key = Symbol.for("fsb.secrets");
  view[key] ??= { secrets: new WeakSet(), filled: new Secrets() };
  return view[key];
}

const { secrets } = shared();
/** What the vault has filled in, as far as this document holds it. */
export const filled: Secrets = shared().filled;

export function markSecret(field: Element): void {
  secrets.add(field);
}

export const maskText = (text: string): string => text.replace(/\S/gu, "*");

function isCardNumber(value: string): boolean {
  if (value.length > 25) return false;
  const digits = value.replace(/[ -]/g, "");
  return /^[2-6]\d{13,18}$/.test(digits) && passesLuhn(digits);
}

function looksSecret(field: HTMLInputElement): boolean {
  if (field.type === "password" || field.type === "hidden") return true;
  if (NEVER_SECRET_TYPE.test(field.type)) return false;
  if (SECRET_AUTOCOMPLETE.test(field.getAttribute("autocomplete") ?? "")) return true;
  const words = `${field.name} | ${field.id}`.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[-_.[\]]/g, " ");
  if (SECRET_NAME.test(words)) return true;
  if (!field.value) return false;
  if (filled.hide(field.value) !== field.value) return true;
  return isCardNumber(field.value) || /^(disc|circle|square)$/.test(textSecurity(field));
}

const textSecurity = (field: Element) => getComputedStyle(field).getPropertyValue("-webkit-text-security");

export const isField = (name: string): boolean =>
  name === "input" || name === "textarea" || name === "select";

export function isSecret(element: Element): boolean {
  if (secrets.has(element)) return true;
  if (!isField(localName(element)) || !looksSecret(element as HTMLInputElement)) return false;
  secrets.add(element);
  return true;
}

/** Keeps a field secret that stopped being a password before it was ever read. */
export function noteFormerType(field: Element, type: string | null): void {
  if (type?.toLowerCase() === "password") secrets.add(field);
}

export class Privacy {
  /** The mirrored elements that a selector matched when they were sent. */
  readonly covered = new Map<Element, Cover>();
  /** Matches whatever is masked or blocked; "" if the owner named nothing. */
  readonly selector: string;
  readonly #block: string;

  constructor({ maskSelectors, blockSelectors }: PrivacyOptions) {
    // One bad selector must not switch off the others.
    const join = (selectors: string[]) =>
      selectors.filter((one) => attempt(() => new DocumentFragment().querySelector(one)) === null).join();
    this.#block = join(blockSelectors);
    this.selector = join([...maskSelectors, ...blockSelectors]);
  }

  coverOf(element: Element): Cover | undefined {
    if (!this.selector || !matches(element, this.selector)) return undefined;
    return this.#block && matches(element, this.#block) ? "block" : "mask";
  }

  isBlocked(node: Node): boolean {
    for (let at: Node | null = node; at && this.#block; at = outerParent(at)) {
      if (isElement(at) && matches(at, this.#block)) return true;
    }
    return false;
  }

  isMasked(node: Node): boolean {
    if (this.covered.size === 0) return false;
    for (let at: Node | null = node; at; at = outerParent(at)) {
      if (isElement(at) && this.covered.has(at)) return true;
    }
    return false;
  }
}

const BOX_PROPERTIES = "position top right bottom left float margin grid-area vertical-align".split(" ");

/** The style of the empty box that stands in for a blocked element. */
export function blockedStyle(element: Element): string {
  const style = getComputedStyle(element);
  const { width, height } = element.getBoundingClientRect();
  const display = style.display === "inline" ? "inline-block" : style.display;
  const place = BOX_PROPERTIES.map((name) => `${name}:${style.getPropertyValue(name)};`).join("");
  return `all:initial;${place}display:${display};flex:none;width:${width}px;height:${height}px;background:#8886`;
}
