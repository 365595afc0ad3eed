// The three ways to read a document: a text snapshot with refs, a list of elements, and plain text.
import { localName } from "../../../web/mirror/dom";
import { focusedIn, outOfFrame } from "../../../web/mirror/geometry";
import { shadowRootOf } from "../dom/shadow-roots";
import {
  attributeOf,
  cut,
  fieldValue,
  flagsOf,
  guarded,
  type Info,
  infoOf,
  isChecked,
  isDisabled,
  isVisible,
  nameOf,
  roleOf,
  selectorOf,
  squeeze,
} from "./describe-element";
import { find } from "./find";
import { marksOf } from "./fingerprint";
import { frameElement } from "./frames";
import { type Control, type Line, outline, REGIONS } from "./outline";
import { giveRefs, handleOf, refOf } from "./refs";

const MAX_OPTIONS = 30;
/** Room for the header, the section titles and the marks of what was left out. */
const FRAME_CHARS = 600;
const REF_CHARS = 10;
const GAP = "[…]";

/** What each frame in this document gave, by its id. */
export type Inner<T> = Record<number, T | undefined>;

const rootOf = (selector?: string): Element => (selector ? find(selector) : document.documentElement);
const quote = (text: string, most: number): string => JSON.stringify(cut(text, most).replaceAll("`", "'"));
const textOf = ({ parts }: Line): string => squeeze(parts.join(""));

function hrefOf(element: Element): string {
  const href = attributeOf(element, "href") ?? "";
  return /^(#?$|javascript:)/i.test(href) ? "" : href.replace(`${location.origin}/`, "/");
}

/** An icon or a bare field has only its markup to go by. Its rarest classes say most, as in `fa fa-trash`. */
function hintOf(element: Element, counts: Map<string, number>): string {
  const classes = [...element.classList];
  for (const name of classes)
    if (!counts.has(name)) counts.set(name, document.getElementsByClassName(name).length);
  const rarest = classes.toSorted((a, b) => (counts.get(a) ?? 0) - (counts.get(b) ?? 0)).slice(0, 2);
  const hint =
    element.getAttribute("id") ||
    element.getAttribute("name") ||
    classes.filter((name) => rarest.includes(name)).join(" ");
  return hint && `[hint:${cut(squeeze(hint), 40).replace(/[`\]]/g, "")}]`;
}

function describe({ element, kind, isOpen }: Control, classCounts: Map<string, number>): string {
  const role = roleOf(element);
  const isNamedByContent = !element.hasAttribute("aria-label") && !element.hasAttribute("aria-labelledby");
  const isPlain = kind !== "control";
  const name = isOpen && isNamedByContent ? "" : nameOf(element) || (isPlain ? infoOf(element).text : "");
  const words = [isPlain || !role ? kind : role, name && quote(name, 60)];
  if (!name && !isOpen) words.push(hintOf(element, classCounts));
  words.push(...flagsOf(element).map((flag) => `[${flag}]`));
  const [value, href] = [fieldValue(element), hrefOf(element)];
  if (value) words.push(`= ${quote(value, /^(input|select)$/.test(localName(element)) ? 40 : 400)}`);
  if (href) words.push(`href=${quote(href, 60)}`);
  if (element instanceof HTMLSelectElement) {
    const labels = [...element.options]
      .slice(0, MAX_OPTIONS)
      .map(({ label }) => quote(guarded(label, element), 40));
    words.push(`options=[${labels}${element.length > MAX_OPTIONS ? ",…" : ""}]`);
  }
  return words.filter(Boolean).join(" ");
}

function withFrames(lines: Line[], inner: Inner<string>, mark: (text: string) => string): Line[] {
  return lines.flatMap((line) =>
    line.frameId === undefined
      ? line
      : (inner[line.frameId] ? mark(inner[line.frameId] ?? "").split("\n") : []).map((row) => ({
          ...line,
          parts: [row],
        })),
  );
}

export function scrollInfo() {
  const { scrollHeight: pageHeight, clientHeight } = document.scrollingElement ?? document.documentElement;
  const atBottom = scrollY + clientHeight >= pageHeight - 1;
  return { scrollY: Math.round(scrollY), pageHeight, atTop: scrollY < 1, atBottom, hasMoreBelow: !atBottom };
}

function header(): string {
  const { scrollY, pageHeight, atTop, atBottom } = scrollInfo();
  const percent = (pixels: number, of = innerHeight) => `${Math.round((100 * pixels) / Math.max(1, of))}%`;
  const focused = focusedIn(document, shadowRootOf);
  const facts = [
    `URL: ${cut(location.href, 200)}`,
    `Scroll: ${percent(scrollY, pageHeight - innerHeight)}`,
    atTop ? "atTop" : `Above: ${percent(scrollY)} content above`,
    atBottom ? "atBottom" : `Below: ${percent(pageHeight - innerHeight - scrollY)} content below`,
    `Viewport: ${innerWidth}x${innerHeight}`,
    ...(focused && refOf(focused) ? [`Focus: ${refOf(focused)}`] : []),
  ];
  return `# ${cut(squeeze(document.title), 100)}\n> ${facts.join(" | ")}`;
}

