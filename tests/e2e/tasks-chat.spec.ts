// The chat in the side panel and on a dashboard: follow-ups, steering, and what a dashboard's model may be told.
import { expect, recordTraffic, test } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { call, done, scriptModel } from "./harness/model";
import { callService } from "./harness/services";
import { button, latestTask, never, runTask, taskBox } from "./harness/tasks";

async function steer(page, text) {
  await taskBox(page).fill(text);
  await button(page, "Send").click();
  await expect(taskBox(page)).toHaveValue("");
}

test("a follow-up sees the chat and goes on in its tab, and a message steers a run", async ({
  owner,
  site,
}) => {
  await owner.open(site.page("/", "<h1>Inbox</h1>"));
  const url = site.page("/names", "<h1>Registrar</h1>");
  const answer = `1. oak.test\n2. elm.test\n3. ash.test${"\n\nAll are free.".repeat(30)}`;
  const model = await scriptModel(owner, site, [call("open_tab", { url }), done(answer)]);
  let panel = await owner.panel();
  await runTask(panel, "Suggest three domain names");
  await expect(latestTask(panel).getByText("Completed")).toBeInViewport();
  await taskBox(panel).pressSequentially("Register");
  await taskBox(panel).press("Shift+Enter");
  await taskBox(panel).dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await taskBox(panel).pressSequentially("the second");
  await panel.close();
  await owner.evictWorker();
  await owner.wake();

  panel = await owner.panel();
  await expect(taskBox(panel)).toHaveValue("Register\nthe second");
  await expect(latestTask(panel)).toContainText("elm.test");
  model.play([never]);
  await taskBox(panel).press("Enter");
  await expect.poll(() => model.requests).toHaveLength(1);
  expect(model.requests[0].text).toMatch(/Suggest three domain names.*elm\.test.*Registrar/s);
  await callService(panel, "supervisor", "setPaused", true);
  await steer(panel, "For two years");
  await expect(latestTask(panel).getByText("Not read yet")).toBeInViewport();
  await panel.getByRole("region", { name: "Chat" }).press("Home");
  await button(panel, "Newest").waitFor();
  await callService(panel, "supervisor", "setPaused", false);
  await latestTask(panel).getByText("Read", { exact: true }).waitFor();
  await expect.poll(() => model.requests[1]?.text).toContain("For two years");
  await expect(panel.getByText("Suggest three domain names")).toBeInViewport();
  await expectAccessible(panel);

  await callService(panel, "supervisor", "setPaused", true);
  await steer(panel, "Without renewal");
  await button(panel, "Stop").click();
  await button(panel, "Edit and send").click();
  await callService(panel, "supervisor", "setPaused", false);
  model.play([done("Renewal is off")]);
  await taskBox(panel).press("Enter");
  await expect(latestTask(panel)).toContainText(/Without renewal.*Renewal is off.*Completed/s);
  expect(model.requests.at(-1).text).toMatch(/For two years.*Without renewal/s);

  const [{ id }] = (await callService(panel, "history", "list")).slice(-1);
  await callService(panel, "history", "remove", id);
  await expect(panel.getByText("Suggest three domain names")).toHaveCount(0);
  await button(panel, "New chat").click();
  model.play([done("Hello")]);
  await runTask(panel, "Greet me");
  await expect(latestTask(panel)).toContainText("Hello");
  expect(model.requests[0].text).not.toMatch(/Earlier in this chat/);
  await callService(panel, "history", "clear");
  await expect(panel.getByText(/Hello|Earlier tasks/)).toHaveCount(0);
});

test("a dashboard's chat leaves out what the owner does not share", async ({ owner, site, page, watch }) => {
  await owner.change({ neverShare: ["bank.test"] });
  await owner.open(site.page("/", "<h1>Work</h1>"));
  const model = await scriptModel(owner, site, []);
  const traffic = recordTraffic(page);
  await watch();
  const panel = await owner.panel();
  const ask = async (screen, task, answer) => {
    model.play([done(answer)]);
    await runTask(screen, task);
    await expect(latestTask(panel)).toContainText(answer);
    return model.requests[0].text;
  };
  await ask(panel, "Name a tree", "An oak");
  await ask(panel, "What is at bank.test?", "Your savings are low");
  expect(await ask(panel, "Say that again", "They are low, your savings")).toContain("savings");
  await expect(page.getByRole("article")).toContainText(["An oak", "does not share", "does not share"]);

  model.play([never, done("An elm")]);
  await runTask(page, "Name another");
  await expect.poll(() => model.requests).toHaveLength(1);
  await steer(page, "With three letters");
  await expect(latestTask(page)).toContainText(/With three lettersRead1 step.*An elm/s);
  expect(model.requests[1].text).toMatch(/An oak.*With three letters/s);
  expect(model.requests.map(({ text }) => text).join()).not.toMatch(/savings|Say that again/);

  model.play([never]);
  await runTask(panel, "Move my savings");
  await taskBox(page).fill("Tell me too");
  await expect(page.getByText("This task takes no messages from here")).toBeVisible();
  await button(page, "Stop").click();
  await page.reload();
  await expect(taskBox(page)).toHaveValue("Tell me too");
  await button(page, "New chat").click();
  await expect(panel.getByRole("article")).toHaveCount(0);
  await expect(page.getByRole("region", { name: "Earlier tasks" })).toContainText("Name a tree");
  await callService(panel, "history", "clear");
  await expect(page.getByText("Earlier tasks")).toHaveCount(0);
  expect(traffic.text).not.toMatch(/savings|bank\.test|Say that again/);
});
