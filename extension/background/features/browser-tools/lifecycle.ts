// Tools that mark the start and the end of an agent's work.
import * as z from "zod/mini";
import { hideOverlays } from "../../dispatch/overlay";
import { type Context, defineTool, type Result, tabId, text } from "../../dispatch/tool";

const TASK_END = { group: "lifecycle", effect: "control" } as const;
const VISUAL_SESSION = { group: "visual", effect: "control", audience: "clients" } as const;
const COMMON_ARGUMENTS = { tab_id: tabId, session_token: z.optional(z.string()) };
const BLOCKERS = [
  "blocked",
  "auth_required",
  "credentials_missing",
  "user_skipped_login",
  "credentials_failed",
  "manual_approval",
] as const;

function endTask({ agents, caller }: Context, result: Result): Result {
  hideOverlays(agents.get(caller.id)?.tabs);
  if (!caller.runId) agents.finish(caller.id);
  return result;
}

export const lifecycleTools = [
  defineTool({
    ...TASK_END,
    name: "complete_task",
    endsTask: "completed",
    description: "Say that the task is done. Other agents may then take your tabs.",
    input: { summary: text(100_000), ...COMMON_ARGUMENTS },
    run: ({ summary }, context) => endTask(context, { tool: "complete_task", status: "completed", summary }),
  }),
  defineTool({
    ...TASK_END,
    name: "partial_task",
    endsTask: "partial",
    description: "Say that the task is partly done, and what blocks the rest.",
    input: {
      summary: text(100_000),
      blocker: text(),
      next_step: z.optional(text()),
      reason: z.optional(z.enum(BLOCKERS)),
      ...COMMON_ARGUMENTS,
    },
    run: ({ summary, blocker, next_step: nextStep, reason = "blocked" }, context) =>
      endTask(context, { tool: "partial_task", status: "partial", summary, blocker, nextStep, reason }),
  }),
  defineTool({
    ...TASK_END,
    name: "fail_task",
    endsTask: "failed",
    description: "Say that the task cannot be done, and why.",
    input: { reason: text(), ...COMMON_ARGUMENTS },
    run: ({ reason }, context) =>
      endTask(context, { success: false, tool: "fail_task", status: "failed", reason }),
  }),
  defineTool({
    ...VISUAL_SESSION,
    name: "start_visual_session",
    description: "Show the overlay before your first action. Actions show it by themselves.",
    target: "page",
    input: { client: z.optional(text()), task: text(), detail: z.optional(text()) },
    async run({ client, task, detail }, { page, caller }) {
      await page.ask(0, "showOverlay", {
        client: client?.trim() || caller.name,
        reason: detail ? `${task}: ${detail}` : task,
      });
      const token = `visual-${page.tabId}`;
      return { sessionToken: token, session_token: token, tabId: page.tabId };
    },
  }),
  defineTool({
    ...VISUAL_SESSION,
    name: "end_visual_session",
    skipsHistory: true,
    isIdempotent: true,
    description: "Take the overlay off your tabs.",
    input: { session_token: z.optional(z.string()), reason: z.optional(z.enum(["cancelled", "ended"])) },
    run(_, { agents, caller }) {
      hideOverlays(agents.get(caller.id)?.tabs);
      return { ended: true };
    },
  }),
];
