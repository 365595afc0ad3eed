// Plays a recording in the live viewer's own mirror, on a clock that can be paused, moved and sped up.

import { HASH_LENGTH } from "../mirror/protocol/assets";
import { type Batch, type MediaState, Op, type PageDialog } from "../mirror/protocol/ops";
import { AssetCache } from "../mirror/viewer/asset-cache";
import { Inbox } from "../mirror/viewer/inbox";
import { Mirror } from "../mirror/viewer/mirror";
import { Policy } from "../mirror/viewer/policy";
import { Stage } from "../mirror/viewer/stage";
import { Kind, parseJson, Reassembler, unpack } from "../relay/protocol/frame";
import { SourceState } from "../relay/protocol/messages";
import { attempt } from "../util/attempt";
import type { Recording, TimedFrame } from "./format";

const TICK_MS = 30;
/** With skipping on, a wait longer than twice this is cut to it. */
const IDLE_MS = 700;

export interface Pace {
  isPlaying: boolean;
  speed: number;
  skipsIdle: boolean;
}

export interface PlayerStatus extends Pace {
  positionMs: number;
  source: SourceState | undefined;
  dialog: PageDialog | null;
}

export class Player {
  readonly #recording: Recording;
  readonly #mirror: Mirror;
  readonly #inbox: Inbox;
  readonly #onChange: (status: PlayerStatus) => void;
  readonly #log = new Reassembler();
  /** What is playing, by stream and id, to be told again when the pace changes. */
  readonly #media = new Map<string, [stream: number, id: number, state: MediaState]>();
  #status: PlayerStatus = {
    isPlaying: true,
    speed: 1,
    skipsIdle: false,
    positionMs: 0,
    source: undefined,
    dialog: null,
  };
  #next = 0;

  constructor(
    container: HTMLElement,
    recording: Recording,
    onChange: (status: PlayerStatus) => void,
    signal: AbortSignal,
  ) {
    this.#recording = recording;
    this.#onChange = onChange;
    this.#inbox = new Inbox(
      (error) => console.warn("FSB skipped a damaged part of the recording:", error),
      signal,
    );
    const contents = assetsOf(recording.entries);
    const assets: AssetCache = new AssetCache((hashes) => {
      for (const hash of hashes) assets.receive(contents.get(hash) ?? new TextEncoder().encode(hash));
    }, signal);
    const stage = new Stage(container, signal);
    this.#mirror = new Mirror(stage.page, {
      policy: new Policy(false, []),
      assets,
      sourceNow: Date.now,
      wantStills: () => undefined,
      onViewport: (viewport) => stage.setViewport(viewport),
      onPointer: (...pointer) => stage.showPointer(...pointer),
      onDialog: (dialog) => this.#update({ dialog }),
      onOverlay: (...overlay) => stage.showOverlay(...overlay),
      onReady: () => undefined,
      onSettled: () => stage.dress(this.#mirror),
    });
    let tickedAt = performance.now();
    const ticker = setInterval(() => {
      const elapsed = -tickedAt + performance.now();
      tickedAt += elapsed;
      if (this.#status.isPlaying) this.#advance(elapsed);
    }, TICK_MS);
    signal.addEventListener("abort", () => {
      clearInterval(ticker);
      this.#mirror.remove();
    });
    this.seek(0);
  }

  setPace(pace: Partial<Pace>): void {
    if (pace.isPlaying && this.#status.positionMs >= this.#recording.durationMs) this.seek(0);
    this.#update(pace);
    this.#tellMedia();
  }

  seek(positionMs: number): void {
    const { entries } = this.#recording;
    const keyframe = entries.findLastIndex(
      ({ at, frame }) => frame.kind === Kind.Keyframe && at <= positionMs,
    );
    if (positionMs < this.#status.positionMs || keyframe >= this.#next) {
      this.#inbox.clear();
      this.#next = Math.max(0, keyframe);
      const state = entries.findLast(({ frame }, index) => frame.kind === Kind.State && index < this.#next);
      if (state) this.#inbox.push(() => this.#take(state), 0);
    }
    this.#moveTo(positionMs);
    this.#tellMedia();
  }

  #advance(elapsedMs: number): void {
    const { positionMs, speed, skipsIdle } = this.#status;
    const { entries, durationMs } = this.#recording;
    const [last, next] = [entries[this.#next - 1]?.at ?? 0, entries[this.#next]?.at ?? durationMs];
    const isIdle = positionMs > last + IDLE_MS && next > positionMs + IDLE_MS;
    const isSilent = [...this.#media.values()].every(([, , state]) => state.paused);
    this.#moveTo(
      skipsIdle && isIdle && isSilent ? next - IDLE_MS : Math.min(durationMs, positionMs + elapsedMs * speed),
    );
    if (this.#status.positionMs >= durationMs) this.setPace({ isPlaying: false });
  }

  #moveTo(positionMs: number): void {
    const { entries } = this.#recording;
    // The first picture takes a moment to arrive, and is shown from the start.
    const until = Math.max(positionMs, entries.find(({ frame }) => frame.kind === Kind.Keyframe)?.at ?? 0);
    for (let entry = entries[this.#next]; entry && entry.at <= until; entry = entries[++this.#next]) {
      const due = entry;
      if (due.frame.kind !== Kind.Asset) this.#inbox.push(() => this.#take(due), 0);
    }
    this.#update({ positionMs });
  }

  *#take({ frame }: TimedFrame): Iterator<unknown> {
    if (frame.kind === Kind.State)
      return this.#update({ source: SourceState.parse(parseJson(unpack(frame))) });
    if (frame.kind === Kind.Keyframe) {
      this.#log.reset();
      this.#media.clear();
      this.#mirror.reset();
    }
    const body =
      frame.kind === Kind.Keyframe || frame.kind === Kind.Delta ? this.#log.push(frame) : undefined;
    const [stream, ...ops] = body ? (parseJson(body) as Batch) : [0];
    for (const op of ops) {
      if (op[0] === Op.Media) this.#media.set(`${stream} ${op[1]}`, [stream, op[1], op[2]]);
      if (op[0] === Op.Remove) for (const id of op[1]) this.#media.delete(`${stream} ${id}`);
      yield this.#mirror.apply(stream, this.#inPresent(op));
    }
  }

  /** Positions were stamped by the recorder's clock, and the mirror reads them by the real one. */
  #inPresent(op: Op): Op {
    const { positionMs, isPlaying, speed } = this.#status;
    const since = (at: number) => Math.max(0, this.#recording.startedAt + positionMs - at);
    if (op[0] === Op.Animations)
      return [op[0], op[1], op[2].map((one) => ({ ...one, at: Date.now() - since(one.at) }))];
    if (op[0] !== Op.Media) return op;
    const { time, at, paused, rate } = op[2];
    const now = { time: time + (paused ? 0 : (since(at) / 1000) * rate), at: Date.now() };
    return [op[0], op[1], { ...op[2], ...now, paused: paused || !isPlaying, rate: rate * speed }];
  }

  #tellMedia(): void {
    for (const [stream, id, state] of this.#media.values())
      this.#mirror.apply(stream, this.#inPresent([Op.Media, id, state]));
  }

  #update(change: Partial<PlayerStatus>): void {
    this.#status = { ...this.#status, ...change };
    this.#onChange(this.#status);
  }
}

/** The body of each Asset frame, by its hash. */
function assetsOf(entries: TimedFrame[]): Map<string, Uint8Array> {
  const [assets, parts] = [new Map<string, Uint8Array>(), new Reassembler()];
  for (const { frame } of entries) {
    const body = frame.kind === Kind.Asset && attempt(() => parts.push(frame));
    if (body) assets.set(new TextDecoder().decode(body.subarray(0, HASH_LENGTH)), body);
  }
  return assets;
}
