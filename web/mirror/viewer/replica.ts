// Holds one stream's nodes in the mirror, and applies its ops. Any op may be hostile or out of place: it is
// checked here or by the DOM, and one that fails is skipped alone.
import {
  firstChild,
  isDocument,
  isElement,
  localName,
  nextSibling,
  outerParent,
  parentNode,
  walk,
} from "../dom";
import {
  CLOSE,
  type DocumentMode,
  MAX_REPORTED_SELECTORS,
  type MediaState,
  Op,
  type OpArguments,
  type PageDialog,
  type Token,
  UNMIRRORED,
  type Unmirrored,
  type Viewport,
} from "../protocol/ops";
import { finishUnsynced, setAnimations, setAnimationTimes, setSvgClock } from "./animations";
import { doctypeFor, isXmlMirror, resetMode } from "./document-modes";
import { setFiles, setMatches, setStates, setValue } from "./element-state";
import { createElement, paint, setAttribute } from "./elements";
import { drawFieldSelection } from "./field-selection";
import { drawSelection, selectableParts, setHighlights } from "./highlights";
import type { ResourceBindings } from "./resource-bindings";
import { addProperties, adopt, constructSheet, MirrorSheet, setFont } from "./styles";

/** The deepest nesting, through shadow roots and frames. Parsers stop at 512, and layout recurses. */
const MAX_DEPTH = 600;
/** The limit for all streams of a mirror together. Further nodes are not shown. */
const MAX_NODES = 600_000;
const MAX_FRAMES = 256;
const CHILDLESS = new Set(["style", "iframe", "frame", "template"]);

const OP_NAMES = new Map(Object.entries(Op).map(([name, code]) => [code, name as keyof OpArguments]));

type Root = Document | ShadowRoot;

/** What a replica needs from the mirror that it is part of. */
export interface ReplicaHost {
  readonly totals: { nodes: number; frames: number };
  /** Empties an iframe's document and returns it. */
  openDocument(frame: HTMLIFrameElement, doctype: string): Document;
  /** Makes an iframe show a stream, or none. */
  embed(frame: HTMLIFrameElement, stream: number | undefined): void;
  sourceNow(): number;
  scroll(replica: Replica, ...scroll: OpArguments["Scroll"]): void;
  media(element: HTMLMediaElement, state: MediaState): void;
  pointer(replica: Replica, ...pointer: OpArguments["Pointer"]): void;
  dialog(dialog: PageDialog | null): void;
  overlay(replica: Replica, ...overlay: OpArguments["Overlay"]): void;
  layoutCheck(replica: Replica, ...check: OpArguments["LayoutCheck"]): void;
  /** Called when the selection changes, with a function that reads its text. */
  selected(text: () => string): void;
  viewport(replica: Replica, viewport: Viewport): void;
  ready(replica: Replica): void;
}

const isFrame = (node: Node): node is HTMLIFrameElement =>
  isElement(node) && /^i?frame$/.test(localName(node)) && "contentDocument" in node;

export class Replica {
  readonly ids = new Map<Node, number>();
  /** What the source says that this stream cannot show. */
  unmirrored: Unmirrored | undefined;
  /** Whether nodes were left out for one of the limits above. */
  isCut = false;
  load: number | undefined;
  readonly #nodes = new Map<number, Node>();
  readonly #inner = new Map<Node, Root>();
  readonly #sheets = new Map<number, MirrorSheet>();
  /** The number of each selector whose matches the source reports. */
  readonly #reported = new Map<string, number>();
  #selectionDocument: Document | undefined;
  #eraseFieldSelection: (() => void) | undefined;

  constructor(
    readonly frame: HTMLIFrameElement,
    private readonly host: ReplicaHost,
    private readonly bindings: ResourceBindings,
  ) {}

  /** Its documents and shadow roots. */
  get roots(): Iterable<Root> {
    return this.#inner.values();
  }

