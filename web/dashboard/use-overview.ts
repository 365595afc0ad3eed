// Polls the server for the state of the paired browsers. That joins no room, so nobody is watched.
import { useState } from "preact/hooks";
import type { Api, BrowserSummary } from "../api/client";
import { useWhileMounted } from "../ui/hooks";
import { sleep } from "../util/async";

/** What the server last said, by grant token. A browser that is not in it has an unknown state. */
export type Overview = ReadonlyMap<string, BrowserSummary>;

/** The most that the server takes in one request. A longer list is read in turns. */
const MAX_TOKENS = 32;
const POLL_INTERVAL_MS = 5000;

/** Calls `onChange` after each request, until `signal` aborts. A failed one makes its browsers unknown. */
export async function pollOverview(
  api: Pick<Api, "overview">,
  tokens: string[],
  onChange: (batch: [token: string, summary: BrowserSummary | undefined][]) => void,
  signal: AbortSignal,
): Promise<void> {
  for (let at = 0; tokens.length > 0 && !signal.aborted; ) {
    const batch = tokens.slice(at, at + MAX_TOKENS);
    const summaries = await api.overview(batch).catch((): BrowserSummary[] => []);
    if (signal.aborted) return;
    onChange(batch.map((token, index) => [token, summaries[index]]));
    at = at + MAX_TOKENS < tokens.length ? at + MAX_TOKENS : 0;
    await sleep(POLL_INTERVAL_MS);
  }
}

/** Keeps an overview while the page is visible. A hidden page asks nothing, and drops what it knew. */
export function useOverview(api: Api, tokens: string[]): Overview {
  const [overview, setOverview] = useState<Overview>(new Map());
  const [isVisible, setIsVisible] = useState(!document.hidden);
  useWhileMounted((signal) =>
    document.addEventListener("visibilitychange", () => setIsVisible(!document.hidden), { signal }),
  );
  useWhileMounted(
    (signal) => {
      if (!isVisible) return setOverview(new Map());
      const merge: Parameters<typeof pollOverview>[2] = (batch) =>
        setOverview((known) => {
          const next = new Map(known);
          for (const [token, summary] of batch) summary ? next.set(token, summary) : next.delete(token);
          return next;
        });
      void pollOverview(api, tokens, merge, signal);
    },
    [isVisible, tokens.join()],
  );
  return overview;
}
