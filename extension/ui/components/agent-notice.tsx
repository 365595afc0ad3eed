// Says that an agent is working or paused, with a button to pause or resume agents.
import type { JSX } from "preact";
import { Button } from "../../../web/ui/button";
import { Failure } from "../../../web/ui/components";
import { useAction } from "../../../web/ui/use-async";
import { t } from "../../i18n/messages";
import type { AgentStatus } from "../../shared/status";
import { worker } from "./worker-client";

export function AgentNotice({ agents }: { agents: AgentStatus }): JSX.Element | null {
  const { workingName, pause, connected } = agents;
  const { act, error } = useAction();
  const showsPause = pause !== null && (pause.byOwner || connected.length > 0);
  if (workingName === null && !showsPause) return null;
  const pausedBy = pause?.byOwner ? t("you-paused-agents") : t("viewer-paused-agents", { name: pause?.name });
  return (
    <div class={pause ? "notice warn stack" : "notice ok stack"} role="status">
      {pause ? `${pausedBy} ${t("paused-agents-detail")}` : t("agent-working-here", { name: workingName })}
      <Button
        label={pause ? t("resume-agents") : t("pause-agents")}
        onClick={() => act(() => worker.supervisor.setPaused(!pause))}
      />
      <Failure error={error} />
    </div>
  );
}
