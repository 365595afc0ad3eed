// Keeps a mirror's audio and video in step with the source's, playing them from their own URLs. It polls them,
// because WebKit calls no listener in a frame without scripts.
import type { MediaState, VideoFallbackReason } from "../protocol/ops";
import type { LoadPolicy } from "./load-policy";

const SYNC_INTERVAL_MS = 100;
/** Playback further off than this seeks. Otherwise it catches up by playing a little faster or slower. */
const MAX_DRIFT_SECONDS = 0.2;
const TOLERANCE_SECONDS = 0.04;
const RATE_ADJUSTMENT = 0.1;
/** The rates that browsers accept. */
const [MIN_RATE, MAX_RATE] = [0.0625, 16];
/** A seek gets this long to take effect before it is judged, or longer while the media waits for data. */
const [SEEK_SETTLE_MS, SEEK_LOAD_MS] = [1000, 5000];
/** After this many seeks in a row have missed, media that is still far off is shown as stills. */
const MAX_SEEKS = 4;
const MAX_ERROR_SECONDS = 2;
const MAX_LEAD_SECONDS = 5;

interface Entry {
  state: MediaState;
  failedUrl?: string;
  /** The number of seeks since it was last in step, or since the source's state changed. */
  seeks: number;
  seekedAt: number;
  /** How far ahead a seek aims, in seconds, since the source plays on while this device seeks. */
  lead: number;
}

interface PlaybackHost {
  policy: LoadPolicy;
  /** The source's clock, in epoch milliseconds. */
  sourceNow(): number;
  requestVideoSnapshots(media: Element): void;
  onChange(): void;
}

export class Playback {
  readonly #entries = new Map<HTMLMediaElement, Entry>();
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

  /** It turns true by itself if the browser refuses to play sound. */
  get muted(): boolean {
    return this.#muted;
  }

  setMuted(muted: boolean): void {
    this.#muted = muted;
    for (const [media, entry] of this.#entries) {
      media.muted = muted;
      // Safari starts an element with sound only during the click itself.
      if (!muted) this.#sync(media, entry);
    }
  }

  set(media: HTMLMediaElement, state: MediaState): void {
    const entry = this.#entries.get(media) ?? { state, seeks: 0, seekedAt: 0, lead: 0 };
    entry.state = state;
    entry.seeks = 0;
    this.#entries.set(media, entry);
    if (!state.src) unload(media);
    else if (state.src !== entry.failedUrl && state.src !== media.getAttribute("src")) {
      media.preload = "auto";
      media.setAttribute("playsinline", "");
      if (/^data:(audio|video)\//.test(state.src) || this.host.policy.mayFetch(state.src))
        media.src = state.src;
      else this.#fail(media, entry);
    }
    this.#sync(media, entry);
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
    for (const [media, entry] of this.#entries) {
      if (!media.isConnected || !media.ownerDocument.defaultView) {
        unload(media);
        this.#entries.delete(media);
        this.host.onChange();
      } else if (media.error && media.hasAttribute("src")) this.#fail(media, entry);
      else this.#sync(media, entry);
    }
  }

  /** Gives up on playing an element's URL, and asks the source for stills. */
  #fail(media: HTMLMediaElement, entry: Entry): void {
    entry.failedUrl = entry.state.src;
    unload(media);
    this.host.requestVideoSnapshots(media);
    this.host.onChange();
  }

  #sync(media: HTMLMediaElement, entry: Entry): void {
    const { time, at, paused, rate, loop } = entry.state;
    // WebKit sometimes unmutes an element as it starts, and then refuses to play it.
    media.muted = this.#muted;
    if (media.readyState < media.HAVE_METADATA || media.seeking || !Number.isFinite(time + at + rate)) return;
    const isStopped = paused || rate < MIN_RATE;
    const { duration } = media;
    let expected = time + (isStopped ? 0 : (Math.max(0, this.host.sourceNow() - at) / 1000) * rate);
    if (expected > duration) expected = loop ? expected % duration : duration;
    const shouldPlay = !isStopped && expected < duration;
    media.loop = loop;
    if (shouldPlay) this.#play(media);
    else media.pause();

    // A live stream starts at its own edge in each player, so positions cannot be compared.
    let behind = Number.isFinite(duration) ? expected - media.currentTime : 0;
    // In a loop, the end is next to the start.
    if (loop && shouldPlay && behind) behind -= duration * Math.round(behind / duration);
    const drift = Math.abs(behind);
    const isOff = drift > (shouldPlay ? MAX_DRIFT_SECONDS * Math.max(1, rate / 2) : TOLERANCE_SECONDS);
    const isWaiting = !media.paused && media.readyState < media.HAVE_FUTURE_DATA;
    if (entry.seeks > 0 && performance.now() - entry.seekedAt < (isWaiting ? SEEK_LOAD_MS : SEEK_SETTLE_MS))
      return;
    if (isOff && entry.seeks < MAX_SEEKS) {
      if (entry.seeks > 0 && !media.paused)
        entry.lead = Math.min(MAX_LEAD_SECONDS, Math.max(0, entry.lead + behind));
      // Media that the browser refuses to play is not a miss: it steps from seek to seek.
      entry.seeks = shouldPlay && media.paused ? 1 : entry.seeks + 1;
      entry.seekedAt = performance.now();
      setRate(media, rate);
      media.currentTime = expected + (media.paused ? 0 : entry.lead);
    } else if (isOff && drift > MAX_ERROR_SECONDS) this.#fail(media, entry);
    else {
      if (!isOff) entry.seeks = 0;
      const adjustment = shouldPlay && drift > TOLERANCE_SECONDS ? Math.sign(behind) * RATE_ADJUSTMENT : 0;
      setRate(media, rate * (1 + adjustment));
    }
  }

  #play(media: HTMLMediaElement): void {
    if (!media.paused) return;
    // A refusal leaves `paused` set, so the promise has nothing to add.
    media.play().catch(() => undefined);
    // Before a click, a browser may refuse sound and still play muted.
    if (media.paused && !this.#muted) this.setMuted(true);
  }
}

function setRate(media: HTMLMediaElement, rate: number): void {
  const allowed = Math.min(MAX_RATE, Math.max(MIN_RATE, rate));
  if (media.playbackRate !== allowed) media.playbackRate = allowed;
}

function unload(media: HTMLMediaElement): void {
  if (!media.hasAttribute("src")) return;
  media.removeAttribute("src");
  media.load();
}
