// Creates an expiring view-only link, and shows it with the HTML that embeds it.

import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ShareLink } from "../../../web/api/client";
import { Button } from "../../../web/ui/button";
import { Failure } from "../../../web/ui/components";
import { useAction } from "../../../web/ui/use-async";
import { t } from "../../i18n/messages";
import type { Status } from "../../shared/status";
import { Copyable, LoopbackHint } from "../components/copy";
import { selectProps, submitHandler } from "../components/form";
import { MAX_NAME_LENGTH } from "../components/rename-form";
import { worker } from "../components/worker-client";

/** By their length in seconds. */
const LIFETIMES = {
  900: t("for-15-minutes"),
  3600: t("for-1-hour"),
  86400: t("for-1-day"),
  604800: t("for-7-days"),
};

function NewLink({ url, isPaused }: { url: string; isPaused: boolean }): JSX.Element {
  const { act, error } = useAction();
  const box = useRef<HTMLDivElement>(null);
  // The card is the popup's last, and the new row in the list above pushes it further down.
  useLayoutEffect(() => {
    box.current?.querySelector("input")?.focus({ preventScroll: true });
    box.current?.scrollIntoView({ block: "nearest" });
  }, []);
  return (
    <div class="stack new-link" ref={box}>
      {isPaused && (
        <div class="notice warn stack" role="alert">
          {t("link-while-stopped")}
          <Button label={t("resume-for-all-devices")} onClick={() => act(worker.sharing.resume)} />
        </div>
      )}
      <Failure error={error} />
      <Copyable label={t("link")} text={url} />
      <Copyable
        label={t("embed-code")}
        text={`<iframe src="${url}" title="Live browser" width="960" height="600" allow="fullscreen"></iframe>`}
      />
      <LoopbackHint url={url} />
    </div>
  );
}

export function ShareLinkCard({ status }: { status: Status }): JSX.Element {
  const { act, busy, error } = useAction();
  const [ttlSeconds, setTtlSeconds] = useState(3600);
  const [isPlain, setIsPlain] = useState(false);
  const [link, setLink] = useState<ShareLink>();
  const createLink = submitHandler(async (read) =>
    setLink(await act(() => worker.account.createLink(ttlSeconds, read("name"), isPlain))),
  );
  return (
    <details class="card">
      <summary>{t("share-link-title")}</summary>
      <form class="stack" onSubmit={createLink}>
        <p class="hint">{t("share-link-detail")}</p>
        <input
          class="input"
          name="name"
          aria-label={t("name")}
          placeholder={t("link-name-placeholder")}
          maxLength={MAX_NAME_LENGTH}
          autocomplete="off"
        />
        <div class="option-list">
          <label>
            <input type="checkbox" checked={isPlain} onChange={() => setIsPlain(!isPlain)} />
            <span>
              {t("for-stock-viewer")}
              <span class="hint">{t("for-stock-viewer-hint")}</span>
            </span>
          </label>
        </div>
        {isPlain && status.settings.onlyVerified && <p class="notice warn">{t("stock-link-refused")}</p>}
        <div class="row">
          <select aria-label={t("link-lifetime")} {...selectProps(LIFETIMES, ttlSeconds, setTtlSeconds)} />
          <Button label={t("make-link")} type="submit" disabled={busy} />
        </div>
        <Failure error={error} />
      </form>
      {link && status.grants.some(({ id }) => id === link.id) && (
        <NewLink key={link.id} url={link.url} isPaused={status.paused} />
      )}
    </details>
  );
}
