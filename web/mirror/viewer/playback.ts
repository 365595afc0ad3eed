// Keeps a mirror's audio and video in step with the source's, playing them from their own URLs.
import type { MediaState, VideoFallbackReason } from "../protocol/ops";
import type { Policy } from "./policy";

const CHECK_MS = 100;
/** Further off than this, seek; nearer, catch up by playing a little faster or slower. */
const SEEK_SECONDS = 0.2;
const NUDGE_SECONDS = 0.04;
const NUDGE = 0.1;
/** The rates that browsers accept. */
const [MIN_RATE, MAX_RATE] = [0.0625, 16];

export interface PlaybackHost {
  policy: Policy;
  /** The source's clock, in epoch milliseconds. */
  sourceNow(): number;
  wantStills(media: Element): void;
  onChange(): void;
}

export class Playback {
  readonly #host: PlaybackHost;
  readonly #entries = new Map<HTMLMediaElement, { state: MediaState; failed?: string }>();
  #timer: ReturnType<typeof setInterval> | undefined;
  #muted = true;

  constructor(host: PlaybackHost) {
    this.#host = host;
  }

  /** The elements that cannot play here, and why. */
  get stills(): [Element, VideoFallbackReason][] {
    return [...this.#entries].flatMap(([media, { state, failed }]): [Element, VideoFallbackReason][] => {
      const reason = state.src ? failed === state.src && "unreachable" : state.reason;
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
      entry.failed = entry.state.src;
      unload(media);
      this.#host.wantStills(media);
      this.#host.onChange();
    };
    if (!state.src) unload(media);
    else if (state.src !== entry.failed && state.src !== media.getAttribute("src")) {
      media.muted = this.#muted;
      media.preload = "auto";
      media.setAttribute("playsinline", "");
      media.onerror = fail;
      if (/^data:(audio|video)\//.test(state.src) || this.#host.policy.mayFetch(state.src))
        media.src = state.src;
      else fail();
    }
    this.#follow(media, state);
    this.#timer ??= setInterval(() => this.#check(), CHECK_MS);
    this.#host.onChange();
  }

  clear(): void {
    for (const media of this.#entries.keys()) unload(media);
    this.#entries.clear();
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  #check(): void {
    for (const [media, { state }] of this.#entries) {
      if (media.isConnected && media.ownerDocument.defaultView) this.#follow(media, state);
      else {
        unload(media);
        this.#entries.delete(media);
        this.#host.onChange();
      }
    }
  }

  #follow(media: HTMLMediaElement, { time, at, paused, rate, loop }: MediaState): void {
    if (media.readyState < media.HAVE_METADATA || media.seeking || !Number.isFinite(time + at + rate)) return;
    const still = paused || rate < MIN_RATE;
    const { duration } = media;
    let expected = time + (still ? 0 : (Math.max(0, this.#host.sourceNow() - at) / 1000) * rate);
    if (expected > duration) expected = loop ? expected % duration : duration;
    // A live stream starts at its own edge in each player, so positions cannot be compared.
    const behind = Number.isFinite(duration) ? expected - media.currentTime : 0;
    const off = Math.abs(behind);
    const seek = off > (still ? NUDGE_SECONDS : SEEK_SECONDS * Math.max(1, rate / 2));
    if (seek) media.currentTime = expected;
    const nudge = still || seek || off < NUDGE_SECONDS ? 0 : Math.sign(behind) * NUDGE;
    const wanted = Math.min(MAX_RATE, Math.max(MIN_RATE, rate * (1 + nudge)));
    if (media.playbackRate !== wanted) media.playbackRate = wanted;
    media.loop = loop;
    if (still || expected >= duration) media.pause();
    // A browser may refuse sound without a gesture, but never silence.
    else if (media.paused) media.play().catch(() => this.setMuted(true));
  }
}

function unload(media: HTMLMediaElement): void {
  if (!media.hasAttribute("src")) return;
  media.removeAttribute("src");
  media.load();
}
