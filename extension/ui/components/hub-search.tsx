// A search of the hub, with its results a page at a time.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Failure, useAction } from "../../../web/ui/parts";

interface Props<Hit> {
  noun: string;
  find(q: string, page: number): Promise<{ hits: Hit[]; hasMore: boolean }>;
  row(hit: Hit): JSX.Element;
}

export function HubSearch<Hit>({ noun, find, row }: Props<Hit>): JSX.Element {
  const { act, busy, error } = useAction();
  const [{ hits, more }, show] = useState<{ hits?: Hit[]; more?: () => void }>({});
  const search = (q: string, page: number, before: Hit[]) =>
    act(async () => {
      const next = await find(q, page);
      const hits = [...before, ...next.hits];
      show({ hits, more: next.hasMore ? () => search(q, page + 1, hits) : undefined });
    });
  const submit = (event: Event & { currentTarget: HTMLFormElement }) => {
    event.preventDefault();
    void search(String(new FormData(event.currentTarget).get("q")), 1, []);
  };
  return (
    <>
      <form class="row inline" onSubmit={submit}>
        <input
          class="input"
          type="search"
          name="q"
          aria-label="Search the hub"
          placeholder="A domain, or words"
        />
        <button type="submit" class="button" disabled={busy}>
          Search
        </button>
      </form>
      <Failure error={error} />
      {hits?.length === 0 && <p class="muted">No {noun} matches.</p>}
      <ul class="rows" aria-label="Hub results">
        {hits?.map(row)}
      </ul>
      {more && (
        <button type="button" class="button" disabled={busy} onClick={more}>
          More
        </button>
      )}
    </>
  );
}
