// The toolbar popup: what is shared and with whom, pairing, tasks and approvals.

import type { JSX } from "preact";
import { Button } from "../../../web/ui/button";
import { useAction } from "../../../web/ui/use-async";
import { t } from "../../i18n/messages";
import type { Status } from "../../shared/status";
import { AgentNotice } from "../components/agent-notice";
import { Approvals } from "../components/approvals";
import { ConflictNotice } from "../components/conflict-notice";
import { DeviceList } from "../components/device-list";
import { Card, Header } from "../components/layout";
import { PanelButton } from "../components/navigation";
import { RemovalNotice } from "../components/removal-notice";
import { TaskBox } from "../components/task-box";
import { useStatus, worker } from "../components/worker-client";
import { NewDeviceCard, newDeviceOf } from "./new-device-card";
import { PairingCard } from "./pairing-card";
import { ShareLinkCard } from "./share-link-card";
import { SharingCard } from "./sharing-card";
import { TabActions } from "./tab-actions";
import { UpdateNotice } from "./update-notice";
import { WatcherWarnings } from "./watcher-warnings";

function connectionBadge({ paused, connection, watchers, deviceKey }: Status): [tone: string, label: string] {
  if (paused) return ["warn", t("sharing-stopped-badge")];
  if (deviceKey === "suspended") return ["warn", t("suspended")];
  if (connection === "idle") return ["", t("not-shared")];
  if (connection !== "open") return ["warn", connection === "connecting" ? t("connecting") : t("offline")];
  return watchers.length
    ? ["ok", t("count-watching", { count: watchers.length })]
    : ["", t("nobody-watching")];
}

export function Popup(): JSX.Element {
  const status = useStatus();
  const { act } = useAction();
  const [tone, label] = status ? connectionBadge(status) : ["", t("starting")];
  const newDevice = status ? newDeviceOf(status) : undefined;
  return (
    <main class="stack">
      <Header>
        <span class={`badge ${tone}`} role="status">
          {label}
        </span>
        <Button label={t("settings")} variant="quiet" onClick={() => chrome.runtime.openOptionsPage()} />
      </Header>
      {status?.deviceKey === "refused" && <p class="notice warn">{t("key-refused")}</p>}
      {status?.deviceKey === "suspended" && <p class="notice warn">{t("account-suspended")}</p>}
      {status && <RemovalNotice status={status} />}
      {status?.connection === "replaced" && (
        <div class="notice warn stack">
          {t("connection-replaced")}
          <Button label={t("share-from-this-browser")} onClick={() => act(() => worker.sharing.resume())} />
        </div>
      )}
      {status && (status.controller !== null || status.controlBlocked) && (
        <div class="notice warn stack" role="status">
          {status.controlBlocked
            ? t("control-ended")
            : t("controlling-browser", { controller: status.controller })}
          <Button
            label={status.controlBlocked ? t("allow-control-again") : t("end-control")}
            onClick={() => act(() => worker.sharing.setControlBlocked(!status.controlBlocked))}
          />
        </div>
      )}
      {status && (
        <>
          <Approvals status={status} />
          <NewDeviceCard grant={newDevice} />
          <WatcherWarnings status={status} newDeviceId={newDevice?.id} />
          <ConflictNotice status={status} target="_blank" />
          <UpdateNotice status={status} />
          <AgentNotice agents={status.agents} />
          <SharingCard status={status} />
          <TaskBox status={status} entry="popup" tools={<PanelButton />} />
          <PairingCard status={status} />
          <TabActions status={status} />
          {status.grants.length > 0 && (
            <Card title={t("paired-devices")}>
              <DeviceList status={status} newDeviceId={newDevice?.id} />
            </Card>
          )}
          <ShareLinkCard status={status} />
          <p class="hint server-url">
            <a href="dashboard.html" target="_blank" rel="noopener">
              {t("watch-another-browser")}
            </a>
          </p>
          <p class="hint clip server-url">{t("server-line", { url: status.settings.serverUrl })}</p>
        </>
      )}
    </main>
  );
}
