// A whole mirror in a script-less iframe: its streams, and what spans them. It knows no network.

import { attempt } from "../../util/attempt";
import { isDocument, isElement } from "../dom";
import { pointIn } from "../geometry";
import type { NodeRef } from "../protocol/node-ref";
import { type Op, type OpArguments, type PageDialog, TOP_STREAM, type Viewport } from "../protocol/ops";
import type { AssetCache } from "./asset-cache";
import { Bindings } from "./bindings";
import { Playback } from "./playback";
import type { Policy } from "./policy";
import { Replica, type ReplicaHost } from "./replica";
import { forgetFonts } from "./styles";

/** Fonts and images shift the layout a little after they arrive, so positions are set once more. */
const SETTLE_AGAIN_MS = 200;
const MAX_DIALOG_CHARS = 4096;

export interface MirrorHost {
  policy: Policy;
  assets: AssetCache;
  sourceNow(): number;
  wantStills(node: NodeRef): void;
  onViewport(viewport: Viewport): void;
  /** In the mirror's own viewport. */
  onPointer(x: number, y: number, pressed: boolean): void;
  onDialog(dialog: PageDialog | null): void;
  onOverlay(...overlay: OpArguments["Overlay"]): void;
  /** The top document has arrived whole. */
  onReady(): void;
  /** The layout or the media may have changed. */
  onSettled(): void;
}

export class Mirror {
  readonly frame: HTMLIFrameElement = document.createElement("iframe");
  readonly playback: Playback;
  readonly #host: MirrorHost;
  readonly #replicas = new Map<number, Replica>();
  readonly #embedded = new Map<HTMLIFrameElement, number>();
  readonly #scrolls = new Map<Element | Document, [number, number]>();
  readonly #replicaHost: ReplicaHost;
  #selected = (): string => "";
  #settling = false;
  #settleAgain: ReturnType<typeof setTimeout> | undefined;

  constructor(parent: HTMLElement, host: MirrorHost) {
    this.#host = host;
    this.frame.setAttribute("sandbox", "allow-same-origin");
    Object.assign(this.frame, {
      title: "Mirror of the shared tab",
      tabIndex: -1,
      referrerPolicy: "no-referrer",
    });
    parent.prepend(this.frame);
    // A policy stays with the document when it is reopened, and frames within inherit it.
    this.#open(this.frame, `<meta http-equiv="Content-Security-Policy" content="${host.policy.csp}">`);
    this.playback = new Playback({
      policy: host.policy,
      sourceNow: host.sourceNow,
      wantStills: (media) => {
        const node = this.refOf(media);
        if (node) host.wantStills(node);
      },
      onChange: () => this.#settleSoon(),
    });
    const isTop = (replica: Replica) => replica === this.#replicas.get(TOP_STREAM);
    this.#replicaHost = {
      totals: { nodes: 0, frames: 0 },
      openDocument: (frame, quirks) => this.#open(frame, quirks ? "" : "<!doctype html>"),
      embed: (frame, stream) => this.#embed(frame, stream),
      sourceNow: host.sourceNow,
      scroll: (node, x, y) => this.#scrolls.set(node, [x, y]),
      media: (element, state) => this.playback.set(element, state),
      pointer: (inner, x, y, pressed) =>
        host.onPointer(...pointIn(this.document, inner, [x, y]), pressed === true),
      dialog: (dialog) => host.onDialog(dialog && cleanDialog(dialog)),
      overlay: host.onOverlay,
      selected: (text) => {
        this.#selected = text;
      },
      viewport: (replica, viewport) => isTop(replica) && host.onViewport(viewport),
      ready: (replica) => isTop(replica) && host.onReady(),
    };
  }

  get document(): Document {
    return this.frame.contentDocument as Document;
  }

  get policy(): Policy {
    return this.#host.policy;
  }

  get isEmpty(): boolean {
    return this.#replicaHost.totals.nodes === 0;
  }

  get selectedText(): string {
    return this.#selected();
  }

  /** Starts a new picture. */
  reset(): void {
    this.#clear();
    this.#open(this.frame, "");
    this.#replicas.set(TOP_STREAM, this.#replica(this.frame));
  }

  remove(): void {
    this.#clear();
    clearTimeout(this.#settleAgain);
    this.frame.remove();
  }

  /** Applies one op, and says whether it could be. */
  apply(stream: number, op: Op): boolean {
    this.#settleSoon();
    try {
      this.#replicas.get(stream)?.apply(op);
      return true;
    } catch {
      return false;
    }
  }

  nodeOf({ stream, id }: NodeRef): Node | undefined {
    return this.#replicas.get(stream)?.nodeOf(id);
  }

  refOf(node: Node): NodeRef | undefined {
    for (const [stream, { ids }] of this.#replicas) {
      const id = ids.get(node);
      if (id !== undefined) return { stream, id };
    }
    return undefined;
  }

  #clear(): void {
    this.playback.clear();
    this.#host.assets.cancelAll();
    this.#replicas.get(TOP_STREAM)?.close();
    this.#replicas.clear();
    this.#scrolls.clear();
    this.#selected = () => "";
    this.#host.onDialog(null);
    this.#host.onOverlay(null, "");
  }

  #replica(frame: HTMLIFrameElement): Replica {
    const { assets, policy } = this.#host;
    return new Replica(frame, this.#replicaHost, new Bindings(assets, policy, () => this.#settleSoon()));
  }

  #embed(frame: HTMLIFrameElement, stream: number | undefined): void {
    const former = this.#embedded.get(frame);
    if (former !== undefined && this.#embedded.delete(frame)) {
      const replica = this.#replicas.get(former);
      this.#replicas.delete(former);
      replica?.close();
      if (frame.contentDocument) this.#open(frame, "");
    }
    if (typeof stream !== "number" || this.#replicas.has(stream)) return;
    this.#embedded.set(frame, stream);
    this.#replicas.set(stream, this.#replica(frame));
  }

  /** Only the parser can choose between quirks and standards mode, so the document is written anew. */
  #open(frame: HTMLIFrameElement, start: string): Document {
    const inner = frame.contentDocument as Document;
    const { open, write, close, querySelector } = Document.prototype;
    Reflect.apply(open, inner, []);
    write.call(inner, `${start}<meta http-equiv="x-dns-prefetch-control" content="off">`);
    close.call(inner);
    querySelector.call(inner, ":root")?.remove();
    forgetFonts(inner);
    return inner;
  }

  #settleSoon(): void {
    if (this.#settling) return;
    this.#settling = true;
    requestAnimationFrame(() => {
      this.#settling = false;
      this.#settle();
      clearTimeout(this.#settleAgain);
      this.#settleAgain = setTimeout(() => this.#settle(), SETTLE_AGAIN_MS);
    });
  }

  /** A position may be out of reach until more of the page has come, so all are kept and set again. */
  #settle(): void {
    if (!this.frame.isConnected) return;
    for (const [node, [left, top]] of this.#scrolls) {
      const target = isDocument(node) ? node.defaultView : isElement(node) && node.isConnected && node;
      if (target) attempt(() => target.scrollTo({ left, top, behavior: "instant" }));
      if (!target || !(left || top)) this.#scrolls.delete(node);
    }
    this.#host.onSettled();
  }
}

function cleanDialog({ type, message, defaultValue }: PageDialog): PageDialog {
  const text = (value: unknown) => String(value ?? "").slice(0, MAX_DIALOG_CHARS);
  return {
    type: type === "confirm" || type === "prompt" ? type : "alert",
    message: text(message),
    defaultValue: text(defaultValue),
  };
}
