// Scripted solvers play MiniWoB++ through `fsb mcp`. This checks the tools, not a model.
import { expect, test } from "../../tests/e2e/harness";
import { MiniWob, VERSION } from "./environment";
import { Player } from "./player";
import { SEEDS, SOLVERS, TASKS } from "./tasks";

const AIM = 0.98;

test(`MiniWoB++ ${VERSION}`, async ({ agent, owner }) => {
  expect(
    TASKS.filter((task) => !SOLVERS.has(task)),
    "TASKS without a solver",
  ).toEqual([]);
  expect(SEEDS.every(Number.isInteger), "SEEDS are whole numbers").toBe(true);
  const environment = await new MiniWob().start();
  const url = environment.url(TASKS[0]);
  await agent.call("navigate", { url });
  const tab = owner.context.pages().find((one) => one.url() === url);

  let total = 0;
  console.log("| Task | Kind | Solved | Calls | Seconds |\n|---|---|---|---|---|");
  for (const task of TASKS) {
    const { kind, solve } = SOLVERS.get(task);
    const start = Date.now();
    let [solved, calls] = [0, 0];
    for (const seed of SEEDS) {
      await environment.begin(tab, task, seed);
      const player = new Player(agent);
      // Partial credit is a failure, and so is a tool's error, whatever the reward.
      const outcome = await player
        .look()
        .then((view) => solve(player, view))
        .then(() => environment.reward(tab), String);
      calls += player.calls.length;
      if (outcome === 1) solved++;
      else
        console.error(
          [
            `FAILED ${task}, seed ${seed}: ${outcome ?? "not ended"}`,
            ...player.calls.slice(-6),
            player.seen,
          ].join("\n"),
        );
    }
    total += solved;
    const seconds = Math.round((Date.now() - start) / 1000);
    console.log(`| ${task} | ${kind} | ${solved} of ${SEEDS.length} | ${calls} | ${seconds} |`);
  }
  await environment.close();
  const episodes = TASKS.length * SEEDS.length;
  console.log(
    `\n${total} of ${episodes} episodes in ${TASKS.length} tasks: ${((100 * total) / episodes).toFixed(1)}%`,
  );
  expect(total / episodes).toBeGreaterThanOrEqual(AIM);
});
