// The Overview section: a setup checklist, model usage, and the diagnostics export.
import "./overview.css";
import type { ComponentChildren, JSX } from "preact";
import { Button } from "../../../../web/ui/button";
import { Failure, Row, saveFile } from "../../../../web/ui/components";
import { Icon } from "../../../../web/ui/icon";
import { useAction, useLoaded } from "../../../../web/ui/use-async";
import { rich, t } from "../../../i18n/messages";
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
    <span class="visually-hidden">{isDone ? t("done") : t("to-do")}: </span>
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
      [t("choose-a-model"), isReady, t("checklist-model-hint"), linkButton("#settings", t("open-settings"))],
      [
        t("pair-a-dashboard"),
        usedGrants.some(({ scope }) => scope !== "agent"),
        t("checklist-pair-hint"),
        linkButton("popup.html", t("get-a-code")),
      ],
      [
        t("connect-an-mcp-client"),
        hasClient,
        t("checklist-client-hint"),
        linkButton("#agents", t("open-agents")),
      ],
      [
        t("complete-a-first-task"),
        localSessions.some(({ source, status }) => source === "autopilot" && status === "completed"),
        t("checklist-task-hint"),
        <PanelButton key="panel" />,
      ],
    ],
  };
}

const formatProgress = (steps: ChecklistStep[]) =>
  t("checklist-progress", { done: steps.filter(([, isDone]) => isDone).length, total: steps.length });

/** Links to the checklist until every step is done. It shows while loading, so the page does not jump. */
export function ChecklistLink({ status }: { status: Status }): JSX.Element | null {
  const { steps } = useChecklist(status);
  if (steps?.every(([, isDone]) => isDone)) return null;
  return (
    <p class="notice">
      {rich("new-here", { link: <a href="#overview">{t("the-checklist")}</a> })}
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
      <Card title={t("getting-started")}>
        <Failure error={loadError} />
        {!loadError && (
          <p class="muted">
            {steps ? t("checklist-summary", { progress: formatProgress(steps) }) : t("loading")}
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
      <Card title={t("diagnostics")} error={error}>
        <p class="muted">{t("diagnostics-detail")}</p>
        <Button label={t("export-diagnostics")} disabled={busy} onClick={() => act(download)} />
      </Card>
    </>
  );
}
