// What a site map wants of a page: its links, forms and steadiest selectors. It reads no field's value.

import { Privacy, type PrivacyOptions } from "../../../web/mirror/capture/privacy";
import { attempt } from "../../../web/util/attempt";

const MOST = { links: 500, forms: 20, fields: 50, selectors: 50 };
const CONTROLS =
  "a[href], button, input:not([type=hidden]), select, textarea, form, [role=button], [role=tab]";
/** Frameworks turn a click on such a link into a request that changes something. */
const ACTING =
  "[download], [data-method], [data-turbo-method], [data-confirm], [data-turbo-confirm], [hx-post], [hx-delete]";
const HOOKS = [
  ["data-testid", "test-id", "high"],
  ["id", "unique-id", "high"],
  ["aria-label", "aria-label", "medium"],
] as const;
/** Ids that a framework makes anew for each build or load. */
const GENERATED = /[:«]|\d{3}|^(ember|react|radix|mui|headlessui)/i;

export interface Survey {
  url: string;
  status: number;
  title: string;
  elementCount: number;
  links: { url: string; label: string; isMenu: boolean; acts: boolean }[];
  forms: { action: string; fields: string[] }[];
  selectors: { selector: string; elementType: string; purpose: string; reliability: string }[];
}

function selectorOf(element: Element): Survey["selectors"] {
  for (const [name, purpose, reliability] of HOOKS) {
    const value = element.getAttribute(name);
    if (!value || value.length > 80 || (name === "id" && GENERATED.test(value))) continue;
    const selector = name === "id" ? `#${CSS.escape(value)}` : `[${name}=${JSON.stringify(value)}]`;
    if (attempt(() => document.querySelectorAll(selector).length) === 1)
      return [{ selector, elementType: element.localName, purpose, reliability }];
  }
  return [];
}

export function survey(options: PrivacyOptions): Survey {
  const { selector: hidden } = new Privacy(options);
  const all = <T extends Element>(selector: string, root: ParentNode = document) =>
    [...root.querySelectorAll<T>(selector)].filter((element) => !hidden || !element.closest(hidden));
  const labelOf = (link: HTMLElement) =>
    hidden && link.querySelector(hidden)
      ? ""
      : link.textContent?.trim() || link.ariaLabel || link.title || link.querySelector("img")?.alt || "";
  const urlOf = (text: string | null) => attempt(() => new URL(text ?? "", document.baseURI).href) ?? "";
  const controls = all(CONTROLS);
  return {
    url: location.href,
    status:
      (performance.getEntriesByType("navigation")[0] as PerformanceNavigationTiming | undefined)
        ?.responseStatus ?? 0,
    title: document.title,
    elementCount: controls.length,
    links: all<HTMLElement>("a[href]")
      .slice(0, MOST.links)
      .map((link) => ({
        url: urlOf(link.getAttribute("href")),
        label: labelOf(link),
        isMenu: link.closest("nav, header, [role=navigation]") !== null,
        acts: link.matches(ACTING),
      })),
    forms: all("form")
      .slice(0, MOST.forms)
      .map((form) => ({
        action: urlOf(form.getAttribute("action")),
        fields: all<HTMLInputElement>("input:not([type=hidden], [type=submit]), select, textarea", form)
          .map((field) => field.name || field.id || field.type)
          .slice(0, MOST.fields),
      })),
    selectors: controls
      .slice(0, 10 * MOST.selectors)
      .flatMap(selectorOf)
      .slice(0, MOST.selectors),
  };
}

export const countMatches = (selectors: string[]): number =>
  selectors.filter((selector) => attempt(() => document.querySelector(selector))).length;
