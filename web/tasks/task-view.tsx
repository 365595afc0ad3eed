// The form that starts a task, and the list of tasks, for the popup, the side panel and the dashboard.

import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { t } from "../i18n/messages";
import { MAX_TASK_CHARS, type Task, type TaskBoard } from "../relay/protocol/tasks";
import { Button } from "../ui/button";
import { Failure } from "../ui/components";
import { formatCount } from "./format-usage";
import { EarlierTask, TaskCard } from "./task-card";

interface Props extends Pick<TaskBoard, "latest" | "earlier"> {
  start(task: string): void;
  /** Undefined while the browser cannot be reached. */
  stop: (() => void) | undefined;
  /** Why no task can be started. */
  blockedReason?: ComponentChildren;
  /** Leaves out the form, for someone who cannot make it work. */
  hidesForm?: boolean;
  /** Shown beside the Run button. */
  tools?: ComponentChildren;
  /** Shown below the latest task. */
  belowLatest?: ComponentChildren;
  /** Shown above the latest task. */
  children?: ComponentChildren;
}

const lengthError = ({ length }: string): string =>
  t("task-too-long", { count: formatCount(length), max: formatCount(MAX_TASK_CHARS) });

export function TaskView(props: Props): JSX.Element {
  const { latest, earlier, start, stop, blockedReason, hidesForm, tools, children } = props;
  const [draft, setDraft] = useState("");
  const textarea = useRef<HTMLTextAreaElement>(null);
  const submitted = useRef<string>(null);
  // The text stays until its task is seen to have begun, so a refusal loses nothing.
  useLayoutEffect(() => {
    if (latest && submitted.current === draft) setDraft("");
    submitted.current = null;
  }, [latest?.id]);

  const task = draft.trim();
  const isRunning = latest?.status === "running";
  const isTooLong = task.length > MAX_TASK_CHARS;
  const canStart = task !== "" && !isTooLong && !isRunning && !blockedReason;
  const submit = (event: Event) => {
    event.preventDefault();
    if (!canStart) return;
    submitted.current = draft;
    start(task);
  };
  const reuse = (text: string) => {
    setDraft(text);
    textarea.current?.focus();
  };
  const reuseButton = ({ text }: Task) =>
    text && !hidesForm && <Button label={t("use-again")} variant="quiet" onClick={() => reuse(text)} />;

  return (
    <div class="tasks">
      <form onSubmit={submit} hidden={hidesForm}>
        <textarea
          ref={textarea}
          class="input"
          aria-label={t("task")}
          aria-invalid={isTooLong}
          placeholder={t("task-placeholder")}
          dir="auto"
          rows={2}
          enterkeyhint="send"
          value={draft}
          onInput={({ currentTarget }) => setDraft(currentTarget.value)}
          onKeyDown={(event) =>
            event.key === "Enter" && !event.shiftKey && !event.isComposing && submit(event)
          }
        />
        <Failure error={isTooLong ? lengthError(task) : undefined} />
        <div class="buttons">
          {tools ?? <span class="hint">{t("task-newline-hint")}</span>}
          <Button label={t("run-task")} variant="primary" type="submit" disabled={!canStart} />
        </div>
      </form>
      {blockedReason && <div class="notice blocked-reason">{blockedReason}</div>}
      {children}
      {latest && (
        <TaskCard key={latest.id} task={latest}>
          {isRunning ? (
            <Button label={t("stop")} variant="danger" disabled={!stop} onClick={stop} />
          ) : (
            reuseButton(latest)
          )}
        </TaskCard>
      )}
      {props.belowLatest}
      {earlier.length > 0 && (
        <section aria-label={t("earlier-tasks")}>
          <h2>{t("earlier-tasks")}</h2>
          {earlier.map((one) => (
            <EarlierTask key={one.id} task={one}>
              {reuseButton(one)}
            </EarlierTask>
          ))}
        </section>
      )}
    </div>
  );
}
