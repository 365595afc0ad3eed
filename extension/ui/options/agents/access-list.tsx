// Lists the agent grants, each with buttons that edit and revoke it.
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Grant } from "../../../../web/api/client";
import { Button } from "../../../../web/ui/button";
import { Failure, Row } from "../../../../web/ui/components";
import { relativeTime } from "../../../../web/ui/format";
import { type Action, useAction, useLoaded } from "../../../../web/ui/use-async";
import { t } from "../../../i18n/messages";
import type { Status } from "../../../shared/status";
import { RevokeButton } from "../../components/device-list";
import { useEdits } from "../../components/edits";
import { FormButtons, submitHandler } from "../../components/form";
import { worker } from "../../components/worker-client";
import { AccessFields, splitSites } from "./access-fields";

function describeAllowedSites(sites: string[] | undefined): string {
  if (!sites) return t("access-foreign");
  return sites.length > 0 ? t("access-only", { sites: sites.join(", ") }) : t("every-site");
}

type EditFormProps = { grant: Grant; sites: string[] | undefined; onClose(): void };

function EditAccessForm({ grant: { id, name }, sites, onClose }: EditFormProps): JSX.Element {
  const { act, busy, error } = useAction();
  const saved = { name, sites: sites?.join("\n") ?? "" };
  const { draft, edited, edit, clear } = useEdits(`access ${id}`, saved);
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => form.current?.querySelector("textarea")?.focus(), []);
  const close = () => {
    clear();
    onClose();
  };
  const save = submitHandler(() =>
    act(async () => {
      // The sites go first, since they need no server.
      if (edited.sites !== undefined) await worker.access.setSites(id, splitSites(edited.sites));
      if (edited.name !== undefined) await worker.account.rename(id, edited.name);
      close();
    }),
  );
  return (
    <form
      class="stack"
      ref={form}
      aria-label={t("edit-name", { name })}
      onSubmit={save}
      onKeyDown={({ key }) => key === "Escape" && close()}
    >
      <AccessFields draft={draft} onEdit={(field, value) => field !== "ttlSeconds" && edit(field, value)} />
      <Failure error={error} />
      <FormButtons label={t("save-changes")} busy={busy} onCancel={close} />
    </form>
  );
}

interface AccessRowProps {
  grant: Grant;
  /** Every grant's sites, once they are loaded. */
  sites: Record<string, string[]> | undefined;
  isInUse: boolean;
  /** Whether the owner admits only encrypted devices, which no remote agent is. */
  isRefused: boolean;
  action: Action;
}

function AccessRow({ grant, sites, isInUse, isRefused, action }: AccessRowProps): JSX.Element {
  const { id, name, lastSeenAt, expiresAt } = grant;
  const [isEditing, setIsEditing] = useState(false);
  const editButton = useRef<HTMLButtonElement>(null);
  const lastUsed = lastSeenAt ? t("last-used-time", { time: relativeTime(lastSeenAt) }) : t("not-used-yet");
  const close = () => {
    setIsEditing(false);
    editButton.current?.focus();
  };
  return (
    <Row
      title={name}
      detail={[
        sites && describeAllowedSites(sites[id]),
        !isInUse && lastUsed,
        t("ends-time", { time: relativeTime(expiresAt) }),
      ]}
      below={isEditing && sites && <EditAccessForm grant={grant} sites={sites[id]} onClose={close} />}
    >
      {isRefused && <span class="badge warn">{t("access-refused")}</span>}
      {isInUse && !isRefused && <span class="badge ok">{t("in-use")}</span>}
      <Button
        label={t("edit")}
        variant="quiet"
        ref={editButton}
        aria-label={t("edit-name", { name })}
        aria-expanded={isEditing}
        onClick={() => setIsEditing(true)}
      />
      <RevokeButton grant={grant} isActive={isInUse} action={action} />
    </Row>
  );
}

export function AccessList({ grants, status }: { grants: Grant[]; status: Status }): JSX.Element {
  const action = useAction();
  const { value: sites } = useLoaded(() => worker.access.sites(), [status.revision]);
  return (
    <>
      <ul class="rows access-list" aria-label={t("agent-access")}>
        {grants.map((grant) => (
          <AccessRow
            key={grant.id}
            grant={grant}
            sites={sites}
            isInUse={status.agents.grantsInUse.includes(grant.id)}
            isRefused={status.settings.onlyVerified}
            action={action}
          />
        ))}
      </ul>
      <Failure error={action.error} />
    </>
  );
}
