// The dashboard's bell, and its dialog, where a device turns a browser's notifications on, tests and ends them.
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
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

interface Props {
  browser: { id: string; name: string };
  mirror: MirrorHandle;
}

export function NotificationsButton({ browser, mirror }: Props): JSX.Element | null {
  const dialog = useRef<HTMLDialogElement>(null);
  const push = usePush(browser.id, mirror);
  const { state } = push;
  // A tapped notification's request must not open behind the dialog.
  useListener(window, "hashchange", () => dialog.current?.close());
  const isAway = mirror.status.state === "offline" || mirror.status.reason === "reconnecting";
  // A browser that is here and has sent no status cannot push.
  if (!mirror.push && !isAway) return null;
  const [tone, label, explanation] = STATES[state];
  const hasFailed = Boolean(mirror.push?.last?.error);
  return (
    <>
      <span class={hasFailed ? "bell failed" : "bell"}>
        <IconButton
          icon={state === "on" || state === "offline" ? "bell" : "bell-off"}
          label={`Notifications: ${hasFailed ? "Failed" : label}`}
          onClick={() => dialog.current?.showModal()}
        />
      </span>
      <dialog ref={dialog} class="notifications-dialog card" aria-labelledby="notifications-title">
        <header>
          <h2 id="notifications-title">Notifications</h2>
          <IconButton icon="close" label="Close" onClick={() => dialog.current?.close()} />
        </header>
        <p class="notifications-state">
          <b class="clip">{browser.name}</b>
          <span class={`badge ${hasFailed && state === "on" ? "warn" : tone}`} role="status">
            {label}
          </span>
        </p>
        <p class="muted">{explanation}</p>
        {state === "needs-home-screen" && <HomeScreenSteps />}
        {mirror.push && <Outcome push={push} status={mirror.push} />}
        <Failure
          error={state === "denied" ? undefined : push.error && `Notifications did not change. ${push.error}`}
        />
        {(state === "on" || state === "off" || state === "pending") && (
          <div class="buttons">
            <Button
              label={mirror.push?.endpoint ? "Send a test" : "Turn on"}
              variant="primary"
              aria-busy={state === "pending" || push.isTesting}
              onClick={
                state === "off" ? push.turnOn : state === "on" && !push.isTesting ? push.test : undefined
              }
            />
            {mirror.push?.endpoint && <Button label="Turn off" onClick={push.turnOff} />}
          </div>
        )}
      </dialog>
    </>
  );
}
