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
  /** True while work that changes the results is under way. They are fetched again when it ends. */
  isChanging?: boolean;
}

export function HubSearch<Hit>({ noun, fetchPage, renderHit, isChanging }: HubSearchProps<Hit>): JSX.Element {
  const { act, busy, error } = useAction();
  const [results, setResults] = useState<{ query: string; pages: Hit[][]; hasMore: boolean }>();
  /** Shows the first `count` pages of a search, and fetches those that are not in `known`. */
  const search = (query: string, count: number, known: Hit[][] = []) =>
    act(async () => {
      const found = { query, pages: [...known], hasMore: true };
      while (found.hasMore && found.pages.length < count) {
        const { hits, hasMore } = await fetchPage(query, found.pages.length + 1);
        found.pages.push(hits);
        found.hasMore = hasMore;
      }
      setResults(found);
    });
  useEffect(() => {
    if (results && !isChanging) void search(results.query, results.pages.length);
  }, [isChanging]);
  const hits = results?.pages.flat();
  return (
    <>
      <form class="row inline" onSubmit={submitHandler((read) => search(read("q"), 1))}>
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
      {results?.hasMore && (
        <Button
          label={t("more")}
          disabled={busy}
          onClick={() => search(results.query, results.pages.length + 1, results.pages)}
        />
      )}
    </>
  );
}
