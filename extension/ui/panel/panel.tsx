// The side panel: the chat with the autopilot, and pending approvals. It also works in a tab.
import type { JSX } from "preact";
import { Button } from "../../../web/ui/button";
import { t } from "../../i18n/messages";
import { AgentNotice } from "../components/agent-notice";
import { Approvals } from "../components/approvals";
import { Header, Loading } from "../components/layout";
import { openSection } from "../components/navigation";
import { TaskBox } from "../components/task-box";
import { useStatus } from "../components/worker-client";

export function Panel(): JSX.Element {
  const status = useStatus();
  return (
    <main>
      <Header>
        <Button label={t("history")} variant="quiet" onClick={() => openSection("history")} />
        <Button label={t("overview")} variant="quiet" onClick={() => openSection("overview")} />
      </Header>
      {status ? (
        <TaskBox status={status} entry="panel">
          <Approvals status={status} />
          {status.agents.pause && <AgentNotice agents={status.agents} />}
        </TaskBox>
      ) : (
        <Loading />
      )}
    </main>
  );
}
