// The mirror, with whatever has to be said over it: why it is not live, or the page's dialog.
import type { ComponentChildren, JSX } from "preact";
import type { ViewerStatus } from "../../relay/viewer/viewer";
import { Icon, type IconName } from "../icon";
import { describeStatus } from "./describe-status";
import { type Answer, DialogCard } from "./page-dialog";
import type { MirrorHandle } from "./use-mirror";

export function StateBadge({ status }: { status: ViewerStatus }): JSX.Element {
  const { label, tone, detail } = describeStatus(status);
  return (
    <span class={`badge ${tone}`} role="status" title={detail}>
      {label}
    </span>
  );
}

interface StatusOverlayProps {
  icon: IconName;
  title: string;
  detail: string;
  children?: ComponentChildren;
}

/** Takes the place of a picture. */
export function StatusOverlay({ icon, title, detail, children }: StatusOverlayProps): JSX.Element {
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

interface MirrorViewProps {
  mirror: MirrorHandle;
  /** What the viewer can do when there is no picture. */
  remedy?: ComponentChildren;
  answer?: Answer;
}

export function MirrorView({ mirror, remedy, answer }: MirrorViewProps): JSX.Element {
  const { state, hasContent: hasPicture, dialog } = mirror.status;
  const { icon, title, detail } = describeStatus(mirror.status);
  const showsPicture = state === "live" || (hasPicture && state !== "revoked");
  return (
    <div class="stage">
      <div class="stage-mirror" ref={mirror.container} />
      {!showsPicture && (
        <StatusOverlay icon={icon} title={title} detail={detail}>
          {remedy}
        </StatusOverlay>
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
      {state === "live" && dialog && <DialogCard dialog={dialog} answer={answer} />}
    </div>
  );
}
