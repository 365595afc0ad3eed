// What tells an element from the others on its page, in terms that outlast a change of markup.
import { isField } from "../../../web/mirror/capture/secret-fields";
import { localName } from "../../../web/mirror/dom";
import type { ElementFingerprint } from "../../background/features/history/session";
import { REDACTED } from "../../shared/redact";
import { infoOf, isEditor, isVisible, labelOf, privacyModeOf } from "./describe-element";
import { rootsIn } from "./find";
import { above, innermost, isSameSet, plain, rowTexts, Twins } from "./nearby-text";

const KEYS = ["id", "name", "data-testid", "href", "class"];
const MAX_LOOK_WORDS = 12;

/** Walking every shadow root is slow, and what is outside them has its like outside them. */
export const everywhere = (selector: string, inShadow: boolean): Element[] =>
  (inShadow ? [...rootsIn(document)].slice(1) : [document])
    .flatMap((root) => [...root.querySelectorAll(selector)])
    .filter((element) => privacyModeOf(element) !== "block");

/** A link's count, as in "Inbox (3)", is no part of its name. */
export const fold = (name: string, role: string): string =>
  (role === "link" ? name.replace(/\(\d+\)\s*$/, "") : name).replace(/\s+/g, "").toLowerCase();

export const keysOf = (element: Element): string[] =>
  KEYS.flatMap((name) => {
    const value = element.getAttribute(name);
    const isKept = value && plain(value) === value && !value.includes(REDACTED);
    return isKept && (name !== "href" || /^[^?]{2,}$/.test(value)) ? `${name}=${value}` : [];
  });

/** All that an element has in place of a name: a field's type, its icon, or else its own classes. */
export function lookOf(element: Element): string[] {
  if (isField(localName(element)) || isEditor(element)) return [element.getAttribute("type") ?? "text"];
  const wordsOf = (part: Element) => [
    ...part.classList,
    ...["src", "href", "d"].flatMap(
      (name) =>
        part
          .getAttribute(name)
          ?.replace(/\?.*|\s/g, "")
          .slice(-40) || [],
    ),
  ];
  const icon = [...element.querySelectorAll("i,span,svg,use,path,img")]
    .slice(0, MAX_LOOK_WORDS)
    .flatMap(wordsOf);
  return [...new Set(icon.length > 0 ? icon : wordsOf(element))].slice(0, MAX_LOOK_WORDS).map(plain);
}

export const hasLook = (element: Element, look: string[]): boolean =>
  new Set(lookOf(element)).isSupersetOf(new Set(look));

const isRealLink = (element: Element): element is HTMLAnchorElement =>
  element instanceof HTMLAnchorElement && /^(?!#|javascript:)./i.test(element.getAttribute("href") ?? "");

/** Links that load the same address are as good as each other. */
export const isSameLink = (a: Element, b: Element): boolean =>
  isRealLink(a) && isRealLink(b) && a.href === b.href;

export function marksOf(element: Element): ElementFingerprint {
  const info = infoOf(element);
  const [isHidden, look] = [!isVisible(element), info.text ? [] : lookOf(element)];
  const [root, wrappers] = [element.getRootNode() as ParentNode, new Set(above(element))];
  const [name, content] = [fold(info.text, info.role), fold(element.textContent, info.role)];
  // Names are slow to work out, so the cheap tests come first.
  const alike = innermost(
    everywhere(CSS.escape(info.tag), root !== document).filter(
      (other) =>
        !(wrappers.has(other) || element.contains(other)) &&
        (other.hasAttribute("aria-label") || fold(other.textContent, info.role) === content) &&
        (isHidden || isVisible(other)) &&
        fold(labelOf(other), info.role) === name &&
        (name !== "" || hasLook(other, look)),
    ),
  );
  const others = alike.filter((other) => !isSameLink(element, other));
  const taken = new Set(others.flatMap(keysOf));
  const isOwn = (key: string) => {
    const [, attribute, value = ""] = /(.*?)=(.*)/s.exec(key) ?? [];
    const mayRepeat = others.length > 0 && /href|class/.test(attribute ?? "");
    return (
      !taken.has(key) &&
      (mayRepeat || root.querySelectorAll(`[${attribute}="${CSS.escape(value)}"]`).length === 1)
    );
  };
  const twins = new Twins([element, ...alike]);
  const near = others.length > 0 ? twins.textsOf(element) : rowTexts(element, name === "");
  const resembling = others.filter((other) => twins.isAmong(other, near));
  return {
    ...info,
    ...{ text: plain(info.text), origin: window.origin, look, isHidden },
    keys: privacyModeOf(element) ? [] : keysOf(element).filter(isOwn),
    near: resembling.some((other) => isSameSet(twins.textsOf(other), near)) ? [] : near,
    twins: others.length === 0 ? "none" : resembling.length > 0 ? "close" : "distinct",
  };
}
