// Lists the devices, links and agents that have access, each with a button that revokes it.

import type { JSX } from "preact";
import type { Scope } from "../../../web/relay/protocol/messages";
import { Failure } from "../../../web/ui/components";
import { relativeTime } from "../../../web/ui/format";
import { useAction } from "../../../web/ui/use-async";
import type { Status } from "../../shared/status";
import { worker } from "./worker-client";

export const SCOPE_NAMES: Record<Scope, string> = {
  view: "Watch only",
  control: "Watch and control",
  agent: "Run tools",
};

export function RevokeButton({
  name,
  busy,
  onClick,
}: {
  name: string;
  busy: boolean;
  onClick(): void;
}): JSX.Element {
  return (
    <button
      type="button"
      class="button danger"
      aria-label={`Revoke ${name}`}
      disabled={busy}
      onClick={onClick}
    >
      Revoke
    </button>
  );
}

export function DeviceList({
  status: { grants, watchers, paused, agents },
}: {
  status: Status;
}): JSX.Element {
  const { act, busy, error } = useAction();
  return (
    <>
      <ul class="devices" aria-label="Paired devices">
        {grants.map(({ id, name, scope, lastSeenAt, expiresAt }) => {
          const isActive = agents.grantsInUse.includes(id) || watchers.some(({ grantId }) => grantId === id);
          const activity = scope === "agent" ? "In use" : paused ? "Connected, sees nothing" : "Watching now";
          const lastSeen = lastSeenAt ? `Last seen ${relativeTime(lastSeenAt)}` : "Not used yet";
          return (
            <li key={id}>
              <div>
                <strong class="clip" title={name}>
                  {name}
                </strong>
                <p class="hint">
                  {SCOPE_NAMES[scope]} · Ends {relativeTime(expiresAt)}
                </p>
                <p class={isActive ? "hint active" : "hint"}>{isActive ? activity : lastSeen}</p>
              </div>
              <RevokeButton name={name} busy={busy} onClick={() => act(() => worker.account.revoke(id))} />
            </li>
          );
        })}
      </ul>
      <Failure error={error} />
    </>
  );
}
