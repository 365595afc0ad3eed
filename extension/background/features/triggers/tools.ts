// Tools that arm, stop and list triggers.
import * as z from "zod/mini";
import { toLine } from "../../../../web/util/text";
import { hasCode, ToolError } from "../../../shared/errors";
import type { TabHandle } from "../../dispatch/tab-handle";
import {
  type Context,
  defineTool,
  described,
  flag,
  number,
  type Result,
  selector,
  type Tool,
  tabId,
  text,
} from "../../dispatch/tool";
import { waitUntil } from "../../platform/scoped";
import { initialState, lacksNumber, measuresChange, NUMBER_STYLE, parseCondition } from "./conditions";
import { extractValue } from "./read-value";
import { isActive, statusReport, type Trigger, TriggerStatus, WatchMode } from "./record";
import type { Triggers } from "./triggers";

const TRIGGER_TOOL = { group: "trigger", audience: "clients" } as const;
const LIFETIME_MS = 6 * 3_600_000;
const DEFAULT_WAIT_MS = 120_000;
const MAX_WAIT_MS = 240_000;
const MIN_POLL_MS = 30_000;
const PROGRESS_MS = 10_000;
const MAX_QUOTED_CHARS = 100;

const trigger_id = text(200).check(z.trim(), z.minLength(1));

/** Reports a trigger's status, without the values read from a site that the caller may no longer use. */
function visibleStatus(trigger: Trigger, { policy }: Context): Result {
  const isAllowed = [trigger.url, trigger.frameUrl ?? ""].every((url) => policy().allows(url));
  const hidden = { initial_value: null, current_value: null, last_event: null };
  return { ...statusReport(trigger, Date.now()), ...(!isAllowed && hidden) };
}

/** Finds the element, and returns what is needed to find it again. */
async function locateElement(page: TabHandle, selector: string) {
  const { frameId, handle } = await page.find(selector).catch((error: unknown) => {
    if (!hasCode(error, "INVALID_SELECTOR")) throw error;
    throw new ToolError("TRIGGER_SELECTOR_INVALID", error.message, {
      next: "Correct the selector and call again.",
    });
  });
  const frames = await page.frames();
  const isRef = /^\W?(ref\W+)?e\d+\W?$/i.test(selector);
  return {
    url: frames[0]?.url ?? "",
    frameUrl: frameId ? frames.find((frame) => frame.frameId === frameId)?.url : undefined,
    fallback: isRef ? (await page.ask(frameId, "describeElement", handle)).selector : undefined,
  };
}

/** Waits until a trigger fires or ends, at most until `detachAt`, and reports progress meanwhile. */
async function waitForFiring(triggers: Triggers, armed: Trigger, detachAt: number, context: Context) {
  const { signal, progress } = context;
  const report = () => {
    const latest = triggers.get(armed) ?? armed;
    const { trigger_id, status, current_value, elapsed_ms, target_tab_id } = visibleStatus(latest, context);
    const warning = current_value === null ? undefined : numberWarning(latest);
    const message = `Watching: ${status}${warning ? `. ${warning}` : ""}`;
    progress?.({ alive: true, message, trigger_id, status, current_value, elapsed_ms, target_tab_id });
  };
  const isOver = () => {
    const latest = triggers.get(armed);
    return !latest || !isActive(latest) || latest.fireCount > 0;
  };
  const reportTimer = setInterval(report, PROGRESS_MS);
  const limit = Math.min(detachAt, armed.deadline);
  report();
  await waitUntil(isOver, AbortSignal.any([signal, AbortSignal.timeout(Math.max(0, limit - Date.now()))]));
  clearInterval(reportTimer);
  // A client that lost its connection will ask again. One that cancelled will not.
  if (hasCode(signal.reason, "CANCELLED")) triggers.end(armed, "stopped", { reason: "cancelled" });
  signal.throwIfAborted();
  if (!isOver() && armed.deadline <= detachAt) triggers.end(armed, "timed_out");
}

/** Warns of a numeric trigger whose value has no number, or had none at arming to measure a change from. */
function numberWarning(trigger: Trigger): string | undefined {
  const { condition, style, value, edge } = trigger;
  const hasNone = (text: string) =>
    extractValue(trigger, text) === undefined || lacksNumber(condition, text, style);
  const quote = (text: string) => `“${toLine(text, MAX_QUOTED_CHARS)}”`;
  if (hasNone(edge.baseline) && measuresChange(condition))
    return `The value at arming, ${quote(edge.baseline)}, has no number, so no percent change can be measured. Arm the trigger again once it has one.`;
  if (!hasNone(value)) return undefined;
  return `The value ${quote(value)} has no number, and a numeric condition cannot hold until it has one. Check the selector and the locale.`;
}

function triggerResult(trigger: Trigger, context: Context, reason?: string): Result {
  const status = visibleStatus(trigger, context);
  const warning = status.current_value === null ? undefined : numberWarning(trigger);
  const reply = { trigger_id: trigger.id, status, warning };
  if (trigger.fireCount)
    return { ...reply, outcome: "fired", event: status.last_event, still_armed: isActive(trigger) };
  return isActive(trigger)
    ? { ...reply, outcome: "detached", reason }
    : { ...reply, outcome: trigger.status, reason: trigger.reason };
}

function callerTriggers(triggers: Triggers, { caller }: Context): Trigger[] {
  triggers.expire();
  return triggers.list.peek().filter((trigger) => trigger.caller.id === caller.id);
}

