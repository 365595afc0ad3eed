// The devices and links that have access, each with a way to revoke it, and the device key.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { relativeTime } from "../../../web/ui/format";
import { Failure } from "../../../web/ui/parts";
import type { Status } from "../../shared/status";
import { SCOPE_NAMES } from "./form";
import { useSender } from "./worker-client";

export function Devices({ status: { grants, watchers, paused, agents } }: { status: Status }): JSX.Element {
  const { send, busy, error } = useSender();
  return (
    <>
      <ul class="devices" aria-label="Paired devices">
        {grants.map(({ id, name, scope, lastSeenAt, expiresAt }) => {
          const isHere = agents.inUse.includes(id) || watchers.some(({ grantId }) => grantId === id);
          const here = scope === "agent" ? "In use" : paused ? "Connected, sees nothing" : "Watching now";
          const seen = lastSeenAt ? `Last seen ${relativeTime(lastSeenAt)}` : "Not used yet";
          return (
            <li key={id}>
              <div>
                <strong class="clip" title={name}>
                  {name}
                </strong>
                <p class="hint">
                  {SCOPE_NAMES[scope]} · Ends {relativeTime(expiresAt)}
                </p>
                <p class={isHere ? "hint here" : "hint"}>{isHere ? here : seen}</p>
              </div>
              <button
                type="button"
                class="button danger"
                aria-label={`Revoke ${name}`}
                disabled={busy}
                onClick={() => send({ type: "revoke", grantId: id })}
              >
                Revoke
              </button>
            </li>
          );
        })}
      </ul>
      <Failure error={error} />
    </>
  );
}

export function DevicesCard({ status }: { status: Status }): JSX.Element {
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

export function KeyCard(): JSX.Element {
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
