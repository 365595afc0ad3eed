// The task box as the popup and the side panel have it.
import type { ComponentChildren, JSX } from "preact";
import { TaskView } from "../../../web/tasks/task-view";
import { Failure, useAction, useLoaded } from "../../../web/ui/parts";
import type { Status } from "../../shared/status";
import { openSection } from "../popup/tab-actions";
import { worker } from "./worker-client";

/** The popup has little room, so it drops a task this long after its end. */
const POPUP_KEEPS_MS = 15 * 60_000;

interface Props {
  status: Status;
  entry: "popup" | "panel";
  tools?: ComponentChildren;
  children?: ComponentChildren;
}

export function TaskBox({ status, entry, tools, children }: Props): JSX.Element {
  const { value: board, error: unread } = useLoaded(() => worker.tasks.board(), [status.revision]);
  const { act, error } = useAction();
  const { latest = null, earlier = [], readiness } = board ?? {};
  const isPanel = entry === "panel";
  const isRecent = Date.now() - (latest?.endedAt ?? Date.now()) < POPUP_KEEPS_MS;
  return (
    <TaskView
      latest={isPanel || isRecent ? latest : null}
      earlier={isPanel ? earlier : []}
      start={(task) => act(() => worker.autopilot.start(task, entry))}
      stop={() => act(() => worker.autopilot.stop())}
      tools={tools}
      obstacle={
        readiness === "no-provider" && (
          <>
            Tasks need a model, hosted or on this computer.
            <button type="button" class="button" onClick={() => openSection("settings")}>
              Choose one
            </button>
          </>
        )
      }
    >
      <Failure error={error ?? unread} />
      {children}
      {isPanel && readiness === "ready" && !latest && (
        <p class="muted">
          Describe a task in plain words, such as “Find the cheapest plan on this page”. It starts in the tab
          that you are in, and each step shows here.
        </p>
      )}
    </TaskView>
  );
}
