// Tracks audio and video: their URL and position, or periodic snapshots when a viewer cannot play the URL.
import { type MediaState, Op, type VideoFallbackReason } from "../protocol/ops";
import type { Context, Feature } from "./context";
import { encodeImage } from "./encode-image";
import { isSafeToLoad } from "./secret-urls";

const EVENTS = "play playing pause seeked ratechange ended waiting loadeddata emptied".split(" ");
/** The state is sent again when playback drifts this far from what was last sent. */
const MAX_DRIFT_SECONDS = 0.1;
const SNAPSHOT_INTERVAL_MS = 1000;
const MAX_SNAPSHOT_WIDTH = 1280;

interface TrackedMedia {
  sent?: MediaState;
  /** A URL that a viewer failed to load. */
  unreachableUrl?: string;
  snapshot?: { resource: number; key: string; at: number };
  controller: AbortController;
}

function fallbackReason(media: HTMLMediaElement, entry: TrackedMedia): VideoFallbackReason | undefined {
  if (media.mediaKeys) return "drm";
  if (media.srcObject) return "stream";
  if (media.currentSrc && !/^https?:/.test(media.currentSrc)) return "blob";
  if (!isSafeToLoad(media.currentSrc)) return "private";
  return entry.unreachableUrl === media.currentSrc ? "unreachable" : undefined;
}

export function trackMedia(context: Context): Feature & { sendVideoSnapshots(element: Element): void } {
  const { resources, host, signal, privacy, emit, idOf, afterSend } = context;
  const entries = new Map<HTMLMediaElement, TrackedMedia>();

  function check(media: HTMLMediaElement): void {
    const entry = entries.get(media);
    if (!entry || privacy.isMasked(media)) return;
    const reason = fallbackReason(media, entry);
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
      emit([Op.Media, idOf(media), state]);
    }
    if (reason && reason !== "drm") sendSnapshot(media as HTMLVideoElement, entry);
  }

  function sendSnapshot(video: HTMLVideoElement, entry: TrackedMedia): void {
    const key = `${video.currentSrc} ${video.currentTime}`;
    if (!video.videoWidth || video.readyState < video.HAVE_CURRENT_DATA || key === entry.snapshot?.key)
      return;
    if (entry.snapshot && Date.now() - entry.snapshot.at < SNAPSHOT_INTERVAL_MS) return;
    const resource = entry.snapshot?.resource ?? resources.reserve();
    if (!entry.snapshot) emit([Op.Paint, idOf(video), resource, video.videoWidth, video.videoHeight]);
    entry.snapshot = { resource, key, at: Date.now() };
    const width = Math.min(video.videoWidth, MAX_SNAPSHOT_WIDTH);
    const height = Math.round((video.videoHeight * width) / video.videoWidth);
    afterSend(async () => {
      const image = await encodeImage(video, width, height, false);
      if (image && !signal.aborted) host.supply(resource, image);
    });
  }

  return {
    tags: ["video", "audio"],
    element(media: HTMLMediaElement) {
      const controller = new AbortController();
      const options = { signal: AbortSignal.any([controller.signal, signal]) };
      entries.set(media, { controller });
      for (const type of EVENTS) media.addEventListener(type, () => check(media), options);
      check(media);
    },
    removed(media: HTMLMediaElement) {
      entries.get(media)?.controller.abort();
      entries.delete(media);
    },
    poll() {
      for (const media of entries.keys()) check(media);
    },
    /** Falls back to snapshots for an element whose URL a viewer cannot play. */
    sendVideoSnapshots(media: HTMLMediaElement) {
      const entry = entries.get(media);
      if (entry) entry.unreachableUrl = media.currentSrc;
      check(media);
    },
  };
}

function differs(sent: MediaState, now: MediaState): boolean {
  const expected = sent.time + (sent.paused ? 0 : ((now.at - sent.at) / 1000) * sent.rate);
  const hasDrifted = Math.abs(expected - now.time) > (now.paused ? 0.001 : MAX_DRIFT_SECONDS);
  return (
    hasDrifted || (["src", "reason", "paused", "rate", "loop"] as const).some((key) => sent[key] !== now[key])
  );
}
