// Learns recipes from a tab's requests: the owner chooses the tab, then reviews what was captured.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Button } from "../../../../web/ui/button";
import { Failure } from "../../../../web/ui/components";
import { formatTime, plural } from "../../../../web/ui/format";
import { useAction, useLoaded } from "../../../../web/ui/use-async";
import { sensitivityOf } from "../../../background/features/capabilities/origins";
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
  if (!tab) return <p class="notice">Open the site in another tab first.</p>;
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
        <Select label="Tab" options={Object.fromEntries(options)} value={tab.id} onChange={setSelectedId} />
        <Button label="Start learning" type="submit" disabled={busy} />
      </div>
      {sensitivityOf(tab.origin) === "sensitive" && (
        <label class="notice warn" key={tab.origin}>
          <input type="checkbox" name="confirmed" /> This site may hold money, mail or health records. Let FSB
          listen to it all the same.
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
          ? `Listening to ${draft.origin} until ${formatTime(draft.endsAt)}. Go to its tab and do what an agent should be able to do.`
          : `No longer listening to ${draft.origin}.`}
      </p>
      {draft.recipes.length > 0 && (
        <>
          <ScrollList label="Requests heard">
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
          <p class="hint">
            A name can look like a word. Untick any path that still holds something personal.
          </p>
        </>
      )}
      {draft.skipped > 0 && (
        <p class="hint">
          {plural(draft.skipped, "request")} left out, for a body or a token that a recipe cannot reproduce.
        </p>
      )}
      <div class="buttons">
        <Button
          label={`Keep ${plural(included.length, "recipe")}`}
          variant="primary"
          disabled={included.length === 0}
          onClick={() => keep(included)}
        />
        {isListening && (
          <Button label="Stop listening" onClick={() => act(() => worker.capabilities.stopLearning())} />
        )}
        <Button label="Discard" variant="quiet" onClick={() => keep([])} />
      </div>
      <Failure error={error} />
    </>
  );
}

export function LearnCard({ state: { draft, isListening } }: { state: CapabilitiesState }): JSX.Element {
  return (
    <Card title="Learn from a tab">
      <p class="muted">
        FSB listens to the requests that a page makes to its own site. It keeps their paths and the names of
        their fields, without values or tokens.
      </p>
      {draft ? <DraftReview draft={draft} isListening={isListening} /> : <StartForm />}
    </Card>
  );
}
