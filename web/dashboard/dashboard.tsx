// Decides what the dashboard shows, and keeps its list of browsers in step with storage and the server.

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Api } from "../api/client";
import { t } from "../i18n/messages";
import { newPairingKeys } from "../relay/encryption/keys";
import { Button } from "../ui/button";
import { useListener } from "../ui/hooks";
import { type BrowserActions, BrowserMenu } from "./browser-menu";
import { type PairingInput, pairingLink } from "./link-tokens";
import { PairForm } from "./pair-form";
import { PairScreen } from "./pair-screen";
import { type BrowserStore, inPairingOrder, type PairedBrowser } from "./paired-browsers";
import { NotificationsButton } from "./push/notifications";
import { removeWorkersExcept } from "./push/subscriptions";
import { RecordingsButton } from "./recordings";
import { useRequestLink } from "./request-link";
import { useOverview } from "./use-overview";
import { WatchScreen } from "./watch-screen";

/** Set while the user adds a browser. `link` is the pairing link, if they came by one. */
interface PairingDraft {
  link?: PairingInput;
}

/** Reads a pairing link, and removes it from the address bar and this history entry. */
function takePairingLink(): PairingDraft | undefined {
  const link = pairingLink(location.href);
  if (!link) return undefined;
  history.replaceState(null, "", location.pathname + location.search);
  return { link };
}

interface Props {
  api: Api;
  store: BrowserStore;
  /** Set in the extension's copy, which has neither the site's pages nor Web Push. */
  bundled?: {
    /** Replaces the pairing screen's links to the site. */
    hint: ComponentChildren;
    /** Opens a pasted link that is not a pairing's. Returns false for any other text. */
    openLink(text: string): boolean;
  };
}

export function Dashboard({ api, store, bundled }: Props): JSX.Element {
  const [draft, setDraft] = useState(takePairingLink);
  const [browsers, setBrowsers] = useState(() => store.list());
  // Each tab has its own choice, so two tabs can watch two browsers.
  const [selectedId, setSelectedId] = useState(browsers[0]?.id);
  const [link, forgetLink] = useRequestLink();
  const linked = browsers.find(({ id }) => id === link?.browserId);
  const current = linked ?? browsers.find(({ id }) => id === selectedId) ?? browsers[0];

  useListener(window, "storage", () => setBrowsers(store.list()));
  useListener(window, "hashchange", () => setDraft(takePairingLink()));
  useEffect(() => {
    if (!bundled) removeWorkersExcept(store.list().map(({ id }) => id)).catch(console.info);
  }, [browsers.length]);

  const listed = inPairingOrder(browsers);
  const overview = useOverview(
    api,
    listed.map(({ token }) => token),
  );
  const [hasDemoEnded, setHasDemoEnded] = useState(false);
  useEffect(() => {
    if (store.update(overview).some(({ id }) => id === current?.id)) setHasDemoEnded(true);
    setBrowsers(store.list());
  }, [overview]);
  const demoNotice = hasDemoEnded && (
    <p class="notice" role="status">
      {t("demo-forgotten")}
    </p>
  );

  function show(id: string): void {
    setBrowsers(store.list());
    setSelectedId(id);
    setHasDemoEnded(false);
    forgetLink();
    setDraft(undefined);
  }

  function select(browser: PairedBrowser): void {
    store.remember(browser);
    show(browser.id);
  }

  const actions: BrowserActions = {
    select,
    add: () => setDraft({}),
    revoke: ({ token }) => api.revokeSession(token),
    forget(browser) {
      store.forget(browser);
      setBrowsers(store.list());
    },
  };

  /** Exchanges a code, or a link's token, for a grant. */
  async function exchange({ code, isLink, key }: PairingInput): Promise<void> {
    const { browser, sessionToken, scope } = await api.exchange(code);
    const paired = {
      ...browser,
      token: sessionToken,
      keys: newPairingKeys(key),
      scope,
      pairedAt: new Date().toISOString(),
    };
    const replaced = store.add(paired, isLink ? code : undefined);
    show(paired.id);
    // Otherwise the owner's list would hold this device twice.
    if (replaced)
      actions.revoke(replaced).catch((error: unknown) => console.warn("FSB kept an old grant:", error));
  }

  /** Like `exchange`, but a link that this device has used shows its browser. */
  async function pair(input: PairingInput): Promise<void> {
    const known = input.isLink && store.findByLink(input.code);
    return known ? select(known) : exchange(input);
  }

  if (draft || !current) {
    return (
      <PairScreen
        tools={<RecordingsButton api={api} />}
        bundledHint={bundled?.hint}
        back={current && { name: current.name, onClick: () => setDraft(undefined) }}
      >
        {demoNotice}
        <PairForm key={draft?.link?.code} link={draft?.link} pair={pair} openLink={bundled?.openLink} />
      </PairScreen>
    );
  }
  return (
    <WatchScreen
      key={current.token}
      credential={{ server: api.server, token: current.token, keys: store.keysOf(current.token) }}
      link={linked && link}
      menu={(mirror) => (
        <>
          <BrowserMenu browsers={listed} overview={overview} current={current} actions={actions} />
          <RecordingsButton api={api} browser={current} />
          {current.scope === "control" && !bundled && (
            <NotificationsButton browser={current} mirror={mirror} />
          )}
        </>
      )}
      notice={
        <>
          {demoNotice}
          {link && !linked && <p class="notice warn">{t("link-not-paired")}</p>}
          {!store.persistent && <p class="notice warn">{t("storage-blocked")}</p>}
        </>
      }
      stateActions={{
        revoked: (
          <PairForm
            pair={(input) => exchange(input).then(() => actions.forget(current))}
            openLink={bundled?.openLink}
          />
        ),
        offline: <Button label={t("pair-another-browser")} onClick={actions.add} />,
      }}
    />
  );
}
