// The dashboard's task form and list, which starts and stops tasks over the relay.
import type { JSX } from "preact";
import { REFUSALS } from "../relay/protocol/control";
import type { Readiness, TaskBoard } from "../relay/protocol/tasks";
import type { ViewerStatus } from "../relay/viewer/status";
import { TaskView } from "../tasks/task-view";
import type { Controls } from "./use-control";

const BLOCKED_REASONS: Record<Readiness, string> = {
  ready: "",
  "no-provider": REFUSALS["no-provider"],
  paused: "Tasks are off until the owner resumes sharing.",
  barred: REFUSALS.barred,
  locked: "Tasks are off while the owner locks sharing to one tab.",
};

interface Props {
  board: TaskBoard;
  status: ViewerStatus;
  send: Controls["send"];
}

export function TaskPanel({ board: { readiness, latest, earlier }, status, send }: Props): JSX.Element {
  const isUnreachable = status.state === "offline" || status.reason === "reconnecting";
  const unreachableText = `The browser is out of reach.${latest?.status === "running" ? " Its task is shown as it last was." : ""}`;
  return (
    <TaskView
      latest={latest}
      earlier={earlier}
      start={(task) => send({ type: "start-task", task })}
      stop={isUnreachable ? undefined : () => send({ type: "stop-task" })}
      blockedReason={isUnreachable ? unreachableText : BLOCKED_REASONS[readiness]}
    />
  );
}
