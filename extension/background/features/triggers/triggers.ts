// The triggers of all agents, from arming to their end. They outlive the worker, but not the browser.
import { effect, type ReadonlySignal, untracked } from "@preact/signals-core";
import * as z from "zod/mini";
import { sleep } from "../../../../web/util/async";
import { type ErrorCode, hasCode, ToolError } from "../../../shared/errors";
import { redactUrl } from "../../../shared/redact";
import type { Settings } from "../../../shared/settings";
import type { Agents } from "../../dispatch/agents";
import type { TabAccess } from "../../dispatch/tab-access";
import type { WriteQueue } from "../../dispatch/write-queue";
import { scheduleRepeating } from "../../platform/alarms";
import { navigateAndWait } from "../../platform/navigation";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import { advance, edgeAt } from "./conditions";
import { extracted, keyOf, look, pageOf } from "./read-value";
import { isLive, Trigger } from "./record";

export const POLL_ALARM = "trigger-poll";
/** Finished triggers that can still be asked about. The oldest are forgotten. */
const MAX_FINISHED = 64;
/** Polls that are due within this time of one another share a reload. */
const TOGETHER_MS = 5000;
/** A reload that gets no turn among the writes, or does not finish, in this time is left to the next poll. */
const RELOAD_TIMEOUT_MS = 20_000;
/** A reloaded page gets this long to fetch its data, so that a placeholder is not taken for a change. */
const DRAW_MS = 500;
const BLOCKED_CODES: ErrorCode[] = ["SITE_NOT_ALLOWED", "SHARING_STOPPED", "restricted_active_tab"];

interface TriggerDependencies {
  agents: Agents;
  queue: WriteQueue;
  settings: ReadonlySignal<Settings>;
  tabAccess: TabAccess;
}

export class Triggers {
  /** Tabs with a further look already waiting behind the one under way. */
  readonly #waiting = new Set<number>();
  readonly #polling = new Set<number>();

  static async load(deps: TriggerDependencies): Promise<Triggers> {
    return new Triggers(deps, await loadStored("session", "triggers", withDefault(z.array(Trigger), [])));
  }

