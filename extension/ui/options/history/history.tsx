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

const LIST_HASH = "#history";

/** The open session's id is in the address, as `#history/<id>`, so that the browser's Back returns to the list. */
const idInAddress = (): string => new URLSearchParams(location.hash.replace("/", "=")).get(LIST_HASH) ?? "";
const hashOf = (id: string): string => `${LIST_HASH}/${encodeURIComponent(id)}`;

/** How the list was left, so that it is the same on return. */
interface ListState {
  query: string;
  showsAll: boolean;
  /** The session that was opened from it, which gets the focus back. */
  lastOpenedId: string;
}

export function HistorySection({ status: { revision } }: { status: Status }): JSX.Element {
  const [id, setId] = useState(idInAddress);
  const [list, setList] = useState<ListState>({ query: "", showsAll: false, lastOpenedId: "" });
  useEffect(() => {
    const update = () => setId(idInAddress());
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  const change = (part: Partial<ListState>) => setList({ ...list, ...part });
  const open = (id: string) => {
    change({ lastOpenedId: id });
    location.hash = hashOf(id);
  };
  // A replay's session takes the place of the one that it repeats, so the list stays one step back.
  const replace = (id: string) => location.replace(hashOf(id));
  const close = () => location.replace(LIST_HASH);
  const showRest = () => {
    change({ query: "" });
    close();
  };
  return id ? (
    <SessionView key={id} id={id} revision={revision} onOpen={replace} onClose={close} onDeleted={showRest} />
  ) : (
    <>
      <SessionsCard revision={revision} list={list} onChange={change} onOpen={open} />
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
  list: ListState;
  onChange(part: Partial<ListState>): void;
  onOpen(id: string): void;
}

function SessionsCard({ revision, list, onChange, onOpen }: SessionsCardProps): JSX.Element {
  const { value: sessions, error: loadError } = useLoaded(() => worker.history.list(), [revision]);
  const { act, busy, error } = useAction();
  const { query, showsAll, lastOpenedId } = list;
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
              {...inputProps(query, (query) => onChange({ query }))}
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
            <Button
              label={t("show-all", { count: matches.length })}
              onClick={() => onChange({ showsAll: true })}
            />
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
