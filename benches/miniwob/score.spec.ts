// Scores a model on MiniWoB++: the autopilot gets each task's own instruction, and the page decides.
// PROVIDER, MODEL, ENDPOINT and API_KEY choose the model. TASKS, SEEDS, STEPS and FEWER_TOOLS=1 shape the run.
import { PROVIDERS } from "../../extension/background/features/autopilot/provider-list";
import { expect, test } from "../../tests/e2e/harness";
import { MiniWob, VERSION } from "./environment";
import { SEEDS, TASKS } from "./tasks";

const {
  PROVIDER = "custom",
  MODEL = "",
  ENDPOINT = "",
  API_KEY = "",
  STEPS = "15",
  FEWER_TOOLS,
} = process.env;
const provider = PROVIDER.trim().toLowerCase();

test(`a model on MiniWoB++ ${VERSION}`, async ({ newOwner, newAgent }) => {
  expect(Object.keys(PROVIDERS), "PROVIDER").toContain(provider);
  const endpoint = ENDPOINT || PROVIDERS[provider].endpoint;
  const owner = await newOwner({ reachable: endpoint.replace(/^.*\/\/|[:/].*$/g, "") });
  const form = { provider, model: MODEL, endpoint, key: API_KEY };
  await owner.service("providers", "save", form);
  console.log("The provider's test:", await owner.service("providers", "test", form));
  await owner.change({ maxIterations: STEPS, confirmRisky: false, fewerTools: Boolean(FEWER_TOOLS) });
  const [agent, environment] = [await newAgent("Score", owner), await new MiniWob().start()];
  const url = environment.url(TASKS[0]);
  await agent.call("navigate", { url });
  const tab = owner.context.pages().find((one) => one.url() === url);

  let [solved, tokens, cost] = [0, 0, 0];
  console.log("| Task | Seed | Reward | The run | Actions |\n|---|---|---|---|---|");
  for (const task of TASKS)
    for (const seed of SEEDS) {
      await environment.begin(tab, task, seed);
      await owner.service("memory", "clear");
      const instruction = `On the open page: ${await tab.locator("#query").textContent()}\nWhen START appears, the task is over: do not click it.`;
      await agent.raw("run_task", { task: instruction }, { timeout: 700_000 });
      await agent.raw("stop_task");
      const { lastRun: run } = await agent.call("get_task_status");
      const reward = await environment.reward(tab).catch(() => undefined);
      if (reward === 1) solved++;
      tokens += run.inputTokens + run.outputTokens;
      cost += run.totalCost ?? Number.NaN;
      console.log(
        `| ${task} | ${seed} | ${reward ?? "none"} | ${run.reason ?? run.status} | ${run.actionCount} |`,
      );
    }
  await environment.close();
  console.log(
    `\n${solved} of ${TASKS.length * SEEDS.length} solved, with ${tokens} tokens, at ${Number.isNaN(cost) ? "an unknown cost" : `$${cost.toFixed(2)}`}`,
  );
});
