// An app's map, from one installation through the hub to an agent on another, and a workflow back into it.
import { Api } from "../../web/api/client";
import { HubApi } from "../../web/api/hub";
import { expect, test } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { pageIn, publishAppMap } from "./harness/app-maps";
import { call, done, scriptModel } from "./harness/model";
import { button, runTask } from "./harness/tasks";

/** Serves a small app under `prefix`, and returns the address of its front page. */
function installApp(site, host: string, prefix: string, version: string): string {
  const page = (title, body) => `<meta name=generator content="Ticketdesk ${version}"><title>${title}</title>
    <nav><a class=logo href="${prefix}/">Desk</a><a href="${prefix}/queue">Queue</a><a href=/blog>Blog</a></nav>
    <button aria-label="About ${host}">?</button>${body}`;
  const search = `<input id=q aria-label=Search oninput="hit.textContent = 'Ticket of ' + value">
    <input id=pin type=password aria-label=PIN><a id=hit href="${prefix}/">None</a>`;
  site.page(`${prefix}/queue`, page("Waiting tickets", search));
  return site.page(`${prefix}/`, page("Desk", ""), host);
}

test("an app's map serves another installation once its owner opts in, and gains a run's workflow", async ({
  owner,
  newOwner,
  newAgent,
  site,
  server,
}) => {
  test.slow();
  await owner.open(installApp(site, "first.test", "/helpdesk", "2.1"));
  const options = await publishAppMap(owner);
  const published = await (await fetch(`${server.url}/api/hub/maps/ticketdesk.app.invalid`)).json();
  expect(published.app).toEqual({ name: "Ticketdesk", mark: "generator:ticketdesk" });
  expect(Object.keys(published.pages)).toEqual(["/", "/queue"]);
  expect(JSON.stringify(published)).not.toMatch(/first\.test|helpdesk|blog/i);
  for (const name of ["Maps in this browser", "Published maps"])
    await expect(options.getByRole("list", { name })).toContainText("Ticketdesk (app)");
  await expect(options.getByRole("list", { name: "Waiting reviews" })).toContainText("first.test");
  await expect(button(options, "Publish")).toBeHidden();
  await button(options, "Check").click();
  await expect(options.getByText(/(\d+) of \1 selectors matched/)).toBeVisible();

  const stranger = await newOwner();
  const agent = await newAgent("Stranger", stranger);
  const home = installApp(site, "second.test", "/it/desk", "3.0");
  const guide = () => agent.call("get_site_guide", { domain: home, task: "Open the queue" });
  await agent.call("navigate", { url: home });
  expect((await guide()).guide?.map).toBeUndefined();
  const settings = await stranger.options();
  await settings.getByLabel("Let agents fetch maps from the hub").check();
  await button(settings, "Save").click();
  await settings.getByText("Saved").waitFor();
  const found = (await guide()).guide;
  expect(found.map).toMatchObject({
    source: "hub",
    untrusted: expect.stringContaining("stranger"),
    app: { root: home },
  });
  expect(pageIn(found, /Waiting tickets/)).toBe(`${home}queue`);
  const api = new Api(server.url);
  await new HubApi(api, await api.register()).publishMap({
    domain: "plain.test",
    pages: { "/a": { title: "A" } },
  });
  const { map } = (await agent.call("get_site_guide", { domain: "www.plain.test" })).guide;
  expect(map).toMatchObject({ source: "hub", domain: "plain.test", pages: ["/a A"] });

  // The run starts on a page of the same site that shows no app, as a login page may.
  await agent.close();
  await stranger.open(site.page("/welcome", "<p>Welcome", "second.test"));
  const model = await scriptModel(stranger, site, [
    call("navigate", { url: home }),
    ({ text }) => call("navigate", { url: new URL(text.match(/"([\w/]+) Waiting tickets"/)[1], home).href }),
    call("type_text", { selector: "#q", text: "Quillfeather" }),
    call("type_text", { selector: "#pin", text: "opal-7-tundra" }),
    call("click", { selector: "#hit" }),
    done("Found Quillfeather."),
  ]);
  const panel = await stranger.panel();
  await runTask(panel, "Find the ticket of Quillfeather");
  await button(panel, "Add these steps to the site’s map…").click({ timeout: 60_000 });
  expect(model.requests[1].text).toMatch(/source="site guide and map">\n.*A stranger published/);
  await expectAccessible(panel);
  await panel.getByLabel("What do these steps do on second.test?").fill("Find a ticket");
  const opened = stranger.context.waitForEvent("page");
  await panel.keyboard.press("Enter");
  const review = await opened;
  const line = review.getByRole("checkbox", { name: "Find a ticket" });
  await expect(line).not.toBeChecked();
  await line.check();
  await button(review, "Keep without publishing").click();
  await expect(review.getByRole("list", { name: "Maps in this browser" })).toContainText("Yours");
  const kept = await stranger.service("maps", "read", "own:ticketdesk.app.invalid");
  expect(kept.workflows).toEqual([
    "Find a ticket: open / → open /queue → type_text textbox “Search” → type_text textbox “PIN” → click link",
  ]);

  await review.getByRole("link", { name: "History" }).click();
  await button(review, "Find the ticket of Quillfeather").click();
  await button(review, "Add these steps to the site’s map…").click();
  await review.getByLabel("What do these steps do on second.test?").fill("Search the queue");
  await button(review, "Review the workflow").click();
  await review.getByRole("checkbox", { name: "Search the queue" }).check();
  await button(review, "Keep without publishing").click();
  await expect(review.getByRole("heading", { name: "Review the map" })).toBeHidden();
  const later = await newAgent("Later", stranger);
  await later.call("navigate", { url: home });
  expect((await later.call("get_site_guide", { domain: home })).guide.map).toMatchObject({
    source: "own",
    untrusted: expect.stringContaining("stranger"),
    workflows: [expect.stringMatching(/^Find a ticket/), expect.stringMatching(/^Search the queue/)],
  });
});
