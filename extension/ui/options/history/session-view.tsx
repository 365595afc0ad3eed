// Shows one session and its steps, and the manifest that the owner approves before a replay.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { formatCost, formatCount } from "../../../../web/tasks/format-usage";
import { Markdown } from "../../../../web/tasks/markdown";
import { Button } from "../../../../web/ui/button";
import { Confirm, Failure, saveFile } from "../../../../web/ui/components";
import { formatDuration, formatTime } from "../../../../web/ui/format";
import { useAction, useLoaded } from "../../../../web/ui/use-async";
import { describeArguments } from "../../../background/features/history/describe-step";
import type { Manifest, ManifestStep } from "../../../background/features/history/manifest";
import {
  refusalOf,
  resultOf,
  type Session,
  type SessionMessage,
  type SessionStep,
  timelineOf,
} from "../../../background/features/history/session";
import { rich, t } from "../../../i18n/messages";
import { Badge, type BadgeProps } from "../../components/layout";
import { worker } from "../../components/worker-client";
import { WorkflowOffer } from "../../components/workflow-offer";

export const STATUS_BADGES: Record<Session["status"], BadgeProps> = {
  running: { label: t("running") },
  completed: { label: t("completed"), tone: "ok" },
  partial: { label: t("partly-done"), tone: "warn" },
  failed: { label: t("failed"), tone: "error" },
  stopped: { label: t("stopped"), tone: "warn" },
  interrupted: { label: t("interrupted"), tone: "warn" },
  idle: { label: t("went-quiet") },
};
const REPLAY_BADGES: Record<ManifestStep["replay"]["availability"], BadgeProps> = {
  ready: { label: t("runs"), tone: "ok" },
  "approval-once": { label: t("runs"), tone: "ok" },
  "approval-per-step": { label: t("asks-first"), tone: "warn" },
  "needs-input": { label: t("stops-here"), tone: "error" },
  unsupported: { label: t("left-out") },
};

/** Any other outcome is an error code, which is shown as it is. */
const OUTCOME_LABELS: Record<string, string> = {
  "nothing changed": t("step-unchanged"),
  failed: t("step-failed"),
  refused: t("step-refused"),
  unanswered: t("step-unanswered"),
};

