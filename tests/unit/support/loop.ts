// The autopilot's loop over the real dispatcher, with a few tools and a page that shows a count.
import { vi } from "vitest";
import * as z from "zod/mini";
import { defineTool } from "../../../extension/background/dispatch/tool";
import { AgentLoop } from "../../../extension/background/features/autopilot/loop";
import { canonicalJson } from "../../../extension/shared/canonical-json";
import { createDispatch } from "./dispatch";

// Node has no canvas.
vi.mock("../../../extension/background/features/autopilot/results", async (original) => ({
  ...(await original()),
  toJpeg: async (png) => png,
}));

export const NONCE = "n0nce";
export const never = () => new Promise(() => {});

/** Runs a task to its end. `script` sets up the model's answers, and is given the means to interrupt. */
export async function runLoop(config, script, stored = {}, pageChars = 10) {
  const deps = await createDispatch();
  vi.useRealTimers();
  const world = { count: 0, requests: [], storedChars: 0, approvals: deps.approvals };
  const add = () => ({ count: ++world.count, hadEffect: true });
  const handlers = {
    get_page_snapshot: () => ({
      url: "https://a.test/",
      snapshot: `Count ${world.count} `.padEnd(pageChars, "p"),
    }),
    get_site_guide: () => ({ guide: "The guide" }),
    search_memory: () => ({ results: [] }),
    add,
    read: ({ size }) => ({ text: "r".repeat(size) }),
    screenshot: ({ size }) => ({ image_data: "i".repeat(size) }),
    ask: () => ({ answer: "The blue one" }),
    finish: () => {
      world.onFinish?.();
      return { summary: "Finished" };
    },
    async buy(_, { approve }) {
      await approve({ title: "Buy?", detail: () => "" });
      return add();
    },
  };
  for (const [name, run] of Object.entries(handlers)) {
    const traits = {
      returnsUserInput: name === "ask",
      endsTask: name === "finish" ? "completed" : undefined,
    };
    const input = { size: z.optional(z.number()), at: z.optional(z.number()) };
    deps.tools.set(name, defineTool({ name, group: "read", effect: "control", input, run, ...traits }));
  }
  const usage = { requests: 0, inputTokens: 0, outputTokens: 0, costUsd: null };
  let run = {
    view: {
      id: "run",
      task: "Count up",
      startedAt: 0,
      iteration: 0,
      maxIterations: 200,
      steps: [],
      urls: [],
      usage,
    },
    caller: { id: "run", name: "Autopilot", kind: "autopilot", runId: "run" },
    ...{ nonce: NONCE, turns: [], digest: [], traces: [], budget: 400_000, waitedMs: 0, handedOver: [] },
    ...stored,
  };
  script(world);
  for (;;) {
    const worker = new AbortController();
    let saved: string;
    // Chrome's storage sorts keys too.
    const save = async () => {
      saved = canonicalJson(run);
      world.storedChars = Math.max(world.storedChars, saved.length);
    };
    const loop = new AgentLoop(deps, run, config, worker.signal, save);
    world.restart = () => worker.abort("restart") ?? never();
    world.type = (text) => {
      run.view.messages = [...(run.view.messages ?? []), { text, afterSteps: 0 }];
      loop.steer();
    };
    const end = await loop
      .execute()
      .catch((error) => (error === "restart" ? undefined : Promise.reject(error)));
    if (end) return { ...world, end, run };
    run = JSON.parse(saved);
  }
}
