// A trigger's stored record, and its status as tools report it.
import * as z from "zod/mini";
import type { Caller } from "../../../shared/caller";
import type { Result } from "../../dispatch/tool";
import { Condition, ConditionState, NUMBER_STYLE } from "./conditions";

export const TriggerStatus = z.enum(["armed", "needs_attention", "blocked", "fired", "timed_out", "stopped"]);
export const WatchMode = z.enum(["live-observe", "refresh-poll"]);

export const Trigger = z.object({
  id: z.string(),
  caller: z.custom<Caller>(),
  tabId: z.number(),
  /** The tab's address when it was armed. */
  url: z.string(),
  /** The address of the element's frame, unless it is in the top one. */
  frameUrl: z.optional(z.string()),
  selector: z.string(),
  /** A selector that stands in for a ref once its element is gone, as after a reload. */
  fallback: z.optional(z.string()),
  attribute: z.optional(z.string()),
  isNumber: z.boolean(),
  style: z.object(NUMBER_STYLE),
  condition: Condition,
  watch: WatchMode,
  rearms: z.boolean(),
  pollMs: z.number(),
  pollAt: z.number(),
  armedAt: z.number(),
  deadline: z.number(),
  endedAt: z.optional(z.number()),
  status: TriggerStatus,
  reason: z.optional(z.string()),
  edge: ConditionState,
  value: z.string(),
  event: z.optional(z.record(z.string(), z.unknown())),
  fireCount: z.number(),
});
export type Trigger = z.infer<typeof Trigger>;

/** The message from a page whose watched value may have changed. The worker then reads the value itself. */
export const TriggerChanged = z.object({ triggerChanged: z.literal(true) });

export const isActive = ({ endedAt }: Trigger): boolean => endedAt === undefined;

export function statusReport(trigger: Trigger, now: number): Result {
  const { id, status, watch, condition, tabId, caller, edge, value, event, armedAt, deadline, endedAt } =
    trigger;
  return {
    trigger_id: id,
    status,
    watch,
    condition,
    target_tab_id: tabId,
    agent_id: caller.id,
    initial_value: edge.baseline,
    current_value: value,
    last_event: event ?? null,
    fire_count: trigger.fireCount,
    armed_at: armedAt,
    deadline_at: deadline,
    elapsed_ms: (endedAt ?? now) - armedAt,
    remaining_ms: isActive(trigger) ? Math.max(0, deadline - now) : 0,
    attention_reason: trigger.reason ?? null,
  };
}
