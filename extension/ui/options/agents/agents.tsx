// The Agents section of the options page, and the popup's word on agents at work.
import type { JSX } from "preact";
import { formatTime, plural, relativeTime } from "../../../../web/ui/format";
import { Failure, Row, useAction, useLoaded } from "../../../../web/ui/parts";
import type { Settings } from "../../../shared/settings";
import type { AgentStatus, Status } from "../../../shared/status";
import { Card, Toggle } from "../../components/form";
import { useSender, worker } from "../../components/worker-client";
import { type Field, SettingsForm } from "../settings/settings-form";
import { AccessCard } from "./remote-access";

const MAX_SHOWN_UPLOADS = 50;

const KINDS: Record<AgentStatus["live"][number]["kind"], string> = {
  local: "On this computer",
  stock: "Through the stock server",
  remote: "From the cloud",
  autopilot: "Autopilot",
  replay: "Replay",
};

const OUTCOMES = {
  ok: ["ok", "Uploaded"],
  blocked: ["warn", "Blocked"],
  error: ["error", "Failed"],
} as const;

const LIMITS: Field[] = [
  {
    name: "bridgePort",
    label: "Bridge port",
    hint: "The port on this computer where fsb mcp waits for the extension.",
  },
  {
    name: "maxAgents",
    label: "Agents at once",
    hint: "A further agent is turned away until one ends or is released.",
  },
  {
    name: "maxTriggers",
    label: "Triggers at once",
    hint: "A trigger watches a page for an agent, until its condition is met.",
  },
];

/** Shown while an agent is at work or held back. */
export function AgentNotice({
  agents: { working, pause, live },
}: {
  agents: AgentStatus;
}): JSX.Element | null {
  const { act, error } = useAction();
  const isHeld = pause !== null && (pause.byOwner || live.length > 0);
  if (working === null && !isHeld) return null;
  const paused = pause?.byOwner ? "You paused agents." : `${pause?.name} paused agents.`;
  return (
    <div class={pause ? "notice warn stack" : "notice ok stack"} role="status">
      {pause
        ? `${paused} They can read pages, and their actions wait.`
        : `${working} is working in this browser.`}
      <button type="button" class="button" onClick={() => act(() => worker.supervisor.setPaused(!pause))}>
        {pause ? "Resume agents" : "Pause agents"}
      </button>
      <Failure error={error} />
    </div>
  );
}

function LiveCard({ agents }: { agents: AgentStatus }): JSX.Element {
  const { send, error } = useSender();
  return (
    <Card title="At work">
      <AgentNotice agents={agents} />
      {agents.live.length === 0 && <p class="muted">No agent is using this browser.</p>}
      <ul class="rows" aria-label="Agents at work">
        {agents.live.map(({ id, name, kind, tabs, lastAt }) => (
          <Row
            key={id}
            title={name}
            detail={[KINDS[kind], plural(tabs.length, "tab"), `Last call ${relativeTime(lastAt)}`]}
            below={
              tabs.length > 0 && <p class="hint">Holds {tabs.map((title) => `“${title}”`).join(", ")}</p>
            }
          >
            <button
              type="button"
              class="button"
              aria-label={`Release ${name}`}
              title="Frees its tabs for other agents, and leaves them open"
              onClick={() => send({ type: "release-agent", id })}
            >
              Release
            </button>
          </Row>
        ))}
      </ul>
      <Failure error={error} />
    </Card>
  );
}

function LocalCard({ status: { settings, agents } }: { status: Status }): JSX.Element {
  const { send, error } = useSender();
  const save = (change: Partial<Settings>) => send({ type: "save", settings: { ...settings, ...change } });
  return (
    <Card title="On this computer">
      <div class="buttons" role="status">
        <span class={agents.isBridged ? "badge ok" : "badge"}>
          {agents.isBridged ? "Connected" : settings.bridge ? "No client is running" : "Off"}
        </span>
        {settings.bridge && !agents.isBridged && (
          <span class="hint">
            Run <code>fsb mcp install</code> to set one up, or <code>fsb mcp doctor</code> to find a fault.
          </span>
        )}
      </div>
      <Toggle
        label="Let MCP clients on this computer use the browser"
        hint="They connect through fsb mcp, and need no server."
        isOn={settings.bridge}
        onChange={(bridge) => save({ bridge })}
      />
      <Toggle
        label="Tell agents what each action changed"
        hint="It often saves an agent from reading the page again."
        isOn={settings.changeReports}
        onChange={(changeReports) => save({ changeReports })}
      />
      <Failure error={error} />
    </Card>
  );
}

function UploadsCard({ revision }: { revision: number }): JSX.Element {
  const { value, error } = useLoaded(() => worker.audit.list(), [revision]);
  const entries = value?.filter(({ slug }) => slug === "upload_file").slice(0, MAX_SHOWN_UPLOADS);
  return (
    <Card title="Uploads">
      <p class="muted">
        {entries?.length === 0
          ? "No agent has tried to upload a file."
          : "The latest files that agents tried to give to a site. Their names and paths are not kept."}
      </p>
      <ul class="rows" aria-label="Uploads">
        {entries?.map(({ id, ts, origin, outcome, error }) => (
          <Row key={id} title={origin || "Unknown site"} detail={[formatTime(ts), error]}>
            <span class={`badge ${OUTCOMES[outcome][0]}`}>{OUTCOMES[outcome][1]}</span>
          </Row>
        ))}
      </ul>
      <Failure error={error} />
    </Card>
  );
}

export function AgentsSection({ status }: { status: Status }): JSX.Element {
  return (
    <>
      <LiveCard agents={status.agents} />
      <LocalCard status={status} />
      <AccessCard status={status} />
      <UploadsCard revision={status.revision} />
      <SettingsForm settings={status.settings} sections={{ Limits: LIMITS }} />
    </>
  );
}
