// Scripted solvers play MiniWoB++ through `fsb mcp`. This checks the tools, not a model.
// TASKS=click-link,drag-box and SEEDS=1,4 narrow a run.
import { expect, test } from "../../tests/e2e/harness";
import { CLICKS } from "./clicks";
import { DRAGS } from "./drags";
import { MiniWob, VERSION } from "./environment";
import { AUTOCOMPLETE, DATES, FORMS } from "./forms";
import { Player } from "./player";

const AIM = 0.98;
const KINDS = { clicks: CLICKS, forms: FORMS, drags: DRAGS, dates: DATES, autocomplete: AUTOCOMPLETE };
const SOLVERS = new Map(
  Object.entries(KINDS).flatMap(([kind, solvers]) =>
    Object.entries(solvers).map(([task, solve]) => [task, { kind, solve }]),
  ),
);
const listed = (name: string) => process.env[name]?.toLowerCase().match(/[^\s,]+/g);
const TASKS = listed("TASKS") ?? [...SOLVERS.keys()];
const SEEDS = listed("SEEDS")?.map(Number) ?? [1, 2, 3, 4, 5];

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
