// The card for remote MCP clients: their list, connecting one by OAuth, and making a bearer token.
import type { JSX } from "preact";
import type { ShareLink } from "../../../../web/api/client";
import { Button } from "../../../../web/ui/button";
import { Failure } from "../../../../web/ui/components";
import { useAction } from "../../../../web/ui/use-async";
import { t } from "../../../i18n/messages";
import type { Status } from "../../../shared/status";
import { Copyable, CopyButton } from "../../components/copy";
import { useEdits, useKeptState } from "../../components/edits";
import { submitHandler } from "../../components/form";
import { Card, Success } from "../../components/layout";
import { worker } from "../../components/worker-client";
import { AccessFields, NEW_ACCESS, PrivateUrlNotice, splitSites } from "./access-fields";
import { AccessList } from "./access-list";
import { ConnectClient } from "./connect-client";

/** Shows a new token and the client configuration that uses it. It cannot be shown again. */
function NewToken({ link: { url, token }, onDone }: { link: ShareLink; onDone(): void }): JSX.Element {
  const fsb = { type: "http", url, headers: { Authorization: `Bearer ${token}` } };
  const clientConfig = JSON.stringify({ mcpServers: { fsb } }, null, 2);
  return (
    <section class="stack" aria-label={t("new-access")}>
      <Success>{t("new-access-detail")}</Success>
      <Copyable label={t("url")} text={url} />
      <Copyable label={t("authorization-header")} text={`Bearer ${token}`} />
      <div class="field">
        <span>{t("client-configuration")}</span>
        <pre>{clientConfig}</pre>
      </div>
      <PrivateUrlNotice url={url} />
      <div class="buttons">
        <CopyButton text={clientConfig} label={t("copy-configuration")} />
        <Button label={t("done")} variant="primary" onClick={onDone} />
      </div>
    </section>
  );
}

function CreateAccessForm({ onCreated }: { onCreated(link: ShareLink): void }): JSX.Element {
  const { act, busy, error } = useAction();
  const { draft, edit, clear } = useEdits("new access", NEW_ACCESS);
  const create = submitHandler(async () => {
    const link = await act(() => worker.access.create({ ...draft, sites: splitSites(draft.sites) }));
    if (!link) return;
    clear();
    onCreated(link);
  });
  return (
    <form class="stack token-form" onSubmit={create}>
      <h3>{t("token-form-title")}</h3>
      <AccessFields draft={draft} onEdit={edit} />
      <Failure error={error} />
      <div class="buttons">
        <Button label={t("create-access")} type="submit" disabled={busy} />
      </div>
    </form>
  );
}

export function RemoteAccessCard({ status }: { status: Status }): JSX.Element {
  const [link, setLink] = useKeptState<ShareLink | undefined>("new access token", undefined);
  const grants = status.grants.filter(({ scope }) => scope === "agent");
  const unused = grants.filter(
    ({ id, lastSeenAt }) => !lastSeenAt && !status.agents.grantsInUse.includes(id),
  );
  return (
    <Card title={t("from-the-cloud")}>
      <p class="muted">{t("remote-access-detail")}</p>
      {status.settings.onlyVerified ? (
        <p class="notice warn">{t("remote-access-refused")}</p>
      ) : (
        <p class="muted">{t("remote-access-plain")}</p>
      )}
      {status.paused && grants.length > 0 && <p class="notice warn">{t("remote-access-stopped")}</p>}
      <AccessList grants={grants} status={status} />
      {link && grants.some(({ id }) => id === link.id) ? (
        <NewToken link={link} onDone={() => setLink(undefined)} />
      ) : (
        <ConnectClient unusedIds={unused.map(({ id }) => id)} takenNames={grants.map(({ name }) => name)}>
          <CreateAccessForm onCreated={setLink} />
        </ConnectClient>
      )}
    </Card>
  );
}
