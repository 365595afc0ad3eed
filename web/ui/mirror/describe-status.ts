// The label, icon and explanation that people see for each of a viewer's states.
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
  live: ["Live", "ok", "window"],
  connecting: ["Connecting", "neutral", "wait"],
  syncing: ["Syncing", "neutral", "wait"],
  loading: ["Loading", "neutral", "wait"],
  stale: ["Behind", "warn", "clock"],
  behind: ["Behind", "warn", "clock"],
  unmirrored: ["Incomplete", "warn", "window"],
  "picture-pending": ["Syncing", "neutral", "wait"],
  "picture-hidden": ["No picture", "warn", "window"],
  "picture-moving": ["No picture", "warn", "lock"],
  "picture-failed": ["No picture", "warn", "window"],
  reconnecting: ["Reconnecting", "warn", "wait"],
  offline: ["Offline", "warn", "offline"],
  restricted: ["Not shareable", "warn", "lock"],
  private: ["Private", "warn", "lock"],
  paused: ["Paused", "warn", "pause"],
  "no-tab": ["No tab", "warn", "window"],
  revoked: ["Ended", "error", "lock"],
  expired: ["Expired", "error", "clock"],
};

const EXPLANATIONS: Record<Cause, [title: string, detail: string]> = {
  live: ["Live", "The mirror is up to date."],
  connecting: ["Connecting", "Waiting for the server to answer."],
  syncing: ["Fetching the page", "Waiting for the browser to send what it shows now."],
  loading: ["The tab is loading", "The new page appears as soon as the browser has it."],
  stale: ["The mirror is behind", "It catches up when the browser sends the page again."],
  behind: [
    "The mirror is behind",
    "The connection here or at the browser is slow or has stopped. The mirror catches up by itself.",
  ],
  unmirrored: ["This is not all that the tab shows", "This browser sends no pictures to show instead."],
  "picture-pending": ["Fetching a picture", "Waiting for the browser to take one."],
  "picture-hidden": [
    "The tab is not on screen",
    "Chrome takes pictures only of a tab that is in front, or is being controlled.",
  ],
  "picture-moving": [
    "Something private is moving",
    "Pictures resume once it is still and can be painted out.",
  ],
  "picture-failed": ["The browser could not take a picture", "The page may be busy. It keeps trying."],
  reconnecting: [
    "No connection to the server",
    "This device is offline or the server is down. It keeps trying.",
  ],
  offline: [
    "The browser is offline",
    "It may be closed, asleep or without a network. The mirror resumes when it is back.",
  ],
  restricted: [
    "This page cannot be shared",
    "Chrome keeps extensions out of pages such as its settings and the Web Store. The mirror resumes on an ordinary page.",
  ],
  private: [
    "This site is private",
    "The owner never shares it. The mirror resumes when they move to another site.",
  ],
  paused: ["Sharing is paused", "The owner stopped sharing. They can resume it in the extension."],
  "no-tab": [
    "There is no tab to show",
    "The browser is connected. The mirror starts when it opens a web page.",
  ],
  revoked: [
    "Access has ended",
    "It was revoked or is no longer valid. The browser’s owner can give you access again.",
  ],
  expired: [
    "Access has expired",
    "It was given for a limited time. The browser’s owner can give you access again.",
  ],
};

export function describeStatus(status: ViewerStatus): StatusDescription {
  const { state, reason, behindSeconds, cause, hasPictures } = status;
  const [label, tone, icon] = BADGES[reason ?? state];
  const [title, detail] = EXPLANATIONS[reason ?? state];
  if (reason === "restricted" && status.loadError !== null)
    return { tone, icon: "window", ...describeLoadError(status.loadError) };
  if (reason === "private" && status.control === "mine" && status.commands.includes("new-tab"))
    return { label, tone, icon, title, detail: "The owner never shares it. Go back, or to another address." };
  if (reason === "behind") {
    const behind =
      behindSeconds < 120 ? `${behindSeconds} s behind` : `${Math.floor(behindSeconds / 60)} min behind`;
    return { label: behind, tone, icon, title: `The mirror is ${behind}`, detail };
  }
  if (cause && (reason === "unmirrored" || reason?.startsWith("picture-"))) {
    const lack = hasPictures ? "Choose Picture to see it." : detail;
    const advice = reason === "unmirrored" ? lack : `${title}. ${detail}`;
    return { label, tone, icon, title: PICTURE_CAUSES[cause].replace(/\.$/, ""), detail: advice };
  }
  return { label, tone, icon, title, detail };
}
