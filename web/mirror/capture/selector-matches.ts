// Reports the simple selectors that a mirror would match wrongly: those that test an attribute which it lacks
// or has changed, and pseudo-classes that depend on what it lacks. Only the result is sent, never the value.
import { attempt } from "../../util/attempt";
import { STRING } from "../css";
import { isDocument, localName, matches } from "../dom";
import { isForbidden, keepsHref } from "../inert-attributes";
import { MAX_REPORTED_SELECTORS, Op } from "../protocol/ops";
import { ATTRIBUTE_SELECTOR, COPIED_ATTRIBUTES, copyName } from "../state-selectors";
import type { Context, Feature, Root, SelectorNotes } from "./context";
import { isXml } from "./document-modes";
import { HookEvent } from "./hook-events";
import { isWithheld } from "./secret-echoes";
import { isSecret } from "./secret-fields";
import { hideUrlTokens } from "./secret-urls";

/** How many attribute selectors are tested for one attribute name. The mirror matches later ones itself. */
const MAX_SELECTORS_PER_NAME = 2000;

/** Pseudo-classes that a mirror can get wrong, and the tags on which it can. "-" is any custom element. */
const UNRELIABLE: [pseudoClasses: string, tags: string][] = [
  ["valid invalid", "input textarea select button form fieldset -"],
  ["in-range out-of-range", "input"],
  ["placeholder-shown", "input textarea"],
  ["enabled disabled", "-"],
  ["open", "input select"],
  ["empty", "textarea canvas iframe"],
  ["playing paused seeking buffering stalled muted volume-locked", "audio video"],
  ["target-current target-before target-after", "a"],
  ["active-view-transition active-view-transition-type", "html"],
];
const TAGS_OF = new Map(
  UNRELIABLE.flatMap(([names, tags]) => names.split(" ").map((name) => [name, tags.split(" ")] as const)),
);
/** Links and buttons are too many to poll from the start, so they are checked only when an event names them. */
const POLLED_TAGS = new Set([...TAGS_OF.values()].flat().filter((tag) => tag !== "a" && tag !== "button"));
const SCROLL_MARKERS = "a[href*='#']";
const MEDIA_EVENTS = "play playing pause seeking seeked waiting stalled volumechange".split(" ");

const PSEUDO_CLASS = String.raw`:(${[...TAGS_OF.keys()].join("|")})(?![\w-])(?:\([^()]*\))?`;
const MAY_HAVE_TESTS = new RegExp(String.raw`\[|attr\(|${PSEUDO_CLASS}`);
const TESTS = new RegExp(
  String.raw`${STRING}|\\.|(${ATTRIBUTE_SELECTOR})|${PSEUDO_CLASS}|\battr\(\s*([\w-]+)`,
  "gs",
);
const ATTRIBUTE_NAME = /^\[\s*(?:[\w*-]*\|(?!=))?((?:[^\s~|^$*=\]\\]|\\.)+)/;
const NAMESPACE_PREFIX = /^\[\s*[\w-]+\|(?!=)/;
const TESTS_PRESENCE = /^[^=]*$|^[^=]*=\s*(""|'')\s*\]$/;
const TESTS_SUBSTRING = /^[^=]*[|^$*]=/;

/** Hiding a token changes the result of no test for presence or for a prefix. */
const TESTS_WHOLE_ADDRESS = /^[^=^]*=/;
const MAY_HOLD_TOKEN = /[=@]|[^/]{16}/;

/**
 * How an attribute differs in the mirror: it is absent, it has another value, or it is an address that may have
 * a token hidden on its way.
 */
type Difference = "absent" | "changed" | "address";

/** Returns an attribute's name without prefix or case, by which it is paired with selectors. */
const keyOf = (name: string): string => name.slice(name.lastIndexOf(":") + 1).toLowerCase();
const kindOf = (tag: string): string => (tag.includes("-") ? "-" : tag);

/** Whether the result of a selector may be sent. It must not spell out a secret or masked value. */
function mayReveal(context: Context, element: Element, name: string, selector: string): boolean {
  if (TESTS_PRESENCE.test(selector)) return true;
  if (context.privacy.isMasked(element)) return false;
  if ((element as HTMLInputElement).type === "hidden") return true;
  return name === "value" ? !isWithheld(element) : !isSecret(element) || !TESTS_SUBSTRING.test(selector);
}

