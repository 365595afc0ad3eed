// Creates an expiring view-only link, and shows it with the HTML that embeds it.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { ShareLink } from "../../../web/api/client";
import { Failure } from "../../../web/ui/components";
import { useAction } from "../../../web/ui/use-async";
import type { Status } from "../../shared/status";
import { Copyable, LoopbackHint } from "../components/copy";
import { LifetimeSelect } from "../components/form";
import { worker } from "../components/worker-client";

const LIFETIMES = [
  ["15 minutes", 900],
  ["1 hour", 3600],
  ["1 day", 86_400],
  ["7 days", 604_800],
] as const;

export function ShareLinkCard({ status }: { status: Status }): JSX.Element {
  const { act, busy, error } = useAction();
  const [ttlSeconds, setTtlSeconds] = useState(3600);
  const [link, setLink] = useState<ShareLink>();
  const createLink = async (event: Event) => {
    event.preventDefault();
    setLink(await act(() => worker.account.createLink(ttlSeconds)));
  };
  return (
    <details class="card">
      <summary>Share a view-only link</summary>
      <form class="stack" onSubmit={createLink}>
        <p class="hint">Anyone who has the link can watch, with no code. It is shown only once.</p>
        <div class="row">
          <LifetimeSelect
            label="Link lifetime"
            options={LIFETIMES}
            value={ttlSeconds}
            onChange={setTtlSeconds}
          />
          <button type="submit" class="button" disabled={busy}>
            Make link
          </button>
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
