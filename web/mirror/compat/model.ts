// A model of the page as plain objects, built from ops, since an extension's service worker has no DOM.
import { CLOSE, type MediaState, Op, TOP_STREAM, type Token, type Viewport } from "../protocol/ops";

export const TEXT = "#text";
export const DOCUMENT = "#document";
export const SHADOW = "#shadow";

interface Sheet {
  media: string;
  rules: string[];
}

export class ModelNode {
  data = "";
  attributes?: Map<string, string>;
  /** Its parent. For a shadow root or a frame's document, the element that holds it. */
  parent?: ModelNode;
  previous?: ModelNode;
  next?: ModelNode;
  first?: ModelNode;
  /** The shadow root or document that it holds. */
  inner?: ModelNode;
  sheet?: Sheet;
  adopted?: Sheet[];
  value?: string | number[];
  states?: string;
  paint?: number;
  media?: MediaState;
  scroll?: [number, number];
  isRemoved = false;

  constructor(
    readonly stream: Stream,
    readonly id: number,
    readonly name: string,
  ) {
    stream.nodes.set(id, this);
  }

  get children(): ModelNode[] {
    const children = [];
    for (let child = this.first; child; child = child.next) children.push(child);
    return children;
  }

  /** The document or shadow root that contains it, or itself if it is one. */
  get root(): ModelNode {
    let node: ModelNode = this;
    while (node.name !== DOCUMENT && node.name !== SHADOW && node.parent) node = node.parent;
    return node;
  }

  /** Visits it and its descendants in document order. With `deep`, enters shadow roots and frames too. */
  walk(visit: (node: ModelNode) => void, deep = false): void {
    for (const stack: ModelNode[] = [this]; stack.length > 0; ) {
      const node = stack.pop() as ModelNode;
      visit(node);
      if (node !== this && node.next) stack.push(node.next);
      if (node.first) stack.push(node.first);
      if (deep && node.inner) stack.push(node.inner);
    }
  }
}

export class Stream {
  readonly nodes = new Map<number, ModelNode>();
  readonly constructed = new Map<number, Sheet>();
  /** The hash of each resource's asset. */
  readonly assets = new Map<number, string>();
  /** The iframe that shows it. */
  owner?: ModelNode;
}

interface ModelListener {
  added(node: ModelNode): void;
  /** Called before a node is removed, while it is still in the tree. */
  removing(node: ModelNode): void;
  /** Called when a node's text, attributes, image or state changed. */
  edited(node: ModelNode): void;
  /** Also called when its value, checked state or playback changed. */
  stateChanged(node: ModelNode): void;
  /** Called when an element gets a new shadow root or document. */
  innerRootChanged(owner: ModelNode): void;
  stylesChanged(): void;
  assetChanged(stream: Stream, resource: number): void;
  /** Called for an op about the top document as a whole. */
  documentOp(op: Op): void;
}

export class Model {
  document: ModelNode | undefined;
  viewport: Viewport | undefined;
  readonly #streams = new Map([[TOP_STREAM, new Stream()]]);

  constructor(private readonly listener: ModelListener) {}

  apply(number: number, op: Op): void {
    const stream = this.#streams.get(number);
    const { listener } = this;
    if (!stream) return;
    const node = typeof op[1] === "number" ? stream.nodes.get(op[1]) : undefined;
    switch (op[0]) {
      case Op.Document: {
        const document = new ModelNode(stream, op[1], DOCUMENT);
        const owner = op[2] ? stream.nodes.get(op[2]) : stream.owner;
        if (owner) this.#setInnerRoot(owner, document);
        else if (number === TOP_STREAM && !op[2]) {
          if (this.document) this.#markRemoved(this.document);
          this.document = document;
          listener.documentOp(op);
        }
        return;
      }
      case Op.Shadow: {
        const host = stream.nodes.get(op[2]);
        if (host) this.#setInnerRoot(host, new ModelNode(stream, op[1], SHADOW));
        return;
      }
      case Op.Frame:
        for (const [key, { owner }] of this.#streams) {
          if (owner && (owner === node || owner.isRemoved)) this.#streams.delete(key);
        }
        if (node) {
          this.#streams.set(op[2], Object.assign(new Stream(), { owner: node }));
          this.#setInnerRoot(node, undefined);
        }
        return;
      case Op.Remove:
        for (const id of op[1]) this.#remove(stream, id);
        return;
      case Op.Sheet: {
        if (node) node.sheet ??= { media: "", rules: [] };
        const sheet = node?.sheet ?? stream.constructed.get(op[1]);
        if (!sheet) return;
        const [, , media, start, remove, added] = op;
        sheet.media = media;
        sheet.rules = sheet.rules.slice(0, start).concat(added, sheet.rules.slice(start + remove));
        listener.stylesChanged();
        return;
      }
      case Op.Asset:
        stream.assets.set(op[1], op[2]);
        listener.assetChanged(stream, op[1]);
        return;
      case Op.Viewport:
        this.viewport = op[1];
        listener.documentOp(op);
        return;
      case Op.Dialog:
        listener.documentOp(op);
        return;
      case Op.Ready:
        if (number === TOP_STREAM) listener.documentOp(op);
        return;
      default:
        if (node) this.#edit(node, op);
    }
  }

