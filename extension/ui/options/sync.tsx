// What is synced, the browsers that share it, usage figures, and leaving.
import { del, get } from "idb-keyval";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { SYNC_KINDS, type SyncKind } from "../../../web/api/sync";
import { formatCountdown, useCountdown } from "../../../web/ui/countdown";
import { formatBytes, relativeTime } from "../../../web/ui/format";
import { Confirm, Failure, Row, saveFile, useAction, useLoaded } from "../../../web/ui/parts";
import type { Status } from "../../shared/status";
import { Card, Toggle } from "../components/form";
import { worker } from "../components/worker-client";

const KINDS: Record<SyncKind, [label: string, hint: string]> = {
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
  const {
    kinds = [],
    last,
    conflicts = [],
  } = useLoaded(() => worker.sync.state(), [status.revision]).value ?? {};
  return (
    <>
      <Card title="What to sync">
        <p class="muted">
          It is stored unencrypted on {status.settings.serverUrl}. Turning a kind off leaves what is there
          already. Provider keys and the vault are never synced.
        </p>
        {SYNC_KINDS.map((kind) => (
          <Toggle
            key={kind}
            label={KINDS[kind][0]}
            hint={KINDS[kind][1]}
            isOn={kinds.includes(kind)}
            onChange={(isOn) => act(() => worker.sync.enable(kind, isOn))}
          />
        ))}
        {kinds.length > 0 && (
          <div class="buttons">
            <button type="button" class="button" disabled={busy} onClick={() => act(() => worker.sync.now())}>
              Sync now
            </button>
            <span class="hint" role="status">
              {last && !last.error && `Synced ${relativeTime(last.at)}`}
            </span>
          </div>
        )}
        <Failure error={error ?? last?.error} />
      </Card>
      {conflicts.length > 0 && (
        <Card title="Conflicts">
          <p class="muted">
            These changed both here and elsewhere. The other change is in effect, and yours is kept until you
            decide.
          </p>
          <ul class="rows" aria-label="Conflicts">
            {conflicts.map(({ id, kind, item, mine, at }) => (
              <Row
                key={id}
                title={item}
                detail={[
                  KINDS[kind][0],
                  relativeTime(at),
                  mine === null ? "you deleted it" : `yours: ${JSON.stringify(mine).slice(0, 160)}`,
                ]}
              >
                <button type="button" class="button" onClick={() => worker.sync.settle(id, true)}>
                  Use mine
                </button>
                <Confirm label="Drop mine" onConfirm={() => worker.sync.settle(id, false)} />
              </Row>
            ))}
          </ul>
        </Card>
      )}
      <Browsers status={status} />
      <Readers status={status} />
      <Usage status={status} />
      {status.key === "known" && <Leaving />}
    </>
  );
}

function Browsers({ status }: { status: Status }): JSX.Element {
  const { act, busy, error } = useAction();
  const [offer, setOffer] = useState<{ code: string; expiresAt: string }>();
  const left = useCountdown(offer?.expiresAt ?? "");
  // While a code is open, this looks every few seconds for whoever uses it.
  const tenant = useLoaded(() => worker.sync.tenant(), [status.revision, status.key, left >> 2]);
  const join = (event: Event & { currentTarget: HTMLFormElement }) => {
    const form = event.currentTarget;
    event.preventDefault();
    void act(() => worker.sync.join(String(new FormData(form).get("code"))).then(() => form.reset()));
  };
  const browsers = tenant.value?.browsers ?? [];
  return (
    <Card title="Your browsers">
      <ul class="rows" aria-label="Your browsers">
        {browsers.map(({ id, name, isThis }) => (
          <Row key={id} title={name} detail={[isThis && "This browser"]}>
            {browsers.length > 1 && (
              <button
                type="button"
                class="button quiet danger"
                onClick={() => act(() => worker.sync.removeBrowser(id))}
              >
                {isThis ? "Leave" : "Remove"}
              </button>
            )}
          </Row>
        ))}
      </ul>
      {tenant.value && (
        <p class="hint">
          {formatBytes(tenant.value.usedBytes)} of {formatBytes(tenant.value.quotaBytes)} used.
        </p>
      )}
      {offer && left > 0 ? (
        <div>
          <p class="pairing-code" data-testid="join-code">
            {offer.code}
          </p>
          <p class="hint">
            Type it into Sync in your other browser, within {formatCountdown(left)}. That browser can then
            read and delete all synced data and manage your maps.
          </p>
        </div>
      ) : (
        <button
          type="button"
          class="button"
          disabled={busy}
          onClick={() => act(async () => setOffer(await worker.sync.invite()))}
        >
          Add a browser
        </button>
      )}
      <form class="row inline" onSubmit={join}>
        <label class="field">
          <span>Code from your other browser</span>
          <input class="input" name="code" placeholder="BCDF-GHJK" autocomplete="off" spellcheck={false} />
        </label>
        <button type="submit" class="button" disabled={busy}>
          Join
        </button>
      </form>
      <p class="hint">
        Type only a code that you made yourself: what this browser syncs goes to whoever made it.
      </p>
      <Failure error={error ?? tenant.error} />
    </Card>
  );
}

function Readers({ status }: { status: Status }): JSX.Element | null {
  const { act, error } = useAction();
  const grants = status.grants.filter(({ scope }) => scope !== "agent");
  if (grants.length === 0) return null;
  return (
    <Card title="Devices that may read synced data">
      {grants.map(({ id, name, readsData }) => (
        <Toggle
          key={id}
          label={name}
          isOn={readsData}
          onChange={(isOn) => act(() => worker.account.shareData(id, isOn))}
        />
      ))}
      <p class="hint">One that may control this browser can then delete recordings too.</p>
      <Failure error={error} />
    </Card>
  );
}

function Usage({ status }: { status: Status }): JSX.Element {
  const { act, busy, error } = useAction();
  const state = useLoaded(() => worker.telemetry.state(), [status.revision]).value;
  return (
    <Card title="Usage figures">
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
      {state?.hasSent && (
        <button
          type="button"
          class="button"
          disabled={busy}
          onClick={() => act(() => worker.telemetry.erase())}
        >
          Stop, and erase what was sent
        </button>
      )}
      <Failure error={error} />
    </Card>
  );
}

function Leaving(): JSX.Element {
  const { act, busy, error } = useAction();
  const download = async () => {
    await worker.sync.export();
    saveFile(new Blob([await ((await get("handover")) as Blob).arrayBuffer()]), "fsb-export.json");
    await del("handover");
  };
  return (
    <Card title="Your account">
      <p class="muted">
        Deleting it removes every browser’s key, paired devices, published maps and synced data from the
        server. What is in this browser stays.
      </p>
      <div class="buttons">
        <button type="button" class="button" disabled={busy} onClick={() => act(download)}>
          Export everything
        </button>
        <Confirm label="Delete account" onConfirm={() => act(() => worker.sync.deleteTenant())} />
      </div>
      <Failure error={error} />
    </Card>
  );
}
