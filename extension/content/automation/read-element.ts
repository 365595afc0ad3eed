// Reads one element: its text, an attribute, its description or its fingerprint.

import type { ElementInfo } from "../../shared/element-fingerprint";
import { attributeOf, fieldValue, infoOf, isVisible } from "./describe-element";
import { find } from "./find";
import { fingerprintOf } from "./fingerprint";
import { lineText, outline } from "./outline";
import { hidePrivateText, safeTruncate } from "./privacy";
import { handleOf } from "./refs";

/** Finds an element, and returns a handle for later calls with its fingerprint and box. */
export function locate(selector: string, preferVisible = false) {
  const element = find(selector, preferVisible);
  const { x, y, width, height } = element.getBoundingClientRect();
  return {
    handle: handleOf(element),
    fingerprint: fingerprintOf(element),
    isVisible: isVisible(element),
    box: { x, y, width, height },
  };
}

/** Returns an element's text, and its value if it is a field. */
export function readText(selector: string): { text: string; value?: string } {
  const element = find(selector);
  const value =
    element instanceof HTMLSelectElement ? hidePrivateText(element.value, element) : fieldValue(element);
  const isRead = isVisible(element) && !element.matches("select,input,textarea");
  const text = isRead
    ? outline(element, false).map(lineText).join("\n")
    : (fieldValue(element) ?? hidePrivateText(element.textContent.trim(), element));
  return { text: safeTruncate(text, 50_000), value };
}

export const readAttribute = (selector: string, name: string): string | null =>
  attributeOf(find(selector), name);

export const describeElement = (selector: string): ElementInfo => infoOf(find(selector));
