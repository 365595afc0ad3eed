// Each origin that has recipes: what agents may do there, and sharing or removing its services.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../../../web/ui/format";
import { Confirm, Failure, Row, saveFile, useAction } from "../../../../web/ui/parts";
import type { Consent } from "../../../background/features/capabilities/origins";
import { Card } from "../../components/form";
import { worker } from "../../components/worker-client";
import { Select, type State } from "./common";

const SOURCES = { import: "Imported", learned: "Learned", pack: "From a pack" };
const CALLS = { auto: "Allowed", ask: "Ask me each time", off: "Off" };
const WRITES = { off: "Off", ask: "Ask me each time" };

function Share({
  service: { id, source, origin, count, ready },
}: {
  service: State["services"][number];
}): JSX.Element {
  const { act, busy, error } = useAction();
  const [which, setWhich] = useState<"all" | "ready">("all");
  const [isPublished, setIsPublished] = useState(false);
  const choices = { all: `All ${count}`, ...(ready > 0 && { ready: `The ${ready} that worked` }) };
  const save = async () =>
    saveFile(
      new Blob([JSON.stringify(await worker.capabilities.pack(id, which === "ready"))]),
      `${id}.pack.json`,
    );
  const publish = () => worker.capabilities.publish(id, which === "ready").then(() => setIsPublished(true));
  return (
    <div class="stack">
      <div class="side-by-side">
        <Select label="Recipes to share" choices={choices} value={which} onChange={setWhich} />
        <div class="buttons">
          <button type="button" class="button" disabled={busy} onClick={() => act(save)}>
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

function Site({ site, state }: { site: State["origins"][number]; state: State }): JSX.Element {
  const { act, error } = useAction();
  const [sharing, setSharing] = useState<string>();
  const { origin, standing, mode, writes } = site;
  const set = (change: Partial<Consent>) => act(() => worker.capabilities.setConsent(origin, change));
  return (
    <section class="origin stack" aria-label={origin}>
      <div class="buttons">
        <h3>{origin}</h3>
        {standing === "sensitive" && <span class="badge warn">Sensitive</span>}
      </div>
      {standing === "denied" ? (
        <p class="notice error">This site holds passwords or accounts, so its API is never called.</p>
      ) : (
        <div class="side-by-side">
          <Select label="Calls" choices={CALLS} value={mode} onChange={(mode) => set({ mode })} />
          <Select
            label="Writes"
            choices={standing === "sensitive" ? WRITES : { ...WRITES, auto: "Ask only before deleting" }}
            value={writes}
            onChange={(writes) => set({ writes })}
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
              detail={[SOURCES[service.source], plural(service.count, "recipe"), `${service.ready} ready`]}
              below={sharing === service.id && <Share service={service} />}
            >
              <button
                type="button"
                class="button"
                aria-expanded={sharing === service.id}
                onClick={() => setSharing(sharing === service.id ? undefined : service.id)}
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

export function SitesCard({ state }: { state: State }): JSX.Element | null {
  return state.origins.length === 0 ? null : (
    <Card title="Sites and consent">
      {state.origins.map((site) => (
        <Site key={site.origin} site={site} state={state} />
      ))}
    </Card>
  );
}
