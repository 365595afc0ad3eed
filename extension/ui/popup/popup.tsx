// The toolbar popup: what is shared and with whom, pairing, tasks and approvals.

import type { JSX } from "preact";
import { Button } from "../../../web/ui/button";
import { useAction } from "../../../web/ui/use-async";
import type { Status } from "../../shared/status";
import { AgentNotice } from "../components/agent-notice";
import { Approvals } from "../components/approvals";
import { DeviceList } from "../components/device-list";
import { Card, Header } from "../components/layout";
import { PanelButton } from "../components/navigation";
import { RemovalNotice } from "../components/removal-notice";
import { TaskBox } from "../components/task-box";
import { useStatus, worker } from "../components/worker-client";
import { PairingCard } from "./pairing-card";
import { ShareLinkCard } from "./share-link-card";
import { SharingCard } from "./sharing-card";
import { TabActions } from "./tab-actions";

function connectionBadge({ paused, connection, watchers, deviceKey }: Status): [tone: string, label: string] {
  if (paused) return ["warn", "Stopped"];
  if (deviceKey === "suspended") return ["warn", "Suspended"];
  if (connection === "idle") return ["", "Not shared"];
  if (connection !== "open") return ["warn", connection === "connecting" ? "Connecting" : "Offline"];
  return watchers.length ? ["ok", `${watchers.length} watching`] : ["", "Nobody watching"];
}

export function Popup(): JSX.Element {
  const status = useStatus();
  const { act } = useAction();
  const [tone, label] = status ? connectionBadge(status) : ["", "Starting"];
  return (
    <main class="stack">
      <Header>
        <span class={`badge ${tone}`} role="status">
          {label}
        </span>
        <Button label="Settings" variant="quiet" onClick={() => chrome.runtime.openOptionsPage()} />
      </Header>
      {status?.deviceKey === "refused" && (
        <p class="notice warn">
          The server no longer knows this browser. Its key is kept, and its devices come back if the server is
          put right. Pairing now starts a new account.
        </p>
      )}
      {status?.deviceKey === "suspended" && (
        <p class="notice warn">
          The server’s operator has suspended this account. Its key, devices and data are kept, and work again
          once it is resumed.
        </p>
      )}
      {status && <RemovalNotice status={status} />}
      {status?.connection === "replaced" && (
        <div class="notice warn stack">
          Another browser with the same device key has taken over.
          <Button label="Share from this browser" onClick={() => act(() => worker.sharing.resume())} />
        </div>
      )}
      {status && (status.controller !== null || status.controlBlocked) && (
        <div class="notice warn stack" role="status">
          {status.controlBlocked
            ? "You ended remote control. Paired devices can only watch."
            : `${status.controller} is controlling this browser.`}
          <Button
            label={status.controlBlocked ? "Allow control again" : "End control"}
            onClick={() => act(() => worker.sharing.setControlBlocked(!status.controlBlocked))}
          />
        </div>
      )}
      {status && (
        <>
          <Approvals status={status} />
          <AgentNotice agents={status.agents} />
          <SharingCard status={status} />
          <TaskBox status={status} entry="popup" tools={<PanelButton />} />
          <PairingCard status={status} />
          <TabActions status={status} />
          {status.grants.length > 0 && (
            <Card title="Paired devices">
              <DeviceList status={status} />
            </Card>
          )}
          <ShareLinkCard status={status} />
          <p class="hint clip server-url">Server: {status.settings.serverUrl}</p>
        </>
      )}
    </main>
  );
}
