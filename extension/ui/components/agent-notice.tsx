// Says that an agent is working or paused, with a button to pause or resume agents.
import type { JSX } from "preact";
import { Button } from "../../../web/ui/button";
import { Failure } from "../../../web/ui/components";
import { useAction } from "../../../web/ui/use-async";
import type { AgentStatus } from "../../shared/status";
import { worker } from "./worker-client";

export function AgentNotice({ agents }: { agents: AgentStatus }): JSX.Element | null {
  const { workingName, pause, connected } = agents;
  const { act, error } = useAction();
  const showsPause = pause !== null && (pause.byOwner || connected.length > 0);
  if (workingName === null && !showsPause) return null;
  const pausedBy = pause?.byOwner ? "You paused agents." : `${pause?.name} paused agents.`;
  return (
    <div class={pause ? "notice warn stack" : "notice ok stack"} role="status">
      {pause
        ? `${pausedBy} They can read pages, and their actions wait.`
        : `${workingName} is working in this browser.`}
      <Button
        label={pause ? "Resume agents" : "Pause agents"}
        onClick={() => act(() => worker.supervisor.setPaused(!pause))}
      />
      <Failure error={error} />
    </div>
  );
}
