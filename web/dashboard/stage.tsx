// The mirror, with whatever has to be said over it: why it is not live, or the page's dialog.
import type { ComponentChildren, JSX } from "preact";
import type { PageDialog } from "../mirror/protocol/ops";
import type { ViewerStatus } from "../mirror/viewer/viewer";
import { Icon, type IconName } from "../ui/icon";
import { explain } from "./explain";
import type { Mirror } from "./use-mirror";

export function StateBadge({ status }: { status: ViewerStatus }): JSX.Element {
  const { label, tone, detail } = explain(status);
  return (
    <span class={`badge ${tone}`} role="status" title={detail}>
      {label}
    </span>
  );
}

interface PlacardProps {
  icon: IconName;
  title: string;
  detail: string;
  children?: ComponentChildren;
}

/** Takes the place of a picture. */
export function Placard({ icon, title, detail, children }: PlacardProps): JSX.Element {
  return (
    <div class="placard">
      <div>
        <span class="placard-icon framed">
          <Icon name={icon} />
        </span>
        <h2>{title}</h2>
        <p class="muted">{detail}</p>
        {children}
      </div>
    </div>
  );
}

const DIALOG_TITLES = {
  alert: "The page shows an alert",
  confirm: "The page asks for confirmation",
  prompt: "The page asks for an answer",
};

function DialogCard({ dialog }: { dialog: PageDialog }): JSX.Element {
  return (
    <div class="page-dialog card" role="alert">
      <h2>{DIALOG_TITLES[dialog.type]}</h2>
      <p class="page-dialog-message" dir="auto">
        {dialog.message}
      </p>
      {dialog.defaultValue && (
        <p class="input clip" dir="auto">
          {dialog.defaultValue}
        </p>
      )}
      <p class="hint">The page waits until this is answered in the shared browser.</p>
    </div>
  );
}

/** `remedy` is what the viewer can do when there is no picture. */
export function Stage({ mirror, remedy }: { mirror: Mirror; remedy?: ComponentChildren }): JSX.Element {
  const { state, hasPicture, dialog } = mirror.status;
  const { icon, title, detail } = explain(mirror.status);
  const showsPicture = state === "live" || (hasPicture && state !== "revoked");
  return (
    <div class="stage">
      <div class="stage-mirror" ref={mirror.container} />
      {!showsPicture && (
        <Placard icon={icon} title={title} detail={detail}>
          {remedy}
        </Placard>
      )}
      {showsPicture && state !== "live" && (
        <div class="stage-veil">
          <p class="stage-banner card">
            <Icon name={icon} />
            <span>
              <b>{title}.</b> {detail} <span class="muted">This is the last picture.</span>
            </span>
          </p>
        </div>
      )}
      {state === "live" && dialog && <DialogCard dialog={dialog} />}
    </div>
  );
}
