// The panel beside the mirror: agents' steps, questions and tasks, with buttons to pause them or take over.

import type { ComponentChildren, JSX } from "preact";
import { dateLocale } from "../i18n/language";
import { t } from "../i18n/messages";
import type { AgentStep, Supervision } from "../relay/protocol/supervision";
import type { Readiness, Task, TaskBoard } from "../relay/protocol/tasks";
import { isOutOfReach } from "../relay/viewer/status";
import { stepLook } from "../tasks/task-card";
import { TaskView } from "../tasks/task-view";
import type { DraftStore } from "../tasks/use-draft";
import { Button } from "../ui/button";
import { Icon } from "../ui/icon";
import type { MirrorHandle } from "../ui/mirror/use-mirror";
import { QuestionList } from "../ui/questions";
import { attempt } from "../util/attempt";
import { REFUSAL_TEXTS } from "./describe-refusal";
import { openQuestion } from "./request-link";
import type { Controls } from "./use-control";

const TIME_FORMAT = new Intl.DateTimeFormat(dateLocale, { timeStyle: "medium" });

const BLOCKED_REASONS: Record<Readiness, string> = {
  ready: "",
  "no-provider": REFUSAL_TEXTS["no-provider"],
  paused: t("tasks-off-paused"),
  barred: REFUSAL_TEXTS.barred,
  locked: t("tasks-off-locked"),
};

const DRAFT_KEY = "fsb-task-draft";
/** Keeps a draft for as long as the dashboard's tab is open. */
const DRAFTS: DraftStore = {
  load: async () => sessionStorage.getItem(DRAFT_KEY) ?? "",
  save: (text) => attempt(() => sessionStorage.setItem(DRAFT_KEY, text)),
};

export const hasAgentActivity = ({ working, pause, steps, questions, waitingFor }: Supervision): boolean =>
  working !== null || Boolean(waitingFor) || Boolean(pause?.byOwner) || steps.length + questions.length > 0;

export const hasHandOver = ({ questions }: Supervision): boolean =>
  questions.some(({ kind }) => kind === "turn");

function statusBadge(
  { working, pause, questions, steps, waitingFor }: Supervision,
  latest?: Task | null,
): [tone: string, label: string] {
  if (pause)
    return ["warn", pause.byOwner ? t("paused-by-owner") : t("paused-by-name", { name: pause.name })];
  if (questions.length > 0) return ["warn", t("waiting-for-you")];
  if (waitingFor) return ["warn", waitingFor === "owner" ? t("waiting-for-owner") : t("waiting-for-answer")];
  const isTaskRunning = latest?.status === "running";
  if (isTaskRunning && latest.phase === "waiting") return ["warn", t("waiting-for-owner")];
  const lastStep = steps.at(-1);
  if (lastStep?.isBlocked && !isTaskRunning)
    return ["warn", t("agent-is-blocked", { agent: lastStep.agent })];
  if (isTaskRunning) return ["ok", t("running")];
  return working === null ? ["", t("idle")] : ["ok", t("agent-at-work", { name: working })];
}

function Step({ step }: { step: AgentStep }): JSX.Element {
  const { agent, tool, at, detail, isBlocked, isRefused } = step;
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
            {isBlocked && `${t("blocked-by")} `}
            {isRefused ? label : detail.result}
          </p>
        )}
        {!detail && <p class="hint">{t("step-not-shared")}</p>}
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

interface TaskPanelProps extends Props {
  board: TaskBoard;
  /** The list of every agent's steps. */
  steps: ComponentChildren;
  /** Whether one of them is newer than the latest task. */
  hasNewerSteps: boolean;
}

/** The chat, which starts, steers and stops tasks over the relay. */
function TaskPanel({ board, mirror: { status }, send, steps, hasNewerSteps }: TaskPanelProps): JSX.Element {
  const { readiness, latest, chat } = board;
  const isUnreachable = isOutOfReach(status);
  const unreachableText = latest?.status === "running" ? t("out-of-reach-with-task") : t("out-of-reach");
  return (
    <TaskView
      board={board}
      drafts={DRAFTS}
      send={(id, text) =>
        send(chat ? { type: "chat-message", id, text } : { type: "start-task", task: text })
      }
      newChat={isUnreachable || readiness !== "ready" ? undefined : () => send({ type: "new-chat" })}
      leading={steps}
      showsLeading={hasNewerSteps}
      empty={readiness === "ready" && !hasNewerSteps && <p class="chat-empty">{t("dashboard-chat-empty")}</p>}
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
    return <Button label={t("hand-back")} variant="primary" onClick={() => send({ type: "release" })} />;
  if (control !== "free") return null;
  return (
    <>
      <Button
        label={pause ? t("resume") : t("pause")}
        icon={pause ? "play" : "pause"}
        onClick={() => send({ type: "pause-agents", paused: !pause })}
      />
      <Button label={t("take-over")} onClick={() => send({ type: "take" })} />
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
      {waitingFor === "owner" && <p class="notice warn">{t("owner-only-question")}</p>}
    </>
  );
}

export function AgentPanel(props: Props): JSX.Element {
  const { mirror, board, isHidden, isCompact } = props;
  const { supervision } = mirror;
  const latest = board?.latest;
  const [tone, label] = isOutOfReach(mirror.status)
    ? ["", t("agent-out-of-reach")]
    : statusBadge(supervision, latest);
  const lastAt = supervision.steps.at(-1)?.at;
  // Without a model there is no task box, and the reason need not push an agent's steps down.
  const isNoticeOnly = board?.readiness === "no-provider" && !latest && hasAgentActivity(supervision);
  const hasChat = board && !isNoticeOnly;
  const hasNewerSteps =
    lastAt !== undefined && (!latest || lastAt > (latest.endedAt ?? Number.POSITIVE_INFINITY));
  // The latest task lists its own steps, unless it is hidden.
  const steps = lastAt !== undefined && (
    <details class="disclosure" open={hasNewerSteps || latest?.isHidden}>
      <summary>{t("all-steps")}</summary>
      <ol class="steps">
        {supervision.steps.toReversed().map((step) => (
          <Step key={step.id} step={step} />
        ))}
      </ol>
    </details>
  );
  return (
    <aside
      class={isCompact ? "agent-panel compact" : "agent-panel"}
      aria-label={t("agent")}
      hidden={isHidden}
    >
      <header>
        <span class={`badge ${tone}`} role="status" title={label}>
          <span class="clip">{label}</span>
        </span>
        <div class="buttons">
          <AgentButtons {...props} />
        </div>
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and may hold nothing else to focus */}
      <section class="agent-log" aria-label={t("agent-log")} tabIndex={0}>
        <Questions {...props} />
        {hasChat ? (
          <TaskPanel {...props} board={board} steps={steps} hasNewerSteps={hasNewerSteps} />
        ) : (
          steps || (!board && <p class="hint">{t("steps-empty")}</p>)
        )}
      </section>
    </aside>
  );
}
