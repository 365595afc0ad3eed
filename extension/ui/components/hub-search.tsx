// A form that searches the hub for maps or packs, and lists the results a page at a time.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Button } from "../../../web/ui/button";
import { Failure } from "../../../web/ui/components";
import { useAction } from "../../../web/ui/use-async";
import { t } from "../../i18n/messages";
import { submitHandler } from "./form";

interface HubSearchProps<Hit> {
  /** What is searched for. */
  noun: "map" | "pack";
  fetchPage(query: string, page: number): Promise<{ hits: Hit[]; hasMore: boolean }>;
  renderHit(hit: Hit): JSX.Element;
  /** The last search is made again when this changes. */
  reloadKey?: unknown;
}

export function HubSearch<Hit>({ noun, fetchPage, renderHit, reloadKey }: HubSearchProps<Hit>): JSX.Element {
  const { act, busy, error } = useAction();
  const [{ query, hits, loadMore }, setResults] = useState<{
    query?: string;
    hits?: Hit[];
    loadMore?: () => void;
  }>({});
  const search = (query: string, page: number, earlierHits: Hit[]) =>
    act(async () => {
      const next = await fetchPage(query, page);
      const hits = [...earlierHits, ...next.hits];
      setResults({ query, hits, loadMore: next.hasMore ? () => search(query, page + 1, hits) : undefined });
    });
  useEffect(() => {
    if (query !== undefined) void search(query, 1, []);
  }, [reloadKey]);
  return (
    <>
      <form class="row inline" onSubmit={submitHandler((read) => search(read("q"), 1, []))}>
        <input
          class="input"
          type="search"
          name="q"
          aria-label={t("search-the-hub")}
          placeholder={t("hub-search-placeholder")}
        />
        <Button label={t("search")} type="submit" disabled={busy} />
      </form>
      <Failure error={error} />
      {hits?.length === 0 && <p class="muted">{t("hub-no-match", { noun })}</p>}
      <ul class="rows" aria-label={t("hub-results")}>
        {hits?.map(renderHit)}
      </ul>
      {loadMore && <Button label={t("more")} disabled={busy} onClick={loadMore} />}
    </>
  );
}
