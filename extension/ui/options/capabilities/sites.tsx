// Lists the origins that have recipes, with each one's consent settings and services.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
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

/** Downloads or publishes a service's recipes as a signed pack. */
function ShareService({
  service: { id, source, origin, count, ready },
}: {
  service: CapabilitiesState["services"][number];
}): JSX.Element {
  const { act, busy, error } = useAction();
  const [selection, setSelection] = useState<"all" | "ready">("all");
  const [isPublished, setIsPublished] = useState(false);
  const options = { all: `All ${count}`, ...(ready > 0 && { ready: `The ${ready} that worked` }) };
  const download = async () =>
    saveFile(
      new Blob([JSON.stringify(await worker.capabilities.pack(id, selection === "ready"))]),
      `${id}.pack.json`,
    );
  const publish = () =>
    worker.capabilities.publish(id, selection === "ready").then(() => setIsPublished(true));
  return (
    <div class="stack">
      <div class="side-by-side">
        <Select label="Recipes to share" options={options} value={selection} onChange={setSelection} />
        <div class="buttons">
          <button type="button" class="button" disabled={busy} onClick={() => act(download)}>
            Download pack
          </button>
          {source !== "pack" && (
            <button type="button" class="button" disabled={busy} onClick={() => act(publish)}>
              Publish
            </button>
          )}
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

function SiteSettings({
  site,
  state,
}: {
  site: CapabilitiesState["origins"][number];
  state: CapabilitiesState;
}): JSX.Element {
  const { act, error } = useAction();
  const [sharedServiceId, setSharedServiceId] = useState<string>();
  const { origin, sensitivity, mode, writes } = site;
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
            options={
              sensitivity === "sensitive" ? WRITE_MODES : { ...WRITE_MODES, auto: "Ask only before deleting" }
            }
            value={writes}
            onChange={(writes) => setConsent({ writes })}
          />
        </div>
      )}
      <ul class="rows">
        {state.services
          .filter((service) => service.origin === origin)
          .map((service) => (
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
              <button
                type="button"
                class="button"
                aria-expanded={sharedServiceId === service.id}
                onClick={() => setSharedServiceId(sharedServiceId === service.id ? undefined : service.id)}
              >
                Share
              </button>
              <Confirm label="Remove" onConfirm={() => act(() => worker.capabilities.remove(service.id))} />
            </Row>
          ))}
      </ul>
      <Failure error={error} />
    </section>
  );
}

export function SitesCard({ state }: { state: CapabilitiesState }): JSX.Element | null {
  return state.origins.length === 0 ? null : (
    <Card title="Sites and consent">
      {state.origins.map((site) => (
        <SiteSettings key={site.origin} site={site} state={state} />
      ))}
    </Card>
  );
}
