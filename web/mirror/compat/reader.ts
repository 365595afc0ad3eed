// Turns a stock source's snapshots and mutations into ops, and applies them to a mirror at once. The stock
// protocol names only elements, so the mirror's own tree says where text and siblings are.
import { isElement, localName, parentNode, previousSibling } from "../dom";
import { CLOSE, NAMESPACES, Op, TOP_STREAM, type Token } from "../protocol/ops";
import { SVG_URL_ATTRIBUTE } from "../viewer/elements";
import type { Mirror } from "../viewer/mirror";
import { resolveUrl, sanitizeCss } from "./css-sanitizer";
import { type ParsedElement, parse } from "./parse";
import { importRule, ScopeStyles } from "./reader-styles";
import type {
  DocumentMarkup,
  FrameMarkup,
  Markup,
  MediaSync,
  Mutation,
  Nid,
  ShadowMarkup,
  Snapshot,
  StyleScope,
  ValueMutation,
} from "./wire";

/** Frames and shadow roots nested deeper than this stay empty. */
const MAX_NESTING = 32;
const TRUNCATED = "data-phantomstream-truncated";
const PLACEHOLDER_STYLE =
  "margin:0;height:100vh;display:grid;place-items:center;font:13px system-ui;color:#575f6b;background:#e8eaed";

/** What is known of an element. It outlasts a move, in which a stock source sends only the element's HTML. */
interface ElementRecord {
  id: number;
  value?: ValueMutation;
  shadow?: ShadowMarkup;
  styles?: ScopeStyles;
  /** The id of its shadow root in the mirror, while it has one there. */
  root?: number;
  src?: string;
}

function element(
  name: string,
  fields: object,
  children: ParsedElement["children"],
  nid?: Nid,
): ParsedElement {
  const attributes = new Map(Object.entries(fields).map(([key, value]) => [key, String(value ?? "")]));
  return { name, attributes, children, nid: nid?.toString() };
}

export class StockReader {
  /** The placeholders for subtrees that the source cut from its snapshot, which are still to be requested. */
  readonly pendingPlaceholders: Nid[] = [];
  readonly #mirror: Mirror;
  readonly #records = new Map<Nid, ElementRecord>();
  readonly #styles: ScopeStyles;
  readonly #base: string;
  #nextId = 1;
  #pruneAt = 1000;
  #nesting = 0;

  constructor(mirror: Mirror, snapshot: Snapshot) {
    this.#mirror = mirror;
    this.#base = String(snapshot.url ?? "");
    mirror.reset();
    const { viewportWidth: width = 1920, viewportHeight: height = 1080 } = snapshot;
    this.#emit([Op.Viewport, { width, height, scrollbar: 0, dark: false }]);
    this.#styles = this.#document(0, snapshot);
    for (const state of snapshot.media ?? []) this.media(state);
    this.#emit([Op.Ready]);
  }

