// Lists a page's links, forms and most stable selectors, for a site map. It reads no field's value.

import { Privacy, type PrivacyOptions } from "../../../web/mirror/capture/privacy";
import { attempt } from "../../../web/util/attempt";

const MAX_LINKS = 500;
const MAX_FORMS = 20;
const MAX_FORM_FIELDS = 50;
const MAX_SELECTORS = 50;
const CONTROLS =
  "a[href], button, input:not([type=hidden]), select, textarea, form, [role=button], [role=tab]";
const FIELDS = "input:not([type=hidden], [type=submit]), select, textarea";
/** Links whose click a framework turns into a request that changes something. */
const SIDE_EFFECT_LINKS =
  "[download], [data-method], [data-turbo-method], [data-confirm], [data-turbo-confirm], [hx-post], [hx-delete]";
const STABLE_ATTRIBUTES = [
  ["data-testid", "test-id", "high"],
  ["id", "unique-id", "high"],
  ["aria-label", "aria-label", "medium"],
] as const;
/** Ids that a framework generates again for each build or load. */
const GENERATED_ID = /[:«]|\d{3}|^(ember|react|radix|mui|headlessui)/i;

export type PageInventory = ReturnType<typeof takeInventory>;

function stableSelector(element: Element) {
  for (const [name, purpose, reliability] of STABLE_ATTRIBUTES) {
    const value = element.getAttribute(name);
    if (!value || value.length > 80 || (name === "id" && GENERATED_ID.test(value))) continue;
    const selector = name === "id" ? `#${CSS.escape(value)}` : `[${name}=${JSON.stringify(value)}]`;
    if (attempt(() => document.querySelectorAll(selector).length) === 1)
      return [{ selector, elementType: element.localName, purpose, reliability }];
  }
  return [];
}

export function takeInventory(options: PrivacyOptions) {
  const { selector: privateSelector } = new Privacy(options);
  const queryPublic = <T extends Element>(selector: string, root: ParentNode = document) =>
    [...root.querySelectorAll<T>(selector)].filter(
      (element) => !privateSelector || !element.closest(privateSelector),
    );
  const labelOf = (link: HTMLElement) =>
    privateSelector && link.querySelector(privateSelector)
      ? ""
      : link.textContent?.trim() || link.ariaLabel || link.title || link.querySelector("img")?.alt || "";
  const urlOf = (text: string | null) => attempt(() => new URL(text ?? "", document.baseURI).href) ?? "";
  const controls = queryPublic(CONTROLS);
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return {
    url: location.href,
    status: navigation?.responseStatus ?? 0,
    title: document.title,
    elementCount: controls.length,
    links: queryPublic<HTMLElement>("a[href]")
      .slice(0, MAX_LINKS)
      .map((link) => ({
        url: urlOf(link.getAttribute("href")),
        label: labelOf(link),
        isMenu: link.closest("nav, header, [role=navigation]") !== null,
        hasSideEffect: link.matches(SIDE_EFFECT_LINKS),
      })),
    forms: queryPublic("form")
      .slice(0, MAX_FORMS)
      .map((form) => ({
        action: urlOf(form.getAttribute("action")),
        fields: queryPublic<HTMLInputElement>(FIELDS, form)
          .map((field) => field.name || field.id || field.type)
          .slice(0, MAX_FORM_FIELDS),
      })),
    selectors: controls
      .slice(0, 10 * MAX_SELECTORS)
      .flatMap(stableSelector)
      .slice(0, MAX_SELECTORS),
  };
}

/** Counts the selectors that match something in the document. */
export const countMatches = (selectors: string[]): number =>
  selectors.filter((selector) => attempt(() => document.querySelector(selector))).length;
