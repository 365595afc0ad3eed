// Plays a recording in the mirror that a live viewer uses, on a clock that can be paused, moved and sped up.
import { HASH_LENGTH } from "../mirror/protocol/assets";
import { type Batch, type MediaState, Op, type PageDialog, type Unmirrored } from "../mirror/protocol/ops";
import { AssetCache } from "../mirror/viewer/asset-cache";
import { LoadPolicy } from "../mirror/viewer/load-policy";
import { Mirror } from "../mirror/viewer/mirror";
import { Stage } from "../mirror/viewer/stage";
import { WorkQueue } from "../mirror/viewer/work-queue";
import { encodeAssetBody, Kind, parseJson, Reassembler, unpack } from "../relay/protocol/frame";
import { SourceState } from "../relay/protocol/messages";
import { attempt } from "../util/attempt";
import type { Recording, TimedFrame } from "./format";

const TICK_MS = 30;
/** When skipping idle time, this much is kept on each side of a gap between frames. */
const IDLE_MS = 700;

export interface PlayerStatus {
  isPlaying: boolean;
  speed: number;
  skipsIdle: boolean;
  positionMs: number;
  source?: SourceState;
  dialog?: PageDialog | null;
  /** What the tab showed here that the recording lacks. */
  unmirrored?: Unmirrored;
}

export class Player {
  readonly stage: Stage;
  readonly #mirror: Mirror;
  readonly #workQueue: WorkQueue;
  readonly #reassembler = new Reassembler();
  /** Each media element's recorded state, by stream and id, to apply again after a seek or speed change. */
  readonly #media = new Map<string, [stream: number, id: number, state: MediaState]>();
  #status: PlayerStatus = { isPlaying: true, speed: 1, skipsIdle: false, positionMs: 0 };
  #nextIndex = 0;

