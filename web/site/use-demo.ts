// Runs the demo: creates a short-lived tenant, shares the sample page as its browser, and gets a grant.

import { useEffect, useState } from "preact/hooks";
import type { Api, Schemas } from "../api/client";
import { t } from "../i18n/messages";
import { isFinal, type LinkStatus } from "../relay/link";
import type { Watcher } from "../relay/protocol/messages";
import { shareWindow } from "../relay/source/share-window";
import { errorMessage } from "../util/errors";

/** At least as long as the tenant lasts. The grant ends with the tenant in any case. */
const GRANT_SECONDS = 30 * 60;

export type Demo =
  | { phase: "starting" | "ended" }
  | { phase: "failed"; message: string }
  /** `otherViewers` are the watchers other than this page. */
  | { phase: "running"; demoKey: Schemas["DemoKey"]; grant: string; otherViewers: Watcher[] };

/** Starts the demo once the sample page's window has loaded, and returns its state. */
export function useDemo(api: Api, sample: Window | undefined): Demo {
  const [demo, setDemo] = useState<Demo>({ phase: "starting" });

  useEffect(() => {
    if (!sample) return;
    const controller = new AbortController();
    let expiryTimer: ReturnType<typeof setTimeout> | undefined;
    const end = () => {
      controller.abort();
      setDemo({ phase: "ended" });
    };

    async function start(target: Window): Promise<void> {
      const demoKey = await api.startDemo();
      const request = { name: t("demo-page"), ttlSeconds: GRANT_SECONDS };
      const link = await api.createShareLink(demoKey.hashKey, request);
      if (controller.signal.aborted) return;
      const onWatchers = (watchers: Watcher[]) => {
        if (controller.signal.aborted) return;
        const otherViewers = watchers.filter(({ grantId }) => grantId !== link.id);
        setDemo({ phase: "running", demoKey, grant: link.token, otherViewers });
      };
      onWatchers([]);
      // The key is lost with the page, so paired devices are told that the demo will not come back.
      const onLeave = () => {
        api.revokeAllGrants(demoKey.hashKey, { keepalive: true }).catch(console.debug);
        end();
      };
      addEventListener("pagehide", onLeave, { signal: controller.signal });
      expiryTimer = setTimeout(end, Date.parse(demoKey.expiresAt) - Date.now());
      const onLinkStatus = (status: LinkStatus) => isFinal(status) && end();
      const options = { server: api.server, token: demoKey.hashKey, onWatchers, onLinkStatus };
      shareWindow(target, options, controller.signal);
    }

    start(sample).catch((error: unknown) => setDemo({ phase: "failed", message: errorMessage(error) }));
    return () => {
      controller.abort();
      clearTimeout(expiryTimer);
    };
  }, [api, sample]);

  return demo;
}