export function formatHosts({ origins }: Pick<Session, "origins">, maxHosts = 2): string {
  const hosts = origins.map((origin) => origin.replace(/^https?:\/\//, ""));
  const [names, count] = [hosts.slice(0, maxHosts).join(", "), hosts.length - maxHosts];
  return count > 0 ? t("and-more", { names, count }) : names;
}

export const exportSessions = (sessions: Session[], name: string): void =>
  saveFile({ kind: "fsb-history", version: 1, sessions }, `${name}.json`);

function formatUsage({ costUsd, inputTokens, outputTokens }: NonNullable<Session["usage"]>): string {
  const cost = costUsd === null ? t("price-unknown") : formatCost(costUsd);
  return t("session-usage", { input: formatCount(inputTokens), output: formatCount(outputTokens), cost });
}

/** A heading that takes the focus when it appears, since the control that led to it has been removed. */
function FocusedHeading({ children }: { children: ComponentChildren }): JSX.Element {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => heading.current?.focus(), []);
  return (
    <h2 ref={heading} tabIndex={-1} dir="auto">
      {children}
    </h2>
  );
}

/** Each tool's `textTargetArgument`, by its name. */
type TextTargets = Record<string, string | undefined>;

interface StepProps extends Pick<SessionStep, "tool" | "arguments" | "elements"> {
  notes: (string | false)[];
  badges: BadgeProps[];
  textTargets: TextTargets;
}

function Step({ notes, badges, textTargets, ...step }: StepProps): JSX.Element {
  return (
    <li>
      <div>
        <code>{step.tool}</code> <span dir="auto">{describeArguments(step, textTargets[step.tool])}</span>
        <p class="hint">{notes.filter(Boolean).join(" · ")}</p>
      </div>
      {badges.map((badge) => (
        <Badge key={badge.label} {...badge} />
      ))}
    </li>
  );
}

/** The badges of a step that the user was asked about, or that did not simply succeed. */
function stepBadges(step: SessionStep): BadgeProps[] {
  const refusal = refusalOf(step);
  const outcome = refusal ?? resultOf(step);
  const badges: BadgeProps[] =
    step.approval === "approved" ? [{ label: t("step-approved"), tone: "ok" }] : [];
  const tone = refusal ? "warn" : step.success ? undefined : "error";
  return outcome === "done" ? badges : [...badges, { label: OUTCOME_LABELS[outcome] ?? outcome, tone }];
}

/** Shows what the user typed during a run, between its steps. */
function Message({ text, isRead }: SessionMessage): JSX.Element {
  return (
    <li class="session-message">
      <div>
        <p class="hint">{t("session-message")}</p>
        <p dir="auto">{text}</p>
      </div>
      {!isRead && <Badge label={t("session-message-unread")} />}
    </li>
  );
}

/** Names a step's tab, or gives false if the session used only one. */
const tabLabel = (logicalTab: string, allTabs: string[]) =>
  allTabs.some((other) => other && other !== "tab-1") &&
  logicalTab.replace(/^tab-(.*)/, (_, number: string) => t("tab-number", { number }));

interface SessionViewProps {
  id: string;
  revision: number;
  onOpen(id: string): void;
  onClose(): void;
  onDeleted(): void;
}

export function SessionView({ id, revision, onOpen, onClose, onDeleted }: SessionViewProps): JSX.Element {
  const textTargets = useLoaded(() => worker.history.textTargetArguments(), []).value ?? {};
  const loaded = useLoaded(async () => (await worker.history.get(id)) ?? null, [id, revision]);
  const { act, busy, error } = useAction();
  // Not reloaded with the session, so that the owner approves exactly what was shown.
  const [manifest, setManifest] = useState<Manifest>();
  const session = loaded.value;
  const review = () => act(async () => setManifest(await worker.history.manifest(id)));
  const stop = () => act(() => worker.history.stopReplay());
  const remove = () => act(() => worker.history.remove(id).then(onDeleted));
  const isRunning = session?.status === "running";
  const cancel = () => setManifest(undefined);
  if (manifest)
    return <ReplayReview textTargets={textTargets} manifest={manifest} onStart={onOpen} onCancel={cancel} />;
  return (
    <section class="card stack session">
      <Button label={t("all-sessions")} variant="quiet back" onClick={onClose} />
      {session ? (
        <SessionDetails textTargets={textTargets} session={session}>
          <div class="buttons">
            {!isRunning && (
              <Button label={t("replay-button")} variant="primary" disabled={busy} onClick={review} />
            )}
            {isRunning && session.source === "replay" && (
              <Button label={t("stop")} variant="danger" onClick={stop} />
            )}
            <Button label={t("export")} onClick={() => exportSessions([session], `fsb-${id}`)} />
            {(!isRunning || session.source === "mcp") && <Confirm label={t("delete")} onConfirm={remove} />}
          </div>
          <WorkflowOffer sessionId={id} revision={revision} onDrafted={() => location.assign("#maps")} />
          <Failure error={error} />
        </SessionDetails>
      ) : (
        !loaded.error && <p class="muted">{session === null ? t("session-deleted") : t("loading")}</p>
      )}
      <Failure error={loaded.error} />
    </section>
  );
}

type SessionDetailsProps = { session: Session; textTargets: TextTargets; children: ComponentChildren };

function SessionDetails({ session, textTargets, children }: SessionDetailsProps): JSX.Element {
  const { task, status, agent, startTime, endTime, model, usage, result } = session;
  const { steps, droppedSteps, deletedSteps } = session;
  const tabs = steps.map(({ logicalTab }) => logicalTab);
  const isAnswer = session.source !== "replay" && /completed|partial/.test(status);
  const facts = Object.entries({
    [t("agent")]: session.isSynced ? t("agent-in-another-browser", { agent }) : agent,
    [t("started")]: formatTime(startTime),
    [t("took")]: endTime && formatDuration(endTime - startTime),
    [t("sites")]: formatHosts(session, 10),
    [t("model")]: model,
    [t("usage")]: usage && formatUsage(usage),
  }).filter(([, value]) => value);
  return (
    <>
      <header>
        <FocusedHeading>{task}</FocusedHeading>
        <span role="status">
          <Badge {...STATUS_BADGES[status]} />
        </span>
      </header>
      <dl>
        {facts.map(([name, value]) => (
          <div key={name}>
            <dt class="hint">{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {isAnswer && <Markdown text={result} />}
      {result && !isAnswer && (
        <p class={`notice outcome ${STATUS_BADGES[status].tone ?? ""}`} dir="auto">
          {result}
        </p>
      )}
      {children}
      {deletedSteps && <p class="hint">{t("steps-deleted", { count: deletedSteps })}</p>}
      <ol class="session-steps" aria-label={t("steps")}>
        {timelineOf(session).map((item, index) =>
          "tool" in item ? (
            <Step
              textTargets={textTargets}
              key={index}
              {...item}
              notes={[item.reason, tabLabel(item.logicalTab, tabs), item.url !== "about:blank" && item.url]}
              badges={stepBadges(item)}
            />
          ) : (
            <Message key={index} {...item} />
          ),
        )}
      </ol>
      {steps.length === 0 && !deletedSteps && (
        <p class="muted">{status === "running" ? t("no-step-yet") : t("it-took-no-step")}</p>
      )}
      {droppedSteps && <p class="hint">{t("steps-dropped", { count: droppedSteps })}</p>}
    </>
  );
}

interface ReplayReviewProps {
  textTargets: TextTargets;
  manifest: Manifest;
  onStart(id: string): void;
  onCancel(): void;
}

function ReplayReview({ manifest, textTargets, onStart, onCancel }: ReplayReviewProps): JSX.Element {
  const { sessionId, manifestHash, steps, provenance, isRunnable } = manifest;
  const { act, busy, error } = useAction();
  const stopIndex = steps.findIndex(({ replay }) => replay.availability === "needs-input");
  const tabs = steps.map(({ target }) => target.logicalTab);
  const start = () => act(async () => onStart(await worker.history.replay(sessionId, manifestHash)));
  return (
    <section class="card stack session">
      <FocusedHeading>{t("replay-title")}</FocusedHeading>
      <p class="muted">{t("replay-detail")}</p>
      {provenance === "synced" && <p class="notice warn">{t("replay-synced-warning")}</p>}
      <ol class="session-steps" aria-label={t("steps-to-replay")}>
        {steps.map(({ id, index, tool, arguments: args, target, replay, opensTab }) => {
          const isReached = stopIndex < 0 || index <= stopIndex;
          return (
            <Step
              textTargets={textTargets}
              key={id}
              {...{ tool, arguments: args, elements: target.elements }}
              notes={[
                tabLabel(target.logicalTab, tabs),
                opensTab ? t("opens-url", { url: target.url }) : target.origin,
                isReached && REPLAY_BADGES[replay.availability].tone !== "ok" && replay.reason,
              ]}
              badges={[isReached ? REPLAY_BADGES[replay.availability] : { label: t("not-reached") }]}
            />
          );
        })}
      </ol>
      {!isRunnable && <p class="notice warn">{t("replay-empty")}</p>}
      <Failure error={error} />
      <div class="buttons">
        <Button
          label={t("approve-and-replay")}
          variant="primary"
          disabled={busy || !isRunnable}
          onClick={start}
        />
        <Button label={t("cancel")} onClick={onCancel} />
        <span class="hint">{rich("manifest-hash", { hash: <code>{manifestHash.slice(0, 12)}</code> })}</span>
      </div>
    </section>
  );
}
