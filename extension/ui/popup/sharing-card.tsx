// Shows which tab is shared and with whom, with buttons that lock, exclude or stop it.

import type { JSX } from "preact";
import { Button } from "../../../web/ui/button";
import { Failure } from "../../../web/ui/components";
import { useAction } from "../../../web/ui/use-async";
import { siteOf } from "../../shared/sites";
import type { Status } from "../../shared/status";
import { worker } from "../components/worker-client";

function describeSharing({ target, paused, locked }: Status): [heading: string, detail: string] {
  if (paused) return ["Sharing is stopped", "Paired devices see nothing until you resume."];
  switch (target?.kind) {
    case undefined:
      return ["Looking at your tabs…", ""];
    case "shareable":
      return [target.title || target.url, siteOf(target.url) ?? target.url];
    case "restricted":
      return ["This page cannot be shared", "Chrome keeps extensions out of it."];
    case "private":
      return ["This tab is private", "Watchers see neither the page nor its address."];
    case "no-tab":
      return locked
        ? ["The locked tab is gone", "Nothing is shared until you unlock."]
        : ["No tab to share", "Open a web page. Dashboards are never shared."];
  }
}

export function SharingCard({ status }: { status: Status }): JSX.Element {
  const { act, error } = useAction();
  const { target, paused, locked, watchers } = status;
  const [heading, detail] = describeSharing(status);
  const tabId = target?.kind === "shareable" ? target.tabId : null;
  const site = target?.kind === "shareable" ? siteOf(target.url) : undefined;
  const canStop = status.grants.length > 0 || status.pairing !== null;
  const watcherNames = watchers.map(({ name }) => name).join(", ");
  const toggleLock = () => (locked || tabId === null ? worker.sharing.unlock() : worker.sharing.lock(tabId));
  return (
    <section class="card stack" aria-label="Shared tab">
      <div>
        {!paused && (
          <p class="eyebrow clip">{watcherNames ? `Watched by ${watcherNames}` : "A watcher would see"}</p>
        )}
        <h2 class="clip" title={heading}>
          {heading}
        </h2>
        <p class="hint">{detail}</p>
      </div>
      {!paused && (locked || tabId !== null) && (
        <div class="row">
          <Button label={locked ? "Unlock tab" : "Lock to this tab"} onClick={() => act(toggleLock)} />
          {site && (
            <Button
              label="Never share this site"
              onClick={() => act(() => worker.settings.addNeverShareSite(site))}
            />
          )}
        </div>
      )}
      {(paused || canStop) && (
        <Button
          label={paused ? "Resume sharing" : "Stop sharing"}
          variant={paused ? "primary" : "stop"}
          onClick={() => act(paused ? worker.sharing.resume : worker.sharing.stop)}
        />
      )}
      <Failure error={error} />
    </section>
  );
}