  constructor(
    container: HTMLElement,
    private readonly recording: Recording,
    private readonly onChange: (status: PlayerStatus) => void,
    signal: AbortSignal,
  ) {
    this.#workQueue = new WorkQueue(
      (error) => console.warn("FSB skipped a damaged part of the recording:", error),
      signal,
    );
    const contents = indexAssets(recording.entries);
    const assets: AssetCache = new AssetCache((hashes) => {
      for (const hash of hashes) assets.receive(contents.get(hash) ?? encodeAssetBody(hash));
    }, signal);
    const stage = new Stage(container, signal);
    this.stage = stage;
    this.#mirror = new Mirror(stage.page, {
      policy: new LoadPolicy(false, []),
      assets,
      sourceNow: Date.now,
      requestVideoSnapshots: () => undefined,
      onViewport: (viewport) => stage.setViewport(viewport),
      onPointer: (...pointer) => stage.showPointer(...pointer),
      onDialog: (dialog) => this.#update({ dialog }),
      onOverlay: (...overlay) => stage.showOverlay(...overlay),
      onReady: () => undefined,
      onLayoutChange: () => {
        stage.fitMirror(this.#mirror);
        stage.follower.update(this.#mirror, this.#status.source?.url);
        const { unmirrored } = this.#mirror;
        if (unmirrored !== this.#status.unmirrored) this.#update({ unmirrored });
      },
    });
    let tickedAt = performance.now();
    const ticker = setInterval(() => {
      const elapsed = performance.now() - tickedAt;
      tickedAt += elapsed;
      if (this.#status.isPlaying) this.#advance(elapsed);
    }, TICK_MS);
    signal.addEventListener("abort", () => {
      clearInterval(ticker);
      this.#mirror.remove();
    });
    this.seek(0);
  }

  setPlayback(settings: Partial<Pick<PlayerStatus, "isPlaying" | "speed" | "skipsIdle">>): void {
    if (settings.isPlaying && this.#status.positionMs >= this.recording.durationMs) this.seek(0);
    this.#update(settings);
    this.#syncMedia();
  }

  /** Jumps to a position, replaying from the last keyframe before it if need be. */
  seek(positionMs: number): void {
    const { entries } = this.recording;
    const keyframe = entries.findLastIndex(
      ({ at, frame }) => frame.kind === Kind.Keyframe && at <= positionMs,
    );
    if (positionMs < this.#status.positionMs || keyframe >= this.#nextIndex) {
      this.#workQueue.clear();
      this.#nextIndex = Math.max(0, keyframe);
      const state = entries.findLast(
        ({ frame }, index) => frame.kind === Kind.State && index < this.#nextIndex,
      );
      if (state) this.#workQueue.push(() => this.#applyFrame(state), 0);
    }
    this.#moveTo(positionMs);
    this.#syncMedia();
  }

  /** Moves the clock on by one tick of real time. */
  #advance(elapsedMs: number): void {
    const { positionMs, speed, skipsIdle } = this.#status;
    const { entries, durationMs } = this.recording;
    const [last, next] = [entries[this.#nextIndex - 1]?.at ?? 0, entries[this.#nextIndex]?.at ?? durationMs];
    const isIdle = positionMs > last + IDLE_MS && next > positionMs + IDLE_MS;
    const isMediaPaused = [...this.#media.values()].every(([, , state]) => state.paused);
    const skipsAhead = skipsIdle && isIdle && isMediaPaused;
    this.#moveTo(skipsAhead ? next - IDLE_MS : Math.min(durationMs, positionMs + elapsedMs * speed));
    if (this.#status.positionMs >= durationMs) this.setPlayback({ isPlaying: false });
  }

  /** Sets the position, and queues every frame up to it. */
  #moveTo(positionMs: number): void {
    const { entries } = this.recording;
    // The first keyframe takes a moment to arrive, and is shown from the start.
    const until = Math.max(positionMs, entries.find(({ frame }) => frame.kind === Kind.Keyframe)?.at ?? 0);
    for (; ; this.#nextIndex++) {
      const entry = entries[this.#nextIndex];
      if (!entry || entry.at > until) break;
      if (entry.frame.kind !== Kind.Asset) this.#workQueue.push(() => this.#applyFrame(entry), 0);
    }
    this.#update({ positionMs });
  }

  *#applyFrame({ frame }: TimedFrame): Iterator<unknown> {
    if (frame.kind === Kind.State)
      return this.#update({ source: SourceState.parse(parseJson(unpack(frame))) });
    if (frame.kind === Kind.Keyframe) {
      this.#reassembler.reset();
      this.#media.clear();
      this.#mirror.reset();
    }
    const body =
      frame.kind === Kind.Keyframe || frame.kind === Kind.Delta ? this.#reassembler.push(frame) : undefined;
    const [stream, ...ops] = body ? (parseJson(body) as Batch) : [0];
    for (const op of ops) {
      if (op[0] === Op.Media) this.#media.set(`${stream} ${op[1]}`, [stream, op[1], op[2]]);
      if (op[0] === Op.Remove) for (const id of op[1]) this.#media.delete(`${stream} ${id}`);
      yield this.#mirror.apply(stream, this.#toRealTime(op));
    }
  }

  /** Rewrites an op's media or animation times from the recording's clock to the real one. */
  #toRealTime(op: Op): Op {
    const { positionMs, isPlaying, speed } = this.#status;
    const since = (at: number) => Math.max(0, this.recording.startedAt + positionMs - at);
    if (op[0] === Op.Animations)
      return [op[0], op[1], op[2].map((one) => ({ ...one, at: Date.now() - since(one.at) }))];
    if (op[0] === Op.SvgClock) return [op[0], op[1], { ...op[2], at: Date.now() - since(op[2].at) }];
    if (op[0] !== Op.Media) return op;
    const { time, at, paused, rate } = op[2];
    const now = { time: time + (paused ? 0 : (since(at) / 1000) * rate), at: Date.now() };
    return [op[0], op[1], { ...op[2], ...now, paused: paused || !isPlaying, rate: rate * speed }];
  }

  #syncMedia(): void {
    for (const [stream, id, state] of this.#media.values())
      this.#mirror.apply(stream, this.#toRealTime([Op.Media, id, state]));
  }

  #update(change: Partial<PlayerStatus>): void {
    this.#status = { ...this.#status, ...change };
    this.onChange(this.#status);
  }
}

/** Maps each asset's hash to the body of its frame. */
function indexAssets(entries: TimedFrame[]): Map<string, Uint8Array> {
  const [assets, parts] = [new Map<string, Uint8Array>(), new Reassembler()];
  for (const { frame } of entries) {
    const body = frame.kind === Kind.Asset && attempt(() => parts.push(frame));
    if (body) assets.set(new TextDecoder().decode(body.subarray(0, HASH_LENGTH)), body);
  }
  return assets;
}
