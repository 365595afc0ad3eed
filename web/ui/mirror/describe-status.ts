// The label, icon and explanation that people see for each of a viewer's states.
import { t } from "../../i18n/messages";
import type { ViewerStatus } from "../../relay/viewer/status";
import type { IconName } from "../icon";
import { describeLoadError } from "./describe-load-error";
import { PICTURE_CAUSES } from "./describe-picture";

type Tone = "ok" | "warn" | "error" | "neutral";

interface StatusDescription {
  /** A word or two, for the badge. */
  label: string;
  tone: Tone;
  icon: IconName;
  title: string;
  detail: string;
}

type Cause = NonNullable<ViewerStatus["reason"]> | ViewerStatus["state"];

const BADGES: Record<Cause, [label: string, Tone, IconName]> = {
  live: [t("live"), "ok", "window"],
  connecting: [t("connecting"), "neutral", "wait"],
  syncing: [t("syncing"), "neutral", "wait"],
  loading: [t("loading-badge"), "neutral", "wait"],
  stale: [t("behind"), "warn", "clock"],
  behind: [t("behind"), "warn", "clock"],
  unmirrored: [t("incomplete"), "warn", "window"],
  "picture-pending": [t("syncing"), "neutral", "wait"],
  "picture-hidden": [t("no-picture"), "warn", "window"],
  "picture-moving": [t("no-picture"), "warn", "lock"],
  "picture-failed": [t("no-picture"), "warn", "window"],
  reconnecting: [t("reconnecting"), "warn", "wait"],
  offline: [t("offline"), "warn", "offline"],
  restricted: [t("not-shareable"), "warn", "lock"],
  private: [t("private"), "warn", "lock"],
  paused: [t("paused"), "warn", "pause"],
  "no-tab": [t("no-tab"), "warn", "window"],
  revoked: [t("ended"), "error", "lock"],
  expired: [t("expired"), "error", "clock"],
  "not-invited": [t("refused-badge"), "error", "lock"],
  "not-encrypted": [t("refused-badge"), "error", "lock"],
  "wrong-key": [t("refused-badge"), "error", "lock"],
  "no-key": [t("refused-badge"), "error", "lock"],
  "no-session": [t("refused-badge"), "error", "lock"],
  tampered: [t("refused-badge"), "error", "lock"],
  unverified: [t("unverified-badge"), "warn", "lock"],
};

const EXPLANATIONS: Record<Cause, [title: string, detail: string]> = {
  live: [t("live"), t("live-detail")],
  connecting: [t("connecting"), t("connecting-detail")],
  syncing: [t("fetching-the-page"), t("syncing-detail")],
  loading: [t("loading-title"), t("loading-detail")],
  stale: [t("behind-title"), t("stale-detail")],
  behind: [t("behind-title"), t("behind-detail")],
  unmirrored: [t("unmirrored-title"), t("unmirrored-detail")],
  "picture-pending": [t("picture-pending-title"), t("picture-pending-detail")],
  "picture-hidden": [t("picture-hidden-title"), t("picture-hidden-detail")],
  "picture-moving": [t("picture-moving-title"), t("picture-moving-detail")],
  "picture-failed": [t("picture-failed-title"), t("picture-failed-detail")],
  reconnecting: [t("reconnecting-title"), t("reconnecting-detail")],
  offline: [t("offline-title"), t("offline-detail")],
  restricted: [t("restricted-title"), t("restricted-detail")],
  private: [t("private-title"), t("private-detail")],
  paused: [t("paused-title"), t("paused-detail")],
  "no-tab": [t("no-tab-title"), t("no-tab-detail")],
  revoked: [t("revoked-title"), t("revoked-detail")],
  expired: [t("expired-title"), t("expired-detail")],
  "not-invited": [t("not-invited-title"), t("not-invited-detail")],
  "not-encrypted": [t("not-encrypted-title"), t("not-encrypted-detail")],
  "wrong-key": [t("wrong-key-title"), t("wrong-key-detail")],
  "no-key": [t("no-key-title"), t("no-key-detail")],
  "no-session": [t("no-session-title"), t("no-session-detail")],
  tampered: [t("tampered-title"), t("tampered-detail")],
  unverified: [t("unverified-title"), t("unverified-detail")],
};

export function describeStatus(status: ViewerStatus): StatusDescription {
  const { state, reason, behindSeconds, cause, hasPictures } = status;
  const [label, tone, icon] = BADGES[reason ?? state];
  const [title, detail] = EXPLANATIONS[reason ?? state];
  if (reason === "restricted" && status.loadError !== null)
    return { tone, icon: "window", ...describeLoadError(status.loadError) };
  if (reason === "private" && status.control === "mine" && status.commands.includes("new-tab"))
    return { label, tone, icon, title, detail: t("private-controlled-detail") };
  if (reason === "behind") {
    const time = behindSeconds < 120 ? `${behindSeconds} s` : `${Math.floor(behindSeconds / 60)} min`;
    return { label: t("behind-by", { time }), tone, icon, title: t("behind-by-title", { time }), detail };
  }
  if (cause && (reason === "unmirrored" || reason?.startsWith("picture-"))) {
    const lack = hasPictures ? t("choose-picture") : detail;
    const advice = reason === "unmirrored" ? lack : `${title}. ${detail}`;
    return { label, tone, icon, title: PICTURE_CAUSES[cause].replace(/\.$/, ""), detail: advice };
  }
  return { label, tone, icon, title, detail };
}

/** Whether the browser gives this grant nothing, so that only a new code or link can help. */
export const needsNewGrant = ({ reason }: ViewerStatus): boolean =>
  reason === "not-invited" || reason === "not-encrypted" || reason === "wrong-key" || reason === "no-key";
