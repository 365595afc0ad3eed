// Writes parts of the model as stock markup, and remembers what a stock viewer then holds.
//
// What HTML cannot express, or a frame cannot hold, is left out with a marker in its place, to be
// sent by an `add` of its own.
import type { Looks } from "./looks";
import { DOCUMENT, type ModelNode, SHADOW, TEXT } from "./model";
import { CHILDLESS, holdsText, isForeign, OMITTED, parsesInPlace, tagOf } from "./nesting";
import {
  type DocumentMarkup,
  type FrameMarkup,
  HOLDS_HTML,
  type Markup,
  type Nid,
  type ShadowMarkup,
  type StyleScope,
  type StyleSource,
  VOID,
} from "./wire";

/** A parser stops nesting at 512, and so would our own recursion at some point. */
const MAX_DEPTH = 200;
const MAX_TEXT_CHARS = 250_000;

/** What the viewer has of a node. Text has a `nid` only when it was sent in a wrapper. */
export interface Held {
  nid?: Nid;
  attributes?: Map<string, string>;
  /** A child of body that was appended later, and so sits in the tail. */
  isInTail?: boolean;
  /** For a root, its CSS as sent. */
  sources?: string[];
}

const escapeHtml = (text: string): string =>
  text.replace(/[&<>"\r\0]/g, (char) => (char === "\0" ? "" : `&#${char.charCodeAt(0)};`));

export const textOf = (node: ModelNode): string => node.data.slice(0, MAX_TEXT_CHARS);

export function bodyOf(document: ModelNode): ModelNode | undefined {
  const html = document.children.find(({ name }) => name !== TEXT);
  if (html?.name !== "html") return document;
  return html.children.find(({ name }) => name === "body" || name === "frameset");
}

export function isOmitted({ name, parent }: ModelNode): boolean {
  const outer = parent?.name ?? "";
  // Outside its own kind of parent, an SVG or MathML element draws nothing.
  const isStray =
    isForeign(name) && !/^(svg svg|math math)$/.test(name) && (!isForeign(outer) || HOLDS_HTML.test(outer));
  return OMITTED.test(name) || isStray || CHILDLESS.has(tagOf(outer)) || VOID.test(outer);
}

export class Printer {
  readonly held = new WeakMap<ModelNode, Held>();
  /** Documents and shadow roots that the viewer has. */
  readonly roots = new Set<ModelNode>();
  /** Left out so far. Without a marker, it goes at the end of the tail. */
  readonly deferred: { node: ModelNode; marker?: Nid }[] = [];
  /** Fields and media, whose state HTML does not carry. */
  readonly stateful = new Set<ModelNode>();
  /** Body has no id, so an empty last child receives what is appended to it. */
  readonly tail = "0";
  body: ModelNode | undefined;
  readonly #looks: Looks;
  #lastNid = 0;
  #budget = 0;

  constructor(looks: Looks) {
    this.#looks = looks;
  }

  page(document: ModelNode, budget: number): DocumentMarkup {
    this.#budget = budget;
    this.body = bodyOf(document);
    const markup = this.#document(document);
    markup.html += '<fsb-tail style="display:contents"></fsb-tail>';
    markup.nodeIds.push(this.tail);
    return markup;
  }

  /** One node, as the root of an `add`. Text needs a wrapper there. */
  node(node: ModelNode, budget: number): Markup {
    this.#budget = budget;
    const out = blank();
    if (node.name !== TEXT) this.#element(node, out, []);
    else {
      this.held.set(node, { nid: this.#count(out) });
      out.html = `<fsb-text style="display:contents">${escapeHtml(textOf(node))}</fsb-text>`;
    }
    return out;
  }

  /** What an element holds: a frame, or a shadow root followed by those within it. */
  inner(holder: ModelNode, budget: number): Required<Markup> {
    this.#budget = budget;
    const out = blank();
    this.#inner(holder, out);
    return out;
  }

  scopeOf(root: ModelNode): StyleScope {
    const nid = root.parent && this.held.get(root.parent)?.nid;
    if (!nid) return { kind: "document" };
    return root.name === SHADOW ? { kind: "shadow", hostNid: nid } : { kind: "frame", frameNid: nid };
  }

  source(root: ModelNode, cssText: string, order: number): StyleSource {
    const scope = this.scopeOf(root);
    const sourceId = `${Object.values(scope).join(":")}:${order}:style`;
    return { sourceId, scope, ownerKind: "style", order, href: null, media: "", disabled: false, cssText };
  }

  #count(out?: Markup): Nid {
    const nid = String(++this.#lastNid);
    out?.nodeIds.push(nid);
    return nid;
  }

  /** As many of a root's sheets as the budget allows. The rest follow as changes. */
  #sources(root: ModelNode): StyleSource[] {
    const all = this.#looks.sourcesOf(root);
    const over = all.findIndex((css) => {
      this.#budget -= css.length;
      return this.#budget < 0;
    });
    const sources = over < 0 ? all : all.slice(0, over);
    this.held.set(root, { sources });
    this.roots.add(root);
    return sources.map((css, order) => this.source(root, css, order));
  }

  #document(document: ModelNode): DocumentMarkup & Partial<FrameMarkup> {
    const out = { ...blank(), styleSources: this.#sources(document) };
    const body = bodyOf(document);
    const shell = (node: ModelNode | undefined) => {
      const attributes =
        node && node !== document ? this.#looks.attributesOf(node) : new Map<string, string>();
      const nid = document.parent && this.#count();
      if (node && node !== document) this.held.set(node, { nid, attributes });
      const { style = "", ...others } = Object.fromEntries(attributes);
      return [others, style, nid] as const;
    };
    const [htmlAttrs, htmlStyle, htmlNid] = shell(body === document ? undefined : body?.parent);
    const [bodyAttrs, bodyStyle, bodyNid] = shell(body);
    if (body) this.#children(body, out, []);
    const [scrollX, scrollY] = document.scroll ?? [0, 0];
    const shells = { htmlAttrs, htmlStyle, htmlNid, bodyAttrs, bodyStyle, bodyNid };
    return { ...out, ...shells, stylesheets: [], inlineStyles: [], scrollX, scrollY };
  }

  #inner(holder: ModelNode, out: Required<Markup>): void {
    const root = holder.inner;
    const nid = this.held.get(holder)?.nid;
    if (!root || !nid) return;
    if (root.name === DOCUMENT) {
      out.frames.push({ ...this.#document(root), frameNid: nid, kind: "same-origin" });
      return;
    }
    const shadow: ShadowMarkup = {
      hostNid: nid,
      mode: "open",
      html: "",
      nodeIds: [],
      styleSources: this.#sources(root),
    };
    out.shadowRoots.push(shadow);
    // Nested roots and frames join the outer lists, which are flat.
    const own = { ...out, html: "", nodeIds: shadow.nodeIds };
    this.#children(root, own, []);
    shadow.html = own.html;
  }

  #children(parent: ModelNode, out: Required<Markup>, open: string[]): void {
    const isAddressable = this.held.get(parent)?.nid !== undefined;
    for (let node = parent.first; node; node = node.next) {
      this.held.delete(node);
      if (isOmitted(node)) continue;
      const isText = node.name === TEXT;
      const fits = isText
        ? holdsText(parent.name) || !node.data.trim()
        : parsesInPlace(isForeign(node.name) ? node.name : tagOf(node.name), open);
      // An SVG element cannot be the root of an `add`.
      const isDue = !isText && !isForeign(parent.name) && (this.#budget < 0 || open.length > MAX_DEPTH);
      if (parent === this.body && this.#budget < 0) this.deferred.push({ node });
      else if (isAddressable && (!fits || isDue)) {
        out.html += "<template></template>";
        this.deferred.push({ node, marker: this.#count(out) });
      } else if (isText) {
        this.held.set(node, {});
        this.#write(out, escapeHtml(textOf(node)));
      } else if (open.length < 2 * MAX_DEPTH) this.#element(node, out, open, fits ? undefined : "span");
    }
  }

  #element(node: ModelNode, out: Required<Markup>, open: string[], tag: string = tagOf(node.name)): void {
    const attributes = this.#looks.attributesOf(node);
    this.held.set(node, { nid: this.#count(out), attributes });
    if (node.value !== undefined || node.media || node.name === "input") this.stateful.add(node);
    let start = `<${tag}`;
    for (const [name, value] of attributes) start += ` ${name}="${escapeHtml(value)}"`;
    // A parser drops the first newline in a `pre`.
    this.#write(out, tag === "pre" ? `${start}>\n` : `${start}>`);
    open.push(isForeign(node.name) ? node.name : tag);
    this.#children(node, out, open);
    open.pop();
    if (isForeign(node.name) || !VOID.test(tag)) out.html += `</${tag}>`;
    this.#inner(node, out);
  }

  #write(out: Markup, html: string): void {
    out.html += html;
    this.#budget -= html.length;
  }
}

function blank(): Required<Markup> {
  return { html: "", nodeIds: [], shadowRoots: [], frames: [], styleSources: [] };
}
