// The overview of paired browsers: see their states, switch to one, forget one, or add one.

import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { t } from "../i18n/messages";
import { Button, dropRepeatedClick } from "../ui/button";
import { formatTime } from "../ui/format";
import { Icon, IconButton } from "../ui/icon";
import { errorMessage } from "../util/errors";
import { describeBrowser } from "./describe-browser";
import type { PairedBrowser } from "./paired-browsers";
import type { Overview } from "./use-overview";

export interface BrowserActions {
  select(browser: PairedBrowser): void;
  add(): void;
  /** Ends the grant on the server. */
  revoke(browser: PairedBrowser): Promise<void>;
  /** Drops the grant from this device. */
  forget(browser: PairedBrowser): void;
}

const SCOPE_LABELS = {
  view: t("watch-only"),
  control: t("watch-and-control"),
  agent: t("agent"),
  help: t("helps-with-one-request"),
};

interface Props {
  browsers: PairedBrowser[];
  overview: Overview;
  current: PairedBrowser;
  actions: BrowserActions;
}
type RowProps = Omit<Props, "browsers"> & { browser: PairedBrowser; close(): void };

function BrowserRow({ browser, overview, current, actions, close }: RowProps): JSX.Element {
  const { label, tone } = describeBrowser(overview.get(browser.token));
  const [isConfirming, setIsConfirming] = useState(false);
  const [failure, setFailure] = useState<string>();
  const verb = isConfirming ? t("keep") : t("forget");
  const forget = () => actions.forget(browser);
  const revoke = () =>
    actions.revoke(browser).then(forget, (error: unknown) => setFailure(errorMessage(error)));
  const choose = () => {
    close();
    actions.select(browser);
  };
  const toggle = () => {
    setIsConfirming(!isConfirming);
    setFailure(undefined);
  };
  return (
    <li>
      <button type="button" class="browser-choice" aria-current={browser.id === current.id} onClick={choose}>
        <b class="clip" title={browser.name}>
          {browser.name}
        </b>
        <span class={`badge ${tone}`}>{label}</span>
        <span class="hint">
          {t("browser-paired", { scope: SCOPE_LABELS[browser.scope], time: formatTime(browser.pairedAt) })}
        </span>
      </button>
      <Button label={verb} variant="quiet" aria-label={`${verb} ${browser.name}`} onClick={toggle} />
      {isConfirming && (
        <div class="browser-confirm" onClickCapture={dropRepeatedClick}>
          <p role="alert" class={failure ? "notice error" : "hint"}>
            {failure ? t("revoke-failed", { failure }) : t("revoke-warning")}
          </p>
          <Button label={t("revoke-and-forget")} variant="danger" onClick={revoke} />
          {failure && <Button label={t("forget-anyway")} onClick={forget} />}
        </div>
      )}
    </li>
  );
}

export function BrowserMenu({ browsers, overview, current, actions }: Props): JSX.Element {
  // The browser that is on show speaks for itself.
  const attentionCount = browsers.filter(
    ({ id, token }) => id !== current.id && describeBrowser(overview.get(token)).needsAttention,
  ).length;
  const dialog = useRef<HTMLDialogElement>(null);
  const close = () => dialog.current?.close();
  // This does what `closedby="any"` would, which Safari lacks.
  const closeOnBackdrop = ({ target, clientX: x, clientY: y }: MouseEvent) => {
    if (!dialog.current || target !== dialog.current) return;
    const { left, right, top, bottom } = dialog.current.getBoundingClientRect();
    if (x < left || x > right || y < top || y > bottom) close();
  };
  return (
    <>
      <button
        type="button"
        class="button quiet browser-switch"
        title={t("paired-browsers")}
        aria-haspopup="dialog"
        onClick={() => dialog.current?.showModal()}
      >
        <img src="/assets/logo.svg" alt="" width="22" height="22" />
        <span class="clip">{current.name}</span>
        {attentionCount > 0 && (
          <span class="attention-count">
            {attentionCount}
            <span class="visually-hidden">{` ${t("others-need-attention", { count: attentionCount })}`}</span>
          </span>
        )}
        <Icon name="chevron" />
      </button>
      {/* biome-ignore lint/a11y/useKeyWithClickEvents: Escape closes a modal dialog by itself. */}
      <dialog
        ref={dialog}
        class="browser-menu card"
        aria-labelledby="browser-menu-title"
        onClick={closeOnBackdrop}
      >
        <header>
          <h2 id="browser-menu-title">{t("paired-browsers")}</h2>
          <IconButton icon="close" label={t("close")} onClick={close} />
        </header>
        <ul>
          {browsers.map((browser) => (
            <BrowserRow
              key={browser.token}
              browser={browser}
              overview={overview}
              current={current}
              actions={actions}
              close={close}
            />
          ))}
        </ul>
        <Button label={t("add-a-browser")} icon="plus" onClick={actions.add} />
      </dialog>
    </>
  );
}
