// The options page's Overview: what is left to set up, what models have used, and diagnostics.
import "./overview.css";
import type { ComponentChildren, JSX } from "preact";
import { Icon } from "../../../../web/ui/icon";
import { Failure, Row, saveFile, useAction, useLoaded } from "../../../../web/ui/parts";
import type { Status } from "../../../shared/status";
import { Card } from "../../components/form";
import { worker } from "../../components/worker-client";
import { PanelButton } from "../../panel/panel";
import { diagnose } from "./diagnostics";
import { UsageCard } from "./usage";

type Step = [name: string, isDone: boolean, hint: string, action: ComponentChildren];

const link = (href: string, label: string) => (
  <a class="button" href={href}>
    {label}
  </a>
);

function useSteps({ revision, grants, agents }: Status): { steps?: Step[]; error?: string } {
  const { value, error } = useLoaded(
    () => Promise.all([worker.providers.state(), worker.history.list()]),
    [revision],
  );
  if (!value) return { error };
  const [{ isReady }, sessions] = value;
  const own = sessions.filter(({ isSynced }) => !isSynced);
  const used = grants.filter(({ lastSeenAt }) => lastSeenAt !== null);
  const hasClient =
    agents.isBridged ||
    used.some(({ scope }) => scope === "agent") ||
    own.some(({ source, entry }) => source === "mcp" || entry === "mcp");
  return {
    steps: [
      [
        "Choose a model",
        isReady,
        "The autopilot uses a provider of your choice, hosted or on this computer.",
        link("#settings", "Open Settings"),
      ],
      [
        "Pair a dashboard",
        used.some(({ scope }) => scope !== "agent"),
        "Watch this browser from another device, and give it tasks from there.",
        link("popup.html", "Get a code"),
      ],
      [
        "Connect an MCP client",
        hasClient,
        "Run “fsb mcp install --all” for the clients on this computer, or create access from the cloud.",
        link("#agents", "Open Agents"),
      ],
      [
        "Complete a first task",
        own.some(({ source, status }) => source === "autopilot" && status === "completed"),
        "Open a page, then say what you want in the side panel or the popup.",
        <PanelButton key="panel" />,
      ],
    ],
  };
}

const progressOf = (steps: Step[]) =>
  `${steps.filter(([, isDone]) => isDone).length} of ${steps.length} done`;

/** Leads a new user from the page's first section to the checklist. It holds its place while loading. */
export function ChecklistLink({ status }: { status: Status }): JSX.Element | null {
  const { steps } = useSteps(status);
  if (steps?.every(([, isDone]) => isDone)) return null;
  return (
    <p class="notice">
      New here? Follow <a href="#overview">the checklist</a>
      {steps && `: ${progressOf(steps)}`}.
    </p>
  );
}

export function OverviewSection({ status }: { status: Status }): JSX.Element {
  const { steps, error: unread } = useSteps(status);
  const { act, busy, error } = useAction();
  const download = async () => saveFile(await diagnose(status), "fsb-diagnostics.json");
  return (
    <>
      <Card title="Getting started">
        <Failure error={unread} />
        {!unread && (
          <p class="muted">{steps ? `${progressOf(steps)}. Skip any that you do not need.` : "Loading…"}</p>
        )}
        <ol class="rows checklist">
          {steps?.map(([name, isDone, hint, action]) => (
            <Row
              key={name}
              detail={[hint]}
              title={
                <>
                  <span class={isDone ? "mark done" : "mark"}>{isDone && <Icon name="check" />}</span>
                  <span class="visually-hidden">{isDone ? "Done" : "To do"}: </span>
                  {name}
                </>
              }
            >
              {!isDone && action}
            </Row>
          ))}
        </ol>
      </Card>
      <UsageCard revision={status.revision} />
      <Card title="Diagnostics">
        <p class="muted">
          A file to attach to a bug report: versions, limits, the state of connections, and how recent
          sessions ended. It holds no keys, addresses, device names, tasks or page text.
        </p>
        <button type="button" class="button" disabled={busy} onClick={() => act(download)}>
          Export diagnostics
        </button>
        <Failure error={error} />
      </Card>
    </>
  );
}
