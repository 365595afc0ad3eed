// Tasks typed on a dashboard, and what each viewer is shown of tasks.
import { enterCode, expect, expectState, mirror, recordTraffic, test } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { call, done, scriptModel } from "./harness/model";
import { REAL_PAGES, serveRealPages } from "./harness/real-pages";
import { button, findSalary, latestTask, never, runTask, taskBox } from "./harness/tasks";

/** Pairs `page` with control and another viewer without, and records what each receives. */
async function watchWithOnlooker({ owner, server, page, watch, newViewer }) {
  const onlooker = await newViewer();
  const [traffic, onlookerTraffic] = [recordTraffic(page), recordTraffic(onlooker)];
  await watch();
  await enterCode(onlooker, server, await owner.pair("view"));
  await expectState(onlooker, "live");
  return { onlooker, traffic, onlookerTraffic };
}

test("a dashboard with control runs a task and answers it, and an onlooker sees only its steps", async ({
  owner,
  site,
  server,
  page,
  watch,
  newViewer,
}) => {
  serveRealPages(site);
  await owner.open(site.url(REAL_PAGES.admin));
  const { onlooker, onlookerTraffic } = await watchWithOnlooker({ owner, server, page, watch, newViewer });
  await button(page, "Tasks").click();
  await expect(page.getByText("The browser has no model yet")).toBeVisible();

  await scriptModel(
    owner,
    site,
    findSalary(
      undefined,
      call("hand_over", { reason: "Log in" }),
      call("ask_user", { question: "Whose pay?" }),
    ),
  );
  await button(page, "Take control").click();
  // Getting control moves the focus, which would take the typing from the task box.
  await button(page, "Release").waitFor();
  await runTask(page, "Look up a wage");
  await page.getByRole("form", { name: "Your turn" }).waitFor();
  await button(page, "Take over").click();
  await button(page, "Hand back").waitFor();
  await button(page, "Done").click();
  await page.getByRole("form", { name: "Whose pay?" }).getByLabel("Your answer").fill("Tiger");
  await expect(latestTask(page).getByRole("listitem").first()).toHaveText("Done: Open the table");
  await expectAccessible(page);
  await button(page, "Answer").click();
  await expect(latestTask(page)).toContainText(/\$320,800.*Completed.*5,250 tokens · Cost unknown/s);
  await expect(mirror(page).locator("#dataTable tbody tr")).toHaveCount(1);
  await expect(onlooker.getByText("complete_task")).toBeVisible();
  await expect(taskBox(onlooker)).toHaveCount(0);
  expect(onlookerTraffic.text).not.toMatch(/a wage|Whose pay|salary is/);
});

test("no viewer learns of a task that visits a site which is never shared", async ({
  owner,
  site,
  server,
  page,
  watch,
  newViewer,
}) => {
  await owner.change({ neverShare: ["bank.test"] });
  await owner.open(site.page("/", "<h1>Work</h1>"));
  const model = await scriptModel(owner, site, [done("Looked up")]);
  const { traffic, onlookerTraffic } = await watchWithOnlooker({ owner, server, page, watch, newViewer });
  await runTask(page, "Look up a wage");
  await expect(latestTask(page)).toContainText("Completed");

  model.play([
    call("navigate", { url: site.page("/mine", "<h1>Account</h1>", "bank.test") }),
    call("ask_user", { question: "Which savings?" }),
    call("navigate", { url: site.page("/", "<h1>Work</h1>") }),
    done("Your savings are low"),
  ]);
  const panel = await owner.panel();
  await runTask(panel, "Check my savings");
  await panel.getByLabel("Your answer").fill("All");
  await expect(latestTask(page)).toContainText(/does not share.*Waiting/);
  await expect(page.getByText("Waiting for the owner")).toBeVisible();
  await button(panel, "Answer").click();
  await expect(latestTask(panel)).toContainText("Your savings are low");
  await expect(latestTask(page)).toContainText(/does not share.*Completed/);
  await page.reload();
  await expect(page.getByRole("article").first()).toContainText("Look up a wage");
  await expectAccessible(page);
  expect(traffic.text + onlookerTraffic.text).not.toMatch(/savings|bank\.test/);
});

