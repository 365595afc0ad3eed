// Follows where each MCP agent has been since its task began, which decides who may read how it ended.
import * as z from "zod/mini";
import { BLANK_TASK } from "../../../web/relay/protocol/tasks";
import { originOf } from "../../shared/sites";
import type { FinishedCall } from "../dispatch/dispatcher";
import { MAX_ORIGINS } from "../features/history/session";
import { loadStored, type Stored, withDefault } from "../platform/stored";
import type { Tabs } from "../sharing/tabs";
import type { TaskRecord } from "../supervision/task-board";

/** Above the most agents that can be at work. Past it, the task that changed longest ago is forgotten. */
const MAX_OPEN_TASKS = 100;

const OpenTask = z.object({
  callerId: z.string(),
  startedAt: z.number(),
  origins: z.array(z.string()),
  /** It used a tab that is private whatever its site, such as an incognito one. */
  usedPrivateTab: z.boolean(),
});
type OpenTask = z.infer<typeof OpenTask>;

export class AgentTasks {
  static async load(tabs: Tabs): Promise<AgentTasks> {
    return new AgentTasks(
      tabs,
      await loadStored("session", "agentTasks", withDefault(z.array(OpenTask), [])),
    );
  }

  private constructor(
    private readonly tabs: Tabs,
    private readonly open: Stored<OpenTask[]>,
  ) {}

  /** Notes a call. Returns the task if the call ended it, before any privacy rule is applied. */
  record({ caller, tool, result, step }: FinishedCall): TaskRecord | undefined {
    if (caller.runId || caller.kind === "replay") return undefined;
    const before = this.open.peek().find(({ callerId }) => callerId === caller.id);
    const others = this.open.peek().filter((one) => one !== before);
    const visited = [step.url, step.to ?? ""].filter((url) => url.startsWith("http")).map(originOf);
    const isPrivateTab = step.tabId !== undefined && this.tabs.describe(step.tabId)?.kind === "private";
    const task: OpenTask = {
      callerId: caller.id,
      startedAt: before?.startedAt ?? step.at,
      origins: [...new Set([...(before?.origins ?? []), ...visited])].slice(0, MAX_ORIGINS),
      usedPrivateTab: Boolean(before?.usedPrivateTab) || isPrivateTab,
    };
    const status = result.errorCode ? undefined : tool.endsTask;
    if (!status) {
      if (JSON.stringify(task) !== JSON.stringify(before))
        void this.open.save([...others, task].slice(-MAX_OPEN_TASKS));
      return undefined;
    }
    void this.open.save(others);
    const { summary, blocker, reason } = result;
    const texts = status === "failed" ? [reason] : [blocker && `Blocked by: ${blocker}`, summary];
    return {
      ...{ ...BLANK_TASK, id: step.id, status, startedAt: task.startedAt, iteration: 0, maxIterations: 0 },
      isHidden: task.usedPrivateTab,
      result: texts.filter(Boolean).join(" · "),
      finalUrl: "",
      isFromDashboard: false,
      urls: task.origins,
      hasMoreSites: task.origins.length >= MAX_ORIGINS,
    };
  }
}
