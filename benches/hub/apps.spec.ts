// One map for every installation, on real apps: one browser maps and publishes, and a fresh one finds the map
// on a second installation, with another host name and a path prefix, and opens a page from it.
import { expect, test } from "../../tests/e2e/harness";
import { pageIn, publishAppMap } from "../../tests/e2e/harness/app-maps";
import { startApp } from "../mirror/apps";

const PREFIX = "/team/tools";
/** The page to reach, as its title has it. JupyterLab and Node-RED have only their editor. */
const APPS = [
  { name: "gitea", mark: "powered-by:gitea", page: "New Organization", path: "/org/create" },
  { name: "django", mark: "stylesheet:admin/css/base", page: "Add group", path: "/admin/auth/group/add/" },
  { name: "jupyterlab", mark: "application:jupyterlab", page: "JupyterLab", path: "/lab" },
  { name: "node-red", mark: "stylesheet:red/style", page: "Node-RED", path: "/" },
] as const;

for (const { name, mark, page, path } of APPS)
  test(name, async ({ owner, newOwner, newAgent, server }) => {
    const first = await startApp(name, { host: "first.test" });
    try {
      await first.enter(await owner.open("about:blank"));
      await publishAppMap(owner);
    } finally {
      await first.close();
    }
    const hub = async (path) => (await fetch(`${server.url}/api/hub/maps${path}`)).json();
    const [summary] = (await hub(`?mark=${mark}`)).maps;
    expect(JSON.stringify(await hub(`/${summary.domain}`))).not.toContain("first.test");

    const second = await startApp(name, { host: "second.test", prefix: PREFIX });
    try {
      const fresh = await newOwner();
      await fresh.change({ fetchHubMaps: true });
      const tab = await fresh.open("about:blank");
      await second.enter(tab);
      const agent = await newAgent("Fresh", fresh);
      await agent.call("navigate", { url: tab.url() });
      const { guide } = await agent.call("get_site_guide", { domain: "second.test", task: `Open ${page}` });
      expect(guide.map.source).toBe("hub");
      const url = pageIn(guide, new RegExp(page));
      expect(url).toContain(second.origin + PREFIX + path);
      await agent.call("navigate", { url });
      const agentTab = fresh.context
        .pages()
        .findLast((other) => other !== tab && other.url().startsWith(url));
      await expect(agentTab).toHaveTitle(new RegExp(page), { timeout: 120_000 });
      console.log(`${summary.app.name} (${mark}): ${summary.pageCount} pages; reached “${page}” at ${url}`);
    } finally {
      await second.close();
    }
  });
