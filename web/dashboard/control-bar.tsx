// The controls of a viewer with a `control` grant: taking control, the address bar, and the browser's tabs.

import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { t } from "../i18n/messages";
import { MAX_URL_CHARS, type Refusal } from "../relay/protocol/control";
import type { ViewerStatus } from "../relay/viewer/status";
import { Button } from "../ui/button";
import { useWhileMounted } from "../ui/hooks";
import { IconButton } from "../ui/icon";
import { REFUSAL_TEXTS } from "./describe-refusal";
import { NewTabButton } from "./new-tab";
import type { Controls } from "./use-control";

const TOAST_MS = 6000;

interface Props {
  status: ViewerStatus;
  controls: Controls;
}

export function ControlButton({
  status: { control, controller },
  controls,
  endsHandOver,
}: Props & { endsHandOver?: boolean }): JSX.Element | null {
  if (control === "unavailable") return null;
  const isMine = control === "mine";
  return (
    <>
      {control === "taken" && (
        <span class="badge warn clip controller">{t("controller-badge", { controller })}</span>
      )}
      <button
        type="button"
        class={isMine ? "button" : "button primary"}
        ref={controls.controlButton}
        onClick={() => controls.send({ type: isMine ? "release" : "take" })}
      >
        {isMine ? (endsHandOver ? t("hand-back") : t("release")) : t("take-control")}
      </button>
    </>
  );
}

export function HistoryButtons({ controls: { send } }: Pick<Props, "controls">): JSX.Element {
  const go = (direction: "back" | "forward" | "reload") => () => send({ type: "history", direction });
  return (
    <div class="toolbar-history">
      <IconButton icon="back" label={t("back")} onClick={go("back")} />
      <IconButton icon="forward" label={t("forward")} onClick={go("forward")} />
      <IconButton icon="reload" label={t("reload")} onClick={go("reload")} />
    </div>
  );
}

/** Leaves out what would push the site's name out of a phone's address bar. A plain `http://` stays. */
export const shortAddress = (url: string): string => url.replace(/^https:\/\//, "");

export function AddressBar({ status: { url, title }, controls: { send } }: Props): JSX.Element {
  // While someone types, the page's own address must not overwrite it.
  const [draft, setDraft] = useState<string>();
  const [isFocused, setIsFocused] = useState(false);
  const onFocus = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    setIsFocused(true);
    currentTarget.value = url;
    currentTarget.select();
  };
  const onBlur = () => {
    setIsFocused(false);
    setDraft(undefined);
  };
  const submit = (event: Event) => {
    event.preventDefault();
    send({ type: "navigate", url: draft ?? url });
    (document.activeElement as HTMLElement | null)?.blur();
  };
  return (
    <form class="address-bar" onSubmit={submit}>
      <h1 class="visually-hidden">{title || t("shared-tab")}</h1>
      <input
        class="input"
        aria-label={t("address")}
        placeholder={t("address-placeholder")}
        inputMode="url"
        enterKeyHint="go"
        autocapitalize="off"
        autocomplete="off"
        spellcheck={false}
        maxLength={MAX_URL_CHARS}
        value={draft ?? (isFocused ? url : shortAddress(url))}
        onFocus={onFocus}
        onInput={({ currentTarget }) => setDraft(currentTarget.value)}
        onBlur={onBlur}
      />
    </form>
  );
}

export function TabStrip({ status, controls: { send } }: Props): JSX.Element | null {
  const list = useRef<HTMLUListElement>(null);
  const position = status.tabs?.tabs.findIndex(({ shown }) => shown);
  useWhileMounted(
    (signal) => {
      const [box, current] = [list.current, list.current?.querySelector<HTMLElement>("[aria-current=true]")];
      if (!box || !current) return;
      // Its title arrives late and the phone may turn, so this follows both sizes.
      const observer = new ResizeObserver(() => {
        const { offsetLeft, offsetWidth } = current;
        box.scrollLeft = Math.min(
          offsetLeft,
          Math.max(box.scrollLeft, offsetLeft + offsetWidth - box.clientWidth),
        );
      });
      for (const element of [box, ...box.children]) observer.observe(element);
      signal.addEventListener("abort", () => observer.disconnect());
    },
    [position, status.tabs?.tabs.map(({ id }) => id).join()],
  );
  if (!status.tabs) return null;
  const { tabs, mode } = status.tabs;
  const isPinned = mode === "pinned";
  return (
    <nav class="tab-strip" aria-label={t("tabs")}>
      <ul ref={list}>
        {tabs.map(({ id, title, url, shown }) => (
          <li key={id}>
            <button
              type="button"
              class="clip"
              dir="auto"
              title={url}
              aria-current={shown}
              onClick={() => send({ type: "show-tab", tabId: id })}
            >
              {title || url}
            </button>
          </li>
        ))}
        {tabs.length === 0 && <li class="hint">{t("tabs-empty")}</li>}
      </ul>
      {mode !== "locked" && status.commands.includes("new-tab") && <NewTabButton send={send} />}
      {mode === "locked" ? (
        <span class="hint">{t("locked-by-owner")}</span>
      ) : (
        <Button
          label={t("pin")}
          icon="pin"
          variant="quiet"
          aria-pressed={isPinned}
          title={isPinned ? t("unpin-hint") : t("pin-hint")}
          onClick={() => send({ type: "pin", pinned: !isPinned })}
        />
      )}
    </nav>
  );
}

/** Shows for a few seconds why the browser refused the last command. */
export function RefusalToast({ refusal }: Pick<ViewerStatus, "refusal">): JSX.Element | null {
  const [dismissed, setDismissed] = useState(0);
  useEffect(() => {
    const timer = setTimeout(() => setDismissed(refusal?.count ?? 0), TOAST_MS);
    return () => clearTimeout(timer);
  }, [refusal?.count]);
  if (!refusal || refusal.count === dismissed) return null;
  const isKnown = Object.hasOwn(REFUSAL_TEXTS, refusal.reason);
  return (
    <p class="notice warn toast" role="alert">
      {isKnown ? REFUSAL_TEXTS[refusal.reason as Refusal] : t("refusal-unknown")}
    </p>
  );
}
