// Sites' own APIs on the options page: the catalogue, the audit log, and the order of the other cards.
import "./capabilities.css";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { formatTime, plural } from "../../../../web/ui/format";
import { Confirm, Failure, Row, useAction, useLoaded } from "../../../../web/ui/parts";
import type { Status } from "../../../shared/status";
import { Card } from "../../components/form";
import { worker } from "../../components/worker-client";
import { Request } from "./common";
import { ImportCard } from "./import";
import { LearnCard } from "./learn";
import { HubCard, KeysCard, PublishedCard } from "./packs";
import { SitesCard } from "./sites";

const FIRST_ROWS = 5;
const MORE_ROWS = 25;
const BADGES = {
  ready: ["ok", "Ready"],
  pending: ["", "Pending"],
  blocked: ["warn", "Blocked"],
  ok: ["ok", "Worked"],
  error: ["error", "Failed"],
} as const;
const DECISIONS: Record<string, string> = { approved: "You approved it", refused: "Not approved" };

function Badge({ kind }: { kind: keyof typeof BADGES }): JSX.Element {
  return <span class={`badge ${BADGES[kind][0]}`}>{BADGES[kind][1]}</span>;
}

function More({ left, onClick }: { left: number; onClick(): void }): JSX.Element | null {
  return left > 0 ? (
    <button type="button" class="button" onClick={onClick}>
      Show {Math.min(left, MORE_ROWS)} more
    </button>
  ) : null;
}

function CatalogueCard({ revision }: { revision: number }): JSX.Element {
  const { act, error } = useAction();
  const [{ query, most }, show] = useState({ query: "", most: FIRST_ROWS });
  const { value, error: unread } = useLoaded(
    () => worker.capabilities.list(query, most),
    [query, most, revision],
  );
  return (
    <Card title="Recipes">
      <input
        class="input"
        type="search"
        aria-label="Search recipes"
        placeholder="What do you want done?"
        maxLength={1000}
        onInput={({ currentTarget }) => show({ query: currentTarget.value, most: FIRST_ROWS })}
      />
      <p class="hint" role="status">
        {value &&
          `${plural(value.total, "recipe")}. A recipe is pending until it has worked in this browser.`}
      </p>
      <ul class="rows recipes" aria-label="Recipes">
        {value?.recipes.map(({ slug, description, readinessStatus, blockedBecause, ...recipe }) => (
          <li key={slug}>
            <div>
              <strong>{slug}</strong>
              <p>
                <Request {...recipe} />
              </p>
              <p class="hint clip" dir="auto" title={description}>
                {blockedBecause ?? description}
              </p>
            </div>
            <div class="buttons">
              <Badge kind={readinessStatus} />
              <Confirm label="Remove" onConfirm={() => act(() => worker.capabilities.remove(slug))} />
            </div>
          </li>
        ))}
      </ul>
      <More left={(value?.total ?? 0) - most} onClick={() => show({ query, most: most + MORE_ROWS })} />
      <Failure error={error ?? unread} />
    </Card>
  );
}

function AuditCard({ revision }: { revision: number }): JSX.Element {
  const [most, setMost] = useState(FIRST_ROWS);
  const { value, error } = useLoaded(() => worker.audit.list(), [revision]);
  const entries = value?.filter(({ method }) => method);
  return (
    <Card title="Audit log">
      <p class="muted">
        {entries?.length === 0
          ? "No agent has called a recipe."
          : "The latest calls. Their arguments, addresses and answers are not kept here."}
      </p>
      <ul class="rows" aria-label="Audit log">
        {entries
          ?.slice(0, most)
          .map(({ id, ts, slug, origin, method, consentDecision = "", outcome, error }) => (
            <Row
              key={id}
              title={slug}
              detail={[formatTime(ts), `${method} on ${origin}`, DECISIONS[consentDecision], error]}
            >
              <Badge kind={outcome} />
            </Row>
          ))}
      </ul>
      <More left={(entries?.length ?? 0) - most} onClick={() => setMost(most + MORE_ROWS)} />
      <Failure error={error} />
    </Card>
  );
}

export function CapabilitiesSection({ status: { revision } }: { status: Status }): JSX.Element {
  const { value: state, error } = useLoaded(() => worker.capabilities.state(), [revision]);
  if (!state) return error ? <Failure error={error} /> : <p class="muted">Loading…</p>;
  return (
    <>
      <p class="muted">
        A recipe lets an agent call a site’s own API from its tab, with your login.
        {state.services.length === 0 &&
          " There are none yet. Import a file, learn from a tab, or find a pack."}
      </p>
      {state.services.length > 0 && <CatalogueCard revision={revision} />}
      <ImportCard state={state} />
      <LearnCard state={state} />
      <SitesCard state={state} />
      <HubCard state={state} />
      <PublishedCard state={state} />
      <KeysCard state={state} />
      <AuditCard revision={revision} />
    </>
  );
}
