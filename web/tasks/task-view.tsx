// The task box of the popup, the side panel and the dashboard. Its host says how a task is started and stopped.
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { MAX_TASK_CHARS, type Task, type TaskBoard } from "../relay/protocol/tasks";
import { Failure } from "../ui/components";
import { formatCount } from "./format-usage";
import { EarlierTask, TaskCard } from "./task-card";

interface Props extends Pick<TaskBoard, "latest" | "earlier"> {
  start(task: string): void;
  /** Undefined while the browser cannot be reached. */
  stop: (() => void) | undefined;
  /** Why no task can be started. */
  obstacle?: ComponentChildren;
  /** Beside the Run button. */
  tools?: ComponentChildren;
  /** Above the latest task. */
  children?: ComponentChildren;
}

export function TaskView({ latest, earlier, start, stop, obstacle, tools, children }: Props): JSX.Element {
  const [draft, setDraft] = useState("");
  const box = useRef<HTMLTextAreaElement>(null);
  const sent = useRef<string>(null);
  // The text stays until its task is seen to have begun, so a refusal loses nothing.
  useLayoutEffect(() => {
    if (latest && sent.current === draft) setDraft("");
    sent.current = null;
  }, [latest?.id]);

  const task = draft.trim();
  const isRunning = latest?.status === "running";
  const isTooLong = task.length > MAX_TASK_CHARS;
  const canStart = task !== "" && !isTooLong && !isRunning && !obstacle;
  const submit = (event: Event) => {
    event.preventDefault();
    if (!canStart) return;
    sent.current = draft;
    start(task);
  };
  const reuse = ({ text }: Task) =>
    text && (
      <button
        type="button"
        class="button quiet"
        onClick={() => {
          setDraft(text);
          box.current?.focus();
        }}
      >
        Use again
      </button>
    );

  return (
    <div class="tasks">
      <form onSubmit={submit}>
        <textarea
          ref={box}
          class="input"
          aria-label="Task"
          aria-invalid={isTooLong}
          placeholder="What should the browser do?"
          dir="auto"
          rows={2}
          enterkeyhint="send"
          value={draft}
          onInput={({ currentTarget }) => setDraft(currentTarget.value)}
          onKeyDown={(event) =>
            event.key === "Enter" && !event.shiftKey && !event.isComposing && submit(event)
          }
        />
        <Failure
          error={
            isTooLong
              ? `The task has ${formatCount(task.length)} characters, and the most is ${formatCount(MAX_TASK_CHARS)}.`
              : undefined
          }
        />
        <div class="buttons">
          {tools ?? <span class="hint">Shift+Enter adds a line</span>}
          <button type="submit" class="button primary" disabled={!canStart}>
            Run task
          </button>
        </div>
      </form>
      {obstacle && <div class="notice obstacle">{obstacle}</div>}
      {children}
      {latest && (
        <TaskCard key={latest.id} task={latest}>
          {isRunning ? (
            <button type="button" class="button danger" disabled={!stop} onClick={stop}>
              Stop
            </button>
          ) : (
            reuse(latest)
          )}
        </TaskCard>
      )}
      {earlier.length > 0 && (
        <section aria-label="Earlier tasks">
          <h2>Earlier tasks</h2>
          {earlier.map((one) => (
            <EarlierTask key={one.id} task={one}>
              {reuse(one)}
            </EarlierTask>
          ))}
        </section>
      )}
    </div>
  );
}
