// Creates an expiring view-only link, and shows it with the HTML that embeds it.

import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ShareLink } from "../../../web/api/client";
import { Button } from "../../../web/ui/button";
import { Failure } from "../../../web/ui/components";
import { useAction } from "../../../web/ui/use-async";
import type { Status } from "../../shared/status";
import { Copyable, LoopbackHint } from "../components/copy";
import { selectProps, submitHandler } from "../components/form";
import { MAX_NAME_LENGTH } from "../components/rename-form";
import { worker } from "../components/worker-client";

/** By their length in seconds. */
const LIFETIMES = { 900: "For 15 minutes", 3600: "For 1 hour", 86400: "For 1 day", 604800: "For 7 days" };

function NewLink({ url, isPaused }: { url: string; isPaused: boolean }): JSX.Element {
  const { act, error } = useAction();
  const box = useRef<HTMLDivElement>(null);
  // The card is the popup's last, and the new row in the list above pushes it further down.
  useLayoutEffect(() => {
    box.current?.querySelector("input")?.focus({ preventScroll: true });
    box.current?.scrollIntoView({ block: "nearest" });
  }, []);
  return (
    <div class="stack new-link" ref={box}>
      {isPaused && (
        <div class="notice warn stack" role="alert">
          Sharing is stopped, so this link shows nothing until you resume.
          <Button label="Resume for all devices" onClick={() => act(worker.sharing.resume)} />
        </div>
      )}
      <Failure error={error} />
      <Copyable label="Link" text={url} />
      <Copyable
        label="Embed code"
        text={`<iframe src="${url}" title="Live browser" width="960" height="600" allow="fullscreen"></iframe>`}
      />
      <LoopbackHint url={url} />
    </div>
  );
}

export function ShareLinkCard({ status }: { status: Status }): JSX.Element {
  const { act, busy, error } = useAction();
  const [ttlSeconds, setTtlSeconds] = useState(3600);
  const [link, setLink] = useState<ShareLink>();
  const createLink = submitHandler(async (read) =>
    setLink(await act(() => worker.account.createLink(ttlSeconds, read("name")))),
  );
  return (
    <details class="card">
      <summary>Share a view-only link</summary>
      <form class="stack" onSubmit={createLink}>
        <p class="hint">Anyone who has the link can watch, with no code. It is shown only once.</p>
        <input
          class="input"
          name="name"
          aria-label="Name"
          placeholder="Name, such as who it is for (optional)"
          maxLength={MAX_NAME_LENGTH}
          autocomplete="off"
        />
        <div class="row">
          <select aria-label="Link lifetime" {...selectProps(LIFETIMES, ttlSeconds, setTtlSeconds)} />
          <Button label="Make link" type="submit" disabled={busy} />
        </div>
        <Failure error={error} />
      </form>
      {link && status.grants.some(({ id }) => id === link.id) && (
        <NewLink key={link.id} url={link.url} isPaused={status.paused} />
      )}
    </details>
  );
}
