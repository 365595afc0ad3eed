// Serialises parts of the model as stock markup, and records what a stock viewer then has.
//
// What HTML cannot express, or a frame cannot hold, is left out with a marker in its place, to be sent by an
// `add` of its own.
import type { AppearanceConverter } from "./appearance";
import { DOCUMENT, type ModelNode, SHADOW, TEXT } from "./model";
import { CHILDLESS, holdsText, isForeign, OMITTED, parsesInPlace, tagOf } from "./nesting";
import {
  type DocumentMarkup,
  type FrameMarkup,
  HTML_INTEGRATION_POINTS,
  type Markup,
  type Nid,
  type ShadowMarkup,
  type StyleScope,
  type StyleSource,
  VOID_TAGS,
} from "./wire";

/** Deeper elements are deferred: a parser stops nesting at 512, and this recursion needs a bound too. */
const MAX_DEPTH = 200;
const MAX_TEXT_CHARS = 250_000;

/** What was sent of a node. Text has a `nid` only when it was sent in a wrapper. */
interface SentNode {
  nid?: Nid;
  attributes?: Map<string, string>;
  /** Set for a child of body that was appended later, and so is inside the tail element. */
  isInTail?: boolean;
  /** For a root, its CSS as sent. */
  sources?: string[];
}

const escapeHtml = (text: string): string =>
  text.replace(/[&<>"\r\0]/g, (char) => (char === "\0" ? "" : `&#${char.charCodeAt(0)};`));

export const textOf = (node: ModelNode): string => node.data.slice(0, MAX_TEXT_CHARS);

function bodyOf(document: ModelNode): ModelNode | undefined {
  const html = document.children.find(({ name }) => name !== TEXT);
  if (html?.name !== "html") return document;
  return html.children.find(({ name }) => name === "body" || name === "frameset");
}

export function isOmitted({ name, parent }: ModelNode): boolean {
  const outer = parent?.name ?? "";
  // Outside its own kind of parent, an SVG or MathML element draws nothing.
  const isMisplaced =
    isForeign(name) &&
    !/^(svg svg|math math)$/.test(name) &&
    (!isForeign(outer) || HTML_INTEGRATION_POINTS.test(outer));
  return OMITTED.test(name) || isMisplaced || CHILDLESS.has(tagOf(outer)) || VOID_TAGS.test(outer);
}

export class Printer {
  readonly sent = new WeakMap<ModelNode, SentNode>();
  /** The documents and shadow roots that were sent. */
  readonly roots = new Set<ModelNode>();
  /** Nodes left out so far, with their markers. One with none goes at the end of the tail element. */
  readonly deferred: { node: ModelNode; marker?: Nid }[] = [];
  /** Fields and media, whose state HTML does not carry. */
  readonly stateful = new Set<ModelNode>();
  /** The id of the tail element, body's empty last child. It takes additions, as body has no id. */
  readonly tail = "0";
  body: ModelNode | undefined;
  #lastNid = 0;
  #budget = 0;

  constructor(private readonly appearance: AppearanceConverter) {}

  /** Serialises a whole document for a snapshot, within about `budget` characters. */
  page(document: ModelNode, budget: number): DocumentMarkup {
    this.#budget = budget;
    this.body = bodyOf(document);
    const markup = this.#document(document);
    markup.html += '<fsb-tail style="display:contents"></fsb-tail>';
    markup.nodeIds.push(this.tail);
    return markup;
  }

  /** Serialises one node as the root of an `add`. Text needs a wrapper there. */
  node(node: ModelNode, budget: number): Markup {
    this.#budget = budget;
    const out = emptyMarkup();
    if (node.name !== TEXT) this.#element(node, out, []);
    else {
      this.sent.set(node, { nid: this.#assignNid(out) });
      out.html = `<fsb-text style="display:contents">${escapeHtml(textOf(node))}</fsb-text>`;
    }
    return out;
  }

  /** Serialises what an element holds: a frame, or a shadow root followed by those within it. */
  inner(owner: ModelNode, budget: number): Required<Markup> {
    this.#budget = budget;
    const out = emptyMarkup();
    this.#inner(owner, out);
    return out;
  }

  #scopeOf(root: ModelNode): StyleScope {
    const nid = root.parent && this.sent.get(root.parent)?.nid;
    if (!nid) return { kind: "document" };
    return root.name === SHADOW ? { kind: "shadow", hostNid: nid } : { kind: "frame", frameNid: nid };
  }

  source(root: ModelNode, cssText: string, order: number): StyleSource {
    const scope = this.#scopeOf(root);
    const sourceId = `${Object.values(scope).join(":")}:${order}:style`;
    return { sourceId, scope, ownerKind: "style", order, href: null, media: "", disabled: false, cssText };
  }

  #assignNid(out?: Markup): Nid {
    const nid = String(++this.#lastNid);
    out?.nodeIds.push(nid);
    return nid;
  }

  /** Returns as many of a root's sheets as the budget allows. The rest follow as mutations. */
  #sources(root: ModelNode): StyleSource[] {
    const all = this.appearance.sourcesOf(root);
    const over = all.findIndex((css) => {
      this.#budget -= css.length;
      return this.#budget < 0;
    });
    const sources = over < 0 ? all : all.slice(0, over);
    this.sent.set(root, { sources });
    this.roots.add(root);
    return sources.map((css, order) => this.source(root, css, order));
  }

  #document(document: ModelNode): DocumentMarkup & Partial<FrameMarkup> {
    const out = { ...emptyMarkup(), styleSources: this.#sources(document) };
    const body = bodyOf(document);
    const rootFields = (node: ModelNode | undefined) => {
      const attributes =
        node && node !== document ? this.appearance.attributesOf(node) : new Map<string, string>();
      const nid = document.parent && this.#assignNid();
      if (node && node !== document) this.sent.set(node, { nid, attributes });
      const { style = "", ...others } = Object.fromEntries(attributes);
      return [others, style, nid] as const;
    };
    const [htmlAttrs, htmlStyle, htmlNid] = rootFields(body === document ? undefined : body?.parent);
    const [bodyAttrs, bodyStyle, bodyNid] = rootFields(body);
    if (body) this.#children(body, out, []);
    const [scrollX, scrollY] = document.scroll ?? [0, 0];
    const fields = { htmlAttrs, htmlStyle, htmlNid, bodyAttrs, bodyStyle, bodyNid };
    return { ...out, ...fields, stylesheets: [], inlineStyles: [], scrollX, scrollY };
  }

  #inner(owner: ModelNode, out: Required<Markup>): void {
    const root = owner.inner;
    const nid = this.sent.get(owner)?.nid;
    if (!root || !nid) return;
    if (root.name === DOCUMENT) {
      out.frames.push({ ...this.#document(root), frameNid: nid, kind: "same-origin" });
      return;
    }
    const styleSources = this.#sources(root);
    const shadow: ShadowMarkup = { hostNid: nid, mode: "open", html: "", nodeIds: [], styleSources };
    out.shadowRoots.push(shadow);
    // Nested roots and frames join the outer lists, which are flat.
    const own = { ...out, html: "", nodeIds: shadow.nodeIds };
    this.#children(root, own, []);
    shadow.html = own.html;
  }

  #children(parent: ModelNode, out: Required<Markup>, open: string[]): void {
    const isAddressable = this.sent.get(parent)?.nid !== undefined;
    for (let node = parent.first; node; node = node.next) {
      this.sent.delete(node);
      if (isOmitted(node)) continue;
      const isText = node.name === TEXT;
      const fits = isText
        ? holdsText(parent.name) || !node.data.trim()
        : parsesInPlace(isForeign(node.name) ? node.name : tagOf(node.name), open);
      // An SVG element cannot be the root of an `add`.
      const isOverBudget =
        !isText && !isForeign(parent.name) && (this.#budget < 0 || open.length > MAX_DEPTH);
      if (parent === this.body && this.#budget < 0) this.deferred.push({ node });
      else if (isAddressable && (!fits || isOverBudget)) {
        out.html += "<template></template>";
        this.deferred.push({ node, marker: this.#assignNid(out) });
      } else if (isText) {
        this.sent.set(node, {});
        this.#write(out, escapeHtml(textOf(node)));
      } else if (open.length < 2 * MAX_DEPTH) this.#element(node, out, open, fits ? undefined : "span");
    }
  }

  #element(node: ModelNode, out: Required<Markup>, open: string[], tag: string = tagOf(node.name)): void {
    const attributes = this.appearance.attributesOf(node);
    this.sent.set(node, { nid: this.#assignNid(out), attributes });
    if (node.value !== undefined || node.media || node.name === "input") this.stateful.add(node);
    let start = `<${tag}`;
    for (const [name, value] of attributes) start += ` ${name}="${escapeHtml(value)}"`;
    // A parser drops the first newline in a `pre`.
    this.#write(out, tag === "pre" ? `${start}>\n` : `${start}>`);
    open.push(isForeign(node.name) ? node.name : tag);
    this.#children(node, out, open);
    open.pop();
    if (isForeign(node.name) || !VOID_TAGS.test(tag)) out.html += `</${tag}>`;
    this.#inner(node, out);
  }

  #write(out: Markup, html: string): void {
    out.html += html;
    this.#budget -= html.length;
  }
}

function emptyMarkup(): Required<Markup> {
  return { html: "", nodeIds: [], shadowRoots: [], frames: [], styleSources: [] };
}
