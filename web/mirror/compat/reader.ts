// Turns a stock source's snapshots and mutations into the model's ops, applied to a mirror at once.
// Stock names elements only, so the mirror's own tree says where text and siblings are.
import { isElement, localName, parentNode, previousSibling } from "../dom";
import { CLOSE, NAMESPACES, Op, TOP_STREAM, type Token } from "../protocol/ops";
import { PAINT_SERVER } from "../viewer/elements";
import type { Mirror } from "../viewer/mirror";
import { absolute, confine } from "./css-sanitizer";
import { type Parsed, parse } from "./parse";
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
const STAND_IN_STYLE =
  "margin:0;height:100vh;display:grid;place-items:center;font:13px system-ui;color:#575f6b;background:#e8eaed";

/** What is known of an element. It outlasts a move, in which stock sends the element's HTML alone. */
interface Known {
  id: number;
  value?: ValueMutation;
  shadow?: ShadowMarkup;
  styles?: ScopeStyles;
  /** The id of its shadow root in the mirror, while it has one there. */
  root?: number;
  src?: string;
}

const element = (name: string, attributes: object, children: Parsed["children"], nid?: Nid): Parsed => ({
  name,
  attributes: new Map(Object.entries(attributes).map(([key, value]) => [key, String(value ?? "")])),
  children,
  nid: nid?.toString(),
});

export class StockReader {
  /** Placeholders for what the source cut from its snapshot, not yet asked for. */
  readonly cut: Nid[] = [];
  readonly #mirror: Mirror;
  readonly #known = new Map<Nid, Known>();
  readonly #styles: ScopeStyles;
  readonly #base: string;
  #nextId = 1;
  #sweepAt = 1000;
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
    const id = this.#known.get(String(nid))?.id;
    return id ? (this.#mirror.nodeOf({ stream: TOP_STREAM, id }) as Element | undefined) : undefined;
  }

  scroll(x: number, y: number): void {
    this.#emit([Op.Scroll, this.#idOf(this.#mirror.document), x, y]);
  }

  /** Its position counts from now: the source's clock is unknown, and it reports four times a second. */
  media({ nid, currentTime: time, paused, ended, playbackRate: rate = 1, loop }: MediaSync): void {
    const { id = 0, src = "" } = this.#known.get(String(nid)) ?? {};
    this.#emit([Op.Media, id, { src, time, at: Date.now(), paused: paused || ended === true, rate, loop }]);
  }

  /** Puts a fetched subtree in its placeholder's place. */
  fill(nid: Nid, markup: Markup): void {
    const holder = this.nodeOf(nid);
    if (!holder?.hasAttribute(TRUNCATED)) return;
    const [parent, after] = [parentNode(holder) as Node, previousSibling(holder)];
    this.#emit([Op.Remove, [this.#idOf(holder)]]);
    this.#insert(parent, after, markup);
  }

  /** False if it names an element that the mirror lacks. */
  mutate(change: Mutation): boolean {
    this.#sweep();
    if (change.op === "style-source") {
      const styles = this.#stylesOf(change.scope);
      styles?.set(change.sourceId, change.action === "remove" ? undefined : change.source);
      styles?.draw();
    } else if (change.op === "shadow-root") {
      // Stock also sends this for a host that is not in the page yet.
      this.#shadow(change, change.shadowRoots ?? []);
    } else if (change.op === "frame") {
      this.#frame({ ...change.frame, frameNid: change.frameNid });
    } else if (change.op === "add") {
      const parent = this.nodeOf(change.parentNid);
      if (!parent) return false;
      // A child of a new parent arrives twice.
      const twin = this.nodeOf(change.nodeIds?.[0]);
      const wanted = this.nodeOf(change.beforeNid);
      let before = wanted && parentNode(wanted) === parent && wanted !== twin ? wanted : undefined;
      if (twin && parentNode(twin) === parent && !before) before = twin;
      const after = before ? previousSibling(before) : parent.lastChild;
      this.#insert(parent, after, change, () => twin && this.#emit([Op.Remove, [this.#idOf(twin)]]));
    } else if ("nid" in change) {
      const node = this.nodeOf(change.nid);
      if (!node) return false;
      this.#edit(node, this.#known.get(String(change.nid)) as Known, change);
    }
    return true;
  }

