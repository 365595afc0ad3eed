// Lists the devices, links and agents that have access, each with a button that revokes it.

import type { JSX } from "preact";
import type { Scope } from "../../../web/relay/protocol/messages";
import { Button } from "../../../web/ui/button";
import { Failure } from "../../../web/ui/components";
import { relativeTime } from "../../../web/ui/format";
import { type Action, useAction } from "../../../web/ui/use-async";
import type { Status } from "../../shared/status";
import { worker } from "./worker-client";

export const SCOPE_NAMES: Record<Scope, string> = {
  view: "Watch only",
  control: "Watch and control",
  agent: "Run tools",
  help: "Help with one request",
};

type RevokeButtonProps = { id: string; name: string; action: Action };

/** Revokes the grant `id`, as part of `action`. */
export function RevokeButton({ id, name, action: { act, busy } }: RevokeButtonProps): JSX.Element {
  const revoke = () => act(() => worker.account.revoke(id));
  return (
    <Button label="Revoke" variant="danger" aria-label={`Revoke ${name}`} disabled={busy} onClick={revoke} />
  );
}

export function DeviceList({ status }: { status: Status }): JSX.Element {
  const { grants, watchers, paused, agents } = status;
  const action = useAction();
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
              <RevokeButton id={id} name={name} action={action} />
            </li>
          );
        })}
      </ul>
      <Failure error={action.error} />
    </>
  );
}
