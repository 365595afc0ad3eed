// The chat with the autopilot, in the popup and the side panel.
import type { ComponentChildren, JSX } from "preact";
import { TaskView } from "../../../web/tasks/task-view";
import type { DraftStore } from "../../../web/tasks/use-draft";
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

/** Keeps a page's draft until the browser closes. It may hold a password, so it is never on disk. */
const draftStore = (key: string): DraftStore => ({
  load: async () => String((await chrome.storage.session.get(key))[key] ?? ""),
  save: (text) => void chrome.storage.session.set({ [key]: text }).catch(console.warn),
});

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
  const { latest = null, earlier = [], readiness, chat } = board ?? {};
  const isPanel = entry === "panel";
  const isRecent = Date.now() - (latest?.endedAt ?? Date.now()) < MAX_POPUP_TASK_AGE_MS;
  return (
    <TaskView
      board={{ latest: isPanel || isRecent ? latest : null, earlier, chat }}
      isBrief={!isPanel}
      drafts={draftStore(`${entry}Draft`)}
      send={(id, text) => act(() => worker.tasks.send(id, text, entry))}
      newChat={() => act(() => worker.tasks.newChat())}
      empty={readiness === "ready" && <p class="chat-empty">{t("panel-empty")}</p>}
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
    </TaskView>
  );
}
