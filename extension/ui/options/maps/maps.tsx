// The Site maps section: a crawl's progress, the maps in this browser, and those on the hub.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { MapSummary } from "../../../../web/api/hub";
import { Button } from "../../../../web/ui/button";
import { Confirm, Failure, Row } from "../../../../web/ui/components";
import { useAction, useLoaded } from "../../../../web/ui/use-async";
import { t } from "../../../i18n/messages";
import { siteOf } from "../../../shared/sites";
import type { Status } from "../../../shared/status";
import { submitHandler } from "../../components/form";
import { HubSearch } from "../../components/hub-search";
import { Card } from "../../components/layout";
import { worker } from "../../components/worker-client";
import { Reviews } from "./map-review";
import { MapUpload } from "./map-upload";
import { mapName, SavedMap } from "./saved-map";

export function MapsSection({ status: { revision, settings } }: { status: Status }): JSX.Element {
  const [navigations, setNavigations] = useState(0);
  const state = useLoaded(() => worker.maps.state(), [revision, navigations]).value;
  useNavigationsTo(state?.saved.map(({ domain }) => domain) ?? [], () =>
    setNavigations((count) => count + 1),
  );
  const [withdrawals, setWithdrawals] = useState(0);
  // Only the end of a review can publish.
  const draftIds = state?.drafts.map(({ id }) => id).join();
  const author = useLoaded(() => worker.maps.author(), [draftIds, withdrawals]).value;
  return (
    <>
      {state?.job && (
        <Card title={state.job.title}>
          <progress aria-label={t("pages-visited")} max={state.job.total} value={state.job.done} />
          <p class="hint clip" role="status">
            {t("crawl-progress", {
              number: state.job.done + 1,
              total: state.job.total,
              path: state.job.path,
            })}
          </p>
          <Button label={t("cancel")} onClick={() => worker.maps.cancel()} />
        </Card>
      )}
      <Failure error={state?.error} />
      {state && state.drafts.length > 0 && (
        <Reviews state={state} handle={author?.handle ?? ""} server={settings.serverUrl} />
      )}
      <Card title={t("in-this-browser")}>
        {state?.saved.length === 0 && <p class="muted">{t("maps-empty")}</p>}
        <ul class="rows" aria-label={t("maps-in-this-browser")}>
          {state?.saved.map((saved) => (
            <SavedMap key={saved.id} saved={saved} canCheck={!state.job} />
          ))}
        </ul>
        {state && state.saved.length > 0 && <p class="hint">{t("check-hint")}</p>}
        <MapUpload server={settings.serverUrl} onMap={(map) => worker.maps.review(map)} />
      </Card>
      <Card title={t("on-the-hub")}>
        <HubSearch
          noun="map"
          // A check changes its map's score.
          isChanging={Boolean(state?.job)}
          fetchPage={(query, page) =>
            worker.maps.search(query, page).then(({ maps, hasMore }) => ({ hits: maps, hasMore }))
          }
          renderHit={(map) => <SearchResult key={map.id} map={map} server={settings.serverUrl} />}
        />
      </Card>
      {author && author.maps.length > 0 && (
        <Card title={t("published-by-you")}>
          <ul class="rows" aria-label={t("published-maps")}>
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

/** Calls back when a tab goes to one of `domains`, since an open tab can give a map's address. */
function useNavigationsTo(domains: string[], onNavigation: () => void): void {
  useEffect(() => {
    const onUpdated = (_: number, { url }: { url?: string }) => {
      if (url && domains.some((domain) => domain === siteOf(url))) onNavigation();
    };
    chrome.tabs.onUpdated.addListener(onUpdated);
    return () => chrome.tabs.onUpdated.removeListener(onUpdated);
  }, [domains.join()]);
}

type HubMapProps = { map: MapSummary; server: string };
type HubRowProps = HubMapProps & { children: ComponentChildren; below?: ComponentChildren };

function HubRow({ map, server, ...row }: HubRowProps): JSX.Element {
  const title = (
    <a href={`${server}/sitemaps/${map.domain}?id=${map.id}`} target="_blank" rel="noreferrer">
      {mapName(map)}
    </a>
  );
  const checkResult =
    map.matchingPercent === null
      ? t("not-checked-yet")
      : t("selectors-match", { percent: map.matchingPercent });
  const detail = [
    map.hidden && t("hidden-by-the-operator"),
    map.stale && t("stale"),
    map.author && `@${map.author}`,
    t("count-pages", { count: map.pageCount }),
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
      <span role="status">{isErased && <span class="badge ok">{t("earlier-revisions-erased")}</span>}</span>
      {map.revision > 1 && !isErased && <Confirm label={t("erase-earlier-revisions")} onConfirm={erase} />}
      <Confirm
        label={t("withdraw")}
        onConfirm={() => act(() => worker.maps.withdraw(map.domain).then(onWithdrawn))}
      />
    </HubRow>
  );
}

function SearchResult({ map, server }: HubMapProps): JSX.Element {
  const { act, error } = useAction();
  const [stage, setStage] = useState<"reporting" | "installed" | "reported">();
  const report = submitHandler((read) =>
    act(() => worker.maps.report(map, read("reason")).then(() => setStage("reported"))),
  );
  const install = () => act(() => worker.maps.install(map).then(() => setStage("installed")));
  const below = (stage === "reporting" || error !== undefined) && (
    <form class="stack" onSubmit={report}>
      {stage === "reporting" && (
        <div class="row inline">
          <input
            class="input"
            name="reason"
            aria-label={t("report-reason")}
            placeholder={t("report-reason-placeholder")}
            required
            maxLength={500}
          />
          <Button label={t("send")} type="submit" />
        </div>
      )}
      <Failure error={error} />
    </form>
  );
  return (
    <HubRow map={map} server={server} below={below}>
      <span role="status">
        {stage && stage !== "reporting" && (
          <span class="badge ok">{stage === "installed" ? t("installed") : t("reported")}</span>
        )}
      </span>
      <Button label={t("install")} onClick={install} />
      <Button label={t("report")} variant="quiet" onClick={() => setStage("reporting")} />
    </HubRow>
  );
}
