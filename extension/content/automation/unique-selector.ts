// Builds a CSS selector for an element.
import { localName } from "../../../web/mirror/dom";
import { attempt } from "../../../web/util/attempt";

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
