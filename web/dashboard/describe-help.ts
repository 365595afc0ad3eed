// What the page of a help link says in each state in which it shows no tab.
import type { HelpState } from "../relay/protocol/help";
import type { IconName } from "../ui/icon";

const ENDINGS = ["done", "skipped", "answered", "ended", "expired"] as const;
export type Ending = (typeof ENDINGS)[number];

export const isEnding = (state: string): state is Ending => ENDINGS.some((ending) => ending === state);

const FETCHING: [IconName, string, string] = ["wait", "Fetching the page", "Waiting for the browser."];

const TEXTS: Record<HelpState | Ending, [IconName, title: string, detail: string]> = {
  identify: FETCHING,
  shown: FETCHING,
  blank: ["window", "The tab shows no web page", "If one is loading, it appears here in a moment."],
  claimed: [
    "lock",
    "This link is in use on another device",
    "A link serves one device. Finish there, or ask the agent for a new request.",
  ],
  "open-elsewhere": [
    "window",
    "This link is open somewhere else",
    "It works in one place at a time. If you continue here, it stops there.",
  ],
  stopped: [
    "pause",
    "The owner has stopped sharing this",
    "The request comes back here if they allow sharing and remote control again in the extension.",
  ],
  busy: [
    "clock",
    "Someone else is using this browser",
    "It shows one tab at a time. Yours appears when they finish, or try again once they have been idle for a minute.",
  ],
  locked: [
    "lock",
    "The owner shares only another tab",
    "This page appears when they unlock sharing in the extension.",
  ],
  "off-site": [
    "lock",
    "This link cannot show that page",
    "The tab is on a site that the agent may not use, or that the owner does not share.",
  ],
  "no-tab": ["window", "There is no page to show", "You can answer without one."],
  done: ["check", "All done", "The agent is told that you have finished. You can close this page."],
  answered: ["check", "Answer sent", "The agent gets it next. You can close this page."],
  skipped: ["forward", "Skipped", "The agent is told that you skipped this. You can close this page."],
  ended: [
    "clock",
    "This link has ended",
    "Its request was answered, withdrawn or timed out. If the agent still needs you, it can send a new link.",
  ],
  expired: ["clock", "This link has expired", "A link lasts 15 minutes. The agent can send a new one."],
};

export function describeHelp(state: HelpState | Ending): { icon: IconName; title: string; detail: string } {
  const [icon, title, detail] = TEXTS[state];
  return { icon, title, detail };
}
