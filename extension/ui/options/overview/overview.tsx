// The Overview section: a setup checklist, model usage, and the diagnostics export.
import "./overview.css";
import type { ComponentChildren, JSX } from "preact";
import { Button } from "../../../../web/ui/button";
import { Failure, Row, saveFile } from "../../../../web/ui/components";
import { Icon } from "../../../../web/ui/icon";
import { useAction, useLoaded } from "../../../../web/ui/use-async";
import type { Status } from "../../../shared/status";
import { Card } from "../../components/layout";
import { PanelButton } from "../../components/navigation";
import { worker } from "../../components/worker-client";
import { collectDiagnostics } from "./diagnostics";
import { UsageCard } from "./usage";

type ChecklistStep = [name: string, isDone: boolean, hint: string, action: ComponentChildren];

const linkButton = (href: string, label: string) => (
  <a class="button" href={href}>
    {label}
  </a>
);

const checklistTitle = (name: string, isDone: boolean) => (
  <>
    <span class={isDone ? "checkmark done" : "checkmark"}>{isDone && <Icon name="check" />}</span>
    <span class="visually-hidden">{isDone ? "Done" : "To do"}: </span>
    {name}
  </>
);

function useChecklist({ revision, grants, agents }: Status): { steps?: ChecklistStep[]; error?: string } {
  const { value, error } = useLoaded(
    () => Promise.all([worker.providers.state(), worker.history.list()]),
    [revision],
  );
  if (!value) return { error };
  const [{ isReady }, sessions] = value;
  const localSessions = sessions.filter(({ isSynced }) => !isSynced);
  const usedGrants = grants.filter(({ lastSeenAt }) => lastSeenAt !== null);
  const hasClient =
    agents.isLocalMcpConnected ||
    usedGrants.some(({ scope }) => scope === "agent") ||
    localSessions.some(({ source, entry }) => source === "mcp" || entry === "mcp");
  return {
    steps: [
      [
        "Choose a model",
        isReady,
        "The autopilot uses a provider of your choice, hosted or on this computer.",
        linkButton("#settings", "Open Settings"),
      ],
      [
        "Pair a dashboard",
        usedGrants.some(({ scope }) => scope !== "agent"),
        "Watch this browser from another device, and give it tasks from there.",
        linkButton("popup.html", "Get a code"),
      ],
      [
        "Connect an MCP client",
        hasClient,
        "Run “fsb mcp install --all” for the clients on this computer, or create access from the cloud.",
        linkButton("#agents", "Open Agents"),
      ],
      [
        "Complete a first task",
        localSessions.some(({ source, status }) => source === "autopilot" && status === "completed"),
        "Open a page, then say what you want in the side panel or the popup.",
        <PanelButton key="panel" />,
      ],
    ],
  };
}

const formatProgress = (steps: ChecklistStep[]) =>
  `${steps.filter(([, isDone]) => isDone).length} of ${steps.length} done`;

/** Links to the checklist until every step is done. It shows while loading, so the page does not jump. */
export function ChecklistLink({ status }: { status: Status }): JSX.Element | null {
  const { steps } = useChecklist(status);
  if (steps?.every(([, isDone]) => isDone)) return null;
  return (
    <p class="notice">
      New here? Follow <a href="#overview">the checklist</a>
      {steps && `: ${formatProgress(steps)}`}.
    </p>
  );
}

export function OverviewSection({ status }: { status: Status }): JSX.Element {
  const { steps, error: loadError } = useChecklist(status);
  const { act, busy, error } = useAction();
  const download = async () => saveFile(await collectDiagnostics(status), "fsb-diagnostics.json");
  return (
    <>
      <Card title="Getting started">
        <Failure error={loadError} />
        {!loadError && (
          <p class="muted">
            {steps ? `${formatProgress(steps)}. Skip any that you do not need.` : "Loading…"}
          </p>
        )}
        <ol class="rows checklist">
          {steps?.map(([name, isDone, hint, action]) => (
            <Row key={name} detail={[hint]} title={checklistTitle(name, isDone)}>
              {!isDone && action}
            </Row>
          ))}
        </ol>
      </Card>
      <UsageCard revision={status.revision} />
      <Card title="Diagnostics" error={error}>
        <p class="muted">
          A file to attach to a bug report: versions, limits, the state of connections, and how recent
          sessions ended. It holds no keys, addresses, device names, tasks or page text.
        </p>
        <Button label="Export diagnostics" disabled={busy} onClick={() => act(download)} />
      </Card>
    </>
  );
}
