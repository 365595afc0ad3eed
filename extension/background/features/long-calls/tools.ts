// The tools that follow a call which outlasted its `max_wait_ms`.
import * as z from "zod/mini";
import {
  type BackgroundCalls,
  MAX_WAIT_MS,
  maxWait,
  RECOMMENDED_WAIT_MS,
  WAIT_ARGUMENT,
} from "../../dispatch/background-calls";
import { defineTool, type Tool, text } from "../../dispatch/tool";

const LONG_CALL = { group: "long-call", audience: "clients", skipsHistory: true } as const;
/** A cancelled call gets this long to end, so that the reply can say how it did. */
const CANCEL_WAIT_MS = 10_000;
const callId = text(100).check(z.trim(), z.toLowerCase());

export const longCallTools = (calls: BackgroundCalls): Tool[] => [
  defineTool({
    ...LONG_CALL,
    name: "wait_for_call",
    description: `A call that outlasts its ${WAIT_ARGUMENT} returns status running and a callId, and goes on. Wait here for its result; repeat while running.`,
    effect: "read",
    slim: true,
    timeoutMs: MAX_WAIT_MS + 5000,
    input: { callId, [WAIT_ARGUMENT]: z._default(maxWait, RECOMMENDED_WAIT_MS) },
    run: (args, context) => calls.wait(context.caller, args.callId, args[WAIT_ARGUMENT], context),
  }),
  defineTool({
    ...LONG_CALL,
    name: "cancel_call",
    description: "Stop a running call, and return how it ended.",
    effect: "control",
    isIdempotent: true,
    input: { callId },
    async run({ callId }, context) {
      calls.cancel(context.caller, callId);
      return { callId, result: await calls.wait(context.caller, callId, CANCEL_WAIT_MS, context) };
    },
  }),
];
