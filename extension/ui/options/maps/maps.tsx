// The Site maps section: a crawl's progress, the maps in this browser, and those on the hub.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { MapSummary } from "../../../../web/api/hub";
import { Button } from "../../../../web/ui/button";
import { Confirm, Failure, Row } from "../../../../web/ui/components";
import { plural } from "../../../../web/ui/format";
import { useAction, useLoaded } from "../../../../web/ui/use-async";
import type { Status } from "../../../shared/status";
import { submitHandler } from "../../components/form";
import { HubSearch } from "../../components/hub-search";
import { Card } from "../../components/layout";
import { worker } from "../../components/worker-client";
import { Reviews } from "./map-review";
import { MapUpload } from "./map-upload";
import { SavedMap } from "./saved-map";

export function MapsSection({ status: { revision, settings } }: { status: Status }): JSX.Element {
  const navigations = useNavigationCount();
  const state = useLoaded(() => worker.maps.state(), [revision, navigations]).value;
  const [withdrawals, setWithdrawals] = useState(0);
  // Only the end of a review can publish.
  const draftIds = state?.drafts.map(({ id }) => id).join();
  const author = useLoaded(() => worker.maps.author(), [draftIds, withdrawals]).value;
  return (
    <>
      {state?.job && (
        <Card title={state.job.title}>
          <progress aria-label="Pages visited" max={state.job.total} value={state.job.done} />
          <p class="hint clip" role="status">
            Page {state.job.done + 1} of {state.job.total} found so far: {state.job.path}
          </p>
          <Button label="Cancel" onClick={() => worker.maps.cancel()} />
        </Card>
      )}
      <Failure error={state?.error} />
      {state && state.drafts.length > 0 && (
        <Reviews state={state} handle={author?.handle ?? ""} server={settings.serverUrl} />
      )}
      <Card title="In this browser">
        {state?.saved.length === 0 && (
          <p class="muted">
            No maps yet. Open a site, click the FSB icon and choose Map this site, or install one from the
            hub.
          </p>
        )}
        <ul class="rows" aria-label="Maps in this browser">
          {state?.saved.map((saved) => (
            <SavedMap key={saved.id} saved={saved} canCheck={!state.job} />
          ))}
        </ul>
        {state && state.saved.length > 0 && (
          <p class="hint">
            Check opens a map’s pages in a background tab, with your logins. For an unchanged map from the
            hub, it reports how many selectors matched, but only if it reached the pages.
          </p>
        )}
        <MapUpload server={settings.serverUrl} onMap={(map) => worker.maps.review(map)} />
      </Card>
      <Card title="On the hub">
        <HubSearch
          noun="map"
          fetchPage={(query, page) =>
            worker.maps.search(query, page).then(({ maps, hasMore }) => ({ hits: maps, hasMore }))
          }
          renderHit={(map) => <SearchResult key={map.id} map={map} server={settings.serverUrl} />}
        />
      </Card>
      {author && author.maps.length > 0 && (
        <Card title="Published by you">
          <ul class="rows" aria-label="Published maps">
            {author.maps.map((map) => (
              <PublishedMap
                key={map.id}
                map={map}
                server={settings.serverUrl}
                onWithdrawn={() => setWithdrawals((count) => count + 1)}
              />
            ))}
          </ul>
        </Card>
      )}
    </>
  );
}

/** Counts the navigations of all tabs, since an open tab can give a map's address. */
function useNavigationCount(): number {
  const [count, setCount] = useState(0);
  useEffect(() => {
    const onUpdated = (_: number, { url }: { url?: string }) => url && setCount((before) => before + 1);
    chrome.tabs.onUpdated.addListener(onUpdated);
    return () => chrome.tabs.onUpdated.removeListener(onUpdated);
  }, []);
  return count;
}

type HubMapProps = { map: MapSummary; server: string };
type HubRowProps = HubMapProps & { children: ComponentChildren; below?: ComponentChildren };

function HubRow({ map, server, ...row }: HubRowProps): JSX.Element {
  const title = (
    <a href={`${server}/sitemaps/${map.domain}?id=${map.id}`} target="_blank" rel="noreferrer">
      {map.domain}
    </a>
  );
  const checkResult =
    map.matchingPercent === null ? "not checked yet" : `${map.matchingPercent}% of selectors match`;
  const detail = [
    map.hidden && "Hidden by the operator",
    map.stale && "Stale",
    map.author && `@${map.author}`,
    plural(map.pageCount, "page"),
    checkResult,
    map.description,
  ];
  return <Row title={title} detail={detail} {...row} />;
}

function PublishedMap({ map, server, onWithdrawn }: HubMapProps & { onWithdrawn(): void }): JSX.Element {
  const { act, error } = useAction();
  const [erasedAt, setErasedAt] = useState<number>();
  const isErased = erasedAt === map.revision;
  const erase = () => act(() => worker.maps.eraseRevisions(map.domain).then(() => setErasedAt(map.revision)));
  return (
    <HubRow map={map} server={server} below={error && <Failure error={error} />}>
      <span role="status">{isErased && <span class="badge ok">Earlier revisions erased</span>}</span>
      {map.revision > 1 && !isErased && <Confirm label="Erase earlier revisions" onConfirm={erase} />}
      <Confirm
        label="Withdraw"
        onConfirm={() => act(() => worker.maps.withdraw(map.domain).then(onWithdrawn))}
      />
    </HubRow>
  );
}

function SearchResult({ map, server }: HubMapProps): JSX.Element {
  const { act, error } = useAction();
  const [stage, setStage] = useState<"reporting" | "Installed" | "Reported">();
  const report = submitHandler((read) =>
    act(() => worker.maps.report(map, read("reason")).then(() => setStage("Reported"))),
  );
  const install = () => act(() => worker.maps.install(map).then(() => setStage("Installed")));
  const below = (stage === "reporting" || error !== undefined) && (
    <form class="stack" onSubmit={report}>
      {stage === "reporting" && (
        <div class="row inline">
          <input
            class="input"
            name="reason"
            aria-label="What is wrong with it"
            placeholder="What is wrong with it?"
            required
            maxLength={500}
          />
          <Button label="Send" type="submit" />
        </div>
      )}
      <Failure error={error} />
    </form>
  );
  return (
    <HubRow map={map} server={server} below={below}>
      <span role="status">{stage && stage !== "reporting" && <span class="badge ok">{stage}</span>}</span>
      <Button label="Install" onClick={install} />
      <Button label="Report" variant="quiet" onClick={() => setStage("reporting")} />
    </HubRow>
  );
}
