// Lists the devices, links and agents that have access, each with buttons that rename and revoke it.

import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Grant } from "../../../web/api/client";
import type { Scope } from "../../../web/relay/protocol/messages";
import { Button } from "../../../web/ui/button";
import { Confirm, Failure } from "../../../web/ui/components";
import { relativeTime } from "../../../web/ui/format";
import { IconButton } from "../../../web/ui/icon";
import { type Action, useAction } from "../../../web/ui/use-async";
import { t } from "../../i18n/messages";
import type { ListedGrant, Status } from "../../shared/status";
import { RenameForm } from "./rename-form";
import { EncryptionMark, isRefusedWhenStrict, NumberCheck } from "./verification";
import { worker } from "./worker-client";

export const SCOPE_NAMES: Record<Scope, string> = {
  view: t("watch-only"),
  control: t("watch-and-control"),
  agent: t("run-tools"),
  help: t("help-with-one-request"),
};

type RevokeButtonProps = { grant: Grant; isActive: boolean; action: Action };

/** Revokes a grant, as part of `action`. It asks first, unless its holder is watching or working right now. */
export function RevokeButton({ grant, isActive, action: { act, busy } }: RevokeButtonProps): JSX.Element {
  const revoke = () => act(() => worker.account.revoke(grant.id));
  const name = t("revoke-name", { name: grant.name });
  return isActive ? (
    <Button label={t("revoke")} variant="danger" aria-label={name} disabled={busy} onClick={revoke} />
  ) : (
    <Confirm label={t("revoke")} name={name} question={t("revoke-question")} onConfirm={revoke} />
  );
}

type DeviceRowProps = { grant: ListedGrant; status: Status; action: Action; showsNumber: boolean };

function DeviceRow({ grant, status, action, showsNumber }: DeviceRowProps): JSX.Element {
  const { id, name, scope, lastSeenAt, expiresAt } = grant;
  const { watchers, paused, agents } = status;
  const [isRenaming, setIsRenaming] = useState(false);
  const row = useRef<HTMLLIElement>(null);
  const isRefused = status.settings.onlyVerified && isRefusedWhenStrict(grant);
  const refusal = grant.encryption === "unverified" ? t("refused-unverified") : t("refused-plain");
  const isConnected = agents.grantsInUse.includes(id) || watchers.some(({ grantId }) => grantId === id);
  const isActive = isConnected && !isRefused && grant.encryption !== "unknown";
  const activity = scope === "agent" ? t("in-use") : paused ? t("connected-sees-nothing") : t("watching-now");
  const lastSeen = lastSeenAt ? t("last-seen-time", { time: relativeTime(lastSeenAt) }) : t("not-used-yet");
  const closeForm = () => {
    setIsRenaming(false);
    row.current?.querySelector("button")?.focus();
  };
  return (
    <li ref={row}>
      <div>
        <strong class="clip" title={name}>
          {name}
        </strong>
        <p class="hint">
          {SCOPE_NAMES[scope]} ·{" "}
          <span class="expiry">{t("ends-time", { time: relativeTime(expiresAt) })}</span>
        </p>
        {isRefused ? (
          <p class="hint refused">{refusal}</p>
        ) : (
          <p class={isActive ? "hint active" : "hint"}>{isActive ? activity : lastSeen}</p>
        )}
      </div>
      <IconButton icon="edit" label={t("rename-name", { name })} onClick={() => setIsRenaming(true)} />
      <RevokeButton grant={grant} isActive={isActive} action={action} />
      <EncryptionMark grant={grant} status={status} />
      {showsNumber && <NumberCheck grant={grant} action={action} />}
      {isRenaming && <RenameForm id={id} name={name} onClose={closeForm} />}
    </li>
  );
}

/** `newDeviceId` is a device whose number the page shows elsewhere. */
export function DeviceList({ status, newDeviceId }: { status: Status; newDeviceId?: string }): JSX.Element {
  const action = useAction();
  return (
    <>
      <ul class="devices" aria-label={t("paired-devices")}>
        {status.grants.map((grant) => (
          <DeviceRow
            key={grant.id}
            grant={grant}
            status={status}
            action={action}
            showsNumber={grant.id !== newDeviceId}
          />
        ))}
      </ul>
      <Failure error={action.error} />
    </>
  );
}
