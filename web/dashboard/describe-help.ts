// What the page of a help link says in each state in which it shows no tab.
import { t } from "../i18n/messages";
import type { HelpState } from "../relay/protocol/help";
import type { IconName } from "../ui/icon";

const ENDINGS = ["done", "skipped", "answered", "ended", "expired"] as const;
export type Ending = (typeof ENDINGS)[number];

export const isEnding = (state: string): state is Ending => ENDINGS.some((ending) => ending === state);

const FETCHING: [IconName, string, string] = ["wait", t("fetching-the-page"), t("help-fetching-detail")];

const TEXTS: Record<HelpState | Ending, [IconName, title: string, detail: string]> = {
  identify: FETCHING,
  shown: FETCHING,
  blank: ["window", t("help-blank-title"), t("help-blank-detail")],
  claimed: ["lock", t("help-claimed-title"), t("help-claimed-detail")],
  "open-elsewhere": ["window", t("help-elsewhere-title"), t("help-elsewhere-detail")],
  stopped: ["pause", t("help-stopped-title"), t("help-stopped-detail")],
  busy: ["clock", t("help-busy-title"), t("help-busy-detail")],
  locked: ["lock", t("help-locked-title"), t("help-locked-detail")],
  "off-site": ["lock", t("help-off-site-title"), t("help-off-site-detail")],
  "no-tab": ["window", t("help-no-tab-title"), t("help-no-tab-detail")],
  done: ["check", t("help-done-title"), t("help-done-detail")],
  answered: ["check", t("help-answered-title"), t("help-answered-detail")],
  skipped: ["forward", t("help-skipped-title"), t("help-skipped-detail")],
  ended: ["clock", t("help-ended-title"), t("help-ended-detail")],
  expired: ["clock", t("help-expired-title"), t("help-expired-detail")],
};

export function describeHelp(state: HelpState | Ending): { icon: IconName; title: string; detail: string } {
  const [icon, title, detail] = TEXTS[state];
  return { icon, title, detail };
}
