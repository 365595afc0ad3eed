// The dashboard's bell, and its dialog, where a device turns a browser's notifications on, tests and ends them.

import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { rich, t } from "../../i18n/messages";
import type { PushStatus } from "../../relay/protocol/push";
import { Button } from "../../ui/button";
import { Failure } from "../../ui/components";
import { formatTime } from "../../ui/format";
import { useListener } from "../../ui/hooks";
import { IconButton } from "../../ui/icon";
import type { MirrorHandle } from "../../ui/mirror/use-mirror";
import { type Push, type PushState, usePush } from "./use-push";

const STATES: Record<PushState, [tone: string, label: string, explanation: string]> = {
  on: ["ok", t("notifications-on"), t("notifications-on-detail")],
  off: ["", t("notifications-off"), t("notifications-off-detail")],
  pending: ["", t("checking"), t("notifications-pending-detail")],
  offline: ["warn", t("browser-offline"), t("notifications-offline-detail")],
  denied: ["error", t("notifications-blocked"), t("notifications-blocked-detail")],
  "needs-https": ["warn", t("needs-https"), t("needs-https-detail")],
  unsupported: ["warn", t("not-supported"), t("not-supported-detail")],
  "needs-home-screen": ["warn", t("needs-home-screen"), t("needs-home-screen-detail")],
};

function HomeScreenSteps(): JSX.Element {
  return (
    <ol>
      <li>
        {rich("home-screen-add-step", { share: <b>{t("share")}</b>, add: <b>{t("add-to-home-screen")}</b> })}
      </li>
      <li>{t("home-screen-open-step")}</li>
      <li>{rich("home-screen-pair-step", { label: <b>{t("pair-a-dashboard")}</b> })}</li>
      <li>{t("home-screen-bell-step")}</li>
    </ol>
  );
}

/** The outcome of the last delivery, and whether the owner holds notifications back. */
function Outcome({ push, status: { last, isMuted } }: { push: Push; status: PushStatus }): JSX.Element {
  const isOn = push.state === "on";
  const failure =
    last?.error &&
    (isOn ? t("delivery-failed", { time: formatTime(last.at), error: last.error }) : last.error);
  return (
    <>
      <Failure error={failure || undefined} />
      {isOn && last?.error === null && (
        <p class="hint">{t("push-accepted", { time: formatTime(last.at) })}</p>
      )}
      {isOn && isMuted && <p class="notice warn">{t("notifications-muted")}</p>}
    </>
  );
}

/** One button turns notifications on and then tests them, so that it keeps the focus. */
function Actions({ push, isSubscribed }: { push: Push; isSubscribed: boolean }): JSX.Element {
  const isBusy = push.state === "pending" || push.isTesting;
  const act = push.state === "on" ? push.test : push.turnOn;
  return (
    <div class="buttons">
      <Button
        label={isSubscribed ? t("send-a-test") : t("turn-on")}
        variant="primary"
        aria-busy={isBusy}
        onClick={isBusy ? undefined : act}
      />
      {isSubscribed && <Button label={t("turn-off")} onClick={push.turnOff} />}
    </div>
  );
}

interface DialogProps {
  browserName: string;
  push: Push;
  status: PushStatus | undefined;
  onClose(): void;
}

function NotificationsDialog({ browserName, push, status, onClose }: DialogProps): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const close = () => dialog.current?.close();
  useEffect(() => dialog.current?.showModal(), []);
  // A tapped notification's request must not open behind the dialog.
  useListener(window, "hashchange", close);
  const { state, error } = push;
  const [tone, label, explanation] = STATES[state];
  return (
    <dialog
      ref={dialog}
      class="notifications-dialog card"
      aria-labelledby="notifications-title"
      onClose={onClose}
    >
      <header>
        <h2 id="notifications-title">{t("notifications")}</h2>
        <IconButton icon="close" label={t("close")} onClick={close} />
      </header>
      <p class="notifications-state">
        <b class="clip">{browserName}</b>
        <span class={`badge ${state === "on" && status?.last?.error ? "warn" : tone}`} role="status">
          {label}
        </span>
      </p>
      <p class="muted">{explanation}</p>
      {state === "needs-home-screen" && <HomeScreenSteps />}
      {status && <Outcome push={push} status={status} />}
      {error && state !== "denied" && <Failure error={t("notifications-unchanged", { error })} />}
      {["on", "off", "pending"].includes(state) && (
        <Actions push={push} isSubscribed={Boolean(status?.endpoint)} />
      )}
    </dialog>
  );
}

interface Props {
  browser: { id: string; name: string };
  mirror: MirrorHandle;
}

export function NotificationsButton({ browser, mirror }: Props): JSX.Element | null {
  const [isOpen, setIsOpen] = useState(false);
  const push = usePush(browser.id, mirror);
  const isAway = mirror.status.state === "offline" || mirror.status.reason === "reconnecting";
  // A browser that is here and has sent no status cannot push.
  if (!mirror.push && !isAway && !isOpen) return null;
  const hasFailed = Boolean(mirror.push?.last?.error);
  return (
    <>
      <span class={hasFailed ? "bell failed" : "bell"}>
        <IconButton
          icon={["on", "offline", "pending"].includes(push.state) ? "bell" : "bell-off"}
          label={t("notifications-state", { state: hasFailed ? t("failed") : STATES[push.state][1] })}
          onClick={() => setIsOpen(true)}
        />
      </span>
      {isOpen && (
        <NotificationsDialog
          browserName={browser.name}
          push={push}
          status={mirror.push}
          onClose={() => setIsOpen(false)}
        />
      )}
    </>
  );
}