export const triggerTools = (triggers: Triggers): Tool[] => [
  defineTool({
    ...TRIGGER_TOOL,
    name: "trigger",
    hasLongStockTimeout: true,
    description:
      "Watch an element until a condition holds. Waits for that, unless detached. refresh-poll reloads a page that does not update itself.",
    effect: "control",
    timeoutMs: MAX_WAIT_MS + 20_000,
    backgroundTimeoutMs: LIFETIME_MS + 20_000,
    recover: { tool: "get_trigger_status", idArgument: "trigger_id" },
    input: {
      selector,
      condition: z.optional(
        described(
          // `parseCondition` checks it, and gives its own error code.
          z.unknown().check(z.meta({ type: "object" })),
          "Required. {kind, ...}: changed; threshold {operator: > >= < <=, target, hysteresis?}; percent_change {percent, hysteresis?}; equals {value, numeric?, tolerance?}; contains {value, case_sensitive?}; regex {pattern}. Or {combinator: AND or OR, conditions}",
        ),
      ),
      trigger_id: z.optional(trigger_id),
      detached: flag,
      timeout_ms: z.optional(number(1)),
      safety_ceiling_ms: z.optional(described(number(1), "Detach after this")),
      rearm_on_fire: flag,
      watch: z._default(WatchMode, "live-observe"),
      poll_interval_ms: z._default(number(0, LIFETIME_MS), 60_000),
      extract: z.optional(z.enum(["text", "number", "attribute"])),
      attribute: z.optional(text(200).check(z.trim())),
      attrName: z.optional(text(200).check(z.trim())),
      ...NUMBER_STYLE,
      tab_id: tabId,
      target_tab_id: tabId,
    },
    async run(args, context) {
      const { selector, watch, detached, extract, poll_interval_ms: pollMs } = args;
      const style = { locale: args.locale, decimal_separator: args.decimal_separator };
      const condition = parseCondition(args.condition, style);
      const attribute = extract === "text" ? undefined : args.attribute || args.attrName;
      if (extract === "attribute" && !attribute)
        throw new ToolError("INVALID_ARGUMENTS", "Give the attribute to extract.");
      if (watch === "refresh-poll" && pollMs < MIN_POLL_MS)
        throw new ToolError(
          "REFRESH_POLL_INTERVAL_TOO_LOW",
          `poll_interval_ms must be at least ${MIN_POLL_MS}.`,
          { next: "Poll less often, or use live-observe." },
        );
      const page = await context.open("page", args.tab_id ?? args.target_tab_id);
      const location = await locateElement(page, selector);
      const armedAt = Date.now();
      const longestMs = context.isBackground ? LIFETIME_MS : MAX_WAIT_MS;
      const ceilingMs = Math.min(args.safety_ceiling_ms ?? longestMs, longestMs);
      const timeoutMs =
        args.timeout_ms ?? (detached || ceilingMs < DEFAULT_WAIT_MS ? LIFETIME_MS : DEFAULT_WAIT_MS);
      const armed: Trigger = {
        id: args.trigger_id ?? crypto.randomUUID(),
        caller: context.caller,
        tabId: page.tabId,
        selector,
        ...location,
        attribute,
        isNumber: extract === "number",
        style,
        condition,
        rearms: args.rearm_on_fire === true,
        watch,
        pollMs,
        pollAt: armedAt + pollMs,
        armedAt,
        deadline: armedAt + Math.min(timeoutMs, LIFETIME_MS),
        status: "armed",
        edge: initialState(""),
        value: "",
        fireCount: 0,
      };
      await triggers.arm(armed);
      if (!detached) await waitForFiring(triggers, armed, armedAt + ceilingMs, context);
      // The timeout was for the first firing, which has come.
      if (!detached && triggers.get(armed)?.fireCount)
        triggers.update(armed, { deadline: armedAt + LIFETIME_MS });
      return triggerResult(triggers.get(armed) ?? armed, context, detached ? undefined : "safety_ceiling");
    },
  }),
  defineTool({
    ...TRIGGER_TOOL,
    name: "stop_trigger",
    replay: { kind: "skip" },
    description: "End one of your triggers. Safe to repeat.",
    isIdempotent: true,
    effect: "control",
    input: { trigger_id, tab_id: tabId },
    run({ trigger_id }, context) {
      const trigger = callerTriggers(triggers, context).find(({ id }) => id === trigger_id);
      const stopped = trigger !== undefined && isActive(trigger);
      if (stopped) triggers.end(trigger, "stopped");
      const status = stopped ? "stopped" : (trigger?.status ?? "not_found");
      return { trigger_id, stopped, idempotent: !stopped, status };
    },
  }),
  defineTool({
    ...TRIGGER_TOOL,
    name: "get_trigger_status",
    replay: { kind: "skip" },
    description: "Read a trigger's state, values and last firing.",
    effect: "read",
    input: { trigger_id, tab_id: tabId },
    run({ trigger_id }, context) {
      const trigger = callerTriggers(triggers, context).find(({ id }) => id === trigger_id);
      if (trigger) return triggerResult(trigger, context);
      throw new ToolError("TRIGGER_NOT_FOUND", "This agent has no trigger with that id.", {
        next: "Call list_triggers with include_terminal.",
      });
    },
  }),
  defineTool({
    ...TRIGGER_TOOL,
    name: "list_triggers",
    description: "List your unfinished triggers, or with include_terminal all of them.",
    effect: "read",
    input: { status: z.optional(TriggerStatus), include_terminal: flag, tab_id: tabId },
    run: ({ status, include_terminal, tab_id }, context) => ({
      triggers: callerTriggers(triggers, context)
        .filter((trigger) => (status ? trigger.status === status : include_terminal || isActive(trigger)))
        .filter((trigger) => (tab_id ?? trigger.tabId) === trigger.tabId)
        .map((trigger) => visibleStatus(trigger, context)),
    }),
  }),
];
