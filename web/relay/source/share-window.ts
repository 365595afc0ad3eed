// Shares a same-origin window from an ordinary page, with no extension. The demo page uses it.
import { listenForHookControl } from "../../mirror/capture/hooks";
import { type Recorder, record } from "../../mirror/capture/recorder";
import { hideTitleTokens, hideUrlTokens } from "../../mirror/capture/secret-urls";
import { TOP_STREAM } from "../../mirror/protocol/ops";
import { Publisher, type PublisherOptions } from "./publisher";

type ShareOptions = Omit<PublisherOptions, "onStart" | "onStop">;

/** Captures `target` whenever someone watches, until `signal` aborts. */
export function shareWindow(target: Window, options: ShareOptions, signal: AbortSignal): Publisher {
  let capture = new AbortController();

  function start(): void {
    capture.abort();
    capture = new AbortController();
    const captureSignal = AbortSignal.any([signal, capture.signal]);
    const feed = publisher.open(({ id }) => recorder.sendVideoSnapshots(id));
    // The first batch is sent before `record` returns.
    const hold = (isHeld: boolean) => queueMicrotask(() => recorder.setHeld(isHeld));
    listenForHookControl(target);
    const recorder: Recorder = record(
      target,
      {
        stream: TOP_STREAM,
        privacy: { maskSelectors: [], blockSelectors: [] },
        send: (batch) => feed.send(batch, hold),
        onBacklog: (since) => feed.setBacklog?.(TOP_STREAM, since),
        async supply(resource, content, url) {
          const blob = typeof content === "string" ? await fetchWithCors(content, captureSignal) : content;
          if (blob) await feed.addAsset(TOP_STREAM, resource, blob, captureSignal, url);
        },
      },
      captureSignal,
    );
    const { href } = target.location;
    publisher.setState({
      status: "live",
      url: hideUrlTokens(href),
      title: hideTitleTokens(target.document.title, href),
    });
  }

  const publisher = new Publisher({ ...options, onStart: start, onStop: () => capture.abort() }, signal);
  return publisher;
}

function fetchWithCors(url: string, signal: AbortSignal): Promise<Blob | undefined> {
  return fetch(url, { cache: "force-cache", signal })
    .then((response) => (response.ok ? response.blob() : undefined))
    .catch(() => undefined);
}
