// The Agents section: connected agents, local and remote MCP access, uploads and limits.
import type { JSX } from "preact";
import { Button } from "../../../../web/ui/button";
import { Row } from "../../../../web/ui/components";
import { formatTime, plural, relativeTime } from "../../../../web/ui/format";
import { useAction, useLoaded } from "../../../../web/ui/use-async";
import type { Settings } from "../../../shared/settings";
import type { AgentStatus, Status } from "../../../shared/status";
import { AgentNotice } from "../../components/agent-notice";
import { Toggle } from "../../components/form";
import { Badge, Card } from "../../components/layout";
import { worker } from "../../components/worker-client";
import { type SettingField, SettingsForm } from "../settings/settings-form";
import { RemoteAccessCard } from "./remote-access";

const MAX_SHOWN_UPLOADS = 50;

const AGENT_KIND_LABELS = {
  local: "On this computer",
  stock: "Through the stock server",
  remote: "From the cloud",
  autopilot: "Autopilot",
  replay: "Replay",
};

const UPLOAD_BADGES = {
  ok: { label: "Uploaded", tone: "ok" },
  blocked: { label: "Blocked", tone: "warn" },
  error: { label: "Failed", tone: "error" },
} as const;

const LIMIT_FIELDS: SettingField[] = [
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

function ConnectedAgentsCard({ agents }: { agents: AgentStatus }): JSX.Element {
  const { act, error } = useAction();
  return (
    <Card title="At work" error={error}>
      <AgentNotice agents={agents} />
      {agents.connected.length === 0 && <p class="muted">No agent is using this browser.</p>}
      <ul class="rows" aria-label="Agents at work">
        {agents.connected.map(({ id, name, kind, tabs, lastAt }) => (
          <Row
            key={id}
            title={name}
            detail={[
              AGENT_KIND_LABELS[kind],
              plural(tabs.length, "tab"),
              `Last call ${relativeTime(lastAt)}`,
            ]}
            below={
              tabs.length > 0 && <p class="hint">Holds {tabs.map((title) => `“${title}”`).join(", ")}</p>
            }
          >
            <Button
              label="Release"
              aria-label={`Release ${name}`}
              title="Frees its tabs for other agents, and leaves them open"
              onClick={() => act(() => worker.agents.release(id))}
            />
          </Row>
        ))}
      </ul>
    </Card>
  );
}

function LocalAccessCard({ status: { settings, agents } }: { status: Status }): JSX.Element {
  const { act, error } = useAction();
  const save = (change: Partial<Settings>) => act(() => worker.settings.save({ ...settings, ...change }));
  return (
    <Card title="On this computer" error={error}>
      <div class="buttons" role="status">
        <span class={agents.isLocalMcpConnected ? "badge ok" : "badge"}>
          {agents.isLocalMcpConnected ? "Connected" : settings.bridge ? "No client is running" : "Off"}
        </span>
        {settings.bridge && !agents.isLocalMcpConnected && (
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
    </Card>
  );
}

function UploadsCard({ revision }: { revision: number }): JSX.Element {
  const { value, error } = useLoaded(() => worker.audit.list(), [revision]);
  const entries = value?.filter(({ slug }) => slug === "upload_file").slice(0, MAX_SHOWN_UPLOADS);
  return (
    <Card title="Uploads" error={error}>
      <p class="muted">
        {entries?.length === 0
          ? "No agent has tried to upload a file."
          : "The latest files that agents tried to give to a site. Their names and paths are not kept."}
      </p>
      <ul class="rows" aria-label="Uploads">
        {entries?.map(({ id, ts, origin, outcome, error }) => (
          <Row key={id} title={origin || "Unknown site"} detail={[formatTime(ts), error]}>
            <Badge {...UPLOAD_BADGES[outcome]} />
          </Row>
        ))}
      </ul>
    </Card>
  );
}

export function AgentsSection({ status }: { status: Status }): JSX.Element {
  return (
    <>
      <ConnectedAgentsCard agents={status.agents} />
      <LocalAccessCard status={status} />
      <RemoteAccessCard status={status} />
      <UploadsCard revision={status.revision} />
      <SettingsForm settings={status.settings} groups={{ Limits: LIMIT_FIELDS }} />
    </>
  );
}
