// Shows one task: its status, steps, result and cost.

import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { t } from "../i18n/messages";
import type { Task } from "../relay/protocol/tasks";
import { formatDuration, relativeTime } from "../ui/format";
import { Icon, type IconName } from "../ui/icon";
import { formatCost, formatCount } from "./format-usage";
import { Markdown } from "./markdown";

/** A running task shows this many of its last steps. */
const MAX_RUNNING_STEPS = 5;

type Step = Task["steps"][number];

const STEP_STATES: Record<Step["state"] | "blocked", [IconName, label: string]> = {
  running: ["wait", t("running")],
  done: ["check", t("done")],
  failed: ["close", t("failed")],
  blocked: ["pause", t("blocked")],
};

/** Gives the class, icon and label that show how a step stands. */
export function stepLook({ state, isBlocked }: Omit<Step, "name">): [string, IconName, label: string] {
  const key = isBlocked ? "blocked" : state;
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
              <span class="visually-hidden">{label}: </span>
              {step.name.replace(/^[a-z]/, (letter) => letter.toUpperCase())}
            </span>
          </li>
        );
      })}
    </ol>
  );
}

function TaskDetails({ task }: { task: Task }): JSX.Element {
  const { status, steps, stepCount, result, tokens, costUsd, model, startedAt, endedAt } = task;
  const summaryItems = [
    (status === "running" || steps.length === 0) && t("count-steps", { count: stepCount }),
    endedAt !== null && formatDuration(Math.max(0, endedAt - startedAt)),
    tokens === null ? t("tokens-unknown") : t("count-tokens", { count: formatCount(tokens) }),
    costUsd === null ? t("cost-unknown") : formatCost(costUsd),
    model,
  ];
  return (
    <>
      {result && <Markdown text={result} />}
      {steps.length > 0 &&
        (status === "running" ? (
          <Steps steps={steps.slice(-MAX_RUNNING_STEPS)} />
        ) : (
          <details class="disclosure">
            <summary>
              {steps.length < stepCount
                ? t("last-steps", { shown: steps.length, count: stepCount })
                : t("count-steps", { count: stepCount })}
            </summary>
            <Steps steps={steps} />
          </details>
        ))}
      <p class="hint">{summaryItems.filter(Boolean).join(" · ")}</p>
    </>
  );
}

/** The latest task, in full. `children` are its buttons. */
export function TaskCard({ task, children }: { task: Task; children: ComponentChildren }): JSX.Element {
  return (
    <article class="task" aria-label={t("latest-task")}>
      <div class="buttons">
        <span aria-live="polite">
          <StatusBadge task={task} />
        </span>
        <span class="hint">{task.endedAt !== null && relativeTime(Math.min(task.endedAt, Date.now()))}</span>
        {children}
      </div>
      <p class="task-text" dir="auto" title={task.text}>
        {titleOf(task)}
      </p>
      <TaskDetails task={task} />
    </article>
  );
}

/** An earlier task, collapsed. Its result is rendered only once it is opened. */
export function EarlierTask({ task, children }: { task: Task; children: ComponentChildren }): JSX.Element {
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
          <TaskDetails task={task} />
          {children}
        </div>
      )}
    </details>
  );
}
