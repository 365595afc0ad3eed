// One task: how it is going or how it ended, its steps, its result and what it cost.
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Task } from "../relay/protocol/tasks";
import { formatDuration, plural, relativeTime } from "../ui/format";
import { Icon, type IconName } from "../ui/icon";
import { formatCost, formatCount } from "./format-usage";
import { Markdown } from "./markdown";

/** A running task shows this many of its last steps. */
const LIVE_STEPS = 5;

export const STEP_STATES: Record<Task["steps"][number]["state"], [IconName, label: string]> = {
  running: ["wait", "Running"],
  done: ["check", "Done"],
  failed: ["close", "Failed"],
};
const PHASES: Record<Task["phase"], [tone: string, label: string]> = {
  thinking: ["busy", "Thinking"],
  acting: ["busy", "Acting"],
  waiting: ["warn", "Waiting"],
  retrying: ["warn", "Retrying"],
};
const ENDINGS: Record<Exclude<Task["status"], "running">, [tone: string, label: string]> = {
  completed: ["ok", "Completed"],
  partial: ["warn", "Partly done"],
  failed: ["error", "Failed"],
  stopped: ["", "Stopped"],
  interrupted: ["warn", "Interrupted"],
};

function Standing({ task: { status, phase } }: { task: Task }): JSX.Element {
  const [tone, label] = status === "running" ? PHASES[phase] : ENDINGS[status];
  return <span class={`badge ${tone}`}>{label}</span>;
}

const titleOf = ({ isHidden, text }: Task): string =>
  isHidden ? "A task that the owner does not share" : text || "A task";

function Steps({ steps }: Pick<Task, "steps">): JSX.Element {
  return (
    <ol class="task-steps" aria-label="The task's steps">
      {steps.map(({ name, state }, at) => (
        <li key={at} class={state}>
          <Icon name={STEP_STATES[state][0]} />
          <span dir="auto">
            <span class="visually-hidden">{STEP_STATES[state][1]}: </span>
            {name.replace(/^[a-z]/, (letter) => letter.toUpperCase())}
          </span>
        </li>
      ))}
    </ol>
  );
}

function Body({ task }: { task: Task }): JSX.Element {
  const { status, steps, stepCount, result, tokens, costUsd, model, startedAt, endedAt } = task;
  const facts = [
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
          <Steps steps={steps.slice(-LIVE_STEPS)} />
        ) : (
          <details class="figures">
            <summary>
              {steps.length < stepCount && `The last ${steps.length} of `}
              {plural(stepCount, "step")}
            </summary>
            <Steps steps={steps} />
          </details>
        ))}
      <p class="hint">{facts.filter(Boolean).join(" · ")}</p>
    </>
  );
}

/** `children` are its buttons. */
export function TaskCard({ task, children }: { task: Task; children: ComponentChildren }): JSX.Element {
  return (
    <article class="task" aria-label="Latest task">
      <div class="buttons">
        <span aria-live="polite">
          <Standing task={task} />
        </span>
        <span class="hint">{task.endedAt !== null && relativeTime(Math.min(task.endedAt, Date.now()))}</span>
        {children}
      </div>
      <p class="task-text" dir="auto" title={task.text}>
        {titleOf(task)}
      </p>
      <Body task={task} />
    </article>
  );
}

/** Its result is drawn only once it is opened. */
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
        <Standing task={task} />
      </summary>
      {isOpen && (
        <div class="task">
          <Body task={task} />
          {children}
        </div>
      )}
    </details>
  );
}
