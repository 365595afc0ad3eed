// The Sync section: what is synced, conflicts, the account's browsers and recovery, telemetry, and deleting the account.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { SYNC_KINDS, type SyncKind } from "../../../../web/api/sync";
import { Button } from "../../../../web/ui/button";
import { Confirm, Row, saveFile } from "../../../../web/ui/components";
import { formatCountdown, useCountdown } from "../../../../web/ui/countdown";
import { formatBytes, formatTime, relativeTime } from "../../../../web/ui/format";
import { useAction, useLoaded } from "../../../../web/ui/use-async";
import { t } from "../../../i18n/messages";
import { takeAccountExport } from "../../../shared/account-export";
import type { Status } from "../../../shared/status";
import { submitHandler, TextField, Toggle } from "../../components/form";
import { Card, Success } from "../../components/layout";
import { RemovalNotice } from "../../components/removal-notice";
import { worker } from "../../components/worker-client";
import { ConflictsCard } from "./conflicts-card";
import { HeldCard } from "./held-card";
import { RecoveryCard } from "./recovery-card";

const KIND_LABELS: Record<SyncKind, [label: string, hint: string]> = {
  settings: [t("settings"), t("sync-settings-hint")],
  maps: [t("site-maps"), t("sync-maps-hint")],
  recordings: [t("recordings"), t("sync-recordings-hint")],
  history: [t("task-history"), t("sync-history-hint")],
  memory: [t("memory"), t("sync-memory-hint")],
};

export function SyncSection({ status }: { status: Status }): JSX.Element {
  const { act, busy, error } = useAction();
  const state = useLoaded(() => worker.sync.state(), [status.revision]).value;
  const { kinds = [], last, conflicts = [], held = [] } = state ?? {};
  return (
    <>
      <RemovalNotice status={status} />
      <HeldCard kind="settings" held={held} />
      <HeldCard kind="memory" held={held} />
      <Card title={t("what-to-sync")} error={error ?? last?.error}>
        <p class="muted">{t("sync-detail", { server: status.settings.serverUrl })}</p>
        {SYNC_KINDS.map((kind) => (
          <Toggle
            key={kind}
            label={KIND_LABELS[kind][0]}
            hint={KIND_LABELS[kind][1]}
            isOn={kinds.includes(kind)}
            onChange={(isOn) => act(() => worker.sync.enable(kind, isOn))}
          />
        ))}
        {kinds.length > 0 && (
          <div class="buttons">
            <Button label={t("sync-now")} disabled={busy} onClick={() => act(() => worker.sync.now())} />
            <span class="hint" role="status">
              {last && !last.error && t("synced-time", { time: relativeTime(last.at) })}
            </span>
          </div>
        )}
      </Card>
      {conflicts.length > 0 && (
        <ConflictsCard conflicts={conflicts} kindLabel={(kind) => KIND_LABELS[kind][0]} />
      )}
      <BrowsersCard status={status} />
      <DataAccessCard status={status} />
      <TelemetryCard status={status} />
      {status.deviceKey === "known" && <AccountCard />}
    </>
  );
}

