// Shows one task: what the user typed, then its steps, answer, status and cost.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { t } from "../i18n/messages";
import type { Task } from "../relay/protocol/tasks";
import { Button } from "../ui/button";
import { formatDuration, relativeTime } from "../ui/format";
import { Icon, type IconName } from "../ui/icon";
import { formatCost, formatCount } from "./format-usage";
import { Markdown } from "./markdown";
import { type StepGroup, type TaskMessage, timelineOf } from "./timeline";

/** A running task shows this many of its last steps. */
const MAX_RUNNING_STEPS = 3;

type Step = Task["steps"][number];

const STEP_STATES: Record<Step["state"] | "blocked" | "refused" | "unknown", [IconName, label: string]> = {
  running: ["wait", t("running")],
  done: ["check", t("done")],
  failed: ["close", t("failed")],
  blocked: ["pause", t("blocked")],
  refused: ["minus", t("step-not-approved")],
  unknown: ["minus", t("step-outcome-unknown")],
};

/** Gives the class, icon and label that show how a step stands. */
export function stepLook({
  state,
  isBlocked,
  isRefused,
  isOutcomeUnknown,
}: Omit<Step, "name">): [string, IconName, label: string] {
  const key = isBlocked ? "blocked" : isRefused ? "refused" : isOutcomeUnknown ? "unknown" : state;
  return [key, ...STEP_STATES[key]];
}

const PHASES: Record<Task["phase"], [tone: string, label: string]> = {
  thinking: ["busy", t("thinking")],
  acting: ["busy", t("acting")],
  waiting: ["warn", t("waiting")],
  retrying: ["warn", t("retrying")],
};
const OUTCOMES: Record<Exclude<Task["status"], "running">, [tone: string, label: string]> = {
  completed: ["ok", t("completed")],
  partial: ["warn", t("partly-done")],
  failed: ["error", t("failed")],
  stopped: ["", t("stopped")],
  interrupted: ["warn", t("interrupted")],
};

function StatusBadge({ task: { status, phase } }: { task: Task }): JSX.Element {
  const [tone, label] = status === "running" ? PHASES[phase] : OUTCOMES[status];
  return <span class={`badge ${tone}`}>{label}</span>;
}

const titleOf = ({ isHidden, text }: Task): string =>
  isHidden ? t("task-hidden") : text || t("task-untitled");

function Steps({ steps }: Pick<Task, "steps">): JSX.Element {
  return (
    <ol class="task-steps" aria-label={t("task-steps")}>
      {steps.map((step, index) => {
        const [className, icon, label] = stepLook(step);
        return (
          <li key={index} class={className}>
            <Icon name={icon} />
            <span dir="auto">
              <span class={step.isRefused || step.isOutcomeUnknown ? "muted" : "visually-hidden"}>
                {label}:{" "}
              </span>
              {step.name.replace(/^[a-z]/, (letter) => letter.toUpperCase())}
            </span>
          </li>
        );
      })}
    </ol>
  );
}

interface TaskProps {
  task: Task;
  /** Puts a text back in the form. */
  onReuse: ((text: string) => void) | undefined;
}

/** A group of steps, folded. A running task's latest group also shows its last few. */
function FoldedSteps({ steps, stepCount, showsRecent }: StepGroup & { showsRecent: boolean }): JSX.Element {
  const [isOpen, setIsOpen] = useState(false);
  const recent = showsRecent ? steps.slice(-MAX_RUNNING_STEPS) : [];
  const hasFold = steps.length > recent.length;
  return (
    <>
      {hasFold && (
        <details class="disclosure" onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
          <summary>
            {steps.length < stepCount
              ? t("last-steps", { shown: steps.length, count: stepCount })
              : t("count-steps", { count: stepCount })}
          </summary>
          {isOpen && <Steps steps={steps} />}
        </details>
      )}
      {recent.length > 0 && !(hasFold && isOpen) && <Steps steps={recent} />}
    </>
  );
}

