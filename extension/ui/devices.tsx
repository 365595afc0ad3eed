// The devices and links that have access, each with a way to revoke it.
import type { JSX } from "preact";
import type { Status } from "../messages";
import { Failure, relativeTime, SCOPE_NAMES } from "./parts";
import { useSender } from "./worker";

export function Devices({ status: { grants, watchers, paused } }: { status: Status }): JSX.Element {
  const { send, busy, error } = useSender();
  return (
    <>
      <ul class="devices" aria-label="Paired devices">
        {grants.map(({ id, name, scope, lastSeenAt, expiresAt }) => {
          const isHere = watchers.some(({ grantId }) => grantId === id);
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
                <p class={isHere ? "hint here" : "hint"}>
                  {isHere ? (paused ? "Connected, sees nothing" : "Watching now") : seen}
                </p>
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
