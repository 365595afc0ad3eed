// The Capabilities section, for calling sites' own APIs. It owns the recipe list and the audit log.
import "./capabilities.css";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../../../../web/ui/button";
import { Confirm, Row } from "../../../../web/ui/components";
import { formatTime } from "../../../../web/ui/format";
import { useAction, useLoaded } from "../../../../web/ui/use-async";
import { t } from "../../../i18n/messages";
import type { Status } from "../../../shared/status";
import { Badge, Card, Loading } from "../../components/layout";
import { worker } from "../../components/worker-client";
import { RequestLine } from "./common";
import { ImportCard } from "./import";
import { LearnCard } from "./learn";
import { OffersCard } from "./offers";
import { HubCard, PublishedCard, TrustedKeysCard } from "./packs";
import { SitesCard } from "./sites";

const INITIAL_ROWS = 5;
const PAGE_ROWS = 25;
const BADGES = {
  ready: { label: t("ready"), tone: "ok" },
  pending: { label: t("pending") },
  blocked: { label: t("blocked"), tone: "warn" },
  ok: { label: t("worked"), tone: "ok" },
  error: { label: t("failed"), tone: "error" },
} as const;
const CONSENT_LABELS: Record<string, string> = { approved: t("you-approved-it"), refused: t("not-approved") };

function ShowMoreButton({ remaining, onClick }: { remaining: number; onClick(): void }): JSX.Element | null {
  if (remaining <= 0) return null;
  return <Button label={t("show-more", { count: Math.min(remaining, PAGE_ROWS) })} onClick={onClick} />;
}

function RecipesCard({ revision }: { revision: number }): JSX.Element {
  const { act, error } = useAction();
  const [{ query, limit }, setSearch] = useState({ query: "", limit: INITIAL_ROWS });
  const { value, error: loadError } = useLoaded(
    () => worker.capabilities.list(query, limit),
    [query, limit, revision],
  );
  return (
    <Card title={t("recipes")} error={error ?? loadError}>
      <input
        class="input"
        type="search"
        aria-label={t("search-recipes")}
        placeholder={t("recipes-placeholder")}
        maxLength={1000}
        onInput={({ currentTarget }) => setSearch({ query: currentTarget.value, limit: INITIAL_ROWS })}
      />
      <p class="hint" role="status">
        {value && t("recipes-total", { count: value.total })}
      </p>
      <ul class="rows recipes" aria-label={t("recipes")}>
        {value?.recipes.map(({ slug, description, readinessStatus, blockedBecause, ...recipe }) => (
          <li key={slug}>
            <div>
              <strong>{slug}</strong>
              <p>
                <RequestLine {...recipe} />
              </p>
              <p class="hint clip" dir="auto" title={description}>
                {blockedBecause ?? description}
              </p>
            </div>
            <div class="buttons">
              <Badge {...BADGES[readinessStatus]} />
              <Confirm label={t("remove")} onConfirm={() => act(() => worker.capabilities.remove(slug))} />
            </div>
          </li>
        ))}
      </ul>
      <ShowMoreButton
        remaining={(value?.total ?? 0) - limit}
        onClick={() => setSearch({ query, limit: limit + PAGE_ROWS })}
      />
    </Card>
  );
}

function AuditCard({ revision }: { revision: number }): JSX.Element {
  const [limit, setLimit] = useState(INITIAL_ROWS);
  const { value, error } = useLoaded(() => worker.audit.list(), [revision]);
  const entries = value?.filter(({ method }) => method);
  const shown = entries?.slice(0, limit);
  return (
    <Card title={t("audit-log")} error={error}>
      <p class="muted">{entries?.length === 0 ? t("audit-empty") : t("audit-detail")}</p>
      <ul class="rows" aria-label={t("audit-log")}>
        {shown?.map(({ id, ts, slug, origin, method, consentDecision = "", outcome, error }) => (
          <Row
            key={id}
            title={slug}
            detail={[
              formatTime(ts),
              t("method-on-origin", { method, origin }),
              CONSENT_LABELS[consentDecision],
              error,
            ]}
          >
            <Badge {...BADGES[outcome]} />
          </Row>
        ))}
      </ul>
      <ShowMoreButton
        remaining={(entries?.length ?? 0) - limit}
        onClick={() => setLimit(limit + PAGE_ROWS)}
      />
    </Card>
  );
}

export function CapabilitiesSection({ status: { revision } }: { status: Status }): JSX.Element {
  const { value: state, error } = useLoaded(() => worker.capabilities.state(), [revision]);
  if (!state) return <Loading error={error} />;
  return (
    <>
      <p class="muted">
        {t("capabilities-detail")}
        {state.services.length === 0 && ` ${t("capabilities-empty")}`}
      </p>
      <OffersCard state={state} />
      {state.services.length > 0 && <RecipesCard revision={revision} />}
      <ImportCard state={state} />
      <LearnCard state={state} />
      <SitesCard state={state} />
      <HubCard state={state} />
      <PublishedCard state={state} />
      <TrustedKeysCard state={state} />
      <AuditCard revision={revision} />
    </>
  );
}
