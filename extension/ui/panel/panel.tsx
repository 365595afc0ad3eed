// The side panel: tasks, their history, and what agents ask. It also works in a tab.
import type { JSX } from "preact";
import { useLoaded } from "../../../web/ui/parts";
import { Approvals } from "../components/approvals";
import { Brand } from "../components/form";
import { TaskBox } from "../components/task-box";
import { useStatus } from "../components/worker-client";
import { AgentNotice } from "../options/agents/agents";
import { openSection } from "../popup/tab-actions";

export function Panel(): JSX.Element {
  const status = useStatus();
  return (
    <main class="stack">
      <header>
        <h1>
          <Brand />
        </h1>
        <button type="button" class="button quiet" onClick={() => openSection("history")}>
          History
        </button>
        <button type="button" class="button quiet" onClick={() => openSection("overview")}>
          Overview
        </button>
      </header>
      {status ? (
        <TaskBox status={status} entry="panel">
          <Approvals status={status} />
          {status.agents.pause && <AgentNotice agents={status.agents} />}
        </TaskBox>
      ) : (
        <p class="muted">Loading…</p>
      )}
    </main>
  );
}

export function PanelButton(): JSX.Element {
  // Chrome opens a panel only during the click itself, so the window must be known by then.
  const { value: windowId } = useLoaded(async () => (await chrome.windows.getCurrent()).id, []);
  const open = async (windowId: number) => {
    try {
      await chrome.sidePanel.open({ windowId });
    } catch (error) {
      console.info("This browser has no side panel, so it opens in a tab:", error);
      await chrome.tabs.create({ url: "panel.html" });
    }
    if (!(await chrome.tabs.getCurrent())) window.close();
  };
  return (
    <button type="button" class="button" disabled={!windowId} onClick={() => windowId && open(windowId)}>
      Open side panel
    </button>
  );
}
