// Creates, lists and revokes the tokens with which remote MCP clients use this browser.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { ShareLink } from "../../../../web/api/client";
import { isPrivateHost } from "../../../../web/mirror/hosts";
import { Button } from "../../../../web/ui/button";
import { Failure, Row } from "../../../../web/ui/components";
import { relativeTime } from "../../../../web/ui/format";
import { useAction, useLoaded } from "../../../../web/ui/use-async";
import { rich, t } from "../../../i18n/messages";
import { MAX_NAME_LENGTH } from "../../../shared/settings";
import { isLoopback } from "../../../shared/sites";
import type { Status } from "../../../shared/status";
import { Copyable, CopyButton } from "../../components/copy";
import { RevokeButton } from "../../components/device-list";
import { Field, FormButtons, selectProps, submitHandler } from "../../components/form";
import { Card, Success } from "../../components/layout";
import { worker } from "../../components/worker-client";

const DAY_SECONDS = 86_400;
const LIFETIMES = {
  3600: t("for-1-hour"),
  [DAY_SECONDS]: t("for-1-day"),
  [7 * DAY_SECONDS]: t("for-7-days"),
  [30 * DAY_SECONDS]: t("for-30-days"),
  [365 * DAY_SECONDS]: t("for-1-year"),
};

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
      {isPrivateHost(new URL(url)) && (
        <p class="notice warn">
          {isLoopback(url) ? t("address-only-computer") : t("address-only-network")}{" "}
          {rich("needs-public-url", { setting: <code>FSB_PUBLIC_URL</code> })}
        </p>
      )}
      <div class="buttons">
        <CopyButton text={clientConfig} label={t("copy-configuration")} />
        <Button label={t("done")} variant="primary" onClick={onDone} />
      </div>
    </section>
  );
}

function CreateAccessForm({ onCreated }: { onCreated(link: ShareLink): void }): JSX.Element {
  const { act, busy, error } = useAction();
  const [ttlSeconds, setTtlSeconds] = useState(30 * DAY_SECONDS);
  const create = submitHandler(async (_, form) => {
    // Not trimmed, so that an error's line number counts blank lines.
    const fields = new FormData(form);
    const [name, sites] = [String(fields.get("name")), String(fields.get("sites")).split(/[\n,]/)];
    const link = await act(() => worker.access.create({ name, sites, ttlSeconds }));
    if (link) onCreated(link);
  });
  return (
    <form class="stack" onSubmit={create}>
      <div class="row inline">
        <label class="field">
          <span>{t("name")}</span>
          <input
            class="input"
            name="name"
            placeholder={t("access-name-placeholder")}
            maxLength={MAX_NAME_LENGTH}
          />
        </label>
        <select aria-label={t("access-lifetime")} {...selectProps(LIFETIMES, ttlSeconds, setTtlSeconds)} />
      </div>
      <Field id="sites" label={t("only-these-sites")} hint={t("access-sites-hint")}>
        <textarea
          id="sites"
          name="sites"
          class="input"
          placeholder="shop.example"
          spellcheck={false}
          aria-describedby="sites-hint"
        />
      </Field>
      <Failure error={error} />
      <FormButtons label={t("create-access")} busy={busy} />
    </form>
  );
}

function describeAllowedSites(sites: string[] | undefined): string {
  if (!sites) return t("access-foreign");
  return sites.length > 0 ? t("access-only", { sites: sites.join(", ") }) : t("every-site");
}

export function RemoteAccessCard({ status }: { status: Status }): JSX.Element {
  const action = useAction();
  const [link, setLink] = useState<ShareLink>();
  const { value: sites } = useLoaded(() => worker.access.sites(), [status.revision]);
  const grants = status.grants.filter(({ scope }) => scope === "agent");
  return (
    <Card title={t("from-the-cloud")}>
      <p class="muted">{t("remote-access-detail")}</p>
      {status.paused && grants.length > 0 && <p class="notice warn">{t("remote-access-stopped")}</p>}
      <ul class="rows access-list" aria-label={t("agent-access")}>
        {grants.map(({ id, name, lastSeenAt, expiresAt }) => {
          const isInUse = status.agents.grantsInUse.includes(id);
          const lastUsed = lastSeenAt
            ? t("last-used-time", { time: relativeTime(lastSeenAt) })
            : t("not-used-yet");
          return (
            <Row
              key={id}
              title={name}
              detail={[
                sites && describeAllowedSites(sites[id]),
                !isInUse && lastUsed,
                t("ends-time", { time: relativeTime(expiresAt) }),
              ]}
            >
              {isInUse && <span class="badge ok">{t("in-use")}</span>}
              <RevokeButton id={id} name={name} action={action} />
            </Row>
          );
        })}
      </ul>
      <Failure error={action.error} />
      {link && grants.some(({ id }) => id === link.id) ? (
        <NewToken link={link} onDone={() => setLink(undefined)} />
      ) : (
        <CreateAccessForm onCreated={setLink} />
      )}
    </Card>
  );
}
