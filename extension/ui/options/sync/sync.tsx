// The Sync section: what is synced, conflicts, the account's browsers and recovery, telemetry, and deleting the account.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { SYNC_KINDS, type SyncKind } from "../../../../web/api/sync";
import { Button } from "../../../../web/ui/button";
import { Confirm, Row, saveFile } from "../../../../web/ui/components";
import { formatCountdown, useCountdown } from "../../../../web/ui/countdown";
import { formatBytes, relativeTime } from "../../../../web/ui/format";
import { useAction, useLoaded } from "../../../../web/ui/use-async";
import { takeAccountExport } from "../../../shared/account-export";
import type { Status } from "../../../shared/status";
import { submitHandler, TextField, Toggle } from "../../components/form";
import { Card } from "../../components/layout";
import { RemovalNotice } from "../../components/removal-notice";
import { worker } from "../../components/worker-client";
import { ConflictsCard } from "./conflicts-card";
import { RecoveryCard } from "./recovery-card";

const KIND_LABELS: Record<SyncKind, [label: string, hint: string]> = {
  settings: ["Settings", "The privacy lists, and how long recordings are kept."],
  maps: ["Site maps", "Your own and installed maps. This does not publish them."],
  recordings: [
    "Recordings",
    "Whatever the recorded pages showed. Dashboards can then play them, if you allow it below.",
  ],
  history: [
    "Task history",
    "Agents’ tasks, steps and results, without secrets. Never-share sites stay here.",
  ],
  memory: ["Memory", "What the autopilot has learned and what you wrote. Never-share sites stay here."],
};

export function SyncSection({ status }: { status: Status }): JSX.Element {
  const { act, busy, error } = useAction();
  const state = useLoaded(() => worker.sync.state(), [status.revision]).value;
  const { kinds = [], last, conflicts = [] } = state ?? {};
  return (
    <>
      <RemovalNotice status={status} />
      <Card title="What to sync" error={error ?? last?.error}>
        <p class="muted">
          It is stored unencrypted on {status.settings.serverUrl}. Turning a kind off leaves what is there
          already. Provider keys and the vault are never synced.
        </p>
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
            <Button label="Sync now" disabled={busy} onClick={() => act(() => worker.sync.now())} />
            <span class="hint" role="status">
              {last && !last.error && `Synced ${relativeTime(last.at)}`}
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
  const [invitation, setInvitation] = useState<{ code: string; expiresAt: string }>();
  const timeLeft = useCountdown(invitation?.expiresAt ?? "");
  // While a join code is valid, the countdown reloads this every 4 s, to show the browser that uses it.
  const tenant = useLoaded(() => worker.sync.tenant(), [status.revision, status.deviceKey, timeLeft >> 2]);
  const join = submitHandler((read, form) =>
    act(() => worker.sync.join(read("code")).then(() => form.reset())),
  );
  const invite = () => act(async () => setInvitation(await worker.sync.invite()));
  const browsers = tenant.value?.browsers ?? [];
  return (
    <>
      <Card title="Your browsers" error={error ?? tenant.error}>
        <ul class="rows" aria-label="Your browsers">
          {browsers.map(({ id, name, isThis }) => (
            <Row key={id} title={name} detail={[isThis && "This browser"]}>
              {browsers.length > 1 && (
                <Confirm
                  label={isThis ? "Leave" : "Remove"}
                  question={isThis ? "Really leave?" : "Really remove?"}
                  onConfirm={() => act(() => worker.sync.removeBrowser(id))}
                />
              )}
            </Row>
          ))}
        </ul>
        {tenant.value && (
          <p class="hint">
            {formatBytes(tenant.value.usedBytes)} of {formatBytes(tenant.value.quotaBytes)} used, by synced
            data and by the maps and packs that you have published.
          </p>
        )}
        {invitation && timeLeft > 0 ? (
          <div>
            <p class="pairing-code" data-testid="join-code">
              {invitation.code}
            </p>
            <p class="hint">
              Type it into Sync in your other browser, within {formatCountdown(timeLeft)}. That browser can
              then read and delete all synced data and manage your maps.
            </p>
          </div>
        ) : (
          <Button label="Add a browser" disabled={busy} onClick={invite} />
        )}
        <form class="row inline" onSubmit={join}>
          <TextField label="Code from your other browser" name="code" placeholder="BCDF-GHJK" />
          <Button label="Join" type="submit" disabled={busy} />
        </form>
        <p class="hint">
          Type only a code that you made yourself: what this browser syncs goes to whoever made it.
        </p>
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
    <Card title="Devices that may read synced data" error={error}>
      {grants.map(({ id, name, readsData }) => (
        <Toggle
          key={id}
          label={name}
          isOn={readsData}
          onChange={(isOn) => act(() => worker.account.setReadsData(id, isOn))}
        />
      ))}
      <p class="hint">One that may control this browser can then delete recordings too.</p>
    </Card>
  );
}

function TelemetryCard({ status }: { status: Status }): JSX.Element {
  const { act, busy, error } = useAction();
  const state = useLoaded(() => worker.telemetry.state(), [status.revision]).value;
  const erase = () => act(() => worker.telemetry.erase());
  return (
    <Card title="Usage figures" error={error}>
      <Toggle
        label="Count this install in the public stats"
        hint="Sent every 5 minutes. The server notes your country, and keeps no address."
        isOn={state?.isOn ?? false}
        onChange={(isOn) => act(() => worker.telemetry.enable(isOn))}
      />
      <details>
        <summary>Exactly what is sent</summary>
        <pre>{JSON.stringify({ events: state?.next }, null, 2)}</pre>
      </details>
      {state?.hasSent && <Button label="Stop, and erase what was sent" disabled={busy} onClick={erase} />}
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
    <Card title="Your account" error={error}>
      <p class="muted">
        Deleting it removes every browser’s key, paired devices, published maps and synced data from the
        server. What is in this browser stays.
      </p>
      <div class="buttons">
        <Button label="Export everything" disabled={busy} onClick={() => act(download)} />
        <Confirm label="Delete account" onConfirm={() => act(() => worker.sync.deleteTenant())} />
      </div>
    </Card>
  );
}
