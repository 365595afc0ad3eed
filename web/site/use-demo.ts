// Runs the demo: creates a short-lived tenant, shares the sample page as its browser, and gets a grant.

import { useEffect, useState } from "preact/hooks";
import type { Api, Pairing, Schemas } from "../api/client";
import { t } from "../i18n/messages";
import { isFinal, type LinkStatus } from "../relay/link";
import type { Watcher } from "../relay/protocol/messages";
import { shareWindow } from "../relay/source/share-window";
import type { Credential } from "../ui/mirror/use-mirror";
import { errorMessage } from "../util/errors";
import { DemoGrants } from "./demo-grants";

/** At least as long as the tenant lasts. The grant ends with the tenant in any case. */
const GRANT_SECONDS = 30 * 60;

/** A watcher other than this page. */
export interface DemoViewer extends Watcher {
  isEncrypted: boolean;
  /** The number to compare, until it is confirmed. */
  number: string | undefined;
  confirm(): void;
}

export interface RunningDemo {
  phase: "running";
  demoKey: Schemas["DemoKey"];
  /** What this page's own mirror connects with. */
  credential: Credential;
  otherViewers: DemoViewer[];
  pair(): Promise<Pairing>;
}

export type Demo = { phase: "starting" | "ended" } | { phase: "failed"; message: string } | RunningDemo;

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
      const terms = { scope: "view", expiresAt: Date.now() + GRANT_SECONDS * 1000 } as const;
      const grants = new DemoGrants(api, demoKey.hashKey, terms);
      const credential = { server: api.server, token: link.token, keys: grants.addLink(link.id) };
      let admitted: Watcher[] = [];
      const describe = (watcher: Watcher): DemoViewer => {
        const grantId = watcher.grantId ?? "";
        const record = grants.get(grantId);
        const isEncrypted = record?.kind === "encrypted";
        const confirm = () => {
          grants.confirm(grantId);
          publisher.link.review();
          onWatchers(admitted);
        };
        return {
          ...watcher,
          isEncrypted,
          confirm,
          number: isEncrypted && !record.isVerified ? record.number : undefined,
        };
      };
      const onWatchers = (watchers: Watcher[]) => {
        if (controller.signal.aborted) return;
        admitted = watchers;
        const otherViewers = watchers.filter(({ grantId }) => grantId !== link.id).map(describe);
        setDemo({ phase: "running", demoKey, credential, otherViewers, pair: () => grants.pair() });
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
      const options = { server: api.server, token: demoKey.hashKey, grants, onWatchers, onLinkStatus };
      const publisher = shareWindow(target, options, controller.signal);
    }

    start(sample).catch((error: unknown) => setDemo({ phase: "failed", message: errorMessage(error) }));
    return () => {
      controller.abort();
      clearTimeout(expiryTimer);
    };
  }, [api, sample]);

  return demo;
}
