// The bounds on a search for a site's API document, and what the search reports when it meets one.
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { Capabilities } from "../../extension/background/features/capabilities/capabilities";
import { DocumentFinder } from "../../extension/background/features/capabilities/document-finder";

vi.mock("idb-keyval", () => ({
  createStore: () => new Map(),
  get: async (key, store) => store.get(key),
  set: async (key, value, store) => void store.set(key, value),
  del: async (key, store) => void store.delete(key),
  entries: async (store) => [...store],
}));
// Node has no FileReader.
vi.mock("../../web/util/bytes", async (original) => ({
  ...(await original<object>()),
  readText: (blob: Blob) => blob.text(),
}));

const MIB = 2 ** 20;
const CATALOG = "/.well-known/api-catalog";
const origin = "https://app.test";
const api = (path = "/a") => JSON.stringify({ openapi: "3.0.0", paths: { [path]: { get: {} } } });
const catalog = (paths: string[]) => JSON.stringify({ linkset: [{ item: paths.map((href) => ({ href })) }] });
const numbered = (prefix: string, length: number) => Array.from({ length }, (_, index) => prefix + index);

beforeEach(() => void vi.useFakeTimers({ toFake: ["Date"] }));
afterEach(() => void vi.useRealTimers());

/** Sets up discovery of sites that answer each path with a text or a status, by default 404. */
async function setUp(answer: (path: string) => string | number | undefined) {
  const requests: string[] = [];
  const questions: string[] = [];
  vi.stubGlobal("fetch", async (url: string) => {
    requests.push(new URL(url).pathname);
    const reply = answer(new URL(url).pathname) ?? 404;
    return typeof reply === "string" ? new Response(reply) : new Response("", { status: reply });
  });
  vi.stubGlobal("navigator", { locks: { request: (...args) => args.at(-1)() } });
  vi.stubGlobal("chrome", { storage: { session: { get: async () => ({}), set: async () => undefined } } });
  const deps = {
    approvals: { ask: ({ title }) => new Promise(() => questions.push(title)) },
    tabAccess: { policyFor: () => ({ allows: () => true }) },
  };
  const capabilities = await Capabilities.load(deps as never);
  const { discovery } = capabilities;
  const context = { caller: { name: "Agent" }, signal: new AbortController().signal };
  const search = (site = origin) => {
    vi.advanceTimersByTime(1);
    return discovery.discover(site, undefined, context as never, 0);
  };
  return { capabilities, discovery, questions, requests, search };
}

describe("sizes", () => {
  const yaml = "openapi: 3.0.0\npaths: {/a: {get: {}}}\n#";
  test.each([
    ["JSON of 16 MiB", api(), 16 * MIB, { status: "offered" }],
    ["larger JSON", api(), 16 * MIB + 1, { status: "unusable", detail: "/openapi.json: It is over 16 MiB." }],
    ["YAML of 2 MiB", yaml, 2 * MIB, { status: "offered" }],
    ["larger YAML", yaml, 2 * MIB + 1, { status: "unusable", detail: expect.stringContaining("2 MiB") }],
  ])("%s", async (_, text, size, report) => {
    const { search } = await setUp((path) => (path === "/openapi.json" ? text.padEnd(size) : 404));
    expect(await search()).toMatchObject(report);
  });

  test("a link of over 1,000 characters is not followed", async () => {
    const paths = [1000, 1001].map((length) => "/".padEnd(length, "x"));
    const { requests, search } = await setUp((path) => (path === CATALOG ? catalog(paths) : 404));
    await search();
    expect(requests.filter((path) => path.endsWith("xx"))).toEqual([paths[0]]);
  });

  test("a search stops once it has read 48 MiB", async () => {
    const answers = { "/": 404, [CATALOG]: catalog(numbered("/big", 6)) };
    const { requests, search } = await setUp((path) => answers[path] ?? ".".repeat(16 * MIB));
    expect((await search()).status).toBe("incomplete");
    expect(requests).toEqual(["/", CATALOG, ...numbered("/big", 3)]);
  });
});

