// Writes a control as a snapshot shows it, as in `slider "Volume" = "30" range=0..100`.
/// <reference lib="esnext.collection" />
import { localName, matches } from "../../../../web/mirror/dom";
import { toLine } from "../../../../web/util/text";
import {
  attributeOf,
  fieldValue,
  flagsOf,
  isChecked,
  labelOf,
  MENU_BUTTONS,
  nameOf,
  roleOf,
  safeLineOf,
} from "../elements/describe-element";
import { CODE_INPUTS, editorTextOf } from "../elements/editor-text";
import { hidePrivateText, privacyModeOf, safeTruncate } from "../elements/privacy";
import { Diagrams } from "./diagrams";
import { Hints } from "./hints";
import type { Control } from "./lines";

export const MAX_NAME_CHARS = 60;
/** A checkbox's label that is longer than this, and that more rows than this share, is an instruction. */
const MAX_SHARED_LABEL_CHARS = 30;
const MAX_ROWS_WITH_LABEL = 4;
const MAX_OPTIONS = 30;
const MAX_VALUE_CHARS = 80;
const MAX_MULTILINE_CHARS = 600;
const MAX_PICTURE_CHARS = 200;
const RANGES =
  "input[type=range],progress,meter,[role=slider],[role=spinbutton],[role=progressbar],[role=meter]";
const DRAWN_VALUES = `input:not([type=image],[type=hidden]),textarea,select,progress,meter,[aria-valuenow],${CODE_INPUTS}`;

/** Backticks mark controls, so a page's own text must not contain any. */
const quote = (text: string, maxLength: number): string =>
  JSON.stringify(safeTruncate(text, maxLength).replaceAll("`", "'"));
/** A value may be code, so its backticks are escaped, not replaced. */
const quoteValue = (text: string, maxLength: number): string =>
  JSON.stringify(safeTruncate(text, maxLength)).replaceAll("`", "\\u0060");

