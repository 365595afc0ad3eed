// Scripted tasks on five real apps, through our tools and @playwright/mcp's. APPS=gitea and SERVERS=fsb narrow a run.
import { writeFileSync } from "node:fs";
import { type Agent, expect, test } from "../../tests/e2e/harness";
import { type App, startApp } from "../mirror/apps";
import { startPlaywrightMcp } from "../tools/contenders";
import { FSB, PLAYWRIGHT_MCP } from "./dialects";
import { startGridApp } from "./grid-app";
import { Player } from "./player";
import { TASKS, type Task } from "./tasks";

const listed = (name: string) => process.env[name]?.toLowerCase().match(/[\w-]+/g);
const APPS = listed("APPS") ?? Object.keys(TASKS);
const SERVERS = listed("SERVERS") ?? ["fsb", "playwright"];

/** Returns why the task was not done, if it was not. */
async function attempt(task: Task, player: Player, app: App): Promise<string | undefined> {
  try {
    const answer = await task.play(player, app);
    await expect(() => task.check(app, answer)).toPass({ timeout: 5000 });
  } catch (error) {
    return error.message;
  }
}

test("tasks on real apps", async ({ owner, newAgent }) => {
  expect(Object.keys(TASKS), "APPS").toEqual(expect.arrayContaining(APPS));
  expect(["fsb", "playwright"], "SERVERS").toEqual(expect.arrayContaining(SERVERS));
  const results = [];
  for (const name of APPS)
    for (const server of SERVERS) {
      const app = name === "ag-grid" ? await startGridApp() : await startApp(name);
      let agent: Agent;
      try {
        const tab = await owner.open("about:blank");
        await app.enter(tab);
        await tab.close();
        agent = server === "fsb" ? await newAgent() : await startPlaywrightMcp(await owner.context.cookies());
        for (const task of TASKS[name]) {
          const player = new Player(agent, server === "fsb" ? FSB : PLAYWRIGHT_MCP);
          const fault = await attempt(task, player, app);
          const { calls, failures, tokens, transcript } = player;
          results.push({ server, app: name, task: task.name, isDone: !fault, calls, failures, tokens });
          writeFileSync(test.info().outputPath(`${server} ${task.name}.txt`), transcript.join("\n\n"));
          if (fault) console.log(`${server}, ${task.name}: ${fault.slice(0, 600)}`);
        }
      } finally {
        await agent?.close();
        await app.close();
      }
    }
  for (const server of SERVERS) {
    const own = results.filter((result) => result.server === server);
    const sum = (figure) => own.reduce((total, result) => total + Number(figure(result)), 0);
    console.log(`\n| ${server} | Done | Calls | Failed calls | Tokens |\n|---|---|---|---|---|`);
    for (const { app, task, isDone, calls, failures, tokens } of own)
      console.log(`| ${app}: ${task} | ${isDone ? "yes" : "no"} | ${calls} | ${failures} | ${tokens} |`);
    const totals = ["isDone", "calls", "failures", "tokens"].map((key) => sum((result) => result[key]));
    console.log(`| All ${own.length} | ${totals.join(" | ")} |`);
  }
  expect(results.filter(({ server, isDone }) => server === "fsb" && !isDone)).toEqual([]);
});