  #edit(node: Element, known: Known, change: Mutation): void {
    const { id } = known;
    if (change.op === "rm") this.#emit([Op.Remove, [id]]);
    if (change.op === "value") this.#value(known, change);
    if (change.op === "attr") {
      const name = String(change.attr);
      const value = change.val === null ? null : this.#attribute(name, String(change.val ?? ""));
      if (name === "src") known.src = value ?? "";
      if (name === "checked") this.#emit([Op.State, id, value === null ? "" : "checked"]);
      this.#emit([Op.Attribute, id, name === "data-ps-currentsrc" ? "src" : name, value]);
    }
    if (change.op !== "text") return;
    const text = String(change.text ?? "");
    if (localName(node) === "style") this.#emit([Op.Sheet, id, "", 0, 1, [this.#confine(text)]]);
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

  #confine(css: string, base: string = this.#base): string {
    return confine(css, base, (url) => this.#mirror.policy.gate(url));
  }

  #attribute(name: string, value: string): string {
    if (/^style$/i.test(name) || PAINT_SERVER.test(name)) return this.#confine(value);
    return /^(src|poster|(xlink:)?href)$/.test(name) && this.#base ? absolute(value, this.#base) : value;
  }

  #stylesOf(scope: StyleScope): ScopeStyles | undefined {
    if (scope.kind === "document") return this.#styles;
    return this.#known.get(String(scope.kind === "shadow" ? scope.hostNid : scope.frameNid))?.styles;
  }

  #sweep(): void {
    if (this.#known.size < this.#sweepAt) return;
    for (const nid of this.#known.keys()) if (!this.nodeOf(nid)) this.#known.delete(nid);
    this.#sweepAt = 1000 + 2 * this.#known.size;
  }

  #insert(parent: Node, after: Node | null, markup: Markup, then?: () => void): void {
    const namespace = isElement(parent) && parent.namespaceURI;
    const prefix = Object.entries(NAMESPACES).find(([, uri]) => uri === namespace)?.[0];
    const nodes = parse(markup, prefix ? `${prefix} ${localName(parent as Element)}` : "");
    const hosts = this.#add(this.#idOf(parent), this.#idOf(after), nodes, this.#styles.isCssom);
    then?.();
    this.#fillInner(markup, hosts);
  }

  /** `hosts` held a shadow root before they were sent again, and stock does not always repeat it. */
  #fillInner({ shadowRoots = [], frames = [] }: Markup, hosts: Known[]): void {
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

  /** `siblings` came in the same message, so they need no restoring. */
  #shadow(markup: ShadowMarkup, siblings: ShadowMarkup[], isRestored = false): void {
    const known = this.#known.get(String(markup.hostNid));
    const host = this.nodeOf(markup.hostNid);
    if (!known || !host) return;
    if (host.shadowRoot) this.#empty(host.shadowRoot);
    const root = known.root ?? this.#nextId++;
    if (!known.root) this.#emit([Op.Shadow, root, known.id, false]);
    const styles = (isRestored && known.styles) || new ScopeStyles(markup);
    Object.assign(known, { root, shadow: markup, styles });
    const sheets: number[] = [];
    this.#draw(styles, () => {
      sheets.push(this.#nextId);
      this.#emit([Op.Adopt, root, sheets]);
      return this.#nextId++;
    });
    this.#nested(() => {
      const hosts = this.#add(root, 0, parse(markup, ""), styles.isCssom);
      const isComing = ({ shadow }: Known) => siblings.some(({ hostNid }) => hostNid === shadow?.hostNid);
      this.#fillInner(
        markup,
        hosts.filter((one) => !isComing(one)),
      );
    });
  }

  #frame(frame: FrameMarkup): void {
    const known = this.#known.get(String(frame.frameNid));
    if (!known) return;
    const label = `Not sent: a frame from ${frame.origin || "another site"}`.replace(/[<&]/g, "");
    const standIn = { html: label, nodeIds: [], bodyStyle: STAND_IN_STYLE };
    this.#nested(() => {
      known.styles = this.#document(known.id, frame.kind === "cross-origin" ? standIn : frame);
    });
  }

  #document(frame: number, markup: DocumentMarkup & Partial<FrameMarkup>): ScopeStyles {
    const id = this.#nextId++;
    const head = id + 2;
    const styles = new ScopeStyles(markup);
    const shell = (attributes: object | undefined, style: string | undefined) =>
      style ? { ...attributes, style } : { ...attributes };
    const body = element(
      "body",
      shell(markup.bodyAttrs, markup.bodyStyle),
      parse(markup, ""),
      markup.bodyNid,
    );
    const parts = [element("head", {}, []), body];
    const html = element("html", shell(markup.htmlAttrs, markup.htmlStyle), parts, markup.htmlNid);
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
    styles.draw({ addSheet, emit: (op) => this.#emit(op), confine: (css, base) => this.#confine(css, base) });
  }

  #value(known: Known, change: ValueMutation): void {
    const { nid, value, checked, selectedIndexes, selectedValues = [value] } = change;
    const field = this.nodeOf(nid) as HTMLInputElement | HTMLSelectElement | undefined;
    known.value = change;
    if (field && "options" in field) {
      const matching = [...field.options].filter((option) => selectedValues.includes(option.value));
      this.#emit([Op.Value, known.id, selectedIndexes ?? matching.map(({ index }) => index)]);
    } else if (value !== undefined) this.#emit([Op.Value, known.id, value]);
    if (checked !== undefined) this.#emit([Op.State, known.id, checked ? "checked" : ""]);
  }

  /** Returns the added elements that are known to have had a shadow root. */
  #add(parent: number, after: number, nodes: Parsed["children"], isCssom = false): Known[] {
    const firstId = this.#nextId;
    const tokens: Token[] = [];
    const later: Op[] = [];
    const seen: Known[] = [];
    const write = (node: Parsed | string): void => {
      const id = this.#nextId++;
      if (typeof node === "string") {
        tokens.push(node);
        return;
      }
      const attributes = repaired(node);
      const token = [node.name];
      for (const [name, value] of attributes) token.push(name, this.#attribute(name, value));
      tokens.push(token);
      const css = cssOf(node, isCssom);
      if (css) later.push([Op.Sheet, id, attributes.get("media") ?? "", 0, 0, [this.#confine(css)]]);
      if (node.name === "input" && attributes.has("checked")) later.push([Op.State, id, "checked"]);
      if (node.nid !== undefined) {
        const known = { ...this.#known.get(node.nid), id, root: undefined, src: sourceOf(node) };
        this.#known.set(node.nid, known);
        if (known.value || known.shadow) seen.push(known);
        if (attributes.has(TRUNCATED)) this.cut.push(node.nid);
      }
      for (const child of node.children) write(child);
      tokens.push(CLOSE);
    };
    for (const node of nodes) write(node);
    this.#emit([Op.Add, parent, after, firstId, tokens]);
    for (const op of later) this.#emit(op);
    for (const known of seen) if (known.value) this.#value(known, known.value);
    return seen.filter(({ shadow }) => shadow);
  }
}

/** Gives a placeholder its size, and an image the variant that the page showed. */
function repaired({ name, attributes }: Parsed): Map<string, string> {
  const [width, height] = [attributes.get("rr_width"), attributes.get("rr_height")];
  if (width && height) attributes.set("style", `width:${width};height:${height};background:#8886`);
  if (name !== "img") return attributes;
  const src =
    attributes.get("data-ps-currentsrc") ?? attributes.get("src") ?? attributes.get("srcset")?.split(" ")[0];
  return src ? attributes.set("src", src) : attributes;
}

function cssOf({ name, attributes, children }: Parsed, isCssom: boolean): string | undefined {
  if (/^(svg )?style$/.test(name)) return isCssom ? undefined : children.join("");
  const href = name === "link" && /stylesheet/i.test(attributes.get("rel") ?? "") && attributes.get("href");
  return href ? importRule(href) : undefined;
}

function sourceOf(node: Parsed): string | undefined {
  if (node.name !== "video" && node.name !== "audio") return undefined;
  const holder = [node, ...node.children].find((one) => typeof one !== "string" && one.attributes.has("src"));
  return (holder as Parsed | undefined)?.attributes.get("src");
}
