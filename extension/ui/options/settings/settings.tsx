// The Settings section: the settings form, paired devices, and this browser's device key.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../../../../web/ui/button";
import { useAction, useLoaded } from "../../../../web/ui/use-async";
import type { Status } from "../../../shared/status";
import { DeviceList } from "../../components/device-list";
import { Card, Success } from "../../components/layout";
import { worker } from "../../components/worker-client";

import { ChecklistLink } from "../overview/overview";
import { useProviderForm } from "./provider-form";
import { SettingsForm } from "./settings-form";
import { WebhookCard } from "./webhook-card";

export function SettingsSection({ status }: { status: Status }): JSX.Element {
  return (
    <>
      <ChecklistLink status={status} />
      <SettingsForm settings={status.settings} subform={useProviderForm(status.revision)} />
      <DevicesCard status={status} />
      <WebhookCard status={status} />
      {status.deviceKey === "known" && <DeviceKeyCard />}
      {status.deviceKey !== "none" && <OtherAccountCard status={status} />}
    </>
  );
}

function DevicesCard({ status }: { status: Status }): JSX.Element {
  const { act, busy, error } = useAction();
  const revokeAll = () => act(() => worker.account.revokeAll());
  return (
    <Card title="Paired devices" error={error}>
      {status.grants.length === 0 ? (
        <p class="muted">No device has access. To add one, click the FSB icon in the toolbar.</p>
      ) : (
        <DeviceList status={status} />
      )}
      {status.grants.length > 1 && (
        <Button label="Revoke all" variant="danger" disabled={busy} onClick={revokeAll} />
      )}
    </Card>
  );
}

function DeviceKeyCard(): JSX.Element {
  const { act, busy, error } = useAction();
  const [isRotated, setIsRotated] = useState(false);
  const rotate = () => act(() => worker.account.rotateKey().then(() => setIsRotated(true)));
  return (
    <Card title="Device key" error={error}>
      <p class="muted">
        This browser proves itself to the server with a secret key. Rotate it if this profile may have been
        copied. Paired devices keep their access.
      </p>
      <Button label="Rotate key" disabled={busy} onClick={rotate} />
      {isRotated && !busy && !error && <Success>The key was replaced. The old one no longer works.</Success>}
    </Card>
  );
}

function OtherAccountCard({ status }: { status: Status }): JSX.Element | null {
  const { act, busy, error } = useAction();
  const [isSwitched, setIsSwitched] = useState(false);
  const other = useLoaded(() => worker.account.hasOtherAccount(), [status.settings.serverUrl]);
  if (!other.value) return null;
  const change = () => act(() => worker.account.switchAccount().then(() => setIsSwitched(true)));
  return (
    <Card title="Another account" error={error}>
      <p class="muted">
        This browser registered again while the server did not know it, and the server now has both accounts.
        Each has its own devices and synced data. What you sync goes to the one in use, and you can switch
        back.
      </p>
      <Button label="Switch account" disabled={busy || isSwitched} onClick={change} />
      {isSwitched && !busy && !error && <Success>This browser now uses the other account.</Success>}
    </Card>
  );
}
