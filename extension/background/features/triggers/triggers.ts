// Runs the triggers of all agents, from arming to their end. They outlive the worker, but not the browser.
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
import { applyValue, initialState } from "./conditions";
import { extractValue, openTriggerTab, readValue, triggerKey } from "./read-value";
import { isActive, Trigger } from "./record";

export const POLL_ALARM = "trigger-poll";
/** Finished triggers that can still be asked about. The oldest are forgotten. */
const MAX_FINISHED = 64;
/** Polls that are due within this time of one another share a reload. */
const POLL_BATCH_MS = 5000;
/** A reload that gets no turn among the writes, or does not finish, in this time is left to the next poll. */
const RELOAD_TIMEOUT_MS = 20_000;
/** A reloaded page gets this long to fetch its data, so that a placeholder is not taken for a change. */
const RENDER_WAIT_MS = 500;
const BLOCKED_CODES: ErrorCode[] = ["SITE_NOT_ALLOWED", "SHARING_STOPPED", "restricted_active_tab"];

interface TriggerDependencies {
  agents: Agents;
  queue: WriteQueue;
  settings: ReadonlySignal<Settings>;
  tabAccess: TabAccess;
}

export class Triggers {
  /** Tabs with a further check already waiting behind the one under way. */
  readonly #queuedChecks = new Set<number>();
  readonly #polling = new Set<number>();

  static async load(deps: TriggerDependencies): Promise<Triggers> {
    return new Triggers(deps, await loadStored("session", "triggers", withDefault(z.array(Trigger), [])));
  }

