// The Agents section: connected agents, local and remote MCP access, uploads and limits.
import "./agents.css";
import type { JSX } from "preact";
import { Button } from "../../../../web/ui/button";
import { Row } from "../../../../web/ui/components";
import { formatTime, relativeTime } from "../../../../web/ui/format";
import { useAction, useLoaded } from "../../../../web/ui/use-async";
import { rich, t } from "../../../i18n/messages";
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
  local: t("on-this-computer"),
  stock: t("through-the-stock-server"),
  remote: t("from-the-cloud"),
  autopilot: t("autopilot"),
  replay: t("replay"),
};

const UPLOAD_BADGES = {
  ok: { label: t("uploaded"), tone: "ok" },
  blocked: { label: t("blocked"), tone: "warn" },
  error: { label: t("failed"), tone: "error" },
} as const;

const LIMIT_FIELDS: SettingField[] = [
  {
    name: "bridgePort",
    label: t("bridge-port"),
    hint: t("bridge-port-hint"),
  },
  {
    name: "maxAgents",
    label: t("agents-at-once"),
    hint: t("agents-at-once-hint"),
  },
  {
    name: "maxTriggers",
    label: t("triggers-at-once"),
    hint: t("triggers-at-once-hint"),
  },
];

function ConnectedAgentsCard({ agents }: { agents: AgentStatus }): JSX.Element {
  const { act, error } = useAction();
  return (
    <Card title={t("at-work")} error={error}>
      <AgentNotice agents={agents} />
      {agents.connected.length === 0 && agents.workingName === null && (
        <p class="muted">{t("agents-empty")}</p>
      )}
      <ul class="rows" aria-label={t("agents-at-work")}>
        {agents.connected.map(({ id, name, kind, tabs, lastAt }) => (
          <Row
            key={id}
            title={name}
            detail={[
              AGENT_KIND_LABELS[kind],
              t("count-tabs", { count: tabs.length }),
              t("last-call-time", { time: relativeTime(lastAt) }),
            ]}
            below={
              tabs.length > 0 && (
                <p class="hint">{t("agent-holds", { tabs: tabs.map((title) => `“${title}”`).join(", ") })}</p>
              )
            }
          >
            <Button
              label={t("release")}
              aria-label={t("release-name", { name })}
              title={t("release-agent-hint")}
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
    <Card title={t("on-this-computer")} error={error}>
      <div class="buttons" role="status">
        <span class={agents.isLocalMcpConnected ? "badge ok" : "badge"}>
          {agents.isLocalMcpConnected
            ? t("connected")
            : settings.bridge
              ? t("no-client-is-running")
              : t("off")}
        </span>
        {settings.bridge && !agents.isLocalMcpConnected && (
          <span class="hint">
            {rich("local-client-hint", {
              install: <code>fsb mcp install</code>,
              doctor: <code>fsb mcp doctor</code>,
            })}
          </span>
        )}
      </div>
      <Toggle
        label={t("bridge-toggle")}
        hint={t("bridge-toggle-hint")}
        isOn={settings.bridge}
        onChange={(bridge) => save({ bridge })}
      />
      <Toggle
        label={t("change-reports-toggle")}
        hint={t("change-reports-hint")}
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
    <Card title={t("uploads")} error={error}>
      <p class="muted">{entries?.length === 0 ? t("uploads-empty") : t("uploads-detail")}</p>
      <ul class="rows" aria-label={t("uploads")}>
        {entries?.map(({ id, ts, origin, outcome, error }) => (
          <Row key={id} title={origin || t("unknown-site")} detail={[formatTime(ts), error]}>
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
      <SettingsForm settings={status.settings} groups={{ [t("limits")]: LIMIT_FIELDS }} />
    </>
  );
}
