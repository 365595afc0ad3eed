// Builds an element's fingerprint: what tells it from others on its page, even after a change of markup.
import { isField } from "../../../../web/mirror/capture/secret-fields";
import { localName } from "../../../../web/mirror/dom";
import type { ElementFingerprint } from "../../../shared/element-fingerprint";
import { REDACTED } from "../../../shared/redact";
import { infoOf, isEditor, isVisible, labelOf } from "./describe-element";
import { rootsIn } from "./find";
import { ancestorsOf, innermost, isSameSet, Lookalikes, rowTexts, toStoredText } from "./nearby-text";
import { privacyModeOf } from "./privacy";

const KEY_ATTRIBUTES = ["id", "name", "data-testid", "href", "class"];
const MAX_MARKUP_HINTS = 12;

/**
 * Finds unblocked matches either in the document or in its shadow roots. Walking every shadow root is slow,
 * and an element outside them has its lookalikes outside them too.
 */
export const queryUnblocked = (selector: string, inShadow: boolean): Element[] =>
  (inShadow ? [...rootsIn(document)].slice(1) : [document])
    .flatMap((root) => [...root.querySelectorAll(selector)])
    .filter((element) => privacyModeOf(element) !== "block");

/** Normalises a name for comparison. A link's count, as in "Inbox (3)", is not part of its name. */
export const normalizeName = (name: string, role: string): string =>
  (role === "link" ? name.replace(/\(\d+\)\s*$/, "") : name).replace(/[\s\x85]+/g, "").toLowerCase();

/** Returns the element's identifying attributes as `name=value`, without any that might hold a secret. */
export const keysOf = (element: Element): string[] =>
  KEY_ATTRIBUTES.flatMap((name) => {
    const value = element.getAttribute(name);
    const isKept = value && toStoredText(value) === value && !value.includes(REDACTED);
    return isKept && (name !== "href" || /^[^?]{2,}$/.test(value)) ? `${name}=${value}` : [];
  });

/** Returns what identifies an element without a name: a field's type, its icon or its own classes. */
function markupHintsOf(element: Element): string[] {
  if (isField(localName(element)) || isEditor(element)) return [element.getAttribute("type") ?? "text"];
  const tailOf = (value: string | null) => value?.replace(/\?.*|\s/g, "").slice(-40) || [];
  const hintsOf = (part: Element) => [
    ...part.classList,
    ...["src", "href", "d"].flatMap((name) => tailOf(part.getAttribute(name))),
  ];
  const icon = [...element.querySelectorAll("i,span,svg,use,path,img")]
    .slice(0, MAX_MARKUP_HINTS)
    .flatMap(hintsOf);
  return [...new Set(icon.length > 0 ? icon : hintsOf(element))].slice(0, MAX_MARKUP_HINTS).map(toStoredText);
}

export const hasMarkupHints = (element: Element, markupHints: string[]): boolean =>
  new Set(markupHintsOf(element)).isSupersetOf(new Set(markupHints));

const isRealLink = (element: Element): element is HTMLAnchorElement =>
  element instanceof HTMLAnchorElement && /^(?!#|javascript:)./i.test(element.getAttribute("href") ?? "");

/** Whether both are links to the same address, and so interchangeable. */
export const isSameLink = (a: Element, b: Element): boolean =>
  isRealLink(a) && isRealLink(b) && a.href === b.href;

/** Builds the fingerprint by which a replay finds the element again. */
export function fingerprintOf(element: Element): ElementFingerprint {
  const info = infoOf(element);
  const [isHidden, markupHints] = [!isVisible(element), info.text ? [] : markupHintsOf(element)];
  const [root, wrappers] = [element.getRootNode() as ParentNode, new Set(ancestorsOf(element))];
  const name = normalizeName(info.text, info.role);
  const content = normalizeName(element.textContent, info.role);
  const labelAttributeOf = (one: Element) => normalizeName(one.getAttribute("aria-label") ?? "", info.role);
  const mayHaveSameLabel = (other: Element) =>
    other.hasAttribute("aria-label") &&
    (other.hasAttribute("aria-labelledby") ||
      privacyModeOf(other) !== undefined ||
      [name, labelAttributeOf(element)].includes(labelAttributeOf(other)));
  // Names are slow to compute, so the cheap tests come first.
  const sameName = innermost(
    queryUnblocked(CSS.escape(info.tag), root !== document).filter(
      (other) =>
        !(wrappers.has(other) || element.contains(other)) &&
        (mayHaveSameLabel(other) ||
          (!other.getAttribute("aria-label")?.trim() &&
            normalizeName(other.textContent, info.role) === content)) &&
        (isHidden || isVisible(other)) &&
        normalizeName(labelOf(other), info.role) === name &&
        (name !== "" || hasMarkupHints(other, markupHints)),
    ),
  );
  const others = sameName.filter((other) => !isSameLink(element, other));
  const taken = new Set(others.flatMap(keysOf));
  const isUnique = (key: string) => {
    const [, attribute, value = ""] = /(.*?)=(.*)/s.exec(key) ?? [];
    const mayRepeat = others.length > 0 && /href|class/.test(attribute ?? "");
    if (taken.has(key)) return false;
    return mayRepeat || root.querySelectorAll(`[${attribute}="${CSS.escape(value)}"]`).length === 1;
  };
  const lookalikes = new Lookalikes([element, ...sameName]);
  const nearbyTexts = others.length > 0 ? lookalikes.textsOf(element) : rowTexts(element, name === "");
  const resembling = others.filter((other) => lookalikes.isSurroundedBy(other, nearbyTexts));
  return {
    ...info,
    ...{ text: toStoredText(info.text), origin: window.origin, look: markupHints, isHidden },
    keys: privacyModeOf(element) ? [] : keysOf(element).filter(isUnique),
    near: resembling.some((other) => isSameSet(lookalikes.textsOf(other), nearbyTexts)) ? [] : nearbyTexts,
    twins: others.length === 0 ? "none" : resembling.length > 0 ? "close" : "distinct",
  };
}
