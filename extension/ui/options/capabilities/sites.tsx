// Lists the origins that have recipes, with each one's consent settings and services.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../../../../web/ui/button";
import { Confirm, Failure, Row, saveFile } from "../../../../web/ui/components";
import { useAction } from "../../../../web/ui/use-async";
import type { Consent } from "../../../background/features/capabilities/origins";
import { t } from "../../../i18n/messages";
import { USUAL_TOKEN_HEADER } from "../../../shared/page-request";
import { FormButtons, Select, submitHandler, TextField } from "../../components/form";
import { Card } from "../../components/layout";
import { worker } from "../../components/worker-client";
import type { CapabilitiesState } from "./common";

const SOURCE_LABELS = {
  import: t("imported"),
  learned: t("learned"),
  pack: t("from-a-pack"),
  discovered: t("published-by-site"),
};
const CALL_MODES = { auto: t("allowed"), ask: t("ask-me-each-time"), off: t("off") };
const WRITE_MODES = { off: t("off"), ask: t("ask-me-each-time") };

type Service = CapabilitiesState["services"][number];
type Site = CapabilitiesState["origins"][number];

/** Downloads or publishes a service's recipes as a signed pack. */
function ShareService({ service }: { service: Service }): JSX.Element {
  const { id, source, origin, count, ready } = service;
  const { act, busy, error } = useAction();
  const [selection, setSelection] = useState<"all" | "ready">("all");
  const [isPublished, setIsPublished] = useState(false);
  const options = {
    all: t("share-all", { count }),
    ...(ready > 0 && { ready: t("share-ready", { ready }) }),
  };
  const download = async () => {
    const pack = await worker.capabilities.pack(id, selection === "ready");
    saveFile(new Blob([JSON.stringify(pack)]), `${id}.pack.json`);
  };
  const publish = () =>
    worker.capabilities.publish(id, selection === "ready").then(() => setIsPublished(true));
  return (
    <div class="stack">
      <div class="side-by-side">
        <Select label={t("recipes-to-share")} options={options} value={selection} onChange={setSelection} />
        <div class="buttons">
          <Button label={t("download-pack")} disabled={busy} onClick={() => act(download)} />
          {source !== "pack" && <Button label={t("publish")} disabled={busy} onClick={() => act(publish)} />}
        </div>
      </div>
      <p class={isPublished && !busy && !error ? "notice ok" : "hint"} role="status">
        {busy && t("signing")}
        {!busy && isPublished && !error && `${t("published")} `}
        {!busy && (source === "pack" ? t("pack-keeps-signatures") : t("publish-pack-hint", { origin }))}
      </p>
      <Failure error={error} />
    </div>
  );
}

/** Takes or removes the token of an API that does not accept the browser's login. */
function ApiTokenForm({ service, onClose }: { service: Service; onClose(): void }): JSX.Element {
  const { act, busy, error } = useAction();
  const save = (header: string, token: string) =>
    act(() => worker.capabilities.setApiToken(service.id, header, token).then(onClose));
  return (
    <form class="stack" onSubmit={submitHandler((read) => save(read("header"), read("token")))}>
      <p class="hint">{t("api-token-detail", { origin: service.origin })}</p>
      <div class="side-by-side">
        <label class="field">
          <span>{t("token")}</span>
          <input class="input" name="token" type="password" autocomplete="off" required />
        </label>
        <TextField label={t("header-name")} name="header" defaultValue={USUAL_TOKEN_HEADER} required />
      </div>
      <div class="buttons">
        <FormButtons label={t("save")} busy={busy} onCancel={onClose} />
        {service.hasApiToken && <Confirm label={t("remove-api-token")} onConfirm={() => save("", "")} />}
      </div>
      <Failure error={error} />
    </form>
  );
}

function ServiceRow({ service, onRemove }: { service: Service; onRemove(): void }): JSX.Element {
  const [panel, setPanel] = useState<"share" | "token">();
  const { name, source, count, ready, document, hasApiToken } = service;
  const toggle = (one: typeof panel) => ({
    "aria-expanded": panel === one,
    onClick: () => setPanel(panel === one ? undefined : one),
  });
  return (
    <Row
      title={name}
      detail={[
        SOURCE_LABELS[source],
        t("count-recipes", { count }),
        t("recipes-ready", { ready }),
        hasApiToken ? t("has-api-token") : document?.asksForToken && t("may-need-api-token"),
      ]}
      below={
        (panel === "share" && <ShareService service={service} />) ||
        (panel === "token" && <ApiTokenForm service={service} onClose={() => setPanel(undefined)} />)
      }
    >
      <Button label={t("api-token")} {...toggle("token")} />
      {source !== "discovered" && <Button label={t("share")} {...toggle("share")} />}
      <Confirm label={t("remove")} onConfirm={onRemove} />
    </Row>
  );
}

function SiteSettings({ site, services }: { site: Site; services: Service[] }): JSX.Element {
  const { act, error } = useAction();
  const { origin, sensitivity, mode, writes } = site;
  const writeModes =
    sensitivity === "sensitive" ? WRITE_MODES : { ...WRITE_MODES, auto: t("ask-only-before-deleting") };
  const setConsent = (change: Partial<Consent>) => act(() => worker.capabilities.setConsent(origin, change));
  return (
    <section class="origin stack" aria-label={origin}>
      <div class="buttons">
        <h3>{origin}</h3>
        {sensitivity === "sensitive" && <span class="badge warn">{t("sensitive")}</span>}
      </div>
      {sensitivity === "denied" ? (
        <p class="notice error">{t("origin-denied")}</p>
      ) : (
        <div class="side-by-side">
          <Select
            label={t("calls")}
            options={CALL_MODES}
            value={mode}
            onChange={(mode) => setConsent({ mode })}
          />
          <Select
            label={t("writes")}
            options={writeModes}
            value={writes}
            onChange={(writes) => setConsent({ writes })}
          />
        </div>
      )}
      <ul class="rows">
        {services.map((service) => (
          <ServiceRow
            key={service.id}
            service={service}
            onRemove={() => act(() => worker.capabilities.remove(service.id))}
          />
        ))}
      </ul>
      <Failure error={error} />
    </section>
  );
}

export function SitesCard({ state }: { state: CapabilitiesState }): JSX.Element | null {
  const servicesOf = (site: Site) => state.services.filter(({ origin }) => origin === site.origin);
  return state.origins.length === 0 ? null : (
    <Card title={t("sites-and-consent")}>
      {state.origins.map((site) => (
        <SiteSettings key={site.origin} site={site} services={servicesOf(site)} />
      ))}
    </Card>
  );
}
