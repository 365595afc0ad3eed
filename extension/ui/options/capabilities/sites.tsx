// Lists the origins that have recipes, with each one's consent settings and services.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../../../../web/ui/button";
import { Confirm, Failure, Row, saveFile } from "../../../../web/ui/components";
import { plural } from "../../../../web/ui/format";
import { useAction } from "../../../../web/ui/use-async";
import type { Consent } from "../../../background/features/capabilities/origins";
import { Select } from "../../components/form";
import { Card } from "../../components/layout";
import { worker } from "../../components/worker-client";
import type { CapabilitiesState } from "./common";

const SOURCE_LABELS = { import: "Imported", learned: "Learned", pack: "From a pack" };
const CALL_MODES = { auto: "Allowed", ask: "Ask me each time", off: "Off" };
const WRITE_MODES = { off: "Off", ask: "Ask me each time" };

type Service = CapabilitiesState["services"][number];
type Site = CapabilitiesState["origins"][number];

/** Downloads or publishes a service's recipes as a signed pack. */
function ShareService({ service }: { service: Service }): JSX.Element {
  const { id, source, origin, count, ready } = service;
  const { act, busy, error } = useAction();
  const [selection, setSelection] = useState<"all" | "ready">("all");
  const [isPublished, setIsPublished] = useState(false);
  const options = { all: `All ${count}`, ...(ready > 0 && { ready: `The ${ready} that worked` }) };
  const download = async () => {
    const pack = await worker.capabilities.pack(id, selection === "ready");
    saveFile(new Blob([JSON.stringify(pack)]), `${id}.pack.json`);
  };
  const publish = () =>
    worker.capabilities.publish(id, selection === "ready").then(() => setIsPublished(true));
  return (
    <div class="stack">
      <div class="side-by-side">
        <Select label="Recipes to share" options={options} value={selection} onChange={setSelection} />
        <div class="buttons">
          <Button label="Download pack" disabled={busy} onClick={() => act(download)} />
          {source !== "pack" && <Button label="Publish" disabled={busy} onClick={() => act(publish)} />}
        </div>
      </div>
      <p class={isPublished && !busy && !error ? "notice ok" : "hint"} role="status">
        {busy && "Signing…"}
        {!busy && isPublished && !error && "Published. "}
        {!busy &&
          (source === "pack"
            ? "The pack keeps its author’s signatures."
            : `Anyone can read a pack on the hub. It replaces your earlier one for ${origin}.`)}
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
    sensitivity === "sensitive" ? WRITE_MODES : { ...WRITE_MODES, auto: "Ask only before deleting" };
  const setConsent = (change: Partial<Consent>) => act(() => worker.capabilities.setConsent(origin, change));
  return (
    <section class="origin stack" aria-label={origin}>
      <div class="buttons">
        <h3>{origin}</h3>
        {sensitivity === "sensitive" && <span class="badge warn">Sensitive</span>}
      </div>
      {sensitivity === "denied" ? (
        <p class="notice error">This site holds passwords or accounts, so its API is never called.</p>
      ) : (
        <div class="side-by-side">
          <Select label="Calls" options={CALL_MODES} value={mode} onChange={(mode) => setConsent({ mode })} />
          <Select
            label="Writes"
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
              plural(service.count, "recipe"),
              `${service.ready} ready`,
            ]}
            below={sharedServiceId === service.id && <ShareService service={service} />}
          >
            <Button
              label="Share"
              aria-expanded={sharedServiceId === service.id}
              onClick={() => setSharedServiceId(sharedServiceId === service.id ? undefined : service.id)}
            />
            <Confirm label="Remove" onConfirm={() => act(() => worker.capabilities.remove(service.id))} />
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
    <Card title="Sites and consent">
      {state.origins.map((site) => (
        <SiteSettings key={site.origin} site={site} services={servicesOf(site)} />
      ))}
    </Card>
  );
}