  nodeOf(nid: unknown): Element | undefined {
    const id = this.#records.get(String(nid))?.id;
    return id ? (this.#mirror.nodeOf({ stream: TOP_STREAM, id }) as Element | undefined) : undefined;
  }

  scroll(x: number, y: number): void {
    this.#emit([Op.Scroll, this.#idOf(this.#mirror.document), x, y]);
  }

  /**
   * Applies a playback state. Its position counts from now, as the source's clock is unknown and it reports
   * four times a second.
   */
  media({ nid, currentTime: time, paused, ended, playbackRate: rate = 1, loop }: MediaSync): void {
    const { id = 0, src = "" } = this.#records.get(String(nid)) ?? {};
    this.#emit([Op.Media, id, { src, time, at: Date.now(), paused: paused || ended === true, rate, loop }]);
  }

  /** Replaces a placeholder by the subtree that was fetched for it. */
  replacePlaceholder(nid: Nid, markup: Markup): void {
    const owner = this.nodeOf(nid);
    if (!owner?.hasAttribute(TRUNCATED)) return;
    const [parent, after] = [parentNode(owner) as Node, previousSibling(owner)];
    this.#emit([Op.Remove, [this.#idOf(owner)]]);
    this.#insert(parent, after, markup);
  }

  /** Applies a mutation. Returns false if it names an element that the mirror lacks. */
  mutate(change: Mutation): boolean {
    this.#pruneRecords();
    if (change.op === "style-source") {
      const styles = this.#stylesOf(change.scope);
      styles?.set(change.sourceId, change.action === "remove" ? undefined : change.source);
      styles?.draw();
    } else if (change.op === "shadow-root") {
      // A stock source also sends this for a host that is not in the page yet.
      this.#shadow(change, change.shadowRoots ?? []);
    } else if (change.op === "frame") {
      this.#frame({ ...change.frame, frameNid: change.frameNid });
    } else if (change.op === "add") {
      const parent = this.nodeOf(change.parentNid);
      if (!parent) return false;
      // A child of a new parent arrives twice.
      const duplicate = this.nodeOf(change.nodeIds?.[0]);
      const wanted = this.nodeOf(change.beforeNid);
      let before = wanted && parentNode(wanted) === parent && wanted !== duplicate ? wanted : undefined;
      if (duplicate && parentNode(duplicate) === parent && !before) before = duplicate;
      const after = before ? previousSibling(before) : parent.lastChild;
      this.#insert(parent, after, change, duplicate);
    } else if ("nid" in change) {
      const node = this.nodeOf(change.nid);
      if (!node) return false;
      this.#edit(node, this.#records.get(String(change.nid)) as ElementRecord, change);
    }
    return true;
  }

  #edit(node: Element, record: ElementRecord, change: Mutation): void {
    const { id } = record;
    if (change.op === "rm") this.#emit([Op.Remove, [id]]);
    if (change.op === "value") this.#value(record, change);
    if (change.op === "attr") {
      const name = String(change.attr);
      const value = change.val === null ? null : this.#attribute(name, String(change.val ?? ""));
      if (name === "src") record.src = value ?? "";
      if (name === "checked") this.#emit([Op.State, id, value === null ? "" : "checked"]);
      this.#emit([Op.Attribute, id, name === "data-ps-currentsrc" ? "src" : name, value]);
    }
    if (change.op !== "text") return;
    const text = String(change.text ?? "");
    if (localName(node) === "style") this.#emit([Op.Sheet, id, "", 0, 1, [this.#sanitizeCss(text)]]);
    else {
      this.#empty(node);
      this.#add(id, 0, [text]);
    }
  }

