// Renders a mirror in an iframe without scripts. It owns the streams and what spans them, and does no I/O.

import { t } from "../../i18n/messages";
import { isElement, matches } from "../dom";
import type { NodeRef } from "../protocol/node-ref";
import {
  changesLayout,
  Op,
  type OpArguments,
  type PageDialog,
  sanitizeDialog,
  TOP_STREAM,
  type Unmirrored,
  type Viewport,
} from "../protocol/ops";
import { STATE_ATTRIBUTE } from "../state-selectors";
import type { AssetCache } from "./asset-cache";
import { ImageMeasurer } from "./image-measurer";
import { LayoutChecker } from "./layout-checker";
import type { LoadPolicy } from "./load-policy";
import { Markers } from "./markers";
import { Playback } from "./playback";
import { Replica, type ReplicaHost } from "./replica";
import { ResourceBindings } from "./resource-bindings";
import { Scrolling } from "./scrolling";
import { resetBaseSheet } from "./styles";
import { isField } from "./subjects";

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
  /** Whether the whole top document has arrived. */
  isReady = false;
  readonly #host: MirrorHost;
  readonly #replicas = new Map<number, Replica>();
  readonly #embedded = new Map<HTMLIFrameElement, number>();
  readonly #scrolling = new Scrolling(() => this.#onScrollRestored());
  readonly #markers: Markers;
  readonly #checker: LayoutChecker;
  readonly #replicaHost: ReplicaHost;
  #readSelection = (): string => "";
  #lastFocused: Element | undefined;

  constructor(parent: HTMLElement, host: MirrorHost) {
    this.#host = host;
    this.frame.setAttribute("sandbox", "allow-same-origin");
    this.frame.title = t("mirror-frame");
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
      onChange: () => this.#scrolling.restoreSoon(),
    });
    this.#markers = new Markers(host);
    this.#checker = new LayoutChecker(this.frame, {
      restoreScrolling: () => this.#scrolling.restore(),
      onResult: (isMatch) => host.onLayoutCheck?.(isMatch),
    });
    const isTop = (replica: Replica) => replica === this.#replicas.get(TOP_STREAM);
    this.#replicaHost = {
      totals: { nodes: 0, frames: 0 },
      openDocument: (frame, doctype) => this.#open(frame, doctype),
      embed: (frame, stream) => this.#embed(frame, stream),
      sourceNow: host.sourceNow,
      scroll: (replica, ...scroll) => this.#scrolling.set(replica, ...scroll),
      media: (element, state) => this.playback.set(element, state),
      pointer: (replica, ...pointer) => this.#markers.setPointer(replica, ...pointer),
      dialog: (dialog) => host.onDialog(dialog && sanitizeDialog(dialog)),
      overlay: (replica, ...overlay) => this.#markers.setOverlay(replica, ...overlay),
      layoutCheck: (replica, samples) => this.#checker.receive(replica, samples),
      selected: (text) => {
        this.#readSelection = text;
      },
      viewport: (replica, viewport) => isTop(replica) && host.onViewport(viewport),
      ready: (replica) => {
        if (!isTop(replica)) return;
        this.isReady = true;
        host.onReady();
      },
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

  /** What the tab shows that this mirror is known to lack. */
  get unmirrored(): Unmirrored | undefined {
    return [...this.#replicas.values()]
      .map(({ unmirrored, isCut }) => (isCut ? "size" : unmirrored))
      .find(Boolean);
  }

  /** When the top document was loaded, if the source says. */
  get load(): number | undefined {
    return this.#replicas.get(TOP_STREAM)?.load;
  }

  /** The field that has the focus, or another element that got it from the keyboard. */
  get focused(): Element | undefined {
    const element = this.#lastFocused;
    return element && this.refOf(element) && matches(element, `[${STATE_ATTRIBUTE}~=focus]`)
      ? element
      : undefined;
  }

  /** The element that an agent's outline is around. */
  get outlined(): Element | undefined {
    return this.#markers.outlinedIn(this.document);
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
    this.#scrolling.stop();
    this.frame.remove();
  }

  /** Applies one op, and returns false if it was invalid. */
  apply(stream: number, op: Op): boolean {
    this.#scrolling.restoreSoon();
    const replica = this.#replicas.get(stream);
    try {
      if (replica && (changesLayout(op) || op[0] === Op.Scroll)) this.#checker.beforeChange(replica);
      if (replica && changesLayout(op)) this.#scrolling.contentChanged(replica);
      replica?.apply(op);
      if (op[0] === Op.State) this.#noteFocus(replica?.nodeOf(op[1]), op[2].split(" "));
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

  #noteFocus(node: Node | undefined, states: string[]): void {
    if (!node || !isElement(node) || !states.includes("focus")) return;
    // A shadow host matches `:focus` along with the field inside it.
    if (isField(node) || (states.includes("focus-visible") && !node.shadowRoot)) this.#lastFocused = node;
  }

  #clear(): void {
    this.isReady = false;
    this.#lastFocused = undefined;
    this.playback.clear();
    this.#host.assets.cancelAll();
    this.#replicas.get(TOP_STREAM)?.close();
    this.#replicas.clear();
    this.#scrolling.clear();
    this.#checker.clear();
    this.#readSelection = () => "";
    this.#host.onDialog(null);
    this.#markers.clear();
  }

  #createReplica(frame: HTMLIFrameElement): Replica {
    const { assets, policy } = this.#host;
    const measurer = new ImageMeasurer(this.frame, () => replica.ids.keys());
    const bindings = new ResourceBindings(assets, policy, measurer, () => this.#scrolling.restoreSoon());
    const replica: Replica = new Replica(frame, this.#replicaHost, bindings);
    return replica;
  }

  #embed(frame: HTMLIFrameElement, stream: number | undefined): void {
    const previous = this.#embedded.get(frame);
    if (previous !== undefined && this.#embedded.delete(frame)) {
      const replica = this.#replicas.get(previous);
      this.#replicas.delete(previous);
      if (replica) this.#checker.drop(replica);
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
    // A reopened document keeps its scroll position.
    inner.defaultView?.scrollTo({ left: 0, top: 0, behavior: "instant" });
    return inner;
  }

  #onScrollRestored(): void {
    if (!this.frame.isConnected) return;
    this.#host.onLayoutChange();
    this.#markers.place(this.document);
  }
}
