// The History section: a searchable list of sessions, and the log.
import "./history.css";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { dateLocale } from "../../../../web/i18n/language";
import { Button } from "../../../../web/ui/button";
import { Confirm, Row } from "../../../../web/ui/components";
import { relativeTime } from "../../../../web/ui/format";
import { useAction, useLoaded } from "../../../../web/ui/use-async";
import { MAX_LOGS, MAX_SESSIONS, type SessionSummary } from "../../../background/features/history/session";
import { t } from "../../../i18n/messages";
import type { Status } from "../../../shared/status";
import { inputProps } from "../../components/form";
import { Badge, Card } from "../../components/layout";
import { worker } from "../../components/worker-client";
import { exportSessions, formatHosts, SessionView, STATUS_BADGES } from "./session-view";

const INITIAL_ROWS = 10;
const LOG_TIME_FORMAT = new Intl.DateTimeFormat(dateLocale, { dateStyle: "short", timeStyle: "medium" });
const normalize = (text: string): string => text.normalize("NFKC").toLowerCase();

export function HistorySection({ status: { revision } }: { status: Status }): JSX.Element {
  const [{ id, isOpen }, setSelection] = useState({ id: "", isOpen: false });
  const open = (id: string) => setSelection({ id, isOpen: true });
  const close = () => setSelection({ id, isOpen: false });
  return isOpen ? (
    <SessionView key={id} id={id} revision={revision} onOpen={open} onClose={close} />
  ) : (
    <>
      <SessionsCard revision={revision} lastOpenedId={id} onOpen={open} />
      <LogCard revision={revision} />
    </>
  );
}

function SessionRow({ session, onOpen }: { session: SessionSummary; onOpen(): void }): JSX.Element {
  const { id, task, agent, startTime, stepCount, isSynced, status } = session;
  const title = (
    <button type="button" class="session-link" id={id} onClick={onOpen}>
      {task.slice(0, 200)}
    </button>
  );
  const detail = [
    agent,
    relativeTime(startTime),
    t("count-steps", { count: stepCount }),
    formatHosts(session),
  ];
  return (
    <Row title={title} detail={[...detail, isSynced && t("from-another-browser")]}>
      <Badge {...STATUS_BADGES[status]} />
    </Row>
  );
}

interface SessionsCardProps {
  revision: number;
  /** The session that was open before, which gets the focus back. */
  lastOpenedId: string;
  onOpen(id: string): void;
}

function SessionsCard({ revision, lastOpenedId, onOpen }: SessionsCardProps): JSX.Element {
  const { value: sessions, error: loadError } = useLoaded(() => worker.history.list(), [revision]);
  const { act, busy, error } = useAction();
  const [query, setQuery] = useState("");
  const [showsAll, setShowsAll] = useState(false);
  useEffect(() => document.getElementById(lastOpenedId)?.focus(), [sessions === undefined]);
  const words = normalize(query).split(/\s+/);
  const matchesQuery = ({ task, agent, status, result, origins }: SessionSummary) =>
    words.every((word) => normalize([task, agent, status, result, ...origins].join(" ")).includes(word));
  const matches = sessions?.filter(matchesQuery) ?? [];
  const shown = showsAll ? matches : matches.slice(0, INITIAL_ROWS);
  const exportAll = async () => exportSessions(await worker.history.all(), "fsb-history");
  return (
    <Card title={t("sessions")} error={error ?? loadError}>
      {sessions?.length ? (
        <>
          <div class="history-bar">
            <input
              {...inputProps(query, setQuery)}
              type="search"
              aria-label={t("search-sessions")}
              placeholder={t("sessions-placeholder")}
            />
            <Button label={t("export-all")} disabled={busy} onClick={() => act(exportAll)} />
            <Confirm label={t("delete-all")} onConfirm={() => act(() => worker.history.clear())} />
          </div>
          <ul class="rows sessions" aria-label={t("sessions")}>
            {shown.map((session) => (
              <SessionRow key={session.id} session={session} onOpen={() => onOpen(session.id)} />
            ))}
          </ul>
          {matches.length === 0 && <p class="muted">{t("sessions-no-match", { query: query.trim() })}</p>}
          {shown.length < matches.length && (
            <Button label={t("show-all", { count: matches.length })} onClick={() => setShowsAll(true)} />
          )}
        </>
      ) : (
        !loadError && <p class="muted">{sessions ? t("sessions-empty") : t("loading")}</p>
      )}
      <p class="hint">{t("sessions-kept", { max: MAX_SESSIONS })}</p>
    </Card>
  );
}

function LogCard({ revision }: { revision: number }): JSX.Element | null {
  const { value = [], error } = useLoaded(() => worker.history.logs({ count: MAX_LOGS }), [revision]);
  const [onlyProblems, setOnlyProblems] = useState(false);
  if (value.length === 0 && !error) return null;
  const lines = value.filter(({ level }) => !onlyProblems || level !== "info").reverse();
  return (
    <Card title={t("log")} error={error}>
      <label class="field check">
        <input type="checkbox" checked={onlyProblems} onChange={() => setOnlyProblems(!onlyProblems)} />
        <span>{t("only-warnings-and-errors")}</span>
      </label>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <ol class="log" aria-label={t("log")} tabIndex={0}>
        {lines.map(({ timestamp, level, message }, index) => (
          <li key={index} class={level}>
            <time>{LOG_TIME_FORMAT.format(timestamp)}</time>
            <b>{level}</b>
            <span dir="auto">{message}</span>
          </li>
        ))}
        {lines.length === 0 && <li>{t("log-no-problems", { count: value.length })}</li>}
      </ol>
    </Card>
  );
}