  #emit(op: Op): void {
    this.#mirror.apply(TOP_STREAM, op);
  }

  #idOf(node: Node | null): number {
    return (node && this.#mirror.refOf(node)?.id) ?? 0;
  }

  #empty(parent: Node): void {
    this.#emit([Op.Remove, Array.from(parent.childNodes, (child) => this.#idOf(child))]);
  }

  #sanitizeCss(css: string, base: string = this.#base): string {
    return sanitizeCss(css, base, (url) => this.#mirror.policy.filterUrl(url));
  }

  #attribute(name: string, value: string): string {
    if (/^style$/i.test(name) || SVG_URL_ATTRIBUTE.test(name)) return this.#sanitizeCss(value);
    return /^(src|poster|(xlink:)?href)$/.test(name) && this.#base ? resolveUrl(value, this.#base) : value;
  }

  #stylesOf(scope: StyleScope): ScopeStyles | undefined {
    if (scope.kind === "document") return this.#styles;
    return this.#records.get(String(scope.kind === "shadow" ? scope.hostNid : scope.frameNid))?.styles;
  }

  #pruneRecords(): void {
    if (this.#records.size < this.#pruneAt) return;
    for (const nid of this.#records.keys()) if (!this.nodeOf(nid)) this.#records.delete(nid);
    this.#pruneAt = 1000 + 2 * this.#records.size;
  }

  #insert(parent: Node, after: Node | null, markup: Markup, replaced?: Element): void {
    const namespace = isElement(parent) && parent.namespaceURI;
    const prefix = Object.entries(NAMESPACES).find(([, uri]) => uri === namespace)?.[0];
    const nodes = parse(markup, prefix ? `${prefix} ${localName(parent as Element)}` : "");
    const hosts = this.#add(this.#idOf(parent), this.#idOf(after), nodes, this.#styles.isCssom);
    if (replaced) this.#emit([Op.Remove, [this.#idOf(replaced)]]);
    this.#fillInner(markup, hosts);
  }

  /**
   * Adds the shadow roots and frames of some markup. It also restores the roots that `hosts` had before they
   * were sent again, which a stock source does not always repeat.
   */
  #fillInner({ shadowRoots = [], frames = [] }: Markup, hosts: ElementRecord[]): void {
    for (const shadow of shadowRoots) this.#shadow(shadow, shadowRoots);
    for (const { shadow, root } of hosts) if (shadow && !root) this.#shadow(shadow, [], true);
    for (const frame of frames) this.#frame(frame);
  }

  #nested(action: () => void): void {
    try {
      if (this.#nesting++ < MAX_NESTING) action();
    } finally {
      this.#nesting--;
    }
  }

  /** Adds a shadow root. `siblings` came in the same message, so they need no restoring. */
  #shadow(markup: ShadowMarkup, siblings: ShadowMarkup[], isRestored = false): void {
    const record = this.#records.get(String(markup.hostNid));
    const host = this.nodeOf(markup.hostNid);
    if (!record || !host) return;
    if (host.shadowRoot) this.#empty(host.shadowRoot);
    const root = record.root ?? this.#nextId++;
    if (!record.root) this.#emit([Op.Shadow, root, record.id, false]);
    const styles = (isRestored && record.styles) || new ScopeStyles(markup);
    Object.assign(record, { root, shadow: markup, styles });
    const sheets: number[] = [];
    this.#draw(styles, () => {
      sheets.push(this.#nextId);
      this.#emit([Op.Adopt, root, sheets]);
      return this.#nextId++;
    });
    this.#nested(() => {
      const isMissing = ({ shadow }: ElementRecord) =>
        !siblings.some(({ hostNid }) => hostNid === shadow?.hostNid);
      const hosts = this.#add(root, 0, parse(markup, ""), styles.isCssom);
      this.#fillInner(markup, hosts.filter(isMissing));
    });
  }

  #frame(frame: FrameMarkup): void {
    const record = this.#records.get(String(frame.frameNid));
    if (!record) return;
    const label = `Not sent: a frame from ${frame.origin || "another site"}`.replace(/[<&]/g, "");
    const placeholder = { html: label, nodeIds: [], bodyStyle: PLACEHOLDER_STYLE };
    this.#nested(() => {
      record.styles = this.#document(record.id, frame.kind === "cross-origin" ? placeholder : frame);
    });
  }

  #document(frame: number, markup: DocumentMarkup & Partial<FrameMarkup>): ScopeStyles {
    const id = this.#nextId++;
    const head = id + 2;
    const styles = new ScopeStyles(markup);
    const withStyle = (attributes: object | undefined, style: string | undefined) =>
      style ? { ...attributes, style } : { ...attributes };
    const content = parse(markup, "");
    const body = element("body", withStyle(markup.bodyAttrs, markup.bodyStyle), content, markup.bodyNid);
    const parts = [element("head", {}, []), body];
    const html = element("html", withStyle(markup.htmlAttrs, markup.htmlStyle), parts, markup.htmlNid);
    this.#emit([Op.Document, id, frame, false]);
    this.#add(id, 0, [html], styles.isCssom);
    let last = 0;
    this.#draw(styles, () => {
      const after = last;
      last = this.#nextId;
      this.#add(head, after, [element("style", {}, [])]);
      return last;
    });
    this.#fillInner(markup, []);
    this.#emit([Op.Scroll, id, markup.scrollX ?? 0, markup.scrollY ?? 0]);
    return styles;
  }

  #draw(styles: ScopeStyles, addSheet: () => number): void {
    styles.draw({
      addSheet,
      emit: (op) => this.#emit(op),
      sanitizeCss: (css, base) => this.#sanitizeCss(css, base),
    });
  }

  #value(record: ElementRecord, change: ValueMutation): void {
    const { nid, value, checked, selectedIndexes, selectedValues = [value] } = change;
    const field = this.nodeOf(nid) as HTMLInputElement | HTMLSelectElement | undefined;
    record.value = change;
    if (field && "options" in field) {
      const matching = [...field.options].filter((option) => selectedValues.includes(option.value));
      this.#emit([Op.Value, record.id, selectedIndexes ?? matching.map(({ index }) => index)]);
    } else if (value !== undefined) this.#emit([Op.Value, record.id, value]);
    if (checked !== undefined) this.#emit([Op.State, record.id, checked ? "checked" : ""]);
  }

  /** Adds parsed nodes. Returns the added elements that are known to have had a shadow root. */
  #add(parent: number, after: number, nodes: ParsedElement["children"], isCssom = false): ElementRecord[] {
    const firstId = this.#nextId;
    const tokens: Token[] = [];
    const later: Op[] = [];
    const toRestore: ElementRecord[] = [];
    const write = (node: ParsedElement | string): void => {
      const id = this.#nextId++;
      if (typeof node === "string") {
        tokens.push(node);
        return;
      }
      const attributes = fixAttributes(node);
      const token = [node.name];
      for (const [name, value] of attributes) token.push(name, this.#attribute(name, value));
      tokens.push(token);
      const css = cssOf(node, isCssom);
      if (css) later.push([Op.Sheet, id, attributes.get("media") ?? "", 0, 0, [this.#sanitizeCss(css)]]);
      if (node.name === "input" && attributes.has("checked")) later.push([Op.State, id, "checked"]);
      if (node.nid !== undefined) {
        const record = { ...this.#records.get(node.nid), id, root: undefined, src: sourceOf(node) };
        this.#records.set(node.nid, record);
        if (record.value || record.shadow) toRestore.push(record);
        if (attributes.has(TRUNCATED)) this.pendingPlaceholders.push(node.nid);
      }
      for (const child of node.children) write(child);
      tokens.push(CLOSE);
    };
    for (const node of nodes) write(node);
    this.#emit([Op.Add, parent, after, firstId, tokens]);
    for (const op of later) this.#emit(op);
    for (const record of toRestore) if (record.value) this.#value(record, record.value);
    return toRestore.filter(({ shadow }) => shadow);
  }
}

/** Gives a placeholder its size, and an image the variant that the page showed. */
function fixAttributes({ name, attributes }: ParsedElement): Map<string, string> {
  const [width, height] = [attributes.get("rr_width"), attributes.get("rr_height")];
  if (width && height) attributes.set("style", `width:${width};height:${height};background:#8886`);
  if (name !== "img") return attributes;
  const src =
    attributes.get("data-ps-currentsrc") ?? attributes.get("src") ?? attributes.get("srcset")?.split(" ")[0];
  return src ? attributes.set("src", src) : attributes;
}

function cssOf({ name, attributes, children }: ParsedElement, isCssom: boolean): string | undefined {
  if (/^(svg )?style$/.test(name)) return isCssom ? undefined : children.join("");
  const href = name === "link" && /stylesheet/i.test(attributes.get("rel") ?? "") && attributes.get("href");
  return href ? importRule(href) : undefined;
}

function sourceOf(node: ParsedElement): string | undefined {
  if (node.name !== "video" && node.name !== "audio") return undefined;
  const owner = [node, ...node.children].find((one) => typeof one !== "string" && one.attributes.has("src"));
  return (owner as ParsedElement | undefined)?.attributes.get("src");
}