export class SelectorMatches implements SelectorNotes {
  /** The attribute selectors in the page's sheets, by the attribute that they test. */
  readonly #byAttribute = new Map<string, Set<string>>();
  /** The unreliable pseudo-classes in the page's sheets, by tag. */
  readonly #byTag = new Map<string, Set<string>>();
  /** The attributes that the page's sheets read with `attr()`. */
  readonly #copied = new Set<string>();
  /** Each element's attributes that differ in the mirror. */
  readonly #altered = new Map<Element, Map<string, Difference>>();
  readonly #polled = new Set<Element>();
  readonly #dirty = new Set<Element>();
  readonly #numbers = new Map<string, number>();
  readonly #sent = new Map<Element, string>();
  readonly #sentCopies = new Map<Element, Map<string, string | null>>();
  readonly #roots = new Set<Root>();
  #unannounced: [number, string][] = [];
  #hasNewTests = false;
  #hasScrolled = false;
  #hasXml = false;
  /** Whether a sheet tests or shows `href`. Until one does, a page's many links are not noted. */
  #readsAddresses = false;

  noteRule(rule: string): void {
    if (!MAY_HAVE_TESTS.test(rule)) return;
    for (const [text, attribute, pseudoClass, read] of rule.matchAll(TESTS)) {
      const name = attribute && ATTRIBUTE_NAME.exec(attribute)?.[1];
      if (name) this.#addTest(this.#byAttribute, keyOf(name), text);
      for (const tag of TAGS_OF.get(pseudoClass ?? "") ?? []) this.#addTest(this.#byTag, tag, text);
      if (read && COPIED_ATTRIBUTES.includes(read) && !this.#copied.has(read)) {
        this.#copied.add(read);
        this.#hasNewTests = true;
      }
    }
  }

