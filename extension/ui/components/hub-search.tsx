// A form that searches the hub for maps or packs, and lists the results a page at a time.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../../../web/ui/button";
import { Failure } from "../../../web/ui/components";
import { useAction } from "../../../web/ui/use-async";
import { submitHandler } from "./form";

interface HubSearchProps<Hit> {
  /** What is searched for, in the singular. */
  noun: string;
  fetchPage(query: string, page: number): Promise<{ hits: Hit[]; hasMore: boolean }>;
  renderHit(hit: Hit): JSX.Element;
}

export function HubSearch<Hit>({ noun, fetchPage, renderHit }: HubSearchProps<Hit>): JSX.Element {
  const { act, busy, error } = useAction();
  const [{ hits, loadMore }, setResults] = useState<{ hits?: Hit[]; loadMore?: () => void }>({});
  const search = (query: string, page: number, earlierHits: Hit[]) =>
    act(async () => {
      const next = await fetchPage(query, page);
      const hits = [...earlierHits, ...next.hits];
      setResults({ hits, loadMore: next.hasMore ? () => search(query, page + 1, hits) : undefined });
    });
  return (
    <>
      <form class="row inline" onSubmit={submitHandler((read) => search(read("q"), 1, []))}>
        <input
          class="input"
          type="search"
          name="q"
          aria-label="Search the hub"
          placeholder="A domain, or words"
        />
        <Button label="Search" type="submit" disabled={busy} />
      </form>
      <Failure error={error} />
      {hits?.length === 0 && <p class="muted">No {noun} matches.</p>}
      <ul class="rows" aria-label="Hub results">
        {hits?.map(renderHit)}
      </ul>
      {loadMore && <Button label="More" disabled={busy} onClick={loadMore} />}
    </>
  );
}
