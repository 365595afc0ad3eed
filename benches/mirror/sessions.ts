// What a remote user does in each real app. No step changes what the app stores, so a session can be repeated.
import type { AppName } from "./apps";

/** One measured input. Selectors are Playwright's, and are looked up in the tab. */
export type Step = {
  /** Clicked first, without being timed. */
  focus?: string;
  /** What the tab shows once the step has had its effect, if that takes a request. */
  until?: string;
} & ({ click: string } | { scroll: string; by: number } | { type: string } | { press: string });

const NOTEBOOK = ".jp-WindowedPanel-outer";
const FLOW = "#red-ui-workspace-chart";

export const SESSIONS: Record<AppName, Step[]> = {
  jupyterlab: [
    { click: ".lm-MenuBar-itemLabel:text-is('Run')" },
    { press: "Escape" },
    { focus: ".jp-CodeCell .cm-line >> nth=2", type: "; print('a new line of output')" },
    { press: "Shift+Enter", until: ".jp-OutputArea-output:has-text('a new line')" },
    { scroll: NOTEBOOK, by: 500 },
    { scroll: NOTEBOOK, by: -300 },
    { click: ".lm-TabBar-tab[title^='Table of Contents']" },
    { click: ".lm-DockPanel-tabBar .lm-TabBar-addButton", until: ".jp-LauncherCard" },
  ],
  django: [
    { click: "#content-main a:text-is('Users')", until: "#result_list" },
    { scroll: "#content", by: 500 },
    { scroll: "#content", by: -500 },
    { click: "#changelist-filter a:text-is('Yes')", until: "text=31 results" },
    { focus: "#searchbar", type: "user010@example" },
    { press: "Enter", until: "text=/^\\s*1 result/" },
    { click: "#result_list a:text-is('user010')", until: "#id_username" },
    { scroll: "#content h1", by: 500 },
  ],
  "node-red": [
    { click: ".red-ui-tab:has-text('Alerts')" },
    { scroll: FLOW, by: 300 },
    { scroll: "#red-ui-palette-container", by: 500 },
    { focus: "#red-ui-palette-search input", type: "http" },
    { click: "#Alerts-7-0 .red-ui-flow-node-label" },
    { press: "Enter", until: "#node-input-name" },
    { click: "#node-dialog-cancel" },
    { click: "#red-ui-header-button-sidemenu" },
  ],
};
