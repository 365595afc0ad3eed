// Audio and video: their URL and position, or stills where a viewer cannot play the URL.
import { type MediaState, Op, type StillReason } from "../protocol/ops";
import type { Context, Feature } from "./context";
import { encodePicture } from "./pictures";

const EVENTS = "play playing pause seeked ratechange ended waiting loadeddata emptied".split(" ");
/** Playback that strays this far from what was last sent is sent again. */
const DRIFT_SECONDS = 0.1;
const STILL_GAP_MS = 1000;
const MAX_STILL_WIDTH = 1280;

interface Entry {
  sent?: MediaState;
  /** A viewer failed to load this URL. */
  unreachable?: string;
  still?: { resource: number; key: string; at: number };
  stop: AbortController;
}

function reasonFor(media: HTMLMediaElement, entry: Entry): StillReason | undefined {
  if (media.mediaKeys) return "drm";
  if (media.srcObject) return "stream";
  if (media.currentSrc && !/^https?:/.test(media.currentSrc)) return "blob";
  return entry.unreachable === media.currentSrc ? "unreachable" : undefined;
}

export class MediaFeature implements Feature {
  readonly tags = ["video", "audio"];
  readonly #context: Context;
  readonly #entries = new Map<HTMLMediaElement, Entry>();

  constructor(context: Context) {
    this.#context = context;
  }

  element(element: Element): void {
    const media = element as HTMLMediaElement;
    const stop = new AbortController();
    const signal = AbortSignal.any([stop.signal, this.#context.signal]);
    this.#entries.set(media, { stop });
    for (const type of EVENTS) media.addEventListener(type, () => this.#check(media), { signal });
    this.#check(media);
  }

  forget(element: Element): void {
    this.#entries.get(element as HTMLMediaElement)?.stop.abort();
    this.#entries.delete(element as HTMLMediaElement);
  }

  audit(): void {
    for (const media of this.#entries.keys()) this.#check(media);
  }

  sendStills(element: Element): void {
    const media = element as HTMLMediaElement;
    const entry = this.#entries.get(media);
    if (entry) entry.unreachable = media.currentSrc;
    this.#check(media);
  }

  #check(media: HTMLMediaElement): void {
    const entry = this.#entries.get(media);
    if (!entry || this.#context.privacy.isMasked(media)) return;
    const reason = reasonFor(media, entry);
    const state: MediaState = {
      src: reason && reason !== "unreachable" ? "" : media.currentSrc,
      reason,
      time: media.currentTime,
      at: Date.now(),
      paused: media.paused || media.ended || media.readyState < media.HAVE_FUTURE_DATA,
      rate: media.playbackRate,
      loop: media.loop,
    };
    if (!entry.sent || differs(entry.sent, state)) {
      entry.sent = state;
      this.#context.emit([Op.Media, this.#context.idOf(media), state]);
    }
    if (reason && reason !== "drm") this.#still(media as HTMLVideoElement, entry);
  }

  #still(video: HTMLVideoElement, entry: Entry): void {
    const { resources, host, signal, emit, idOf, afterSend } = this.#context;
    const key = `${video.currentSrc} ${video.currentTime}`;
    if (!video.videoWidth || video.readyState < video.HAVE_CURRENT_DATA || key === entry.still?.key) return;
    if (entry.still && Date.now() - entry.still.at < STILL_GAP_MS) return;
    const resource = entry.still?.resource ?? resources.reserve();
    if (!entry.still) emit([Op.Paint, idOf(video), resource, video.videoWidth, video.videoHeight]);
    entry.still = { resource, key, at: Date.now() };
    const width = Math.min(video.videoWidth, MAX_STILL_WIDTH);
    const height = Math.round((video.videoHeight * width) / video.videoWidth);
    afterSend(async () => {
      const picture = await encodePicture(video, width, height, false);
      if (picture && !signal.aborted) host.supply(resource, picture);
    });
  }
}

function differs(sent: MediaState, now: MediaState): boolean {
  const expected = sent.time + (sent.paused ? 0 : ((now.at - sent.at) / 1000) * sent.rate);
  const strayed = Math.abs(expected - now.time) > (now.paused ? 0.001 : DRIFT_SECONDS);
  return (
    strayed || (["src", "reason", "paused", "rate", "loop"] as const).some((key) => sent[key] !== now[key])
  );
}