function BrowsersCard({ status }: { status: Status }): JSX.Element {
  const { act, busy, error } = useAction();
  const [invitation, setInvitation] = useState<{ code: string; expiresAt: string; knownIds: string[] }>();
  const [hasJoined, setHasJoined] = useState(false);
  const timeLeft = useCountdown(invitation?.expiresAt ?? "");
  // While a join code is valid, the countdown reloads this every 4 s, to show the browser that uses it.
  const tenant = useLoaded(() => worker.sync.tenant(), [status.revision, status.deviceKey, timeLeft >> 2]);
  const join = submitHandler((read, form) =>
    act(async () => {
      setHasJoined(false);
      await worker.sync.join(read("code"));
      form.reset();
      setHasJoined(true);
    }),
  );
  const invite = () =>
    act(async () => {
      setHasJoined(false);
      const knownIds = (await worker.sync.tenant())?.browsers.map(({ id }) => id) ?? [];
      setInvitation({ ...(await worker.sync.invite()), knownIds });
    });
  const browsers = tenant.value?.browsers ?? [];
  // A code works once, so a new browser means that it is spent.
  const isCodeUsed =
    invitation && browsers.some(({ id, isThis }) => !isThis && !invitation.knownIds.includes(id));
  useEffect(() => {
    if (!isCodeUsed) return;
    setInvitation(undefined);
    setHasJoined(true);
  }, [isCodeUsed]);
  const hasSameNames = new Set(browsers.map(({ name }) => name)).size < browsers.length;
  return (
    <>
      <Card title={t("your-browsers")} error={error ?? tenant.error}>
        <ul class="rows" aria-label={t("your-browsers")}>
          {browsers.map(({ id, name, isThis, createdAt }) => (
            <Row
              key={id}
              title={name}
              detail={[
                isThis && t("this-browser"),
                createdAt && t("browser-registered", { time: formatTime(createdAt) }),
              ]}
            >
              {browsers.length > 1 && (
                <Confirm
                  label={isThis ? t("leave") : t("remove")}
                  question={isThis ? t("really-leave") : t("really-remove")}
                  onConfirm={() => act(() => worker.sync.removeBrowser(id))}
                />
              )}
            </Row>
          ))}
        </ul>
        {hasJoined && browsers.length > 1 && <Success>{t("browsers-joined")}</Success>}
        {hasSameNames && <p class="hint">{t("browsers-same-name")}</p>}
        {tenant.value && (
          <p class="hint">
            {t("quota-used", {
              used: formatBytes(tenant.value.usedBytes),
              quota: formatBytes(tenant.value.quotaBytes),
            })}
          </p>
        )}
        {invitation && timeLeft > 0 ? (
          <div>
            <p class="pairing-code" data-testid="join-code">
              {invitation.code}
            </p>
            <p class="hint">{t("join-code-hint", { time: formatCountdown(timeLeft) })}</p>
          </div>
        ) : (
          <Button label={t("add-a-browser")} disabled={busy} onClick={invite} />
        )}
        <form class="row inline" onSubmit={join}>
          <TextField label={t("join-code")} name="code" placeholder="BCDF-GHJK" required />
          <Button label={t("join")} type="submit" disabled={busy} />
        </form>
        <p class="hint">{t("join-warning")}</p>
      </Card>
      <RecoveryCard status={status} tenant={tenant.value} />
    </>
  );
}

function DataAccessCard({ status }: { status: Status }): JSX.Element | null {
  const { act, error } = useAction();
  const grants = status.grants.filter(({ scope }) => scope === "view" || scope === "control");
  if (grants.length === 0) return null;
  return (
    <Card title={t("data-access-title")} error={error}>
      {grants.map(({ id, name, readsData }) => (
        <Toggle
          key={id}
          label={name}
          isOn={readsData}
          onChange={(isOn) => act(() => worker.account.setReadsData(id, isOn))}
        />
      ))}
      <p class="hint">{t("data-access-hint")}</p>
    </Card>
  );
}

function TelemetryCard({ status }: { status: Status }): JSX.Element {
  const { act, busy, error } = useAction();
  const state = useLoaded(() => worker.telemetry.state(), [status.revision]).value;
  const erase = () => act(() => worker.telemetry.erase());
  return (
    <Card title={t("usage-figures")} error={error}>
      <Toggle
        label={t("telemetry-toggle")}
        hint={t("telemetry-hint")}
        isOn={state?.isOn ?? false}
        onChange={(isOn) => act(() => worker.telemetry.enable(isOn))}
      />
      <details>
        <summary>{t("telemetry-preview")}</summary>
        <pre>{JSON.stringify({ events: state?.next }, null, 2)}</pre>
      </details>
      {state?.hasSent && <Button label={t("telemetry-erase")} disabled={busy} onClick={erase} />}
    </Card>
  );
}

function AccountCard(): JSX.Element {
  const { act, busy, error } = useAction();
  const download = async () => {
    await worker.sync.export();
    saveFile(await takeAccountExport(), "fsb-export.json");
  };
  return (
    <Card title={t("your-account")} error={error}>
      <p class="muted">{t("delete-account-detail")}</p>
      <div class="buttons">
        <Button label={t("export-everything")} disabled={busy} onClick={() => act(download)} />
        <Confirm label={t("delete-account")} onConfirm={() => act(() => worker.sync.deleteTenant())} />
      </div>
    </Card>
  );
}
