// The dashboard's bell, and its dialog, where a device turns a browser's notifications on, tests and ends them.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { PushStatus } from "../../relay/protocol/push";
import { Button } from "../../ui/button";
import { Failure } from "../../ui/components";
import { formatTime } from "../../ui/format";
import { useListener } from "../../ui/hooks";
import { IconButton } from "../../ui/icon";
import type { MirrorHandle } from "../../ui/mirror/use-mirror";
import { type Push, type PushState, usePush } from "./use-push";

const STATES: Record<PushState, [tone: string, label: string, explanation: string]> = {
  on: [
    "ok",
    "On",
    "This device is set to ring when an agent asks for you, needs an approval or ends its task.",
  ],
  off: ["", "Off", "Have this device ring when an agent asks for you, needs an approval or ends its task."],
  pending: ["", "Checking…", "Waiting for this device and the browser to agree."],
  offline: [
    "warn",
    "Browser offline",
    "The browser sends the notifications itself. They can be checked and changed once it is back.",
  ],
  denied: [
    "error",
    "Blocked",
    "This device blocks notifications from this site. Allow them in its settings, then come back.",
  ],
  "needs-https": [
    "warn",
    "Needs https",
    "Only a page on https can get notifications. Put the server behind TLS, or set a webhook in the extension’s settings.",
  ],
  unsupported: [
    "warn",
    "Not supported",
    "This web browser cannot get push messages, or not in a private window. Use another, or set a webhook in the extension’s settings.",
  ],
  "needs-home-screen": [
    "warn",
    "Needs the Home Screen",
    "An iPhone or iPad gives notifications only to an app on its Home Screen.",
  ],
};

function HomeScreenSteps(): JSX.Element {
  return (
    <ol>
      <li>
        Tap <b>Share</b>, then <b>Add to Home Screen</b>.
      </li>
      <li>Open FSB from the Home Screen. It does not have this page’s pairing.</li>
      <li>
        In the extension, choose <b>Pair a dashboard</b>, and type the code into the app.
      </li>
      <li>Tap the bell there.</li>
    </ol>
  );
}

/** The outcome of the last delivery, and whether the owner holds notifications back. */
function Outcome({ push, status: { last, isMuted } }: { push: Push; status: PushStatus }): JSX.Element {
  const isOn = push.state === "on";
  const failure =
    last?.error && (isOn ? `The last one failed, ${formatTime(last.at)}. ${last.error}` : last.error);
  return (
    <>
      <Failure error={failure || undefined} />
      {isOn && last?.error === null && (
        <p class="hint">The push service accepted the last one, {formatTime(last.at)}.</p>
      )}
      {isOn && isMuted && (
        <p class="notice warn">Only tests are sent while the owner has stopped sharing or ended control.</p>
      )}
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
        label={isSubscribed ? "Send a test" : "Turn on"}
        variant="primary"
        aria-busy={isBusy}
        onClick={isBusy ? undefined : act}
      />
      {isSubscribed && <Button label="Turn off" onClick={push.turnOff} />}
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
        <h2 id="notifications-title">Notifications</h2>
        <IconButton icon="close" label="Close" onClick={close} />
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
      {error && state !== "denied" && <Failure error={`Notifications did not change. ${error}`} />}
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
          label={`Notifications: ${hasFailed ? "Failed" : STATES[push.state][1]}`}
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
