// Lists a page's links, forms and most stable selectors, for a site map. It reads no field's value.

import { Privacy, type PrivacyOptions } from "../../../../web/mirror/capture/privacy";
import { attempt } from "../../../../web/util/attempt";
import { isUnstableId } from "../../../shared/generated-ids";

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

const SIGN_IN_LABEL =
  /^\W*(log ?(in|on)|sign ?(in|on)|continue with|iniciar sesi|acceder|anmelden|se connecter|connexion|entrar|accedi|inloggen|войти|ログイン|登录|登入|로그인)(?![a-z]{3})/iu;

export type PageInventory = ReturnType<typeof takeInventory>;
export type PageMatches = ReturnType<typeof countMatches>;

/** Shows a page of this site as a signed-out visitor gets it. */
let signedOutFrame: HTMLIFrameElement | undefined;

const responseStatus = (): number =>
  (performance.getEntriesByType("navigation") as PerformanceNavigationTiming[])[0]?.responseStatus ?? 0;

function stableSelector(element: Element) {
  for (const [name, purpose, reliability] of STABLE_ATTRIBUTES) {
    const value = element.getAttribute(name);
    if (!value || value.length > 80 || (name === "id" && isUnstableId(value))) continue;
    // In a table's row, a label names that row's record.
    if (name === "aria-label" && element.closest("tbody > tr, [role=row]")) continue;
    const selector = name === "id" ? `#${CSS.escape(value)}` : `[${name}=${JSON.stringify(value)}]`;
    if (attempt(() => element.ownerDocument.querySelectorAll(selector).length) === 1)
      return [{ selector, elementType: element.localName, purpose, reliability }];
  }
  return [];
}

export function takeInventory(options: PrivacyOptions, page: Document = document, url: string = page.URL) {
  const { selector: privateSelector } = new Privacy(options);
  const queryPublic = <T extends Element>(selector: string, root: ParentNode = page) =>
    [...root.querySelectorAll<T>(selector)].filter(
      (element) => !privateSelector || !element.closest(privateSelector),
    );
  const labelOf = (link: HTMLElement) =>
    privateSelector && link.querySelector(privateSelector)
      ? ""
      : link.textContent?.trim() || link.ariaLabel || link.title || link.querySelector("img")?.alt || "";
  const base =
    attempt(() => new URL(page.querySelector("base[href]")?.getAttribute("href") ?? "", url)) ?? url;
  const urlOf = (text: string | null) => attempt(() => new URL(text ?? "", base).href) ?? "";
  const controls = queryPublic(CONTROLS);
  return {
    url,
    status: responseStatus(),
    title: page.title,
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

/** Takes the inventory of a page's source. Parsing it runs and loads nothing. */
export const takeInventoryOfHtml = (options: PrivacyOptions, source: { url: string; html: string }) =>
  takeInventory(options, new DOMParser().parseFromString(source.html, "text/html"), source.url);

/** Loads a page in an unseen `credentialless` frame, which starts with no cookies and empty storage. */
export function openSignedOutFrame(url: string): void {
  signedOutFrame?.remove();
  signedOutFrame = document.createElement("iframe");
  signedOutFrame.setAttribute("credentialless", "");
  signedOutFrame.setAttribute("sandbox", "allow-scripts allow-same-origin");
  signedOutFrame.style.cssText =
    "position:fixed;inset:0;width:100vw;height:100vh;opacity:0;pointer-events:none";
  signedOutFrame.src = url;
  document.documentElement.append(signedOutFrame);
}

/** Reads that frame. It is refused if the site forbids framing, or has sent the frame to another origin. */
export function takeSignedOutInventory(options: PrivacyOptions): PageInventory | "loading" | "refused" {
  const page = signedOutFrame?.contentDocument;
  if (!page) return "refused";
  if (page.URL === "about:blank" || page.readyState === "loading") return "loading";
  return Reflect.get(page.defaultView ?? {}, "credentialless") === true
    ? takeInventory(options, page)
    : "refused";
}

/** Counts the selectors that match something in the document, and says which page this is. */
export function countMatches(selectors: string[]) {
  const offersSignIn = (control: HTMLInputElement) =>
    control.checkVisibility() &&
    (control.matches("[autocomplete~=username]") ||
      (control.type === "password" && document.querySelectorAll("[type=password]").length === 1) ||
      SIGN_IN_LABEL.test(control.type === "submit" && control.value ? control.value : control.textContent));
  return {
    url: location.href,
    status: responseStatus(),
    title: document.title,
    matched: selectors.filter((selector) => attempt(() => document.querySelector(selector))).length,
    offersSignIn: [...document.querySelectorAll<HTMLInputElement>("a, button, input")].some(offersSignIn),
  };
}
