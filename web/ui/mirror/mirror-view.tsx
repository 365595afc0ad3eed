// Shows a live mirror, and over it either why it is not live or the page's dialog.

import type { ComponentChildren, JSX } from "preact";
import { t } from "../../i18n/messages";
import type { ViewerStatus } from "../../relay/viewer/status";
import { Icon, type IconName } from "../icon";
import { VerificationNumber } from "../verification-number";
import { PICTURE_CAUSES } from "./describe-picture";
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

/** A message that covers the mirror when there is nothing to show. */
export function StatusOverlay({ icon, title, detail, children }: StatusOverlayProps): JSX.Element {
  return (
    <div class="status-overlay">
      <div>
        <span class="status-overlay-icon framed">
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
  /** Shown in the overlay, for what the viewer can do about it. */
  action?: ComponentChildren;
  answer?: Answer;
  /** What floats over the mirror. */
  children?: ComponentChildren;
}

export function MirrorView({ mirror, action, answer, children }: MirrorViewProps): JSX.Element {
  const { state, reason, hasContent, dialog, cause, encryption } = mirror.status;
  const { icon, title, detail } = describeStatus(mirror.status);
  const showsMirror = state === "live" || (hasContent && state !== "revoked");
  const showsDialog = state === "live" || /^(behind|unmirrored|picture-)/.test(reason ?? "");
  return (
    <div class="mirror-view">
      <div class="mirror-container" ref={mirror.container} />
      {!showsMirror && (
        <StatusOverlay icon={icon} title={title} detail={detail}>
          {reason === "unverified" && encryption.number && <VerificationNumber number={encryption.number} />}
          {action}
        </StatusOverlay>
      )}
      {showsMirror && state !== "live" && (
        <div class="stale-overlay">
          <p class="stale-banner card">
            <Icon name={icon} />
            <span>
              <b>{title}.</b> {detail}{" "}
              {reason !== "unmirrored" && <span class="muted">{t("last-looked")}</span>}
            </span>
          </p>
        </div>
      )}
      {state === "live" && cause && (
        <p class="picture-note card" role="status">
          <b>{t("showing-pictures")}</b> {PICTURE_CAUSES[cause]}
        </p>
      )}
      {children}
      {showsDialog && dialog && <DialogCard dialog={dialog} answer={answer} />}
    </div>
  );
}
