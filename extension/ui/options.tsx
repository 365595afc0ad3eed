// The options page.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Status } from "../messages";
import { Devices } from "./devices";
import { Brand, Failure } from "./parts";
import { SettingsForm } from "./settings-form";
import { useSender, useStatus } from "./worker";

export function Options(): JSX.Element {
  const status = useStatus();
  return (
    <main class="stack">
      <header>
        <Brand />
        <h1>Settings</h1>
      </header>
      {status && (
        <>
          <SettingsForm settings={status.settings} />
          <DevicesCard status={status} />
          {status.key === "known" && <KeyCard />}
        </>
      )}
    </main>
  );
}

function DevicesCard({ status }: { status: Status }): JSX.Element {
  const { send, busy, error } = useSender();
  return (
    <section class="card stack">
      <h2>Paired devices</h2>
      {status.grants.length === 0 ? (
        <p class="muted">No device has access. To add one, click the FSB icon in the toolbar.</p>
      ) : (
        <Devices status={status} />
      )}
      {status.grants.length > 1 && (
        <button
          type="button"
          class="button danger"
          disabled={busy}
          onClick={() => send({ type: "revoke-all" })}
        >
          Revoke all
        </button>
      )}
      <Failure error={error} />
    </section>
  );
}

function KeyCard(): JSX.Element {
  const { send, busy, error } = useSender();
  const [isDone, setIsDone] = useState(false);
  const rotate = async () => setIsDone(Boolean(await send({ type: "rotate-key" })));
  return (
    <section class="card stack">
      <h2>Device key</h2>
      <p class="muted">
        This browser proves itself to the server with a secret key. Rotate it if this profile may have been
        copied. Paired devices keep their access.
      </p>
      <button type="button" class="button" disabled={busy} onClick={rotate}>
        Rotate key
      </button>
      {isDone && !busy && (
        <p class="notice ok" role="status">
          The key was replaced. The old one no longer works.
        </p>
      )}
      <Failure error={error} />
    </section>
  );
}
