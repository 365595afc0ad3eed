// The task box as a dashboard with control has it.
import type { JSX } from "preact";
import { REFUSALS } from "../relay/protocol/control";
import type { Readiness, TaskBoard } from "../relay/protocol/tasks";
import type { ViewerStatus } from "../relay/viewer/viewer";
import { TaskView } from "../tasks/task-view";
import type { Controls } from "./use-control";

const OBSTACLES: Record<Readiness, string> = {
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
  const isAway = status.state === "offline" || status.reason === "reconnecting";
  const away = `The browser is out of reach.${latest?.status === "running" ? " Its task is shown as it last was." : ""}`;
  return (
    <TaskView
      latest={latest}
      earlier={earlier}
      start={(task) => send({ type: "start-task", task })}
      stop={isAway ? undefined : () => send({ type: "stop-task" })}
      obstacle={isAway ? away : OBSTACLES[readiness]}
    />
  );
}
