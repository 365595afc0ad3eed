// Shows one task: its status, steps, result and cost.
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Task } from "../relay/protocol/tasks";
import { formatDuration, plural, relativeTime } from "../ui/format";
import { Icon, type IconName } from "../ui/icon";
import { formatCost, formatCount } from "./format-usage";
import { Markdown } from "./markdown";

/** A running task shows this many of its last steps. */
const MAX_RUNNING_STEPS = 5;

type Step = Task["steps"][number];

const STEP_STATES: Record<Step["state"] | "blocked", [IconName, label: string]> = {
  running: ["wait", "Running"],
  done: ["check", "Done"],
  failed: ["close", "Failed"],
  blocked: ["pause", "Blocked"],
};

/** Gives the class, icon and label that show how a step stands. */
export function stepLook({ state, isBlocked }: Omit<Step, "name">): [string, IconName, label: string] {
  const key = isBlocked ? "blocked" : state;
  return [key, ...STEP_STATES[key]];
}

const PHASES: Record<Task["phase"], [tone: string, label: string]> = {
  thinking: ["busy", "Thinking"],
  acting: ["busy", "Acting"],
  waiting: ["warn", "Waiting"],
  retrying: ["warn", "Retrying"],
};
const OUTCOMES: Record<Exclude<Task["status"], "running">, [tone: string, label: string]> = {
  completed: ["ok", "Completed"],
  partial: ["warn", "Partly done"],
  failed: ["error", "Failed"],
  stopped: ["", "Stopped"],
  interrupted: ["warn", "Interrupted"],
};

function StatusBadge({ task: { status, phase } }: { task: Task }): JSX.Element {
  const [tone, label] = status === "running" ? PHASES[phase] : OUTCOMES[status];
  return <span class={`badge ${tone}`}>{label}</span>;
}

const titleOf = ({ isHidden, text }: Task): string =>
  isHidden ? "A task that the owner does not share" : text || "A task";

function Steps({ steps }: Pick<Task, "steps">): JSX.Element {
  return (
    <ol class="task-steps" aria-label="The task's steps">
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
    (status === "running" || steps.length === 0) && plural(stepCount, "step"),
    endedAt !== null && formatDuration(Math.max(0, endedAt - startedAt)),
    tokens === null ? "Tokens unknown" : `${formatCount(tokens)} tokens`,
    costUsd === null ? "Cost unknown" : formatCost(costUsd),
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
              {steps.length < stepCount && `The last ${steps.length} of `}
              {plural(stepCount, "step")}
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
    <article class="task" aria-label="Latest task">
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