  /** Whether it is waiting for assets. */
  get isLoading(): boolean {
    return this.bindings.isLoading;
  }

  close(): void {
    this.#eraseFieldSelection?.();
    drawSelection(this.#selectionDocument);
    this.#dropInner(this.frame);
    this.bindings.close();
  }

  nodeOf(id: number): Node | undefined {
    return this.#nodes.get(id);
  }

  apply([code, ...args]: Op): void {
    const name = OP_NAMES.get(code);
    if (name) Reflect.apply(this.#handlers[name], undefined, args);
  }

  readonly #handlers: { [Name in keyof OpArguments]: (...args: OpArguments[Name]) => unknown } = {
    Document: (id, frame, ...mode) =>
      this.#document(id, frame ? this.#nodes.get(frame) : this.frame, ...mode),
    Add: (...args) => this.#add(...args),
    Remove: (ids) => this.#remove(ids),
    Text: (id, data) => CharacterData.prototype.replaceData.call(this.#nodes.get(id), 0, -1, data),
    Attribute: (id, name, value) =>
      setAttribute(this.#element(id), String(name), value === null ? null : String(value), this.bindings),
    Shadow: (id, host, manual) => {
      const slotAssignment = manual ? "manual" : "named";
      const root = this.#element(host).attachShadow({ mode: "open", slotAssignment });
      this.#addRoot(root, id, root.host);
    },
    Frame: (id, stream) => {
      const frame = this.#element(id);
      this.#dropInner(frame);
      if (isFrame(frame)) this.host.embed(frame, stream);
    },
    Sheet: (id, media, ...splice) => this.#sheet(id)?.splice(String(media), ...splice, this.bindings),
    Adopt: (root, sheets) => this.#adopt(this.#node(root) as Root, sheets),
    Value: (id, value) => setValue(this.#element(id), value),
    State: (id, states) => setStates(this.#element(id), states, (one) => this.nodeOf(one)),
    Selectors: (selectors) => this.#report(selectors),
    Matches: (id, results) => setMatches(this.#element(id), String(results)),
    Files: (id, ...files) => setFiles(this.#element(id), ...files),
    Highlights: (id, all) => setHighlights(this.#node(id) as Document, all, (one) => this.nodeOf(one)),
    Properties: (id, ...rules) => addProperties(this.#node(id) as Document, ...rules, this.bindings),
    Scroll: (...args) => this.host.scroll(this, ...args),
    Viewport: (viewport) => this.host.viewport(this, viewport),
    Asset: (resource, hash, type, bytes) =>
      this.bindings.setAsset(resource, String(hash), String(type), Number(bytes)),
    Paint: (...args) => paint(this.#element(args[0]), args, this.bindings),
    Media: (id, state) => {
      const media = this.#element(id);
      if ("play" in media && /^(audio|video)$/.test(localName(media))) {
        this.host.media(media as HTMLMediaElement, { ...state, src: String(state.src) });
      }
    },
    Pointer: (...args) => this.host.pointer(this, ...args),
    Selection: (...args) => this.#select(...args),
    Dialog: (dialog) => this.host.dialog(dialog),
    Animations: (id, animations) =>
      setAnimations(this.#element(id), animations, this.host.sourceNow(), this.bindings),
    AnimationTimes: (id, times) => setAnimationTimes(this.#element(id), times),
    SvgClock: (id, clock) =>
      setSvgClock(this.#element(id) as SVGSVGElement, clock, this.host.sourceNow(), (one) =>
        this.nodeOf(one),
      ),
    Slot: (id, ids) =>
      (this.#element(id) as HTMLSlotElement).assign(
        ...ids.flatMap((one) => (this.#nodes.get(one) as Text) ?? []),
      ),
    Font: (id, rule) => setFont(this.#node(id) as Document, String(rule), true, this.bindings),
    RemoveFont: (id, rule) => setFont(this.#node(id) as Document, String(rule), false, this.bindings),
    Unmirrored: (cause) => {
      this.unmirrored = cause ? (UNMIRRORED.find((known) => known === cause) ?? "other") : undefined;
    },
    Load: (at) => {
      this.load = Number(at) || undefined;
    },
    Overlay: (...args) => this.host.overlay(this, ...args),
    LayoutCheck: (samples) => this.host.layoutCheck(this, samples),
    Ready: () => {
      for (const root of this.#inner.values()) finishUnsynced(root);
      this.host.ready(this);
    },
  };

  #node(id: number): Node {
    const node = this.#nodes.get(id);
    if (!node) throw new Error(`no node ${id}`);
    return node;
  }

  #element(id: number): Element {
    const node = this.#node(id);
    if (!isElement(node)) throw new Error(`node ${id} is no element`);
    return node;
  }

  #register(node: Node, id: number): void {
    this.#nodes.set(id, node);
    this.ids.set(node, id);
    this.host.totals.nodes++;
  }

  #document(id: number, frame: Node | undefined, quirks: boolean, mode?: DocumentMode): void {
    if (!frame || !isFrame(frame)) return;
    this.#dropInner(frame);
    if (frame !== this.frame) this.host.embed(frame, undefined);
    const document = this.host.openDocument(frame, doctypeFor(quirks, mode));
    resetMode(document, mode);
    setHighlights(document, [], () => undefined);
    this.#addRoot(document, id, frame);
  }

  #addRoot(root: Root, id: number, owner: Element): void {
    this.#register(root, id);
    this.#inner.set(owner, root);
    adopt(root, []);
  }

  #add(parentId: number, afterId: number, firstId: number, tokens: Token[]): void {
    const parent = this.#nodes.get(parentId);
    const after = this.#nodes.get(afterId);
    if (!parent || (isElement(parent) && CHILDLESS.has(localName(parent)))) return;
    const document = isDocument(parent) ? parent : (parent.ownerDocument as Document);
    const { totals } = this.host;
    let depth = 0;
    for (let at: Node | null = parent; at; at = outerParent(at)) depth++;

    const fragment = Document.prototype.createDocumentFragment.call(document);
    /** The open elements. Null stands for one that takes no children here. */
    const open: (Node | null)[] = [fragment];
    let id = firstId;
    for (const token of tokens) {
      if (token === CLOSE) {
        if (open.length > 1) open.pop();
        continue;
      }
      const fits = totals.nodes < MAX_NODES && depth + open.length <= MAX_DEPTH;
      this.isCut ||= !fits;
      const into = fits ? open[open.length - 1] : null;
      const node = into && (typeof token === "string" ? new Text(token) : this.#create(document, token));
      if (into && node) {
        this.#register(node, id);
        Node.prototype.appendChild.call(into, node);
      }
      id++;
      if (typeof token !== "string")
        open.push(node && !CHILDLESS.has(localName(node as Element)) ? node : null);
    }
    const nodes = [...fragment.childNodes];
    try {
      // A document's first child goes after its doctype.
      const first = isDocument(parent) ? null : firstChild(parent);
      const before = after && parentNode(after) === parent ? nextSibling(after) : first;
      Node.prototype.insertBefore.call(parent, fragment, before);
    } catch (error) {
      for (const node of nodes) this.#unregister(node);
      throw error;
    }
  }

  #create(document: Document, token: string[]): Element {
    const { totals } = this.host;
    let element = createElement(document, String(token[0]));
    if (isFrame(element) && totals.frames >= MAX_FRAMES)
      [element, this.isCut] = [createElement(document, "span"), true];
    if (isFrame(element)) totals.frames++;
    for (let i = 1; i + 1 < token.length; i += 2) {
      setAttribute(element, String(token[i]), String(token[i + 1]), this.bindings);
    }
    // From here on only State ops check a box, never its attribute.
    if (token[0] === "input") (element as HTMLInputElement).checked = false;
    return element;
  }

  #remove(ids: number[]): void {
    for (const id of ids) {
      const node = this.#nodes.get(id);
      const parent = node && parentNode(node);
      if (parent) {
        this.#unregister(node);
        Node.prototype.removeChild.call(parent, node);
      } else if (!node) this.#dropSheet(id);
    }
  }

  #dropInner(owner: Node): void {
    const root = this.#inner.get(owner);
    if (root && this.#inner.delete(owner)) this.#unregister(root);
  }

  #dropSheet(id: number): void {
    const sheet = this.#sheets.get(id);
    if (sheet && this.#sheets.delete(id)) this.bindings.release(sheet.target);
  }

  #unregister(top: Node): void {
    const { totals } = this.host;
    walk(top, (node) => {
      const id = this.ids.get(node);
      if (id === undefined) return;
      this.ids.delete(node);
      if (this.#nodes.get(id) === node) this.#nodes.delete(id);
      totals.nodes--;
      if (!isElement(node)) return;
      this.#sheets.delete(id);
      this.bindings.release(node);
      this.#dropInner(node);
      if (!isFrame(node)) return;
      totals.frames--;
      this.host.embed(node, undefined);
    });
  }

  #sheet(id: number): MirrorSheet | undefined {
    const node = this.#nodes.get(id);
    if (!this.#sheets.has(id) && node && isElement(node) && localName(node) === "style") {
      this.#sheets.set(id, this.#createSheet(node as HTMLStyleElement, node.ownerDocument));
    }
    return this.#sheets.get(id);
  }

  #createSheet(target: MirrorSheet["target"], document: Document): MirrorSheet {
    return new MirrorSheet(target, { reported: this.#reported, isXml: isXmlMirror(document) });
  }

  #report(selectors: OpArguments["Selectors"][0]): void {
    const added = selectors.slice(0, MAX_REPORTED_SELECTORS - this.#reported.size);
    for (const [number, selector] of added) this.#reported.set(String(selector), Number(number));
    const texts = added.map(([, selector]) => String(selector));
    for (const sheet of this.#sheets.values()) sheet.rewrite(texts, this.bindings);
  }

  #adopt(root: Root, ids: number[]): void {
    const document = root.ownerDocument ?? (root as Document);
    const sheets = ids.map((id) => {
      const sheet = this.#sheets.get(id) ?? this.#createSheet(constructSheet(document), document);
      if (this.#sheets.size < MAX_NODES) this.#sheets.set(id, sheet);
      return sheet.target as CSSStyleSheet;
    });
    adopt(root, sheets);
  }

  #select(anchorId: number, anchorOffset: number, focusId: number, focusOffset: number): void {
    const [anchor, focus] = [this.#nodes.get(anchorId), this.#nodes.get(focusId)];
    drawSelection(this.#selectionDocument);
    this.#eraseFieldSelection?.();
    this.#selectionDocument = anchor?.ownerDocument ?? undefined;
    this.host.selected(() => "");
    if (!anchor || !focus || !this.#selectionDocument) return;
    if (isElement(anchor) && /^(input|textarea)$/.test(localName(anchor))) {
      const field = anchor as HTMLInputElement;
      this.host.selected(() => field.value.slice(anchorOffset, focusOffset));
      this.#eraseFieldSelection = drawFieldSelection(field, anchorOffset, focusOffset);
      return;
    }
    const range = this.#selectionDocument.createRange();
    range.setStart(anchor, anchorOffset);
    if (range.comparePoint(focus, focusOffset) < 0) {
      range.setEnd(anchor, anchorOffset);
      range.setStart(focus, focusOffset);
    } else range.setEnd(focus, focusOffset);
    const parts = selectableParts(range);
    this.host.selected(() => parts.join(""));
    drawSelection(this.#selectionDocument, parts);
  }
}