/** What was typed while the task ran, and whether the model has read it. */
function Message({ text, isRead, task: { status }, onReuse }: TaskMessage & TaskProps): JSX.Element {
  const unreadLabel = status === "running" ? t("message-waiting") : t("message-unread");
  return (
    <div class="message">
      <p class="bubble" dir="auto">
        {text}
      </p>
      <p class="hint" aria-live="polite">
        {isRead && <Icon name="check" />}
        {isRead ? t("message-read") : unreadLabel}
        {!isRead && status !== "running" && onReuse && (
          <Button label={t("message-reuse")} variant="quiet" onClick={() => onReuse(text)} />
        )}
      </p>
    </div>
  );
}

function TaskDetails({ task, onReuse }: TaskProps): JSX.Element {
  const timeline = timelineOf(task);
  const latestGroup = timeline.findLast((item) => "steps" in item);
  return (
    <>
      {timeline.map((item, index) =>
        "steps" in item ? (
          <FoldedSteps
            key={index}
            {...item}
            showsRecent={task.status === "running" && item === latestGroup}
          />
        ) : (
          <Message key={index} {...item} task={task} onReuse={onReuse} />
        ),
      )}
      {task.result && <Markdown text={task.result} />}
      {task.isResultCut && <p class="notice warn">{t("result-cut")}</p>}
    </>
  );
}

function summaryOf({ steps, stepCount, tokens, costUsd, model, startedAt, endedAt }: Task): string {
  const items = [
    steps.length === 0 && stepCount > 0 && t("count-steps", { count: stepCount }),
    endedAt !== null && formatDuration(Math.max(0, endedAt - startedAt)),
    tokens === null ? t("tokens-unknown") : t("count-tokens", { count: formatCount(tokens) }),
    costUsd === null ? t("cost-unknown") : formatCost(costUsd),
    model,
  ];
  return items.filter(Boolean).join(" · ");
}

function ReuseButton({ task: { text, status }, onReuse }: TaskProps): JSX.Element | null {
  if (!text || status === "running" || !onReuse) return null;
  return <Button label={t("use-again")} variant="quiet" onClick={() => onReuse(text)} />;
}

/** One exchange of the chat, in full. */
export function TaskCard(props: TaskProps & { isLatest: boolean; isOutsideChat: boolean }): JSX.Element {
  const { task, isLatest, isOutsideChat } = props;
  return (
    <article class="task" aria-label={isLatest ? t("latest-task") : t("task")}>
      <p class={task.isHidden ? "bubble withheld" : "bubble"} dir="auto">
        {titleOf(task)}
      </p>
      <TaskDetails {...props} />
      <footer>
        <div class="buttons">
          <span aria-live="polite">
            <StatusBadge task={task} />
          </span>
          <span class="hint">
            {task.endedAt !== null && relativeTime(Math.min(task.endedAt, Date.now()))}
          </span>
          <ReuseButton {...props} />
        </div>
        <p class="hint">{summaryOf(task)}</p>
        {isOutsideChat && <p class="hint">{t("task-outside-chat")}</p>}
      </footer>
    </article>
  );
}

/** A task from outside the chat, collapsed. Its result is rendered only once it is opened. */
export function EarlierTask(props: TaskProps): JSX.Element {
  const { task } = props;
  const [isOpen, setIsOpen] = useState(false);
  return (
    <details class="earlier" onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary>
        <span>
          <span class="task-text" dir="auto">
            {titleOf(task)}
          </span>
          <span class="hint">{relativeTime(task.startedAt)}</span>
        </span>
        <StatusBadge task={task} />
      </summary>
      {isOpen && (
        <div class="task">
          <TaskDetails {...props} />
          <p class="hint">{summaryOf(task)}</p>
          <ReuseButton {...props} />
        </div>
      )}
    </details>
  );
}