  private constructor(
    private readonly deps: TriggerDependencies,
    readonly list: Stored<Trigger[]>,
  ) {
    const { agents } = deps;
    agents.busyChecks.add((id) => this.#active().some(({ caller }) => caller.id === id));
    effect(() => {
      const owners = agents.list.value;
      for (const trigger of this.list.value.filter(isActive)) {
        const owner = owners.find(({ id }) => id === trigger.caller.id);
        if (!owner?.tabs.includes(trigger.tabId))
          untracked(() => this.end(trigger, "stopped", { reason: owner ? "tab_closed" : "owner_released" }));
      }
    });
    const checkAll = () => Promise.all(this.#active().map(({ tabId }) => this.check(tabId)));
    const watchdog = () => Promise.all([checkAll(), this.#schedulePoll()]);
    scheduleRepeating("trigger-watchdog", 1, () => this.list.value.some(isActive), watchdog);
    const { onCompleted, onHistoryStateUpdated } = chrome.webNavigation;
    for (const event of [onCompleted, onHistoryStateUpdated])
      event.addListener(({ tabId }) => void this.check(tabId));
    void checkAll();
  }

  /** Returns the latest record of a trigger. */
  get(trigger: Pick<Trigger, "caller" | "id">): Trigger | undefined {
    return this.list.value.find((other) => triggerKey(other) === triggerKey(trigger));
  }

  /** Starts a trigger, with the element's value as its baseline. A condition that holds fires at once. */
  async arm(draft: Trigger): Promise<void> {
    this.#requireCanArm(draft);
    const { value: text, url } = await readValue(this.deps.tabAccess, draft);
    const value = extractValue(draft, text) ?? text;
    this.#requireCanArm(draft);
    const others = this.list.peek().filter((other) => triggerKey(other) !== triggerKey(draft));
    const forgotten = others.filter((other) => !isActive(other)).slice(0, -MAX_FINISHED);
    const trigger = { ...draft, value, edge: initialState(value) };
    await this.list.save([...others.filter((other) => !forgotten.includes(other)), trigger]);
    this.#applyValue(trigger, text, url);
    await this.#schedulePoll();
  }

  /** Changes a trigger's record, unless the trigger has ended. */
  update(trigger: Trigger, changes: Partial<Trigger>): void {
    const isTarget = (other: Trigger) =>
      isActive(other) && triggerKey(other) === triggerKey(trigger) && other.armedAt === trigger.armedAt;
    void this.list.save(this.list.peek().map((one) => (isTarget(one) ? { ...one, ...changes } : one)));
  }

  end(trigger: Trigger, status: "fired" | "timed_out" | "stopped", changes?: Partial<Trigger>): void {
    this.update(trigger, { reason: undefined, ...changes, status, endedAt: Date.now() });
    // Without a frame's id, every frame that has the script gets it.
    chrome.tabs
      .sendMessage(trigger.tabId, { method: "unwatchValue", args: [triggerKey(trigger)] })
      .catch(() => undefined);
  }

  /** Ends the triggers whose deadline has passed. */
  expire(): void {
    for (const trigger of this.#active()) if (Date.now() >= trigger.deadline) this.end(trigger, "timed_out");
  }

  /** Reads the values of a tab's triggers, and puts back observers that a reload took. */
  async check(tabId: number): Promise<void> {
    this.expire();
    if (this.#queuedChecks.has(tabId) || this.#polling.has(tabId) || !this.#active(tabId).length) return;
    this.#queuedChecks.add(tabId);
    await navigator.locks.request(`triggers ${tabId}`, async () => {
      this.#queuedChecks.delete(tabId);
      await Promise.all(this.#active(tabId).map((trigger) => this.#read(trigger)));
    });
  }

  /** Reloads and checks the polled triggers that are due. The earliest always is: the alarm was for it. */
  async poll(): Promise<void> {
    this.expire();
    const now = Date.now();
    const polled = this.#polled();
    const limit = Math.max(now, Math.min(...polled.map(({ pollAt }) => pollAt))) + POLL_BATCH_MS;
    const due = polled.filter(({ pollAt }) => pollAt <= limit);
    for (const trigger of due) this.update(trigger, { pollAt: now + trigger.pollMs });
    await this.#schedulePoll();
    await Promise.all(due.map((trigger) => this.#reload(trigger)));
  }

  async #reload(trigger: Trigger): Promise<void> {
    const { queue, tabAccess } = this.deps;
    const { tabId } = trigger;
    if (this.#polling.has(tabId)) return;
    this.#polling.add(tabId);
    const signal = AbortSignal.timeout(RELOAD_TIMEOUT_MS);
    try {
      const page = await queue.run(signal, async () => {
        const { page } = await openTriggerTab(tabAccess, trigger);
        page.requireNoDialog();
        if (this.#active(tabId).length) await navigateAndWait(tabId, () => chrome.tabs.reload(tabId), signal);
        return page;
      });
      do await sleep(RENDER_WAIT_MS);
      while (page.session.isFetching(Date.now() - RELOAD_TIMEOUT_MS / 4) && !signal.aborted);
      this.#polling.delete(tabId);
      await this.check(tabId);
    } catch (error) {
      this.#polling.delete(tabId);
      for (const other of this.#active(tabId)) this.#recordFailure(other, error);
    }
  }

  async #read(trigger: Trigger): Promise<void> {
    try {
      const { value, url } = await readValue(this.deps.tabAccess, trigger);
      this.#applyValue(trigger, value, url);
    } catch (error) {
      this.#recordFailure(trigger, error);
    }
  }

  #recordFailure(trigger: Trigger, error: unknown): void {
    const reason = error instanceof ToolError ? error.code.toLowerCase() : "read_failed";
    const status = hasCode(error, ...BLOCKED_CODES) ? "blocked" : "needs_attention";
    this.update(trigger, { status, reason });
  }

  #applyValue(trigger: Trigger, text: string, url: string): void {
    const { id, condition, style, tabId, watch } = trigger;
    const value = extractValue(trigger, text);
    if (value === undefined) {
      this.update(trigger, { status: "needs_attention", reason: "parse_error" });
      return;
    }
    const { fires, state } = applyValue(condition, trigger.edge, value, style);
    const read = { status: "armed", reason: undefined, value, edge: state } as const;
    if (!fires) {
      this.update(trigger, read);
      return;
    }
    const event = {
      trigger_id: id,
      matched_condition: condition,
      old_value: trigger.edge.reference,
      new_value: value,
      url: redactUrl(url),
      timestamp: Date.now(),
      target_tab_id: tabId,
      watch,
    };
    const fired = { ...read, event, fireCount: trigger.fireCount + 1 };
    if (trigger.rearms) this.update(trigger, fired);
    else this.end(trigger, "fired", fired);
  }

  #requireCanArm(draft: Trigger): void {
    this.expire();
    const active = this.#active();
    const cap = this.deps.settings.peek().maxTriggers;
    const next = "Call list_triggers, and stop_trigger on one that you do not need.";
    if (active.some((other) => triggerKey(other) === triggerKey(draft)))
      throw new ToolError("INVALID_TRIGGER_ID", "A trigger with that id is still armed.", { next });
    if (active.length >= cap) {
      const message = `${active.length} triggers are armed, and the limit is ${cap}.`;
      throw new ToolError("TRIGGER_CAP_REACHED", message, { cap, active: active.length, next });
    }
    if (this.#active(draft.tabId).some(({ watch }) => watch !== draft.watch))
      throw new ToolError(
        "TRIGGER_TAB_WATCH_CONFLICT",
        "One tab cannot have both live and polled triggers.",
        { next: "Open the page in another tab." },
      );
  }

  async #schedulePoll(): Promise<void> {
    const when = Math.min(...this.#polled().map(({ pollAt }) => pollAt));
    if (Number.isFinite(when)) await chrome.alarms.create(POLL_ALARM, { when });
    else await chrome.alarms.clear(POLL_ALARM);
  }

  #polled(): Trigger[] {
    return this.#active().filter(({ watch }) => watch === "refresh-poll");
  }

  #active(tabId?: number): Trigger[] {
    return this.list.peek().filter((other) => isActive(other) && (tabId ?? other.tabId) === other.tabId);
  }
}
