// Lists the origins that have recipes, with each one's consent settings and services.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../../../../web/ui/button";
import { Confirm, Failure, Row, saveFile } from "../../../../web/ui/components";
import { useAction } from "../../../../web/ui/use-async";
import type { Consent } from "../../../background/features/capabilities/origins";
import { t } from "../../../i18n/messages";
import { Select } from "../../components/form";
import { Card } from "../../components/layout";
import { worker } from "../../components/worker-client";
import type { CapabilitiesState } from "./common";

const SOURCE_LABELS = { import: t("imported"), learned: t("learned"), pack: t("from-a-pack") };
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

function SiteSettings({ site, services }: { site: Site; services: Service[] }): JSX.Element {
  const { act, error } = useAction();
  const [sharedServiceId, setSharedServiceId] = useState<string>();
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
          <Row
            key={service.id}
            title={service.name}
            detail={[
              SOURCE_LABELS[service.source],
              t("count-recipes", { count: service.count }),
              t("recipes-ready", { ready: service.ready }),
            ]}
            below={sharedServiceId === service.id && <ShareService service={service} />}
          >
            <Button
              label={t("share")}
              aria-expanded={sharedServiceId === service.id}
              onClick={() => setSharedServiceId(sharedServiceId === service.id ? undefined : service.id)}
            />
            <Confirm
              label={t("remove")}
              onConfirm={() => act(() => worker.capabilities.remove(service.id))}
            />
          </Row>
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
