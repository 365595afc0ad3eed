// Finds the API of a real JupyterLab and a real Gitea with no set-up, reads and writes, and checks outside the browser.
import { randomBytes } from "node:crypto";
import { test as base, expect } from "../../tests/e2e/harness";
import { decide } from "../../tests/e2e/harness/capabilities";
import { caller } from "../../tests/e2e/harness/notes-app";
import { startApp } from "../mirror/apps";

const test = base.extend({
  /** Starts an app, logs in, and has the agent find its API and the owner approve it. */
  discover: async ({ owner, agent }, use) => {
    const apps = [];
    await use(async (name, prefix) => {
      const app = await startApp(name, { prefix });
      apps.push(app);
      const tab = await owner.open("about:blank");
      await app.enter(tab);
      const worker = await owner.worker();
      const tabs = await worker.evaluate(() => chrome.tabs.query({}));
      await agent.call("switch_tab", { tabId: tabs.find(({ url }) => url.startsWith(app.origin)).id });
      const started = performance.now();
      expect((await agent.call("search_capabilities", { query: "list" })).discovery.status).toBe("offered");
      const ms = Math.round(performance.now() - started);
      const waiting = agent.call("search_capabilities", { query: "list", wait_ms: 40_000 });
      console.log(
        `${name}${prefix}: offered after ${ms} ms: ${(await decide(owner, true)).detail.split("\n")[0]}`,
      );
      expect((await waiting).discovery.status).toBe("available");
      const { call, fail, search } = caller(agent);
      const slugOf = async (query) => (await search(query))[0].slug;
      const write = async (query, params) =>
        (await Promise.all([call(await slugOf(query), params), decide(owner, true)]))[0].data;
      return { tab, url: app.origin + prefix, call, fail, slugOf, write };
    });
    for (const app of apps) await app.close();
  },
});

for (const prefix of ["", "/tools"]) {
  test(`JupyterLab at ${prefix}/ takes the browser's login`, async ({ discover, owner }) => {
    const { url, call, slugOf, write } = await discover("jupyterlab", prefix);
    const { data } = await call(await slugOf("get contents of directory"), { path: "" });
    expect(data.content).toMatchObject([{ name: "multiples.ipynb" }]);
    await write("save a file", { path: "a.txt", body: { type: "file", format: "text", content: "Saved" } });

    const cookies = await owner.context.cookies(`${url}/`);
    const headers = {
      cookie: cookies.map(({ name, value }) => `${name}=${value}`).join("; "),
      "x-xsrftoken": cookies.find(({ name }) => name === "_xsrf").value,
    };
    expect(await (await fetch(`${url}/files/a.txt`, { headers })).text()).toBe("Saved");
  });

  test(`Gitea at ${prefix}/ needs a token`, async ({ discover, owner }) => {
    const { tab, url, call, fail, slugOf, write } = await discover("gitea", prefix);
    const version = await call(await slugOf("version of the application"));
    expect(version).toMatchObject({ data: { version: "1.25.5" }, warning: expect.stringContaining("token") });
    const user = await slugOf("get the authenticated user");
    expect(await fail(user)).toMatch(/did not accept this browser's login.*needs a token/s);

    await tab.goto(`${url}/user/settings/applications`);
    await tab.locator("input[name=name]").first().fill("agents");
    for (const scope of ["issue", "repository", "user"])
      await tab.locator(`[value="write:${scope}"]`).check();
    await tab.getByRole("button", { name: "Generate Token" }).click();
    const token = await tab.locator(".flash-info").innerText();
    await owner.service("capabilities", "setApiToken", "gitea", "Authorization", token);
    expect((await call(user)).data.login).toBe("mapper");

    const [repo, bytes] = [{ owner: "mapper", repo: "notes" }, randomBytes(700_000)];
    await write("create a repository", { body: { name: repo.repo } });
    const { number: index } = await write("create an issue", { ...repo, body: { title: "With a file" } });
    const attachment = { filename: "data.zip", base64: bytes.toString("base64") };
    await write("create an issue attachment", { ...repo, index, body: { attachment } });

    const issue = await (await fetch(`${url}/api/v1/repos/mapper/notes/issues/${index}`)).json();
    expect(issue).toMatchObject({ title: "With a file", assets: [{ name: "data.zip" }] });
    const stored = await (await fetch(issue.assets[0].browser_download_url)).arrayBuffer();
    expect(bytes.equals(Buffer.from(stored))).toBe(true);
  });
}