  private constructor(
    private readonly deps: TriggerDependencies,
    readonly list: Stored<Trigger[]>,
  ) {
    const { agents } = deps;
    agents.isBusy = (id) => this.#live().some(({ caller }) => caller.id === id);
    effect(() => {
      const owners = agents.list.value;
      for (const trigger of this.list.value.filter(isLive)) {
        const owner = owners.find(({ id }) => id === trigger.caller.id);
        if (!owner?.tabs.includes(trigger.tabId))
          untracked(() => this.end(trigger, "stopped", owner ? "tab_closed" : "owner_released"));
      }
    });
    const lookAtAll = () => Promise.all(this.#live().map(({ tabId }) => this.check(tabId)));
    const watchdog = () => Promise.all([lookAtAll(), this.#schedule()]);
    scheduleRepeating("trigger-watchdog", 1, () => this.list.value.some(isLive), watchdog);
    const { onCompleted, onHistoryStateUpdated } = chrome.webNavigation;
    for (const event of [onCompleted, onHistoryStateUpdated])
      event.addListener(({ tabId }) => void this.check(tabId));
    void lookAtAll();
  }

  /** The latest record of a trigger. */
  get(trigger: Pick<Trigger, "caller" | "id">): Trigger | undefined {
    return this.list.value.find((one) => keyOf(one) === keyOf(trigger));
  }

  /** Takes the element's value as the baseline. A condition that already holds fires at once. */
  async arm(draft: Trigger): Promise<void> {
    this.#requireRoom(draft);
    const { value: text, url } = await look(this.deps.tabAccess, draft);
    const value = extracted(draft, text) ?? text;
    this.#requireRoom(draft);
    const others = this.list.peek().filter((one) => keyOf(one) !== keyOf(draft));
    const forgotten = others.filter((one) => !isLive(one)).slice(0, -MAX_FINISHED);
    const trigger = { ...draft, value, edge: edgeAt(value) };
    await this.list.save([...others.filter((one) => !forgotten.includes(one)), trigger]);
    this.#take(trigger, text, url);
    await this.#schedule();
  }

  /** Does nothing to a trigger that has ended. */
  change(trigger: Trigger, change: Partial<Trigger>): void {
    const isIt = (one: Trigger) =>
      isLive(one) && keyOf(one) === keyOf(trigger) && one.armedAt === trigger.armedAt;
    void this.list.save(this.list.peek().map((one) => (isIt(one) ? { ...one, ...change } : one)));
  }

  end(
    trigger: Trigger,
    status: "fired" | "timed_out" | "stopped",
    reason?: string,
    last?: Partial<Trigger>,
  ): void {
    this.change(trigger, { ...last, status, reason, endedAt: Date.now() });
    // Without a frame's id, every frame that has the script hears it.
    chrome.tabs
      .sendMessage(trigger.tabId, { method: "unwatchValue", args: [keyOf(trigger)] })
      .catch(() => undefined);
  }

  expire(): void {
    for (const trigger of this.#live()) if (Date.now() >= trigger.deadline) this.end(trigger, "timed_out");
  }

  /** Reads the values of a tab's triggers, and puts back observers that a reload took. */
  async check(tabId: number): Promise<void> {
    this.expire();
    if (this.#waiting.has(tabId) || this.#polling.has(tabId) || !this.#live(tabId).length) return;
    this.#waiting.add(tabId);
    await navigator.locks.request(`triggers ${tabId}`, async () => {
      this.#waiting.delete(tabId);
      await Promise.all(this.#live(tabId).map((trigger) => this.#read(trigger)));
    });
  }

  /** Answers the alarm, which stands for the earliest poll whatever the clock says. */
  async poll(): Promise<void> {
    this.expire();
    const [now, polled] = [Date.now(), this.#polled()];
    const limit = Math.max(now, Math.min(...polled.map(({ pollAt }) => pollAt))) + TOGETHER_MS;
    const due = polled.filter(({ pollAt }) => pollAt <= limit);
    for (const trigger of due) this.change(trigger, { pollAt: now + trigger.pollMs });
    await this.#schedule();
    await Promise.all(due.map((trigger) => this.#reload(trigger)));
  }

  async #reload(trigger: Trigger): Promise<void> {
    const [{ queue, tabAccess }, { tabId }] = [this.deps, trigger];
    if (this.#polling.has(tabId)) return;
    this.#polling.add(tabId);
    const signal = AbortSignal.timeout(RELOAD_TIMEOUT_MS);
    try {
      const page = await queue.run(signal, async () => {
        const { page } = await pageOf(tabAccess, trigger);
        page.requireNoDialog();
        if (this.#live(tabId).length) await navigateAndWait(tabId, () => chrome.tabs.reload(tabId), signal);
        return page;
      });
      do await sleep(DRAW_MS);
      while (page.session.isFetching(Date.now() - RELOAD_TIMEOUT_MS / 4) && !signal.aborted);
      this.#polling.delete(tabId);
      await this.check(tabId);
    } catch (error) {
      this.#polling.delete(tabId);
      for (const one of this.#live(tabId)) this.#flag(one, error);
    }
  }

  async #read(trigger: Trigger): Promise<void> {
    try {
      const { value, url } = await look(this.deps.tabAccess, trigger);
      this.#take(trigger, value, url);
    } catch (error) {
      this.#flag(trigger, error);
    }
  }

  #flag(trigger: Trigger, error: unknown): void {
    const reason = error instanceof ToolError ? error.code.toLowerCase() : "read_failed";
    this.change(trigger, {
      status: hasCode(error, ...BLOCKED_CODES) ? "blocked" : "needs_attention",
      reason,
    });
  }

  #take(trigger: Trigger, text: string, url: string): void {
    const [value, { id, condition, style, tabId, watch }] = [extracted(trigger, text), trigger];
    if (value === undefined) {
      this.change(trigger, { status: "needs_attention", reason: "parse_error" });
      return;
    }
    const { fires, edge } = advance(condition, trigger.edge, value, style);
    const read = { status: "armed", reason: undefined, value, edge } as const;
    if (!fires) {
      this.change(trigger, read);
      return;
    }
    const event = {
      ...{
        trigger_id: id,
        matched_condition: condition,
        old_value: trigger.edge.reference,
        new_value: value,
      },
      ...{ url: redactUrl(url), timestamp: Date.now(), target_tab_id: tabId, watch },
    };
    const fired = { ...read, event, fireCount: trigger.fireCount + 1 };
    if (trigger.rearms) this.change(trigger, fired);
    else this.end(trigger, "fired", undefined, fired);
  }

  #requireRoom(draft: Trigger): void {
    this.expire();
    const [live, cap] = [this.#live(), this.deps.settings.peek().maxTriggers];
    const next = "Call list_triggers, and stop_trigger on one that you do not need.";
    if (live.some((one) => keyOf(one) === keyOf(draft)))
      throw new ToolError("INVALID_TRIGGER_ID", "A trigger with that id is still armed.", { next });
    if (live.length >= cap)
      throw new ToolError(
        "TRIGGER_CAP_REACHED",
        `${live.length} triggers are armed, and the limit is ${cap}.`,
        {
          cap,
          active: live.length,
          next,
        },
      );
    if (this.#live(draft.tabId).some(({ watch }) => watch !== draft.watch))
      throw new ToolError(
        "TRIGGER_TAB_WATCH_CONFLICT",
        "One tab cannot have both live and polled triggers.",
        {
          next: "Open the page in another tab.",
        },
      );
  }

  async #schedule(): Promise<void> {
    const when = Math.min(...this.#polled().map(({ pollAt }) => pollAt));
    if (Number.isFinite(when)) await chrome.alarms.create(POLL_ALARM, { when });
    else await chrome.alarms.clear(POLL_ALARM);
  }

  #polled(): Trigger[] {
    return this.#live().filter(({ watch }) => watch === "refresh-poll");
  }

  #live(tabId?: number): Trigger[] {
    return this.list.peek().filter((one) => isLive(one) && (tabId ?? one.tabId) === one.tabId);
  }
}
