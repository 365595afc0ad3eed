// The demo's life: a throwaway tenant, the sample shared as its browser, and a grant to watch it with.
import { useEffect, useState } from "preact/hooks";
import type { Api, Schemas } from "../api/client";
import type { Watcher } from "../relay/protocol/messages";
import { shareWindow } from "../relay/source/share-window";
import { errorMessage } from "../util/errors";

/** At least the tenant's life. The grant ends with the tenant in any case. */
const GRANT_SECONDS = 30 * 60;

export type Demo =
  | { phase: "starting" | "ended" }
  | { phase: "failed"; message: string }
  /** `guests` are the watchers other than this page. */
  | { phase: "running"; trial: Schemas["DemoKey"]; grant: string; guests: Watcher[] };

/** Starts once `sample` is there. */
export function useDemo(api: Api, sample: Window | undefined): Demo {
  const [demo, setDemo] = useState<Demo>({ phase: "starting" });

  useEffect(() => {
    if (!sample) return;
    const stop = new AbortController();
    let expiry: ReturnType<typeof setTimeout> | undefined;
    const end = () => {
      stop.abort();
      setDemo({ phase: "ended" });
    };

    async function start(target: Window): Promise<void> {
      const trial = await api.startDemo();
      const link = await api.createShareLink(trial.hashKey, { name: "Demo page", ttlSeconds: GRANT_SECONDS });
      if (stop.signal.aborted) return;
      const onWatchers = (watchers: Watcher[]) => {
        if (stop.signal.aborted) return;
        const guests = watchers.filter(({ grantId }) => grantId !== link.id);
        setDemo({ phase: "running", trial, grant: link.token, guests });
      };
      onWatchers([]);
      expiry = setTimeout(end, Date.parse(trial.expiresAt) - Date.now());
      shareWindow(
        target,
        {
          server: api.server,
          token: trial.hashKey,
          onWatchers,
          onLinkStatus: (status) => {
            if (status !== "open" && status !== "connecting") end();
          },
        },
        stop.signal,
      );
    }

    start(sample).catch((error: unknown) => setDemo({ phase: "failed", message: errorMessage(error) }));
    return () => {
      stop.abort();
      clearTimeout(expiry);
    };
  }, [api, sample]);

  return demo;
}