  #edit(node: ModelNode, op: Op): void {
    const { listener } = this;
    if (op[0] === Op.Add) this.#add(node, node.stream.nodes.get(op[2]), op[3], op[4]);
    else if (op[0] === Op.Adopt) {
      const { constructed } = node.stream;
      for (const id of op[2]) if (!constructed.has(id)) constructed.set(id, { media: "", rules: [] });
      node.adopted = op[2].map((id) => constructed.get(id) as Sheet);
      listener.stylesChanged();
    } else if (op[0] === Op.Scroll) {
      node.scroll = [op[2], op[3]];
      if (node === this.document) listener.documentOp(op);
    } else {
      if (op[0] === Op.Text) node.data = op[2];
      else if (op[0] === Op.Attribute && op[3] === null) node.attributes?.delete(op[2]);
      else if (op[0] === Op.Attribute) node.attributes?.set(op[2], op[3] as string);
      else if (op[0] === Op.Value) node.value = op[2];
      else if (op[0] === Op.State) node.states = op[2];
      else if (op[0] === Op.Paint) node.paint = op[2];
      else if (op[0] === Op.Media) node.media = op[2];
      else return;
      listener.edited(node);
      if (op[0] === Op.Value || op[0] === Op.State || op[0] === Op.Media) listener.stateChanged(node);
    }
  }

  #setInnerRoot(owner: ModelNode, root: ModelNode | undefined): void {
    if (owner.inner) this.#markRemoved(owner.inner);
    owner.inner = root;
    if (root) root.parent = owner;
    this.listener.innerRootChanged(owner);
  }

  #add(top: ModelNode, after: ModelNode | undefined, firstId: number, tokens: Token[]): void {
    let [parent, previous, id] = [top, after?.parent === top ? after : undefined, firstId];
    for (const token of tokens) {
      if (token === CLOSE) {
        if (parent !== top) [parent, previous] = [parent.parent as ModelNode, parent];
        continue;
      }
      const node = new ModelNode(top.stream, id++, typeof token === "string" ? TEXT : String(token[0]));
      Object.assign(node, { parent, previous, next: previous ? previous.next : parent.first });
      if (node.next) node.next.previous = node;
      if (previous) previous.next = node;
      else parent.first = node;
      if (parent === top) this.listener.added(node);
      if (typeof token === "string") [node.data, previous] = [token, node];
      else {
        node.attributes = new Map();
        for (let i = 1; i + 1 < token.length; i += 2)
          node.attributes.set(token[i] as string, token[i + 1] as string);
        [parent, previous] = [node, undefined];
      }
    }
  }

  #remove(stream: Stream, id: number): void {
    const node = stream.nodes.get(id);
    stream.constructed.delete(id);
    if (!node?.parent) return;
    this.listener.removing(node);
    this.#markRemoved(node);
    if (node.next) node.next.previous = node.previous;
    if (node.previous) node.previous.next = node.next;
    else node.parent.first = node.next;
  }

  #markRemoved(top: ModelNode): void {
    top.walk((node) => {
      node.isRemoved = true;
      node.stream.nodes.delete(node.id);
      if (node.sheet) this.listener.stylesChanged();
    }, true);
  }
}
