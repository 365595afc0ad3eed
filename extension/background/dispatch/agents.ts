// The agents at work in this browser, and the tabs that each owns. The list survives a restart of the worker.
import type { ReadonlySignal } from "@preact/signals-core";
import * as z from "zod/mini";
import { CALLER_KINDS, type Caller } from "../../shared/caller";
import { ToolError } from "../../shared/errors";
import type { Settings } from "../../shared/settings";
import { loadStored, type Stored, withDefault } from "../platform/stored";

/** Stock and remote clients never say that they have left. After this long, others may have their place. */
const IDLE_MS = 120_000;
/** `lastAt` is saved no more often than this. */
const SAVE_INTERVAL_MS = 2000;

const Agent = z.object({
  id: z.string(),
  name: z.string(),
  kind: z.enum(CALLER_KINDS),
  tabs: z.array(z.number()),
  selected: z.optional(z.number()),
  lastAt: z.number(),
  /** It has ended its task. It can go on in its tabs unless another agent claims them. */
  isDone: z.boolean(),
});
export type Agent = z.infer<typeof Agent>;

export class Agents {
  /** Each says whether an agent is waiting for something, such as a trigger, and so is not idle. */
  readonly busyChecks = new Set<(id: string) => boolean>();

  static async load(settings: ReadonlySignal<Settings>): Promise<Agents> {
    return new Agents(settings, await loadStored("session", "agents", withDefault(z.array(Agent), [])));
  }

  private constructor(
    private readonly settings: ReadonlySignal<Settings>,
    readonly list: Stored<Agent[]>,
  ) {
    const forget = (tabId: number) => {
      const owner = this.ownerOf(tabId);
      if (owner) this.#update(owner.id, { tabs: owner.tabs.filter((id) => id !== tabId) });
    };
    chrome.tabs.onRemoved.addListener(forget);
    chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId }) => {
      const owner = this.ownerOf(sourceTabId);
      if (owner && !owner.isDone) this.#update(owner.id, { tabs: [...owner.tabs, tabId] });
    });
    // Tabs may have closed while the worker was stopped.
    for (const id of list.peek().flatMap(({ tabs }) => tabs)) chrome.tabs.get(id).catch(() => forget(id));
  }

  get(id: string): Agent | undefined {
    return this.list.peek().find((agent) => agent.id === id);
  }

  ownerOf(tabId: number): Agent | undefined {
    return this.list.peek().find(({ tabs }) => tabs.includes(tabId));
  }

  /** Notes a call by an agent. If a new one exceeds the limit, it replaces an idle one, or is refused. */
  register({ id, name, kind }: Caller): void {
    const known = this.get(id);
    if (known) {
      if (known.isDone || Date.now() - known.lastAt > SAVE_INTERVAL_MS)
        this.#update(id, { lastAt: Date.now(), isDone: false });
      return;
    }
    const [cap, agents] = [this.settings.peek().maxAgents, this.list.peek()];
    const longestIdle = agents.filter((agent) => this.#isIdle(agent)).sort((a, b) => a.lastAt - b.lastAt)[0];
    if (agents.length >= cap && !longestIdle)
      throw new ToolError(
        "AGENT_CAP_REACHED",
        `${agents.length} agents are connected, and the limit is ${cap}.`,
        { cap, active: agents.length },
      );
    const staying = agents.filter((agent) => agents.length < cap || agent !== longestIdle);
    void this.list.save([...staying, { id, name, kind, tabs: [], lastAt: Date.now(), isDone: false }]);
  }

  /** Makes a free tab, or one of its own, the agent's selected tab. */
  claim(id: string, tabId: number): void {
    const owner = this.ownerOf(tabId);
    if (owner && owner.id !== id) {
      if (!this.#isIdle(owner)) throw this.#notOwned(tabId);
      this.#update(owner.id, { tabs: owner.tabs.filter((one) => one !== tabId) });
    }
    this.#update(id, { tabs: [...new Set(this.get(id)?.tabs).add(tabId)], selected: tabId });
  }

  /** Gives the agent's selected or only tab. */
  selectedTab(id: string): number | undefined {
    const { tabs = [], selected } = this.get(id) ?? {};
    return tabs.length === 1 ? tabs[0] : tabs.find((one) => one === selected);
  }

  /** Gives the tab that a call means: `tabId` if the agent owns it, or else its selected or only tab. */
  resolveTab(id: string, tabId?: number): number {
    const { tabs = [] } = this.get(id) ?? {};
    if (tabId !== undefined && !tabs.includes(tabId)) throw this.#notOwned(tabId);
    const chosen = tabId ?? this.selectedTab(id);
    if (chosen !== undefined) return chosen;
    if (tabs.length === 0) throw new ToolError("NO_OWNED_TAB", "This agent has no tab yet.");
    throw new ToolError("AMBIGUOUS_TAB", "This agent has several tabs and has selected none.", {
      tabIds: tabs,
    });
  }

  rename(id: string, name: string): void {
    this.#update(id, { name });
  }

  /** Marks the agent's task as ended, so that others may claim its tabs. */
  finish(id: string): void {
    this.#update(id, { isDone: true });
  }

  /** Removes the agent, which frees its tabs. */
  release(id: string): void {
    if (this.get(id)) void this.list.save(this.list.peek().filter((agent) => agent.id !== id));
  }

  #isIdle({ id, kind, lastAt, isDone }: Agent): boolean {
    const isBusy = [...this.busyChecks].some((check) => check(id));
    return !isBusy && (isDone || (/stock|remote/.test(kind) && Date.now() - lastAt > IDLE_MS));
  }

  #notOwned(requestedTabId: number): ToolError {
    const owner = this.ownerOf(requestedTabId);
    const whose = owner ? `belongs to ${owner.name}` : "is not this agent's";
    // A whole id would let its reader pass for that agent.
    return new ToolError("TAB_NOT_OWNED", `Tab ${requestedTabId} ${whose}.`, {
      requestedTabId,
      ownerAgentId: owner?.id.slice(0, 12) ?? null,
    });
  }

  #update(id: string, change: Partial<Agent>): void {
    void this.list.save(this.list.peek().map((agent) => (agent.id === id ? { ...agent, ...change } : agent)));
  }
}
