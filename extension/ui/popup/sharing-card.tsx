// Shows which tab is shared and with whom, with buttons that lock, exclude or stop it.

import type { JSX } from "preact";
import { Button } from "../../../web/ui/button";
import { Failure } from "../../../web/ui/components";
import { useAction } from "../../../web/ui/use-async";
import { t } from "../../i18n/messages";
import { siteOf } from "../../shared/sites";
import type { Status } from "../../shared/status";
import { worker } from "../components/worker-client";

function describeSharing({ target, paused, locked }: Status): [heading: string, detail: string] {
  if (paused) return [t("sharing-stopped-title"), t("sharing-stopped-detail")];
  switch (target?.kind) {
    case undefined:
      return [t("reading-tabs"), ""];
    case "shareable":
      return [target.title || target.url, siteOf(target.url) ?? target.url];
    case "restricted":
      return [t("restricted-title"), t("tab-restricted-detail")];
    case "private":
      return [t("tab-private-title"), t("tab-private-detail")];
    case "no-tab":
      return locked
        ? [t("tab-gone-title"), t("tab-gone-detail")]
        : [t("tab-none-title"), t("tab-none-detail")];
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
    <section class="card stack" aria-label={t("shared-tab")}>
      <div>
        {!paused && (
          <p class="eyebrow clip">
            {watcherNames ? t("watched-by", { names: watcherNames }) : t("a-watcher-would-see")}
          </p>
        )}
        <h2 class="clip" title={heading}>
          {heading}
        </h2>
        <p class="hint">{detail}</p>
      </div>
      {!paused && (locked || tabId !== null) && (
        <div class="row">
          <Button label={locked ? t("unlock-tab") : t("lock-to-this-tab")} onClick={() => act(toggleLock)} />
          {site && (
            <Button
              label={t("never-share-this-site")}
              onClick={() => act(() => worker.settings.addNeverShareSite(site))}
            />
          )}
        </div>
      )}
      {(paused || canStop) && (
        <Button
          label={paused ? t("resume-sharing") : t("stop-sharing")}
          variant={paused ? "primary" : "stop"}
          onClick={() => act(paused ? worker.sharing.resume : worker.sharing.stop)}
        />
      )}
      <Failure error={error} />
    </section>
  );
}
