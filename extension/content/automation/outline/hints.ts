// Finds a few words for a control that has no name, in its id, its icon or its classes.
import { matches } from "../../../../web/mirror/dom";
import { toLine } from "../../../../web/util/text";
import { isGeneratedId } from "../../../shared/generated-ids";
import { safeTruncate } from "../elements/privacy";

const MAX_HINT_CHARS = 40;
const MAX_WHOLE_HINT_CHARS = 22;
/** A word that starts the classes of this many elements is the prefix of the page's library. */
const MIN_PREFIX_USES = 30;
const ICON_CLASS =
  /^(fa|bi|mdi|icon|octicon|codicon|glyphicon|lucide|ag-icon)-(?!(solid|regular|fw|lg|sm|\dx)$)/;

function iconOf(element: Element): string | undefined {
  return [...element.querySelectorAll("i,svg,span")]
    .slice(0, 5)
    .filter((one) => one.checkVisibility())
    .flatMap(
      (one) =>
        one.getAttribute("data-icon") ??
        one.getAttribute("data-testid")?.match(/^\w+Icon$/)?.[0] ??
        [...one.classList].find((name) => ICON_CLASS.test(name)) ??
        [],
    )[0];
}

/** Finds the hints of one snapshot. It caches, so it must not be kept. */
export class Hints {
  readonly #counts = new Map<string, number>();

  /** Returns an element's id, name, icon or rarest classes, as in `fa-trash`, or "" if it has none. */
  of(element: Element, role: string): string {
    const id = element.getAttribute("id") ?? "";
    const hint =
      (!isGeneratedId(id) && id) ||
      element.getAttribute("name") ||
      iconOf(element) ||
      this.#classesOf(element);
    return safeTruncate(toLine(this.#shorten(hint, role)), MAX_HINT_CHARS).replace(/[`\]]/g, "");
  }

  #countOf(key: string, find: () => ArrayLike<Element>): number {
    if (!this.#counts.has(key)) this.#counts.set(key, find().length);
    return this.#counts.get(key) ?? 0;
  }

  #classesOf(element: Element): string {
    // A shape that is alone in its group has its meaning from the group.
    const group =
      element instanceof SVGElement && matches(element, "g>:only-child") ? element.parentElement : null;
    const all = [...element.classList, ...(group?.classList ?? [])];
    // `port-output` says all that `port` does.
    const classes = all.filter((name) => !all.some((other) => other.startsWith(`${name}-`)));
    const uses = (name: string) => this.#countOf(name, () => document.getElementsByClassName(name));
    const rarest = classes.toSorted((a, b) => uses(a) - uses(b)).slice(0, 2);
    const both = classes.filter((name) => rarest.includes(name)).join(" ");
    return both.length > 30 ? (rarest[0] ?? "") : both;
  }

  /** Cuts the prefixes of a library from a long name. A field keeps more, since its name is all that tells it apart. */
  #shorten(hint: string, role: string): string {
    const [prefix, ...words] =
      /^\w+(-[a-z]+){3,}$/i.test(hint) && !ICON_CLASS.test(hint) ? hint.split("-") : [];
    const users = () => document.querySelectorAll(`[class^="${prefix}-"]`);
    if (prefix && this.#countOf(`${prefix} `, users) >= MIN_PREFIX_USES)
      return [...new Set(words)]
        .filter((word) => word !== role)
        .slice(role.endsWith("box") ? -3 : -2)
        .join("-");
    return hint.length > MAX_WHOLE_HINT_CHARS ? hint.replace(/^[\w-]+((?:-[a-z]+){3})$/i, "…$1") : hint;
  }
}
