// Learns recipes from a tab's requests: the owner chooses the tab, then reviews what was captured.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Button } from "../../../../web/ui/button";
import { Failure } from "../../../../web/ui/components";
import { formatTime } from "../../../../web/ui/format";
import { useAction, useLoaded } from "../../../../web/ui/use-async";
import { sensitivityOf } from "../../../background/features/capabilities/origins";
import { t } from "../../../i18n/messages";
import { Select, submitHandler, toggled } from "../../components/form";
import { Card } from "../../components/layout";
import { worker } from "../../components/worker-client";
import { type CapabilitiesState, RequestLine, ScrollList } from "./common";

/** The open http and https tabs, except incognito ones, kept up to date. */
function useWebTabs(): { id: string; origin: string; title: string }[] {
  const [changes, setChanges] = useState(0);
  useEffect(() => {
    const onChange = () => setChanges((count) => count + 1);
    const events = [chrome.tabs.onUpdated, chrome.tabs.onRemoved];
    for (const event of events) event.addListener(onChange);
    return () => {
      for (const event of events) event.removeListener(onChange);
    };
  }, []);
  const { value = [] } = useLoaded(() => chrome.tabs.query({ url: "*://*/*" }), [changes]);
  // The query also matches a blank tab that is on its way to a site.
  return value.flatMap(({ id, url = "", title = "", incognito }) =>
    incognito || !url.startsWith("http") ? [] : { id: String(id), origin: new URL(url).origin, title },
  );
}

function StartForm(): JSX.Element {
  const { act, busy, error } = useAction();
  const tabs = useWebTabs();
  const [selectedId, setSelectedId] = useState("");
  const tab = tabs.find(({ id }) => id === selectedId) ?? tabs[0];
  if (!tab) return <p class="notice">{t("learn-no-tab")}</p>;
  const start = submitHandler((read) =>
    act(() => worker.capabilities.learn(Number(tab.id), tab.origin, read("confirmed") !== "")),
  );
  const options = tabs.map(({ id, origin, title }) => [
    id,
    `${new URL(origin).host} · ${title.slice(0, 60)}`,
  ]);
  return (
    <form class="stack" onSubmit={start}>
      <div class="row inline">
        <Select
          label={t("tab")}
          options={Object.fromEntries(options)}
          value={tab.id}
          onChange={setSelectedId}
        />
        <Button label={t("start-learning")} type="submit" disabled={busy} />
      </div>
      {sensitivityOf(tab.origin) === "sensitive" && (
        <label class="notice warn" key={tab.origin}>
          <input type="checkbox" name="confirmed" /> {t("learn-sensitive")}
        </label>
      )}
      <Failure error={error} />
    </form>
  );
}

type DraftReviewProps = { draft: NonNullable<CapabilitiesState["draft"]>; isListening: boolean };

function DraftReview({ draft, isListening }: DraftReviewProps): JSX.Element {
  const { act, error } = useAction();
  const [excluded, setExcluded] = useState<string[]>([]);
  const included = draft.recipes.map(({ id }) => id).filter((id) => !excluded.includes(id));
  const keep = (ids: string[]) => act(() => worker.capabilities.keepLearned(ids));
  return (
    <>
      <p class={isListening ? "notice ok" : "notice"} role="status">
        {isListening
          ? t("learn-listening", { origin: draft.origin, time: formatTime(draft.endsAt) })
          : t("learn-stopped", { origin: draft.origin })}
      </p>
      {draft.recipes.length > 0 && (
        <>
          <ScrollList label={t("requests-heard")}>
            {draft.recipes.map((recipe) => (
              <li key={recipe.id}>
                <label>
                  <input
                    type="checkbox"
                    checked={included.includes(recipe.id)}
                    onChange={() => setExcluded(toggled(excluded, recipe.id))}
                  />
                  <RequestLine {...recipe} />
                </label>
              </li>
            ))}
          </ScrollList>
          <p class="hint">{t("learn-review-hint")}</p>
        </>
      )}
      {draft.skipped > 0 && <p class="hint">{t("learn-skipped", { count: draft.skipped })}</p>}
      <div class="buttons">
        <Button
          label={t("keep-recipes", { count: included.length })}
          variant="primary"
          disabled={included.length === 0}
          onClick={() => keep(included)}
        />
        {isListening && (
          <Button label={t("stop-listening")} onClick={() => act(() => worker.capabilities.stopLearning())} />
        )}
        <Button label={t("discard")} variant="quiet" onClick={() => keep([])} />
      </div>
      <Failure error={error} />
    </>
  );
}

export function LearnCard({ state: { draft, isListening } }: { state: CapabilitiesState }): JSX.Element {
  return (
    <Card title={t("learn-from-a-tab")}>
      <p class="muted">{t("learn-detail")}</p>
      {draft ? <DraftReview draft={draft} isListening={isListening} /> : <StartForm />}
    </Card>
  );
}