/** Within `budget` characters, the lines nearest the viewport. `isWhole` adds the header and sections. */
export async function snapshot(
  inner: Inner<string>,
  budget: number,
  isWhole: boolean,
  selector?: string,
): Promise<string> {
  const lines = withFrames(outline(rootOf(selector), true), inner, (text) => `[frame]\n${text}\n[/frame]`);
  const rank = (line: Line) => (line.region === "Dialog" ? -1 : line.distance);
  const chosen = new Map<Line, (string | [Element, string])[]>();
  const classCounts = new Map<string, number>();
  let room = budget - (isWhole ? FRAME_CHARS : 0);
  for (const line of lines.toSorted((a, b) => rank(a) - rank(b))) {
    // A page's own text cannot pass for a control.
    const text = (part: string) => (line.frameId === undefined ? part.replaceAll("`", "'") : part);
    const parts = line.parts.map((part): string | [Element, string] =>
      typeof part === "string" ? text(part) : [part.element, describe(part, classCounts)],
    );
    room -= parts.reduce(
      (sum, part) => sum + (typeof part === "string" ? part.length : part[1].length + REF_CHARS + 2),
      2,
    );
    if (room < 0) break;
    chosen.set(line, parts);
  }
  await giveRefs(
    lines
      .flatMap((line) => chosen.get(line) ?? [])
      .flatMap((part) => (typeof part === "string" ? [] : [part[0]])),
  );

  const write = (some: Line[]) =>
    some
      .map(
        (line) =>
          chosen
            .get(line)
            ?.map((part) => (typeof part === "string" ? part : ` \`${refOf(part[0])}: ${part[1]}\` `))
            .join("") ?? GAP,
      )
      .map(squeeze)
      .filter((row, index, rows) => row !== GAP || rows[index - 1] !== GAP)
      .join("\n");
  if (!isWhole) return write(lines);
  const sections = Object.keys(REGIONS).flatMap((region) => {
    const some = lines.filter((line) => line.region === region);
    return some.length ? `## ${region}\n${write(some)}` : [];
  });
  const left = lines.length - chosen.size;
  return [
    header(),
    ...sections,
    ...(left ? [`[${left} lines left out: scroll, or pass selector or max_chars]`] : []),
  ].join("\n\n");
}

export function pageText(inner: Inner<string>, isFull: boolean, selector?: string): string {
  const lines = withFrames(outline(rootOf(selector), false), inner, (text) => text);
  return lines
    .filter(({ distance }) => isFull || distance === 0)
    .map(textOf)
    .join("\n");
}

const ATTRIBUTES = "href src name type role placeholder title alt aria-label data-testid".split(" ");

