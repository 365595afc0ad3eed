// A viewer's adapter for a stock source: applies its messages to the mirror, polls its status, sends it
// commands, and restarts its stream, which it does not do by itself after a navigation.

import { StockReader } from "../../mirror/compat/reader";
import type { Identity, Markup, MediaSync, Mutation, Snapshot } from "../../mirror/compat/wire";
import { Op, type PageDialog, TOP_STREAM } from "../../mirror/protocol/ops";
import type { Mirror } from "../../mirror/viewer/mirror";
import { sleep } from "../../util/async";
import { attempt } from "../../util/attempt";
import type { Control, Pointer, Reply } from "../protocol/control";
import type { Message, SourceState } from "../protocol/messages";
import { type Family, toStockCommands } from "./control";
import { plainFrame } from "./envelope";
import type { StockTasks } from "./tasks";

/** How often to ask for the status, which is the only way that stock FSB reports a navigation. */
const POLL_MS = 1500;
/** The interval while a stock dashboard also watches, since it restarts the stream on each status. */
const SHARED_POLL_MS = 30_000;
/** A source that answers polls counts as silent when one has had no answer for this long. */
const MAX_UNANSWERED_MS = 5000;
/** Restart times after a navigation. The page may still be loading, and stock misses additions to `body`. */
const RESTART_DELAYS_MS = [300, 3000];
/** The pause between commands. Stock FSB attaches its debugger for each, and ends control if two overlap. */
const COMMAND_GAP_MS = 60;
const MAX_QUEUED_COMMANDS = 500;
/** After this many mutations could not be applied, the stream is restarted. */
const MAX_FAILED_MUTATIONS = 3;
const MIN_RESYNC_INTERVAL_MS = 5000;
const MAX_SUBTREE_REQUESTS = 512;

interface StockSourceHost {
  /** The viewer's own number in the room. */
  peer: number;
  mirror(): Mirror;
  /** Outlives each connection, so that a task that ends while the source is offline is seen to end. */
  tasks: StockTasks;
  send(frame: string): void;
  onState(state: SourceState): void;
  onReply(reply: Reply): void;
}

interface Overlay {
  glow?: { state?: string; nid?: string; x: number; y: number; w: number; h: number } | null;
  progress?: { mode?: string; percent?: number; label?: string; phase?: string } | null;
}

interface Payload extends Identity, Overlay {
  mutations?: Mutation[];
  scrollX?: number;
  scrollY?: number;
  dialog?: PageDialog & { state?: string };
  nid?: string;
  url?: string;
  tabId?: number;
  status?: string;
  state?: string;
  reason?: string;
  enabled?: boolean;
  ok?: boolean;
  error?: string;
}

const isWheel = (command?: Control): command is Pointer & { action: "wheel" } =>
  command?.type === "pointer" && command.action === "wheel";

export class StockSource {
  #reader: StockReader | undefined;
  #snapshot: Identity & { at: number; truncated?: boolean } = { at: 0 };
  #state: SourceState = { status: "live", url: "", title: "", control: { holder: null } };
  #overlay: Overlay = {};
  #family: Family = "ps";
  #wantsControl = false;
  #tab: { id?: number; url?: string } = {};
  readonly #commands: Control[] = [];
  #failedMutations = 0;
  #pendingSubtrees = 0;
  #polledAt = 0;
  #heardAt = 0;
  /** When the first poll since the source's last message was sent. */
  #unansweredSince: number | undefined;
  #startedAt = Date.now();
  #pollMs = POLL_MS;
  #restartTimers: ReturnType<typeof setTimeout>[] = [];

