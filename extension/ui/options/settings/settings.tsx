// The Settings section: the settings form, paired devices, and this browser's device key.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../../../../web/ui/button";
import { Confirm } from "../../../../web/ui/components";
import { useAction, useLoaded } from "../../../../web/ui/use-async";
import { t } from "../../../i18n/messages";
import type { Status } from "../../../shared/status";
import { DeviceList } from "../../components/device-list";
import { Card, Success } from "../../components/layout";
import { isRefusedWhenStrict } from "../../components/verification";
import { worker } from "../../components/worker-client";

import { ChecklistLink } from "../overview/overview";
import { useProviderForm } from "./provider-form";
import { SettingsForm } from "./settings-form";
import { WebhookCard } from "./webhook-card";

export function SettingsSection({ status }: { status: Status }): JSX.Element {
  return (
    <>
      <ChecklistLink status={status} />
      <SettingsForm
        settings={status.settings}
        refusedNames={status.grants.filter(isRefusedWhenStrict).map(({ name }) => name)}
        subform={useProviderForm(status.revision)}
      />
      <DevicesCard status={status} />
      <WebhookCard status={status} />
      {status.deviceKey === "known" && <DeviceKeyCard />}
      {status.deviceKey !== "none" && <OtherAccountCard status={status} />}
    </>
  );
}

function DevicesCard({ status }: { status: Status }): JSX.Element {
  const { act, error } = useAction();
  const revokeAll = () => act(() => worker.account.revokeAll());
  return (
    <Card title={t("paired-devices")} error={error}>
      {status.grants.length === 0 ? (
        <p class="muted">{t("devices-empty")}</p>
      ) : (
        <DeviceList status={status} />
      )}
      {status.grants.length > 1 && <Confirm label={t("revoke-all")} onConfirm={revokeAll} />}
    </Card>
  );
}

function DeviceKeyCard(): JSX.Element {
  const { act, busy, error } = useAction();
  const [isRotated, setIsRotated] = useState(false);
  const rotate = () => act(() => worker.account.rotateKey().then(() => setIsRotated(true)));
  return (
    <Card title={t("device-key")} error={error}>
      <p class="muted">{t("device-key-detail")}</p>
      <Button label={t("rotate-key")} disabled={busy} onClick={rotate} />
      {isRotated && !busy && !error && <Success>{t("key-rotated")}</Success>}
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
    <Card title={t("another-account")} error={error}>
      <p class="muted">{t("another-account-detail")}</p>
      <Button label={t("switch-account")} disabled={busy || isSwitched} onClick={change} />
      {isSwitched && !busy && !error && <Success>{t("account-switched")}</Success>}
    </Card>
  );
}
