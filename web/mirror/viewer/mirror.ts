// Renders a mirror in an iframe without scripts. It owns the streams and what spans them, and does no I/O.

import { attempt } from "../../util/attempt";
import { isDocument, isElement } from "../dom";
import { pointIn } from "../geometry";
import type { NodeRef } from "../protocol/node-ref";
import {
  type Op,
  type OpArguments,
  type PageDialog,
  sanitizeDialog,
  TOP_STREAM,
  type Viewport,
} from "../protocol/ops";
import type { AssetCache } from "./asset-cache";
import { ImageMeasurer } from "./image-measurer";
import type { LoadPolicy } from "./load-policy";
import { Playback } from "./playback";
import { Replica, type ReplicaHost } from "./replica";
import { ResourceBindings } from "./resource-bindings";
import { resetBaseSheet } from "./styles";

/** Scrolling is restored again after this long, as fonts and images shift the layout a bit late. */
const RESTORE_AGAIN_MS = 200;

interface MirrorHost {
  policy: LoadPolicy;
  assets: AssetCache;
  /** Returns the source's clock, in epoch milliseconds. */
  sourceNow(): number;
  /** Asks the source for snapshots of a media element that cannot play here. */
  requestVideoSnapshots(node: NodeRef): void;
  onViewport(viewport: Viewport): void;
  /** Called with the pointer's position in the mirror's own viewport. */
  onPointer(x: number, y: number, pressed: boolean): void;
  onDialog(dialog: PageDialog | null): void;
  onOverlay(...overlay: OpArguments["Overlay"]): void;
  /** Called when the whole top document has arrived. */
  onReady(): void;
  /** Called when the layout or the media may have changed. */
  onLayoutChange(): void;
  /** Called with the result of each comparison of the mirror's layout with the source's. */
  onLayoutCheck?(isMatch: boolean): void;
}

export class Mirror {
  readonly frame: HTMLIFrameElement = document.createElement("iframe");
  readonly playback: Playback;
  readonly #host: MirrorHost;
  readonly #replicas = new Map<number, Replica>();
  readonly #embedded = new Map<HTMLIFrameElement, number>();
  readonly #scrolls = new Map<Element | Document, [number, number]>();
  readonly #replicaHost: ReplicaHost;
  #readSelection = (): string => "";
  #isRestoreScheduled = false;
  #restoreTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(parent: HTMLElement, host: MirrorHost) {
    this.#host = host;
    this.frame.setAttribute("sandbox", "allow-same-origin");
    this.frame.title = "Mirror of the shared tab";
    this.frame.tabIndex = -1;
    this.frame.referrerPolicy = "no-referrer";
    parent.prepend(this.frame);
    // A policy stays with the document when it is reopened, and frames within inherit it.
    this.#open(this.frame, `<meta http-equiv="Content-Security-Policy" content="${host.policy.csp}">`);
    this.playback = new Playback({
      policy: host.policy,
      sourceNow: host.sourceNow,
      requestVideoSnapshots: (media) => {
        const node = this.refOf(media);
        if (node) host.requestVideoSnapshots(node);
      },
      onChange: () => this.#scheduleRestore(),
    });
    const isTop = (replica: Replica) => replica === this.#replicas.get(TOP_STREAM);
    this.#replicaHost = {
      totals: { nodes: 0, frames: 0 },
      openDocument: (frame, doctype) => this.#open(frame, doctype),
      embed: (frame, stream) => this.#embed(frame, stream),
      sourceNow: host.sourceNow,
      scroll: (node, x, y) => this.#scrolls.set(node, [x, y]),
      media: (element, state) => this.playback.set(element, state),
      pointer: (inner, x, y, pressed) =>
        host.onPointer(...pointIn(this.document, inner, [x, y]), pressed === true),
      dialog: (dialog) => host.onDialog(dialog && sanitizeDialog(dialog)),
      overlay: host.onOverlay,
      selected: (text) => {
        this.#readSelection = text;
      },
      viewport: (replica, viewport) => isTop(replica) && host.onViewport(viewport),
      ready: (replica) => isTop(replica) && host.onReady(),
    };
  }

  get document(): Document {
    return this.frame.contentDocument as Document;
  }

  get policy(): LoadPolicy {
    return this.#host.policy;
  }

  get isEmpty(): boolean {
    return this.#replicaHost.totals.nodes === 0;
  }

  get selectedText(): string {
    return this.#readSelection();
  }

  /** Empties the mirror for a new keyframe. */
  reset(): void {
    this.#clear();
    this.#open(this.frame, "");
    this.#replicas.set(TOP_STREAM, this.#createReplica(this.frame));
  }

  remove(): void {
    this.#clear();
    clearTimeout(this.#restoreTimer);
    this.frame.remove();
  }

  /** Applies one op, and returns false if it was invalid. */
  apply(stream: number, op: Op): boolean {
    this.#scheduleRestore();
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
    this.#readSelection = () => "";
    this.#host.onDialog(null);
    this.#host.onOverlay(null, "");
  }

  #createReplica(frame: HTMLIFrameElement): Replica {
    const { assets, policy } = this.#host;
    const measurer = new ImageMeasurer(this.frame, () => replica.ids.keys());
    const bindings = new ResourceBindings(assets, policy, measurer, () => this.#scheduleRestore());
    const replica: Replica = new Replica(frame, this.#replicaHost, bindings);
    return replica;
  }

  #embed(frame: HTMLIFrameElement, stream: number | undefined): void {
    const previous = this.#embedded.get(frame);
    if (previous !== undefined && this.#embedded.delete(frame)) {
      const replica = this.#replicas.get(previous);
      this.#replicas.delete(previous);
      replica?.close();
      if (frame.contentDocument) this.#open(frame, "");
    }
    if (typeof stream !== "number" || this.#replicas.has(stream)) return;
    this.#embedded.set(frame, stream);
    this.#replicas.set(stream, this.#createReplica(frame));
  }

  /** Empties an iframe's document by rewriting it, as only the parser can choose quirks mode. */
  #open(frame: HTMLIFrameElement, start: string): Document {
    const inner = frame.contentDocument as Document;
    const { open, write, close, querySelector } = Document.prototype;
    Reflect.apply(open, inner, []);
    write.call(inner, `${start}<meta http-equiv="x-dns-prefetch-control" content="off">`);
    close.call(inner);
    querySelector.call(inner, ":root")?.remove();
    resetBaseSheet(inner);
    return inner;
  }

  #scheduleRestore(): void {
    if (this.#isRestoreScheduled) return;
    this.#isRestoreScheduled = true;
    requestAnimationFrame(() => {
      this.#isRestoreScheduled = false;
      this.#restoreScrolling();
      clearTimeout(this.#restoreTimer);
      this.#restoreTimer = setTimeout(() => this.#restoreScrolling(), RESTORE_AGAIN_MS);
    });
  }

  /** Sets all scroll positions again, since one may be out of reach until more of the page has come. */
  #restoreScrolling(): void {
    if (!this.frame.isConnected) return;
    for (const [node, [left, top]] of this.#scrolls) {
      const target = isDocument(node) ? node.defaultView : isElement(node) && node.isConnected && node;
      if (target) attempt(() => target.scrollTo({ left, top, behavior: "instant" }));
      if (!target || !(left || top)) this.#scrolls.delete(node);
    }
    this.#host.onLayoutChange();
  }
}
