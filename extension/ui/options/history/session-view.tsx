// One session on the options page: what it did, and the manifest that the owner approves for a replay.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { formatCost } from "../../../../web/tasks/format-usage";
import { Markdown } from "../../../../web/tasks/markdown";
import { formatDuration, formatTime } from "../../../../web/ui/format";
import { Confirm, Failure, saveFile, useAction, useLoaded } from "../../../../web/ui/parts";
import { argumentsInWords, SYNCED_WARNING } from "../../../background/features/history/describe-step";
import type { Manifest, ManifestStep } from "../../../background/features/history/manifest";
import { outcomeOf, type Session, type SessionStep } from "../../../background/features/history/session";
import { worker } from "../../components/worker-client";

type Badge = [label: string, tone: string];

const STATUSES: Record<Session["status"], Badge> = {
  running: ["Running", ""],
  completed: ["Completed", "ok"],
  partial: ["Partly done", "warn"],
  failed: ["Failed", "error"],
  stopped: ["Stopped", "warn"],
  interrupted: ["Interrupted", "warn"],
  idle: ["Went quiet", ""],
};
const PLANS: Record<ManifestStep["replay"]["availability"], Badge> = {
  ready: ["Runs", "ok"],
  "approval-once": ["Runs", "ok"],
  "approval-per-step": ["Asks first", "warn"],
  "needs-input": ["Stops here", "error"],
  unsupported: ["Left out", ""],
};

const badge = ([label, tone]: Badge) => <span class={`badge ${tone}`}>{label}</span>;
export const StatusBadge = ({ status }: Pick<Session, "status">): JSX.Element => badge(STATUSES[status]);

export function hostsOf({ origins }: Pick<Session, "origins">, most = 2): string {
  const hosts = origins.map((origin) => origin.replace(/^https?:\/\//, ""));
  return hosts.slice(0, most).join(", ") + (hosts.length > most ? ` and ${hosts.length - most} more` : "");
}

export const exportSessions = (sessions: Session[], name: string): void =>
  saveFile({ kind: "fsb-history", version: 1, sessions }, `${name}.json`);

function costOf({ costUsd, inputTokens, outputTokens }: NonNullable<Session["usage"]>): string {
  const cost = costUsd === null ? "price unknown" : formatCost(costUsd);
  return `${inputTokens.toLocaleString()} tokens in, ${outputTokens.toLocaleString()} out, ${cost}`;
}

/** It takes the focus, since the control that led to it is gone. */
function Heading({ children }: { children: ComponentChildren }): JSX.Element {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => heading.current?.focus(), []);
  return (
    <h2 ref={heading} tabIndex={-1} dir="auto">
      {children}
    </h2>
  );
}

interface StepProps extends Pick<SessionStep, "tool" | "arguments" | "elements"> {
  notes: (string | false)[];
  mark: Badge | false;
}

function Step({ tool, arguments: args, elements, notes, mark }: StepProps): JSX.Element {
  return (
    <li>
      <div>
        <code>{tool}</code> <span dir="auto">{argumentsInWords(tool, args, elements)}</span>
        <p class="hint">{notes.filter(Boolean).join(" · ")}</p>
      </div>
      {mark && badge(mark)}
    </li>
  );
}

const tabOf = (logicalTab: string, all: string[]) =>
  all.some((other) => other && other !== "tab-1") && logicalTab.replace("tab-", "Tab ");

interface ViewProps {
  id: string;
  revision: number;
  onOpen(id: string): void;
  onClose(): void;
}

export function SessionView({ id, revision, onOpen, onClose }: ViewProps): JSX.Element {
  const loaded = useLoaded(async () => (await worker.history.get(id)) ?? null, [id, revision]);
  const { act, busy, error } = useAction();
  // Held as it was shown, so that what is approved is what was read.
  const [manifest, setManifest] = useState<Manifest>();
  const session = loaded.value;
  if (manifest)
    return <Review manifest={manifest} onStart={onOpen} onCancel={() => setManifest(undefined)} />;
  return (
    <section class="card stack session">
      <button type="button" class="button quiet back" onClick={onClose}>
        ← All sessions
      </button>
      {session ? (
        <Details session={session}>
          <div class="buttons">
            {session.status !== "running" && (
              <button
                type="button"
                class="button primary"
                disabled={busy}
                onClick={() => act(async () => setManifest(await worker.history.manifest(id)))}
              >
                Replay…
              </button>
            )}
            {session.status === "running" && session.source === "replay" && (
              <button
                type="button"
                class="button danger"
                onClick={() => act(() => worker.history.stopReplay())}
              >
                Stop
              </button>
            )}
            <button type="button" class="button" onClick={() => exportSessions([session], `fsb-${id}`)}>
              Export
            </button>
            {session.status !== "running" && (
              <Confirm label="Delete" onConfirm={() => act(() => worker.history.remove(id).then(onClose))} />
            )}
          </div>
          <Failure error={error} />
        </Details>
      ) : (
        !loaded.error && (
          <p class="muted">{session === null ? "This session has been deleted." : "Loading…"}</p>
        )
      )}
      <Failure error={loaded.error} />
    </section>
  );
}

function Details({ session, children }: { session: Session; children: ComponentChildren }): JSX.Element {
  const { task, status, agent, startTime, endTime, model, usage, result, steps, droppedSteps } = session;
  const tabs = steps.map(({ logicalTab }) => logicalTab);
  const isAnswer = session.source !== "replay" && /completed|partial/.test(status);
  const facts = Object.entries({
    Agent: `${agent}${session.isSynced ? ", in another browser" : ""}`,
    Started: formatTime(startTime),
    Took: endTime && formatDuration(endTime - startTime),
    Sites: hostsOf(session, 10),
    Model: model,
    Usage: usage && costOf(usage),
  }).filter(([, value]) => value);
  return (
    <>
      <header>
        <Heading>{task}</Heading>
        <span role="status">
          <StatusBadge status={status} />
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
        <p class={`notice outcome ${STATUSES[status][1]}`} dir="auto">
          {result}
        </p>
      )}
      {children}
      <ol class="session-steps" aria-label="Steps">
        {steps.map((step, index) => (
          <Step
            key={index}
            {...step}
            notes={[step.reason, tabOf(step.logicalTab, tabs), step.url !== "about:blank" && step.url]}
            mark={outcomeOf(step) !== "done" && [outcomeOf(step), step.success ? "" : "error"]}
          />
        ))}
      </ol>
      {steps.length === 0 && (
        <p class="muted">{status === "running" ? "No step yet." : "It took no step."}</p>
      )}
      {droppedSteps && <p class="hint">The session was full, so {droppedSteps} more were not kept.</p>}
    </>
  );
}

