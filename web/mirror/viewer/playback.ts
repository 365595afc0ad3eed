// Keeps a mirror's audio and video in step with the source's, playing them from their own URLs.
import type { MediaState, VideoFallbackReason } from "../protocol/ops";
import type { LoadPolicy } from "./load-policy";

const SYNC_INTERVAL_MS = 100;
/** Playback further off than this seeks. Otherwise it catches up by playing a little faster or slower. */
const MAX_DRIFT_SECONDS = 0.2;
const TOLERANCE_SECONDS = 0.04;
const RATE_ADJUSTMENT = 0.1;
/** The rates that browsers accept. */
const [MIN_RATE, MAX_RATE] = [0.0625, 16];

interface PlaybackHost {
  policy: LoadPolicy;
  /** The source's clock, in epoch milliseconds. */
  sourceNow(): number;
  requestVideoSnapshots(media: Element): void;
  onChange(): void;
}

export class Playback {
  readonly #entries = new Map<HTMLMediaElement, { state: MediaState; failedUrl?: string }>();
  #timer: ReturnType<typeof setInterval> | undefined;
  #muted = true;

  constructor(private readonly host: PlaybackHost) {}

  /** The elements that cannot play here, each with the reason. */
  get unplayable(): [Element, VideoFallbackReason][] {
    return [...this.#entries].flatMap(([media, { state, failedUrl }]): [Element, VideoFallbackReason][] => {
      const reason = state.src ? failedUrl === state.src && "unreachable" : state.reason;
      return reason ? [[media, reason]] : [];
    });
  }

  get playing(): boolean {
    return [...this.#entries].some(([media, { state }]) => media.hasAttribute("src") && !state.paused);
  }

  setMuted(muted: boolean): void {
    this.#muted = muted;
    for (const media of this.#entries.keys()) media.muted = muted;
  }

  set(media: HTMLMediaElement, state: MediaState): void {
    const entry = this.#entries.get(media) ?? { state };
    entry.state = state;
    this.#entries.set(media, entry);
    const fail = () => {
      entry.failedUrl = entry.state.src;
      unload(media);
      this.host.requestVideoSnapshots(media);
      this.host.onChange();
    };
    if (!state.src) unload(media);
    else if (state.src !== entry.failedUrl && state.src !== media.getAttribute("src")) {
      media.muted = this.#muted;
      media.preload = "auto";
      media.setAttribute("playsinline", "");
      media.onerror = fail;
      if (/^data:(audio|video)\//.test(state.src) || this.host.policy.mayFetch(state.src))
        media.src = state.src;
      else fail();
    }
    this.#sync(media, state);
    this.#timer ??= setInterval(() => this.#syncAll(), SYNC_INTERVAL_MS);
    this.host.onChange();
  }

  clear(): void {
    for (const media of this.#entries.keys()) unload(media);
    this.#entries.clear();
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  #syncAll(): void {
    for (const [media, { state }] of this.#entries) {
      if (media.isConnected && media.ownerDocument.defaultView) this.#sync(media, state);
      else {
        unload(media);
        this.#entries.delete(media);
        this.host.onChange();
      }
    }
  }

  #sync(media: HTMLMediaElement, { time, at, paused, rate, loop }: MediaState): void {
    if (media.readyState < media.HAVE_METADATA || media.seeking || !Number.isFinite(time + at + rate)) return;
    const isStopped = paused || rate < MIN_RATE;
    const { duration } = media;
    let expected = time + (isStopped ? 0 : (Math.max(0, this.host.sourceNow() - at) / 1000) * rate);
    if (expected > duration) expected = loop ? expected % duration : duration;
    // A live stream starts at its own edge in each player, so positions cannot be compared.
    const behind = Number.isFinite(duration) ? expected - media.currentTime : 0;
    const drift = Math.abs(behind);
    const seek = drift > (isStopped ? TOLERANCE_SECONDS : MAX_DRIFT_SECONDS * Math.max(1, rate / 2));
    if (seek) media.currentTime = expected;
    const adjustment =
      isStopped || seek || drift < TOLERANCE_SECONDS ? 0 : Math.sign(behind) * RATE_ADJUSTMENT;
    const wanted = Math.min(MAX_RATE, Math.max(MIN_RATE, rate * (1 + adjustment)));
    if (media.playbackRate !== wanted) media.playbackRate = wanted;
    media.loop = loop;
    if (isStopped || expected >= duration) media.pause();
    // A browser may refuse to play with sound before a gesture, but always plays muted.
    else if (media.paused) media.play().catch(() => this.setMuted(true));
  }
}

function unload(media: HTMLMediaElement): void {
  if (!media.hasAttribute("src")) return;
  media.removeAttribute("src");
  media.load();
}