test("the checklist is complete with a model, a dashboard, a task and an agent", async ({
  owner,
  site,
  page,
  watch,
  newAgent,
}) => {
  await owner.open(site.page("/", "<h1>Work</h1>"));
  await scriptModel(owner, site, [done("Looked up")]);
  await watch();
  await runTask(page, "Look up a wage");
  await expect(latestTask(page)).toContainText("Completed");
  await newAgent();
  const options = await owner.options("overview");
  await expect(options.getByText("4 of 4 done")).toBeVisible();
  await options.getByRole("navigation").getByText("Settings").click();
  await options.getByLabel("Provider").waitFor();
  await expect(options.getByText("New here?")).toBeHidden();
});

test("a dashboard learns how its task ended, whatever ends it", async ({ newOwner, site, server, page }) => {
  const owner = await newOwner();
  await owner.open(site.page("/", "<h1>Work</h1>"));
  const model = await scriptModel(owner, site, [never]);
  await enterCode(page, server, await owner.pair());
  const begin = async (task, script = [never]) => {
    model.play(script);
    await runTask(page, task);
    await expect(latestTask(page)).toContainText(new RegExp(`${task}.*Thinking`));
    await expect.poll(() => model.requests).toHaveLength(1);
  };

  await begin("Be stopped");
  await button(page, "Stop").click();
  await expect(latestTask(page)).toContainText("Stopped");

  await begin("Outlast the worker", [never, done("Went on")]);
  await owner.evictWorker();
  await owner.wake();
  await expect(latestTask(page)).toContainText(/Went on.*Completed/s);

  await begin("Meet a restart");
  const badge = page.getByRole("complementary", { name: "Agent" }).locator("header .badge");
  await server.stop();
  await expect(badge).toHaveText("Out of reach");
  await server.start();
  await expect(badge).toHaveText("Running");
  await owner.restart();
  await expect(latestTask(page)).toContainText(
    /Meet a restart.*restarted.*Interrupted.*Not part of this chat/s,
  );

  const popup = await owner.popup();
  await begin("Lose sharing");
  await button(popup, "Stop sharing").click();
  await expect(latestTask(page)).toContainText(/does not share.*Stopped/);
  await expect(page.getByText("Tasks are off until")).toBeVisible();
  await button(popup, "Resume sharing").click();
  await owner.open(site.url("/"));
  await begin("Meet a lock");
  await button(popup, "Lock to this tab").click();
  await expect(latestTask(page)).toContainText(/Meet a lock.*Stopped/s);
  await button(popup, "Unlock tab").click();

  await begin("Lose access");
  await popup.getByRole("button", { name: "Revoke" }).click();
  await expect(latestTask(popup)).toContainText(/Lose access.*Stopped/s);
});

test("a password that a task gave leaves dashboards, the history and memory once it is typed", async ({
  owner,
  site,
  server,
  page,
  watch,
  newViewer,
}) => {
  const [password, prose] = ["velvet-Moose", "The secret is to preheat the oven"];
  await owner.open(site.page("/", '<input id="key" type="password" aria-label="Key">'));
  const model = await scriptModel(owner, site, [
    call("click", { selector: "#key", visual_reason: `Prepare ${password}` }),
    done(`Noted ${password}`),
  ]);
  await watch();
  await runTask(page, `Remember ${password}. ${prose}`);
  await expect(latestTask(page)).toContainText(`Noted ${password}`);
  const stored = async () =>
    JSON.stringify([await owner.service("history", "all"), await owner.service("memory", "state")]);
  await expect.poll(async () => JSON.stringify(await owner.service("memory", "state"))).toContain(password);

  model.play([
    call("fill_form", { fields: [{ selector: "#key", value: password }], visual_reason: `Use ${password}` }),
    call("ask_user", { question: `Keep ${password}?` }),
    done(`In with ${password}`),
  ]);
  await runTask(page, `Get in using ${password}`);
  await page.getByRole("form", { name: "Keep [redacted]?" }).getByLabel("Your answer").fill("Yes");
  await expect(latestTask(page)).toContainText("Get in using [redacted]");
  await expect(page.locator("body")).not.toContainText(password);
  await expect.poll(stored).not.toContain(password);
  await button(page, "Answer").click();
  await expect(latestTask(page)).toContainText("In with [redacted]");
  expect(await stored()).toContain(`Remember [redacted]. ${prose}`);

  await owner.evictWorker();
  const late = await newViewer();
  const traffic = recordTraffic(late);
  await enterCode(late, server, await owner.pair("control"));
  await expect.poll(() => traffic.text).toContain("In with [redacted]");
  expect(traffic.text + (await stored())).not.toContain(password);
});