  noteAttribute(
    element: Element,
    tag: string,
    name: string,
    value: string | null,
    sent: string | null,
  ): void {
    const isKept = sent !== null && !isForbidden(tag, name, sent);
    const isSame = isKept ? sent === value && (name !== "href" || keepsHref(tag, sent)) : value === null;
    // A mirror is an HTML document, which ignores the case of names and of some values.
    const isExact = isSame && !(this.#hasXml && isXml(element.ownerDocument));
    if (isExact && !(this.#readsAddresses && name === "href" && MAY_HOLD_TOKEN.test(value ?? ""))) return;
    const names = this.#altered.get(element) ?? new Map<string, Difference>();
    const difference = isKept ? "changed" : "absent";
    this.#altered.set(element, names.set(keyOf(name), isExact ? "address" : difference));
    if (this.#byAttribute.has(keyOf(name)) || this.#copied.has(name)) this.#dirty.add(element);
  }

  /** Returns the feature that sends the results. It must come after the one that reads sheets. */
  track(context: Context): Feature {
    const markDirty = (node: Node) => {
      this.#dirty.add(node as Element);
      context.requestFlush();
    };
    const onFieldChange = (node: Node) => {
      if (this.#byTag.size === 0) return;
      if (localName(node as Element) === "button") this.#polled.add(node as Element);
      markDirty(node);
      const { form } = node as HTMLInputElement;
      if (form) markDirty(form);
    };
    return {
      tags: ["*"],
      element: (element, _, tag) => {
        // A mirror gives every image a `src`, even one that has only a `srcset`.
        if (tag === "img" && !element.hasAttribute("src")) this.noteAttribute(element, tag, "src", null, "");
        if (!POLLED_TAGS.has(kindOf(tag))) return;
        this.#polled.add(element);
        if (this.#byTag.has(kindOf(tag))) this.#dirty.add(element);
      },
      changed: (element) => {
        if (this.#sent.has(element) || this.#altered.has(element)) this.#dirty.add(element);
      },
      removed: (element) => {
        this.#polled.delete(element);
        this.#sent.delete(element);
        if (this.#altered.delete(element)) this.#sentCopies.delete(element);
      },
      root: (root, signal) => {
        this.#hasXml ||= isDocument(root) && isXml(root);
        this.#roots.add(root);
        signal.addEventListener("abort", () => this.#roots.delete(root));
      },
      events: {
        ...Object.fromEntries(["input", "change", ...MEDIA_EVENTS].map((type) => [type, onFieldChange])),
        scrollend: () => {
          this.#hasScrolled = true;
          if (this.#byTag.has("a")) context.requestFlush();
        },
      },
      hookEvents: { [HookEvent.Field]: onFieldChange },
      flush: () => this.#flush(context),
      ready: () => {
        this.#hasScrolled = true;
        this.#flush(context);
      },
      poll: () => {
        if (this.#byTag.size === 0) return;
        for (const element of this.#polled)
          if (this.#byTag.has(kindOf(localName(element)))) this.#dirty.add(element);
        this.#flush(context);
      },
    };
  }

  #addTest(index: Map<string, Set<string>>, key: string, selector: string): void {
    const selectors = index.get(key) ?? new Set();
    if (selectors.has(selector) || selectors.size >= MAX_SELECTORS_PER_NAME) return;
    index.set(key, selectors.add(selector));
    this.#hasNewTests = true;
  }

  /** Starts noting the addresses that may have a token hidden, with those that were already sent. */
  #noteAddresses(context: Context): void {
    this.#readsAddresses = true;
    for (const root of this.#roots) {
      for (const link of root.querySelectorAll("[href]")) {
        const href = Element.prototype.getAttribute.call(link, "href");
        if (context.idOf(link) && !this.#altered.get(link)?.has("href"))
          this.noteAttribute(link, localName(link), "href", href, href);
      }
    }
  }

  #flush(context: Context): void {
    const dirty = this.#dirty;
    if (dirty.size === 0 && !this.#hasNewTests && !this.#hasScrolled) return;
    if (!this.#readsAddresses && (this.#byAttribute.has("href") || this.#copied.has("href")))
      this.#noteAddresses(context);
    if (this.#hasNewTests)
      for (const element of [...this.#altered.keys(), ...this.#polled]) dirty.add(element);
    if ((this.#hasNewTests || this.#hasScrolled) && this.#byTag.has("a")) {
      for (const root of this.#roots)
        for (const link of root.querySelectorAll(SCROLL_MARKERS)) this.#polled.add(link) && dirty.add(link);
    }
    this.#hasNewTests = this.#hasScrolled = false;
    for (const element of dirty) {
      const id = context.idOf(element);
      if (id) this.#check(context, element, id);
      else this.#polled.delete(element);
    }
    dirty.clear();
    if (this.#unannounced.length > 0) context.emit([Op.Selectors, this.#unannounced]);
    this.#unannounced = [];
  }

  #check(context: Context, element: Element, id: number): void {
    const words: string[] = [];
    const report = (selector: string, isMatch: boolean, mirrorMayMatch: boolean) => {
      const number = isMatch || mirrorMayMatch ? this.#numberOf(selector) : undefined;
      if (number !== undefined) words.push(`${isMatch ? "+" : "-"}${number}`);
    };
    for (const [name, difference] of this.#altered.get(element) ?? []) {
      for (const selector of this.#byAttribute.get(name) ?? []) {
        if (difference === "address" && !losesMatch(element, selector)) continue;
        if (!mayReveal(context, element, name, selector)) continue;
        // `matches` knows no namespace prefixes.
        report(
          selector,
          isMatch(element, selector.replace(NAMESPACE_PREFIX, "[*|")),
          difference === "changed",
        );
      }
      if (this.#copied.has(name)) this.#sendCopy(context, element, id, name);
    }
    const kind = kindOf(localName(element));
    for (const selector of this.#byTag.get(kind) ?? [])
      report(selector, isMatch(element, selector), kind !== "-");
    const text = words.join(" ");
    if (text === (this.#sent.get(element) ?? "")) return;
    this.#sent.set(element, text);
    context.emit([Op.Matches, id, text]);
  }

  #numberOf(selector: string): number | undefined {
    const numbers = this.#numbers;
    if (!numbers.has(selector) && numbers.size < MAX_REPORTED_SELECTORS) {
      this.#unannounced.push([numbers.size, selector]);
      numbers.set(selector, numbers.size);
    }
    return numbers.get(selector);
  }

  /** Sends an attribute that a sheet shows as text. An address goes without its tokens. */
  #sendCopy(context: Context, element: Element, id: number, name: string): void {
    const isPrivate = context.privacy.isMasked(element) || isSecret(element);
    const value = isPrivate ? null : element.getAttribute(name);
    const copy = value && /src|poster|action/.test(name) ? hideUrlTokens(value) : value;
    const sent = this.#sentCopies.get(element) ?? new Map<string, string | null>();
    if (copy === (sent.get(name) ?? null)) return;
    this.#sentCopies.set(element, sent.set(name, copy));
    context.emit([Op.Attribute, id, copyName(name), copy]);
  }
}

const isMatch = (element: Element, selector: string): boolean =>
  attempt(() => matches(element, selector)) === true;

/** Whether a link matches the selector, and might not once its tokens are hidden. */
function losesMatch(link: Element, selector: string): boolean {
  if (!TESTS_WHOLE_ADDRESS.test(selector) || !isMatch(link, selector)) return false;
  const href = link.getAttribute("href") ?? "";
  return hideUrlTokens(href) !== href;
}