function record(element: Element, kind: string) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const inViewport = x < innerWidth && y < innerHeight && x + width > 0 && y + height > 0;
  const { tag, role, text, selector } = infoOf(element);
  const attributes = ATTRIBUTES.filter((name) => element.hasAttribute(name)).map((name) => [
    name,
    cut(attributeOf(element, name) ?? "", 200),
  ]);
  return {
    elementId: refOf(element),
    type: tag,
    text,
    value: fieldValue(element),
    id: element.getAttribute("id") ?? "",
    class: cut(element.getAttribute("class") ?? "", 200),
    position: {
      x: Math.round(x),
      y: Math.round(y),
      width: Math.round(width),
      height: Math.round(height),
      inViewport,
    },
    attributes: Object.fromEntries(attributes),
    interactionState: {
      disabled: isDisabled(element),
      checked: isChecked(element),
      focused: element.matches(":focus"),
    },
    accessibilityName: nameOf(element),
    implicitRole: role || kind,
    selectors: [selector],
  };
}
export type ElementRecord = ReturnType<typeof record>;

/** The controls, those nearest the viewport first if there are more than `most`. */
export async function elementList(
  inner: Inner<ElementRecord[]>,
  most: number,
  selector?: string,
): Promise<ElementRecord[]> {
  const lines = outline(rootOf(selector), true);
  const controlsOf = (some: Line[]) =>
    some.flatMap(({ parts }) => parts.filter((part) => typeof part !== "string"));
  const nearest = new Set(controlsOf(lines.toSorted((a, b) => a.distance - b.distance)).slice(0, most));
  const controls = controlsOf(lines).filter((control) => nearest.has(control));
  await giveRefs(controls.map(({ element }) => element));
  const framed = lines.flatMap(({ frameId, distance }) =>
    (inner[frameId ?? -1] ?? []).map((one) => {
      const [x, y] = outOfFrame(frameElement(frameId ?? -1), [one.position.x, one.position.y]).map(
        Math.round,
      ) as [number, number];
      return {
        ...one,
        position: { ...one.position, x, y, inViewport: one.position.inViewport && distance === 0 },
      };
    }),
  );
  return [...controls.map(({ element, kind }) => record(element, kind)), ...framed].slice(0, most);
}

const CAPTCHAS =
  "iframe:is([src*='recaptcha'],[src*='hcaptcha'],[src*='challenges.cloudflare'],[src*='arkoselabs'],[title*='captcha' i]):not([src*='size=invisible']),.g-recaptcha:not(button),.h-captcha,.cf-turnstile";

export function pageFacts() {
  const { url, captchaPresent, hasLogin } = walls();
  const headings = shown("h1,h2,h3")
    .slice(0, 30)
    .map((heading) => infoOf(heading).text);
  const forms = shown("form").slice(0, 30).map(selectorOf);
  return {
    url,
    title: document.title,
    htmlContext: { language: document.documentElement.lang, headings, forms },
    pageContext: {
      readyState: document.readyState,
      hasDialog: shown(REGIONS.Dialog).length > 0,
      hasLogin,
    },
    viewport: { width: innerWidth, height: innerHeight },
    scrollInfo: scrollInfo(),
    captchaPresent,
  };
}

const shown = (selector: string) => [...document.querySelectorAll(selector)].filter(isVisible);

/** What may need a person. */
export const walls = () => ({
  url: location.href,
  captchaPresent: shown(CAPTCHAS).length > 0,
  hasLogin: shown("input[type=password]").length > 0,
});

/** Finds an element for later calls. */
export function locate(selector: string, preferVisible = false) {
  const element = find(selector, preferVisible);
  const { x, y, width, height } = element.getBoundingClientRect();
  return {
    handle: handleOf(element),
    marks: marksOf(element),
    isVisible: isVisible(element),
    box: { x, y, width, height },
  };
}

export function readText(selector: string): { text: string; value?: string } {
  const element = find(selector);
  const value = element instanceof HTMLSelectElement ? guarded(element.value, element) : fieldValue(element);
  const isRead = isVisible(element) && !element.matches("select,input,textarea");
  const text = isRead
    ? outline(element, false).map(textOf).join("\n")
    : (fieldValue(element) ?? guarded(element.textContent.trim(), element));
  return { text: cut(text, 50_000), value };
}

export const readAttribute = (selector: string, name: string): string | null =>
  attributeOf(find(selector), name);

export const describeElement = (selector: string): Info => infoOf(find(selector));
