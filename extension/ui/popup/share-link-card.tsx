// Creates an expiring view-only link, and shows it with the HTML that embeds it.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { ShareLink } from "../../../web/api/client";
import { Button } from "../../../web/ui/button";
import { Failure } from "../../../web/ui/components";
import { useAction } from "../../../web/ui/use-async";
import type { Status } from "../../shared/status";
import { Copyable, LoopbackHint } from "../components/copy";
import { selectProps, submitHandler } from "../components/form";
import { worker } from "../components/worker-client";

/** By their length in seconds. */
const LIFETIMES = { 900: "For 15 minutes", 3600: "For 1 hour", 86400: "For 1 day", 604800: "For 7 days" };

export function ShareLinkCard({ status }: { status: Status }): JSX.Element {
  const { act, busy, error } = useAction();
  const [ttlSeconds, setTtlSeconds] = useState(3600);
  const [link, setLink] = useState<ShareLink>();
  const createLink = submitHandler(async () =>
    setLink(await act(() => worker.account.createLink(ttlSeconds))),
  );
  return (
    <details class="card">
      <summary>Share a view-only link</summary>
      <form class="stack" onSubmit={createLink}>
        <p class="hint">Anyone who has the link can watch, with no code. It is shown only once.</p>
        <div class="row">
          <select aria-label="Link lifetime" {...selectProps(LIFETIMES, ttlSeconds, setTtlSeconds)} />
          <Button label="Make link" type="submit" disabled={busy} />
        </div>
        {link && status.grants.some(({ id }) => id === link.id) && (
          <>
            <Copyable label="Link" text={link.url} />
            <Copyable
              label="Embed code"
              text={`<iframe src="${link.url}" title="Live browser" width="960" height="600" allow="fullscreen"></iframe>`}
            />
            <LoopbackHint url={link.url} />
          </>
        )}
        <Failure error={error} />
      </form>
    </details>
  );
}
