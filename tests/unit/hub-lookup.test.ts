// When agents ask the hub for a map, and what a server that is away costs them.
import { once } from "node:events";
import { createServer } from "node:http";
import { signal } from "@preact/signals-core";
import { expect, onTestFinished, test } from "vitest";
import { HubLookup } from "../../extension/background/features/site-maps/hub-lookup";
import { MapFinder } from "../../extension/background/features/site-maps/map-finder";
import { defaultSettings } from "../../extension/shared/settings";

const APP = { name: "Wiki", mark: "generator:wiki" };
const LISTED = [
  { id: "old", domain: "shop.example", stale: true },
  { id: "shop", domain: "shop.example" },
  { id: "wiki", domain: "wiki.app.invalid", app: APP },
];

/** A hub that ignores every filter, as an older server does `mark`. */
async function startHub() {
  const hub = { url: "", requests: [], state: "up" };
  const server = createServer(({ url, headers }, response) => {
    hub.requests.push(decodeURIComponent(url) + (headers["x-fsb-hash-key"] ?? ""));
    const map = LISTED.find(({ id }) => url.endsWith(`id=${id}`));
    if (hub.state === "hung") return;
    response.writeHead(hub.state === "up" ? 200 : 502, { "Content-Type": "application/json" });
    response.end(JSON.stringify(map ? { domain: map.domain, app: map.app, revision: 1 } : { maps: LISTED }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(hub, { url: `http://127.0.0.1:${server.address().port}` });
}

test("the hub hears of a site only after the opt-in, and never of a never-share or local one", async () => {
  const hub = await startHub();
  const settings = signal({ ...defaultSettings(hub.url), neverShare: ["bank.example"] });
  const findFor = async (url) => (url.includes("mine") ? { map: "mine" } : undefined);
  const finder = new MapFinder(settings, { findFor, findForApp: async () => undefined });
  const find = (site) => finder.find(site, async () => ({ ...APP, root: `https://${site}/` }));
  const optIn = (fetchHubMaps) => Object.assign(settings, { value: { ...settings.value, fetchHubMaps } });

  expect(await find("shop.example")).toEqual({});
  optIn(true);
  expect(await find("my.bank.example")).toEqual({});
  expect(await find("mine.example")).toEqual({ found: { map: "mine" } });
  expect(hub.requests).toEqual([]);

  expect((await find("192.168.1.9")).found).toMatchObject({
    hub: { id: "wiki" },
    installation: { root: "https://192.168.1.9/" },
  });
  expect(hub.requests).toEqual([
    "/api/hub/maps?mark=generator:wiki",
    "/api/hub/maps/wiki.app.invalid?id=wiki",
  ]);
  expect((await find("shop.example")).found.hub.id).toBe("shop");
  optIn(false);
  expect(await find("shop.example")).toEqual({});
});

test("answers are shared and kept for a time, and lookups are rationed", async () => {
  const hub = await startHub();
  let now = 0;
  const lookup = new HubLookup(hub.url, () => now);
  const best = (domain) => lookup.best({ domain });
  expect(await Promise.all([best("a.example"), best("a.example")])).toEqual(["none", "none"]);
  now += 14 * 60_000;
  await best("a.example");
  expect(hub.requests).toHaveLength(1);
  now += 60_000;
  await best("a.example");
  expect(hub.requests).toHaveLength(2);

  const answers = await Promise.all(Array.from({ length: 40 }, (_, at) => best(`${at}.example`)));
  expect(answers.indexOf("unavailable")).toBe(29);
  expect(hub.requests).toHaveLength(31);
});

test.each(["down", "hung"])(
  "a server that is %s is asked once, and again after a minute",
  async (state) => {
    const hub = Object.assign(await startHub(), { state });
    let now = 0;
    const lookup = new HubLookup(hub.url, () => now);
    for (const domain of ["a.example", "shop.example"])
      expect(await lookup.best({ domain })).toBe("unavailable");
    expect(hub.requests).toHaveLength(1);
    hub.state = "up";
    now += 60_000;
    expect((await lookup.best({ domain: "shop.example" })).hub.id).toBe("shop");
  },
  15_000,
);