/** Returns where a link leads, unless that is a script, or only an id in this page that adds nothing to its name. */
function hrefOf(element: Element, name: string): string {
  const href = attributeOf(element, "href") ?? "";
  return /^(#?$|javascript:)/i.test(href) || (name && /^#[\w-]+$/.test(href))
    ? ""
    : href.replace(`${location.origin}/`, "/");
}

/** Returns the alternative text of a picture or an icon, or "" for any other element. */
export function pictureTextOf(element: Element): string {
  if (!/^(img|svg)$/.test(localName(element)) && element.getAttribute("role") !== "img") return "";
  const title = element.querySelector(":scope>title")?.textContent;
  const text = element.getAttribute("alt") || element.getAttribute("aria-label") || title;
  return text ? safeTruncate(hidePrivateText(toLine(text), element), MAX_PICTURE_CHARS) : "";
}

/** Returns what a field shows, for a page's plain text. Undefined for any other element. */
export function drawnValueOf(element: Element): string | undefined {
  if (matches(element, "input:is([type=checkbox],[type=radio])")) return isChecked(element) ? "[x]" : "[ ]";
  if (!matches(element, DRAWN_VALUES)) return undefined;
  const partial = editorTextOf(element)?.partial;
  return `${fieldValue(element) ?? nameOf(element)}${partial ? `\n[The editor draws only ${partial}]` : ""}`;
}

function rangeOf(element: Element): string {
  if (!matches(element, RANGES) || privacyModeOf(element)) return "";
  const isBounded = !matches(element, "[role=spinbutton]");
  const limit = (name: string, usual: number) => {
    const stated = element.getAttribute(`aria-value${name}`) ?? element.getAttribute(name);
    if (stated && Number.isFinite(Number(stated))) return Number(stated);
    return isBounded ? usual : "";
  };
  const range = `${limit("min", 0)}..${limit("max", matches(element, "progress,meter") ? 1 : 100)}`;
  return range === ".." ? "" : `range=${range}`;
}

function optionsOf(select: HTMLSelectElement): string {
  const labels = [...select.options]
    .slice(0, MAX_OPTIONS)
    .map(({ label }) => quote(hidePrivateText(label, select), MAX_VALUE_CHARS));
  return `options=[${labels}${select.length > MAX_OPTIONS ? `,… ${select.length} in all` : ""}]`;
}

function nameOfControl({ element, kind, showsContent }: Control): string {
  if (showsContent && !matches(element, "[aria-label],[aria-labelledby]")) return "";
  // A cell's label may describe it in place of giving its content.
  if (kind === "cell" && !showsContent) return safeLineOf(element) || nameOf(element);
  const isNamedByText = kind !== "control" || matches(element, MENU_BUTTONS);
  const name = nameOf(element) || (isNamedByText ? labelOf(element) : "");
  if (name || showsContent) return name;
  return toLine(attributeOf(element, "data-tooltip-content") ?? attributeOf(element, "data-title") ?? "");
}

/** Returns the text that a control shows although its name lacks it, such as a count or the current choice. */
function textBesideName({ element, kind, showsContent }: Control, name: string): string {
  if (showsContent || kind === "cell" || matches(element, "input,select,textarea,canvas,video,audio"))
    return "";
  const hasLabel = !!(element as HTMLButtonElement).labels?.length;
  if (name && !hasLabel && !matches(element, "[aria-label],[aria-labelledby]")) return "";
  const text = element.textContent.trim() && safeLineOf(element);
  const isTelling = !name || hasLabel || /\d/.test(text) || matches(element, "[aria-haspopup]");
  return isTelling && !name.toLowerCase().includes(text.toLowerCase()) ? text : "";
}

/** Describes the controls of one snapshot. It caches, so it must not be kept. */
export class ControlDescriber {
  readonly #hints = new Hints();
  readonly #diagrams: Diagrams;
  #byLabel: Map<string | null, Control[]> | undefined;

  constructor(readonly controls: Control[]) {
    this.#diagrams = new Diagrams(controls);
  }

  describe(control: Control): string {
    const { element, kind, showsContent } = control;
    if (kind === "clipped") return "clipped [get_text reads the rest]";
    const role = /^(control|cell|grid)$/.test(kind) ? roleOf(element) : "";
    const isInstruction = this.#hasInstructionAsName(element);
    const name = isInstruction ? "" : nameOfControl(control);
    const isWrapper = showsContent && matches(element, ":not([role=listbox],[aria-valuenow])");
    const value = isWrapper ? "" : (fieldValue(element) ?? textBesideName(control, name));
    const [href, editor] = [hrefOf(element, name), editorTextOf(element)];
    const needsHint =
      !name &&
      !isInstruction &&
      !editor &&
      !/^(cell|row|grid|scrollable)$/.test(kind) &&
      !(showsContent && element.textContent.trim());
    const maxValue = /^(input|select)$/.test(localName(element)) ? MAX_VALUE_CHARS : MAX_MULTILINE_CHARS;
    const ends = needsHint ? (control.ends ?? this.#diagrams.endsOf(element)) : undefined;
    const hint = needsHint && !ends ? this.#hints.of(element, role) : "";
    const isHrefInHint = href.startsWith("#") && hint.includes(href.split(/[#-]/).at(-1) || href);
    const words = [
      role || kind,
      name && quote(name, MAX_NAME_CHARS),
      ends && `from=${quote(ends[0], MAX_NAME_CHARS)} to=${quote(ends[1], MAX_NAME_CHARS)}`,
      hint && `[hint:${hint}]`,
      ...flagsOf(element).map((flag) => `[${flag}]`),
      kind === "grid" && element.scrollHeight > element.clientHeight + 4 && "[scrollable]",
      editor?.partial && `[draws only ${editor.partial}]`,
      value && `= ${quoteValue(value, maxValue)}`,
      rangeOf(element),
      href && !isHrefInHint && `href=${quote(href, MAX_NAME_CHARS)}`,
      element instanceof HTMLSelectElement && optionsOf(element),
    ];
    return words.filter(Boolean).join(" ");
  }

  /** Whether a checkbox in a grid has a label such as "Press Space to toggle the row", which tells no row apart. */
  #hasInstructionAsName(element: Element): boolean {
    const label = element.getAttribute("aria-label") ?? "";
    if (
      label.length <= MAX_SHARED_LABEL_CHARS ||
      !matches(element, "[role=gridcell] :is([type=checkbox],[role=checkbox])")
    )
      return false;
    this.#byLabel ??= Map.groupBy(this.controls, (one) => one.element.getAttribute("aria-label"));
    return (this.#byLabel.get(label)?.length ?? 0) > MAX_ROWS_WITH_LABEL;
  }
}
