// Starts, shows and stops autopilot tasks, in the popup and the side panel.
import type { ComponentChildren, JSX } from "preact";
import { TaskView } from "../../../web/tasks/task-view";
import { Button } from "../../../web/ui/button";
import { Failure } from "../../../web/ui/components";
import { useAction, useLoaded } from "../../../web/ui/use-async";
import { t } from "../../i18n/messages";
import type { Status } from "../../shared/status";
import { openSection } from "./navigation";
import { worker } from "./worker-client";
import { WorkflowOffer } from "./workflow-offer";

/** How long the popup, which has little room, shows a task after it ends. */
const MAX_POPUP_TASK_AGE_MS = 15 * 60_000;

interface TaskBoxProps {
  status: Status;
  /** The page that this is on, which history records with each task. */
  entry: "popup" | "panel";
  /** Extra buttons beside the task's field. */
  tools?: ComponentChildren;
  children?: ComponentChildren;
}

export function TaskBox({ status, entry, tools, children }: TaskBoxProps): JSX.Element {
  const { value: board, error: loadError } = useLoaded(() => worker.tasks.board(), [status.revision]);
  const { act, error } = useAction();
  const { latest = null, earlier = [], readiness } = board ?? {};
  const isPanel = entry === "panel";
  const isRecent = Date.now() - (latest?.endedAt ?? Date.now()) < MAX_POPUP_TASK_AGE_MS;
  return (
    <TaskView
      latest={isPanel || isRecent ? latest : null}
      earlier={isPanel ? earlier : []}
      start={(task) => act(() => worker.autopilot.start(task, entry))}
      stop={() => act(() => worker.autopilot.stop())}
      tools={tools}
      belowLatest={
        isPanel &&
        latest?.status === "completed" && (
          <WorkflowOffer
            key={latest.id}
            sessionId={latest.id}
            revision={status.revision}
            onDrafted={() => openSection("maps")}
          />
        )
      }
      blockedReason={
        readiness === "no-provider" && (
          <>
            {t("tasks-need-model")}
            <Button label={t("choose-one")} onClick={() => openSection("settings")} />
          </>
        )
      }
    >
      <Failure error={error ?? loadError} />
      {children}
      {isPanel && readiness === "ready" && !latest && <p class="muted">{t("panel-empty")}</p>}
    </TaskView>
  );
}
