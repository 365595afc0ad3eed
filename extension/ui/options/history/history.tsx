// The History section of the options page: the list of sessions, and the log.
import "./history.css";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { plural, relativeTime } from "../../../../web/ui/format";
import { Confirm, Failure, Row, useAction, useLoaded } from "../../../../web/ui/parts";
import { MAX_LOGS, MAX_SESSIONS, type Summary } from "../../../background/features/history/session";
import type { Status } from "../../../shared/status";
import { Card } from "../../components/form";
import { worker } from "../../components/worker-client";
import { exportSessions, hostsOf, SessionView, StatusBadge } from "./session-view";

const FIRST_SHOWN = 10;
const CLOCK = new Intl.DateTimeFormat(undefined, { dateStyle: "short", timeStyle: "medium" });
const fold = (text: string): string => text.normalize("NFKC").toLowerCase();

export function HistorySection({ status: { revision } }: { status: Status }): JSX.Element {
  const [{ id, isOpen }, setChosen] = useState({ id: "", isOpen: false });
  const open = (id: string) => setChosen({ id, isOpen: true });
  const close = () => setChosen({ id, isOpen: false });
  return isOpen ? (
    <SessionView key={id} id={id} revision={revision} onOpen={open} onClose={close} />
  ) : (
    <>
      <Sessions revision={revision} last={id} onOpen={open} />
      <Logs revision={revision} />
    </>
  );
}

interface SessionsProps {
  revision: number;
  /** The session that was open before, which gets the focus back. */
  last: string;
  onOpen(id: string): void;
}

function Sessions({ revision, last, onOpen }: SessionsProps): JSX.Element {
  const { value: all, error: unread } = useLoaded(() => worker.history.list(), [revision]);
  const { act, busy, error } = useAction();
  const [query, setQuery] = useState("");
  const [showsAll, setShowsAll] = useState(false);
  useEffect(() => document.getElementById(last)?.focus(), [all === undefined]);
  const words = fold(query).split(/\s+/);
  const isFound = ({ task, agent, status, result, origins }: Summary) =>
    words.every((word) => fold([task, agent, status, result, ...origins].join(" ")).includes(word));
  const found = all?.filter(isFound) ?? [];
  const shown = showsAll ? found : found.slice(0, FIRST_SHOWN);
  return (
    <Card title="Sessions">
      {all?.length ? (
        <>
          <div class="history-bar">
            <input
              class="input"
              type="search"
              aria-label="Search sessions"
              placeholder="Search by task, site or agent"
              value={query}
              onInput={({ currentTarget }) => setQuery(currentTarget.value)}
            />
            <button
              type="button"
              class="button"
              disabled={busy}
              onClick={() => act(async () => exportSessions(await worker.history.all(), "fsb-history"))}
            >
              Export all
            </button>
            <Confirm label="Delete all" onConfirm={() => act(() => worker.history.clear())} />
          </div>
          <ul class="rows sessions" aria-label="Sessions">
            {shown.map((session) => (
              <Row
                key={session.id}
                title={
                  <button
                    type="button"
                    class="session-link"
                    id={session.id}
                    onClick={() => onOpen(session.id)}
                  >
                    {session.task.slice(0, 200)}
                  </button>
                }
                detail={[
                  session.agent,
                  relativeTime(session.startTime),
                  plural(session.stepCount, "step"),
                  hostsOf(session),
                  session.isSynced && "from another browser",
                ]}
              >
                <StatusBadge status={session.status} />
              </Row>
            ))}
          </ul>
          {found.length === 0 && <p class="muted">No session matches “{query.trim()}”.</p>}
          {shown.length < found.length && (
            <button type="button" class="button" onClick={() => setShowsAll(true)}>
              Show all {found.length}
            </button>
          )}
        </>
      ) : (
        !unread && (
          <p class="muted">
            {all ? "No sessions yet. Give the autopilot a task, or connect an MCP client." : "Loading…"}
          </p>
        )
      )}
      <p class="hint">
        The last {MAX_SESSIONS} are kept, without the passwords and card numbers that were typed.
      </p>
      <Failure error={error ?? unread} />
    </Card>
  );
}

function Logs({ revision }: { revision: number }): JSX.Element | null {
  const { value = [], error } = useLoaded(() => worker.history.logs({ count: MAX_LOGS }), [revision]);
  const [onlyProblems, setOnlyProblems] = useState(false);
  if (value.length === 0 && !error) return null;
  const lines = value.filter(({ level }) => !onlyProblems || level !== "info").reverse();
  return (
    <Card title="Log">
      <label class="field check">
        <input type="checkbox" checked={onlyProblems} onChange={() => setOnlyProblems(!onlyProblems)} />
        <span>Only warnings and errors</span>
      </label>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <ol class="log" aria-label="Log" tabIndex={0}>
        {lines.map(({ timestamp, level, message }, index) => (
          <li key={index} class={level}>
            <time>{CLOCK.format(timestamp)}</time>
            <b>{level}</b>
            <span dir="auto">{message}</span>
          </li>
        ))}
        {lines.length === 0 && <li>None in the last {plural(value.length, "line")}.</li>}
      </ol>
      <Failure error={error} />
    </Card>
  );
}
