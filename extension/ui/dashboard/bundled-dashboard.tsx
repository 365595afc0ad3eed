// The dashboard as the extension ships it, for a viewer who does not trust the server's scripts.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Api } from "../../../web/api/client";
import { Dashboard } from "../../../web/dashboard/dashboard";
import { Embed } from "../../../web/dashboard/embed";
import { HelpLinkOr } from "../../../web/dashboard/help-screen";
import { BrowserStore } from "../../../web/dashboard/paired-browsers";
import { useListener } from "../../../web/ui/hooks";
import { rich, t } from "../../i18n/messages";

/** Keeps each server's pairings apart, so that no server is sent another's grants. */
const storeFor = (server: string): BrowserStore =>
  new BrowserStore(() => ({
    getItem: (key) => localStorage.getItem(`${key} ${server}`),
    setItem: (key, value) => localStorage.setItem(`${key} ${server}`, value),
  }));

/** Shows a pasted view-only or help link in this page. Returns false for any other text. */
function openLink(text: string): boolean {
  const fragment = /#(grant|help)=.*/s.exec(text)?.[0];
  if (fragment) location.hash = fragment;
  return fragment !== undefined;
}

export function BundledDashboard({ server }: { server: string }): JSX.Element {
  const [{ api, store }] = useState(() => ({ api: new Api(server), store: storeFor(server) }));
  const [hash, setHash] = useState(location.hash);
  useListener(window, "hashchange", () => setHash(location.hash));
  if (hash.startsWith("#grant="))
    return (
      <>
        <link rel="stylesheet" href="embed.css" />
        <Embed server={server} store={store} />
      </>
    );
  const hint = rich("bundled-dashboard-hint", {
    server: <b>{server}</b>,
    settings: <a href="options.html#settings">{t("settings")}</a>,
  });
  return (
    <HelpLinkOr server={server}>
      <Dashboard api={api} store={store} bundled={{ hint, openLink }} />
    </HelpLinkOr>
  );
}