interface ReviewProps {
  manifest: Manifest;
  onStart(id: string): void;
  onCancel(): void;
}

function Review({ manifest, onStart, onCancel }: ReviewProps): JSX.Element {
  const { sessionId, manifestHash, steps, provenance, isRunnable } = manifest;
  const { act, busy, error } = useAction();
  const end = steps.findIndex(({ replay }) => replay.availability === "needs-input");
  const tabs = steps.map(({ target }) => target.logicalTab);
  return (
    <section class="card stack session">
      <Heading>Replay these steps?</Heading>
      <p class="muted">
        They run in new tabs, with your logins and without a model. Whatever they paid, sent or deleted is
        done again. The replay stops if it is not sure of an element.
      </p>
      {provenance === "synced" && <p class="notice warn">{SYNCED_WARNING}</p>}
      <ol class="session-steps" aria-label="Steps to replay">
        {steps.map(({ id, index, tool, arguments: args, target, replay, opensTab }) => {
          const isReached = end < 0 || index <= end;
          return (
            <Step
              key={id}
              {...{ tool, arguments: args, elements: target.elements }}
              notes={[
                tabOf(target.logicalTab, tabs),
                opensTab ? `Opens ${target.url}` : target.origin,
                isReached && PLANS[replay.availability][1] !== "ok" && replay.reason,
              ]}
              mark={isReached ? PLANS[replay.availability] : ["Not reached", ""]}
            />
          );
        })}
      </ol>
      {!isRunnable && <p class="notice warn">This session has no step that can be replayed.</p>}
      <Failure error={error} />
      <div class="buttons">
        <button
          type="button"
          class="button primary"
          disabled={busy || !isRunnable}
          onClick={() => act(async () => onStart(await worker.history.replay(sessionId, manifestHash)))}
        >
          Approve and replay
        </button>
        <button type="button" class="button" onClick={onCancel}>
          Cancel
        </button>
        <span class="hint">
          Manifest <code>{manifestHash.slice(0, 12)}</code>
        </span>
      </div>
    </section>
  );
}