describe("counts", () => {
  test("an endless chain of catalogues is followed for 16 links", async () => {
    const { requests, search } = await setUp((path) =>
      path.startsWith(CATALOG) ? catalog([`${path}x`]) : 404,
    );
    expect((await search()).status).toBe("incomplete");
    expect(requests.filter((path) => path.endsWith("x"))).toHaveLength(16);
  });

  test("three of a catalogue's documents are offered", async () => {
    const answers = { "/": 404, [CATALOG]: catalog(numbered("/doc", 5)) };
    const { discovery, search } = await setUp((path) => answers[path] ?? api(path));
    await search();
    const [{ documents }] = (await discovery.offers()).open;
    expect(documents.map(({ path }) => path)).toEqual(numbered("/doc", 3));
  });

  test("an origin gets 200 requests in 10 minutes, from however many pages", async () => {
    await setUp(() => 404);
    const finder = await DocumentFinder.load();
    const sendMessage = vi.fn(async () => ({ value: { status: 404, text: "", link: "", url: origin } }));
    Object.assign(chrome, {
      tabs: { get: async () => ({}), sendMessage },
      webNavigation: { getFrame: async () => ({ documentId: "page" }) },
    });
    const find = (path: string) => {
      const ask = async () => ({ path, declared: [], linked: [], assets: [] });
      return finder.find(origin, { tabId: 1, ask } as never, true);
    };
    for (const path of numbered("/app", 12)) await find(path);
    expect((await find("/last")).isComplete).toBe(false);
    expect(sendMessage).toHaveBeenCalledTimes(200);
    vi.advanceTimersByTime(10 * 60_000);
    expect((await find("/last")).isComplete).toBe(true);
  });

  test("20 offers wait, 3 are asked about, and one that was dropped is found again", async () => {
    const { discovery, questions, search } = await setUp((path) => (path === "/openapi.json" ? api() : 404));
    const sites = numbered("https://app", 21);
    for (const site of sites.slice(0, 20)) await search(site);
    expect(questions).toHaveLength(3);
    await search(sites[20]);
    expect((await discovery.offers()).open.map(({ origin }) => origin)).toEqual(sites.slice(1));
    expect((await search(sites[0])).status).toBe("offered");
  });
});

describe("remembered answers", () => {
  test("last 10 minutes", async () => {
    const answers = {};
    const { requests, search } = await setUp((path) => answers[path]);
    await search();
    answers["/openapi.json"] = api();
    requests.length = 0;
    vi.advanceTimersByTime(10 * 60_000 - 2);
    expect([(await search()).status, requests]).toEqual(["none", []]);
    expect((await search()).status).toBe("offered");
  });

  test("are kept for the last 30 origins", async () => {
    const { requests, search } = await setUp(() => 404);
    const sites = numbered("https://app", 31);
    for (const site of sites) await search(site);
    requests.length = 0;
    await search(sites[1]);
    expect(requests).toEqual([]);
    await search(sites[0]);
    expect(requests).toContain("/openapi.json");
  });
});

test.each([
  ["is busy", () => 429],
  ["is down", () => 502],
  ["drops the request", () => expect.unreachable()],
])("a site that %s is not said to have no document", async (_, fail) => {
  const { search } = await setUp((path) => (path === "/openapi.json" ? fail() : 404));
  expect([(await search()).status, (await search()).status]).toEqual(["incomplete", "incomplete"]);
});

describe("a site with a document is not said to have none", () => {
  const setUpApi = () => setUp((path) => (path === "/openapi.json" ? api() : 404));

  test.each(["app-test", "app-test.get-a"])("after %s is removed", async (name) => {
    const { capabilities, discovery, search } = await setUpApi();
    await search();
    await discovery.answerOffer(origin, (await discovery.offers()).open[0].hash, true);
    expect((await search()).status).toBe("available");
    await capabilities.remove(name);
    expect((await search()).status).toBe("offered");
  });

  test.each([
    ["import", "available"],
    ["learned", "offered"],
  ] as const)("when its requests are all in a service of the kind %s", async (source, status) => {
    const { capabilities, search } = await setUpApi();
    const entries = [{ recipe: { id: "a", origin, method: "GET", endpoint: "/a" } }] as never;
    await capabilities.catalogue.add({ name: "Mine", description: "", origin, source, entries });
    expect((await search()).status).toBe(status);
  });
});

test("a file that is only named like a document cannot have other paths fetched", async () => {
  const { requests, search } = await setUp((path) => (path === "/openapi.json" ? catalog(["/logout"]) : 404));
  expect((await search()).status).toBe("none");
  expect(requests).not.toContain("/logout");
});
