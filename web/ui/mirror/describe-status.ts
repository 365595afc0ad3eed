// The label, icon and explanation that people see for each of a viewer's states.
import type { ViewerStatus } from "../../relay/viewer/status";
import type { IconName } from "../icon";

export interface StatusDescription {
  /** A word or two, for the badge. */
  label: string;
  tone: "ok" | "warn" | "error" | "neutral";
  icon: IconName;
  title: string;
  detail: string;
}

type Cause = NonNullable<ViewerStatus["reason"]> | ViewerStatus["state"];

const DESCRIPTIONS: Record<Cause, StatusDescription> = {
  live: { label: "Live", tone: "ok", icon: "window", title: "Live", detail: "The mirror is up to date." },
  connecting: {
    label: "Connecting",
    tone: "neutral",
    icon: "wait",
    title: "Connecting",
    detail: "Waiting for the server to answer.",
  },
  syncing: {
    label: "Syncing",
    tone: "neutral",
    icon: "wait",
    title: "Fetching the page",
    detail: "Waiting for the browser to send what it shows now.",
  },
  loading: {
    label: "Loading",
    tone: "neutral",
    icon: "wait",
    title: "The tab is loading",
    detail: "The new page appears as soon as the browser has it.",
  },
  stale: {
    label: "Behind",
    tone: "warn",
    icon: "clock",
    title: "The mirror is behind",
    detail: "It catches up when the browser sends the page again.",
  },
  reconnecting: {
    label: "Reconnecting",
    tone: "warn",
    icon: "wait",
    title: "No connection to the server",
    detail: "This device is offline or the server is down. It keeps trying.",
  },
  offline: {
    label: "Offline",
    tone: "warn",
    icon: "offline",
    title: "The browser is offline",
    detail: "It may be closed, asleep or without a network. The mirror resumes when it is back.",
  },
  restricted: {
    label: "Not shareable",
    tone: "warn",
    icon: "lock",
    title: "This page cannot be shared",
    detail:
      "Chrome keeps extensions out of pages such as its settings and the Web Store. The mirror resumes on an ordinary page.",
  },
  private: {
    label: "Private",
    tone: "warn",
    icon: "lock",
    title: "This site is private",
    detail: "The owner never shares it. The mirror resumes when they move to another site.",
  },
  paused: {
    label: "Paused",
    tone: "warn",
    icon: "pause",
    title: "Sharing is paused",
    detail: "The owner stopped sharing. They can resume it in the extension.",
  },
  "no-tab": {
    label: "No tab",
    tone: "warn",
    icon: "window",
    title: "There is no tab to show",
    detail: "The browser is connected. The mirror starts when it opens a web page.",
  },
  revoked: {
    label: "Ended",
    tone: "error",
    icon: "lock",
    title: "Access has ended",
    detail: "It was revoked or is no longer valid. The browser’s owner can give you access again.",
  },
  expired: {
    label: "Expired",
    tone: "error",
    icon: "clock",
    title: "Access has expired",
    detail: "It was given for a limited time. The browser’s owner can give you access again.",
  },
};

export function describeStatus({ state, reason }: Pick<ViewerStatus, "state" | "reason">): StatusDescription {
  return DESCRIPTIONS[reason ?? state];
}