  constructor(
    private readonly host: StockSourceHost,
    private readonly signal: AbortSignal,
  ) {
    const poll = setInterval(() => this.#poll(), POLL_MS);
    signal.addEventListener("abort", () => clearInterval(poll));
    host.onState(this.#state);
  }

  /** How long the source has been silent, if it should have answered. Only stock FSB answers every poll. */
  get silentMs(): number | undefined {
    const now = Date.now();
    const isOverdue = now - (this.#unansweredSince ?? now) > MAX_UNANSWERED_MS;
    return this.#family === "fsb" && isOverdue ? now - this.#heardAt : undefined;
  }

  /** Handles one message, and yields between mutations so that the queue can pause. */
  *receive({ type, payload: rawPayload }: Message): Generator<undefined> {
    const payload = (rawPayload ?? {}) as Payload;
    [this.#heardAt, this.#unansweredSince] = [Date.now(), undefined];
    if (type === "ext:dom-snapshot") this.#onSnapshot(payload as Snapshot);
    else if (!/^ext:(dom-|ps-subtree)/.test(type)) this.#onStatusMessage(type, payload);
    else if (this.#reader && this.#isCurrent(payload))
      yield* this.#onPageMessage(this.#reader, type, payload);
    this.#requestTruncatedSubtrees();
  }

  /** Queues a command, merged with the last one if both are text or both scroll. A full queue drops it. */
  sendCommand(command: Control): void {
    if (command.type === "take" || command.type === "release") this.#wantsControl = command.type === "take";
    if (command.type === "start-task") this.host.tasks.submittedText = command.task;
    const last = this.#commands.length > 1 ? this.#commands.at(-1) : undefined;
    if (last?.type === "text" && command.type === "text") last.text += command.text;
    else if (isWheel(last) && isWheel(command)) {
      last.deltaX += command.deltaX;
      last.deltaY += command.deltaY;
    } else if (this.#commands.length < MAX_QUEUED_COMMANDS) {
      const hasStockForm = toStockCommands(command, this.#family).length > 0;
      if (hasStockForm && this.#commands.push(command) === 1) void this.#sendCommands();
    }
  }

  async #sendCommands(): Promise<void> {
    for (let next = this.#commands[0]; next; next = this.#commands[0]) {
      for (const [type, payload] of toStockCommands(next, this.#family)) {
        this.#send(type, payload);
        await sleep(COMMAND_GAP_MS);
      }
      this.#commands.shift();
    }
  }

  #send(type: string, payload?: object): void {
    if (!this.signal.aborted) this.host.send(plainFrame(type, payload));
  }

  #updateState(change: Partial<SourceState>): void {
    this.#state = { ...this.#state, ...change };
    this.host.onState(this.#state);
  }

  /** Whether a message belongs to the snapshot that the mirror shows. */
  #isCurrent(payload: Identity): boolean {
    const differs = (key: keyof Identity) =>
      payload[key] && this.#snapshot[key] && payload[key] !== this.#snapshot[key];
    return !differs("streamSessionId") && !differs("snapshotId");
  }

  #onSnapshot(snapshot: Snapshot): void {
    const at = Date.now();
    const isCausedByPoll = at - this.#polledAt < POLL_MS && at - this.#startedAt > MIN_RESYNC_INTERVAL_MS;
    if (isCausedByPoll) this.#pollMs = SHARED_POLL_MS;
    const { streamSessionId, snapshotId, truncated, url = "", title = "" } = snapshot;
    this.#snapshot = { streamSessionId, snapshotId, truncated, at };
    [this.#failedMutations, this.#pendingSubtrees, this.#overlay, this.#reader] = [0, 0, {}, undefined];
    this.#reader = new StockReader(this.host.mirror(), snapshot);
    this.#tab.url ??= String(url);
    this.#updateState({ status: "live", url: String(url), title: String(title) });
  }

  *#onPageMessage(reader: StockReader, type: string, payload: Payload): Generator<undefined> {
    const apply = (op: Op) => this.host.mirror().apply(TOP_STREAM, op);
    if (type === "ext:dom-mutations") {
      for (const change of payload.mutations ?? []) {
        // A malformed mutation fails alone.
        if (!attempt(() => reader.mutate(change)) && !this.#snapshot.truncated) this.#failedMutations++;
        yield;
      }
    } else if (type === "ext:dom-scroll") reader.scroll(payload.scrollX ?? 0, payload.scrollY ?? 0);
    else if (type === "ext:dom-media") reader.media(payload as MediaSync);
    else if (type === "ext:dom-dialog")
      apply([Op.Dialog, payload.dialog?.state === "open" ? payload.dialog : null]);
    else if (type === "ext:ps-subtree-response") {
      this.#pendingSubtrees = Math.max(0, this.#pendingSubtrees - 1);
      // Answers go to every viewer, and any of them fills a placeholder as well as our own.
      if (payload.status === "ok") reader.replacePlaceholder(String(payload.nid), payload as Markup);
    } else if (type === "ext:dom-overlay") {
      const { glow, progress } = Object.assign(this.#overlay, payload);
      const target = glow && reader.nodeOf(glow.nid);
      const id = target ? this.host.mirror().refOf(target)?.id : 0;
      const { x = 0, y = 0, w = 0, h = 0 } = glow ?? {};
      const step =
        progress?.mode === "determinate" ? `${Math.round(progress.percent ?? 0)}%` : progress?.label;
      const label = [step, progress?.phase].filter(Boolean).join(" · ");
      apply([Op.Overlay, glow?.state === "active" ? [x, y, w, h] : null, label, id]);
    }
  }

  #onStatusMessage(type: string, payload: Payload): void {
    for (const reply of this.host.tasks.receive(type, payload)) this.host.onReply(reply);
    if (type === "ext:snapshot" || type === "ext:remote-control-state") this.#family = "fsb";
    if (type === "ext:request-snapshot") this.#startStream("sw-watchdog");
    else if (type === "ext:page-ready") {
      const { id = payload.tabId, url } = this.#tab;
      const isIdle = this.#state.status !== "live" && this.#state.status !== "loading";
      this.#tab = { id: payload.tabId, url: payload.url };
      if (isIdle || id !== payload.tabId || (url !== undefined && url !== payload.url)) this.#restartStream();
    } else if (type === "ext:stream-state" && payload.status === "not-ready") {
      this.#updateState({ status: payload.reason === "restricted-tab" ? "restricted" : "no-tab" });
    } else if (type === "ext:navigate-result") {
      if (payload.ok) this.#restartStream();
      else this.host.onReply({ type: "refused", reason: String(payload.error) });
    } else if (type === (this.#family === "fsb" ? "ext:remote-control-state" : "ext:ps-control-state")) {
      if (payload.state === "requesting") return;
      const isActive = payload.enabled === true || payload.state === "active";
      const reason = payload.state === "denied" ? "barred" : String(payload.reason);
      if (!isActive && this.#wantsControl) this.host.onReply({ type: "refused", reason });
      this.#wantsControl &&= isActive;
      // Stock lets every dashboard act, so nobody else is ever shown as holding control.
      const holder = this.#wantsControl ? { peer: this.host.peer, name: "" } : null;
      this.#updateState({ control: { holder } });
    }
  }

  #startStream(trigger: string): void {
    this.#startedAt = Date.now();
    this.#send("dash:dom-stream-start", { trigger });
  }

  #restartStream(): void {
    this.#updateState({ status: "loading" });
    for (const timer of this.#restartTimers) clearTimeout(timer);
    this.#restartTimers = RESTART_DELAYS_MS.map((wait) =>
      setTimeout(() => this.#startStream("navigation"), wait),
    );
  }

  #poll(): void {
    const now = Date.now();
    const needsSnapshot = this.#failedMutations >= MAX_FAILED_MUTATIONS || this.#state.status === "loading";
    if (needsSnapshot && now - Math.max(this.#startedAt, this.#snapshot.at) > MIN_RESYNC_INTERVAL_MS)
      this.#startStream("preview-resync");
    if (now - this.#polledAt < this.#pollMs - POLL_MS / 2) return;
    [this.#polledAt, this.#pollMs] = [now, POLL_MS];
    this.#unansweredSince ??= now;
    this.#send("dash:request-status", { trigger: "poll" });
  }

  /** Asks for the parts of the page that the snapshot left out. */
  #requestTruncatedSubtrees(): void {
    const { streamSessionId, snapshotId } = this.#snapshot;
    const room = MAX_SUBTREE_REQUESTS - this.#pendingSubtrees;
    for (const nid of this.#reader?.pendingPlaceholders.splice(0, room) ?? []) {
      this.#pendingSubtrees++;
      const request = { requestId: `fsb-${nid}`, nid, reason: "truncated-region" };
      this.#send("dash:ps-subtree-request", { ...request, streamSessionId, snapshotId });
    }
  }
}
