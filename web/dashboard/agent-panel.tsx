// The panel beside the mirror: agents' steps, questions and tasks, with buttons to pause them or take over.
import type { JSX } from "preact";
import { REFUSALS } from "../relay/protocol/control";
import type { AgentStep, Supervision } from "../relay/protocol/supervision";
import type { Readiness, Task, TaskBoard } from "../relay/protocol/tasks";
import { isOutOfReach } from "../relay/viewer/status";
import { stepLook } from "../tasks/task-card";
import { TaskView } from "../tasks/task-view";
import { Button } from "../ui/button";
import { Icon } from "../ui/icon";
import type { MirrorHandle } from "../ui/mirror/use-mirror";
import { QuestionList } from "../ui/questions";
import { openQuestion } from "./request-link";
import type { Controls } from "./use-control";

const TIME_FORMAT = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

const BLOCKED_REASONS: Record<Readiness, string> = {
  ready: "",
  "no-provider": REFUSALS["no-provider"],
  paused: "Tasks are off until the owner resumes sharing.",
  barred: REFUSALS.barred,
  locked: "Tasks are off while the owner locks sharing to one tab.",
};

export const hasAgentActivity = ({ working, pause, steps, questions, waitingFor }: Supervision): boolean =>
  working !== null || Boolean(waitingFor) || Boolean(pause?.byOwner) || steps.length + questions.length > 0;

export const hasHandOver = ({ questions }: Supervision): boolean =>
  questions.some(({ kind }) => kind === "turn");

function statusBadge(
  { working, pause, questions, steps, waitingFor }: Supervision,
  latest?: Task | null,
): [tone: string, label: string] {
  if (pause) return ["warn", `Paused by ${pause.byOwner ? "the owner" : pause.name}`];
  if (questions.length > 0) return ["warn", "Waiting for you"];
  if (waitingFor) return ["warn", waitingFor === "owner" ? "Waiting for the owner" : "Waiting for an answer"];
  const isTaskRunning = latest?.status === "running";
  if (isTaskRunning && latest.phase === "waiting") return ["warn", "Waiting for the owner"];
  const lastStep = steps.at(-1);
  if (lastStep?.isBlocked && !isTaskRunning) return ["warn", `${lastStep.agent} is blocked`];
  const name = isTaskRunning ? "Autopilot" : working;
  return name === null ? ["", "Idle"] : ["ok", `${name} is at work`];
}

function Step({ step }: { step: AgentStep }): JSX.Element {
  const { agent, tool, at, detail, isBlocked } = step;
  const [className, icon, label] = stepLook(step);
  return (
    <li class={className}>
      <Icon name={icon} />
      <div>
        <span class="visually-hidden">{label}: </span>
        {detail?.reason && <strong dir="auto">{detail.reason}</strong>}
        <p class="clip">
          <code>{tool}</code>{" "}
          <span class="hint">
            {agent} · {TIME_FORMAT.format(at)}
          </span>
        </p>
        {detail?.url && (
          <p class="hint clip" title={detail.url}>
            {detail.url}
          </p>
        )}
        {detail?.result && (
          <p class="result" dir="auto" title={detail.result}>
            {isBlocked && "Blocked by: "}
            {detail.result}
          </p>
        )}
        {!detail && <p class="hint">The owner does not share this page.</p>}
      </div>
    </li>
  );
}

interface Props {
  mirror: MirrorHandle;
  board: TaskBoard | undefined;
  send: Controls["send"];
  /** Hides the panel without unmounting it, which keeps a task that is half typed. */
  isHidden: boolean;
  /** Whether a small screen shows only the open questions, above the mirror. */
  isCompact: boolean;
  /** The question that a link named. */
  wantedId: string | undefined;
}

/** The task form and list, which start and stop tasks over the relay. */
function TaskPanel({ board, mirror: { status }, send }: Props & { board: TaskBoard }): JSX.Element {
  const { readiness, latest, earlier } = board;
  const isUnreachable = isOutOfReach(status);
  const unreachableText = `The browser is out of reach.${latest?.status === "running" ? " Its task is shown as it last was." : ""}`;
  return (
    <TaskView
      latest={latest}
      earlier={earlier}
      start={(task) => send({ type: "start-task", task })}
      stop={isUnreachable ? undefined : () => send({ type: "stop-task" })}
      hidesForm={readiness === "no-provider"}
      blockedReason={isUnreachable ? unreachableText : BLOCKED_REASONS[readiness]}
    />
  );
}

function AgentButtons({ mirror, send }: Props): JSX.Element | null {
  const { pause } = mirror.supervision;
  const { control } = mirror.status;
  // A hand-over's own card takes control and hands it back.
  if (pause?.byOwner || hasHandOver(mirror.supervision)) return null;
  if (control === "mine")
    return <Button label="Hand back" variant="primary" onClick={() => send({ type: "release" })} />;
  if (control !== "free") return null;
  return (
    <>
      <Button
        label={pause ? "Resume" : "Pause"}
        icon={pause ? "play" : "pause"}
        onClick={() => send({ type: "pause-agents", paused: !pause })}
      />
      <Button label="Take over" onClick={() => send({ type: "take" })} />
    </>
  );
}

function Questions({ mirror: { supervision, status }, send, wantedId }: Props): JSX.Element {
  const { questions, waitingFor } = supervision;
  return (
    <>
      <QuestionList
        questions={questions}
        wantedId={wantedId}
        decide={(id, answer) => send({ type: "decide", id, answer })}
        show={({ id }) => send({ type: "show-question", id })}
        takeOver={status.control === "free" ? (question) => openQuestion(question, send) : undefined}
      />
      {waitingFor === "owner" && (
        <p class="notice warn">
          An agent has asked something that only the owner can answer, at the browser itself.
        </p>
      )}
    </>
  );
}

export function AgentPanel(props: Props): JSX.Element {
  const { mirror, board, isHidden, isCompact } = props;
  const { supervision } = mirror;
  const latest = board?.latest;
  const [tone, label] = statusBadge(supervision, latest);
  const lastAt = supervision.steps.at(-1)?.at;
  // Without a model there is no task box, and the reason need not push an agent's steps down.
  const isNoticeOnly = board?.readiness === "no-provider" && !latest && hasAgentActivity(supervision);
  // The latest task lists its own steps.
  const isTaskLast =
    latest && !latest.isHidden && (lastAt ?? 0) <= (latest.endedAt ?? Number.POSITIVE_INFINITY);
  return (
    <aside class={isCompact ? "agent-panel compact" : "agent-panel"} aria-label="Agent" hidden={isHidden}>
      <header>
        <span class={`badge ${tone}`} role="status" title={label}>
          <span class="clip">{label}</span>
        </span>
        <div class="buttons">
          <AgentButtons {...props} />
        </div>
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and may hold nothing else to focus */}
      <section class="agent-log" aria-label="Questions, tasks and steps" tabIndex={0}>
        <Questions {...props} />
        {board && !isNoticeOnly && <TaskPanel {...props} board={board} />}
        {lastAt === undefined ? (
          !board && <p class="hint">An agent's steps appear here as it takes them.</p>
        ) : (
          <details class="disclosure" open={!isTaskLast}>
            <summary>Every agent's steps, newest first</summary>
            <ol class="steps">
              {supervision.steps.toReversed().map((step) => (
                <Step key={step.id} step={step} />
              ))}
            </ol>
          </details>
        )}
      </section>
    </aside>
  );
}
