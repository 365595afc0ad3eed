// Builds a CSS selector for an element.
import { localName, matches } from "../../../../web/mirror/dom";
import { attempt } from "../../../../web/util/attempt";
import { isGeneratedId } from "../../../shared/generated-ids";
import { assignRefs, refOf } from "./refs";

export const MAX_SELECTOR_CHARS = 32;

/** Returns a selector that matches this element and no other. `>>>` steps into a shadow root. */
export function selectorOf(element: Element): string {
  const root = element.getRootNode() as Document | ShadowRoot;
  const isUnique = (selector: string) => root.querySelectorAll(selector).length === 1;
  const steps: string[] = [];
  for (let at: Element | null = element; at; at = at.parentElement) {
    const [name, id] = [localName(at), at.getAttribute("id")];
    const tag = CSS.escape(name);
    const own = id ? [`#${CSS.escape(id)}`] : [];
    for (const attribute of ["data-testid", "name"]) {
      const value = at.getAttribute(attribute);
      if (value) own.push(`${tag}[${attribute}=${JSON.stringify(value)}]`);
    }
    const anchor = /^(body|html)$/.test(tag) ? tag : own.find((one) => attempt(() => isUnique(one)));
    const sameTag = [...(at.parentNode?.children ?? [])].filter((one) => localName(one) === name);
    steps.unshift(anchor ?? (sameTag.length > 1 ? `${tag}:nth-of-type(${sameTag.indexOf(at) + 1})` : tag));
    if (anchor) break;
  }
  return root instanceof ShadowRoot ? `${selectorOf(root.host)} >>> ${steps.join(">")}` : steps.join(">");
}

/** Returns a short selector: the element's id or name, or else a ref. In a frame only a ref is unambiguous. */
export async function shortSelectorOf(element: Element): Promise<string> {
  const css = window === top && matches(element, "[id],[name],html,body") ? selectorOf(element) : "";
  if (
    css &&
    css.length <= MAX_SELECTOR_CHARS &&
    !css.includes(">") &&
    !isGeneratedId(element.getAttribute("id") ?? "")
  )
    return css;
  await assignRefs([element]);
  return refOf(element) ?? "";
}
