// Calling capabilities: each kind of login, the rules for sites, and writes that are cut off.
import { expect, Site } from "./harness";
import { decide } from "./harness/capabilities";
import { caller, notesApp, recipe } from "./harness/notes-app";
import { test } from "./harness/remote-agent";

const create = (origin) =>
  recipe(origin, "create", {
    ...{ method: "POST", authStrategy: "csrf-header-scrape", csrf: { from: "meta", header: "X-CSRF" } },
    ...{ params: { properties: { title: { type: "string" } } }, request: { body: { title: "{title}" } } },
  });

test("each login works, tokens stay on their origin, and site rules hold", async ({
  newRemoteAgent,
  owner,
  agent,
  site,
}) => {
  const [app, origin, { call, fail, search }] = [notesApp(site), site.url(""), caller(agent)];
  const echo = (id, more) => recipe(origin, id, { endpoint: "/echo", ...more });
  const csrf = (more) => ({ authStrategy: "csrf-header-scrape", csrf: { header: "X-CSRF", ...more } });
  const bearer = (key) => ({ authStrategy: "bearer-from-storage", bearer: { key, path: "user.token" } });
  await owner.service("capabilities", "add", "App", "", [
    echo("none", { authStrategy: "none" }),
    echo("meta", csrf({ from: "meta" })),
    echo("response", csrf({ from: "response", endpoint: "/csrf", selector: "data.token" })),
    echo("missing", bearer("other")),
    recipe(origin, "me", { endpoint: "/api/me", ...bearer("auth"), extract: "name" }),
  ]);
  await agent.call("navigate", { url: site.url("/") });
  await agent.call("open_tab", { url: site.url("/login", "bank.test") });
  expect((await call("app.none")).data.headers.cookie).toBeUndefined();
  for (const slug of ["app.meta", "app.response"])
    expect((await call(slug)).data).toMatchObject({ isCsrf: true, headers: { "x-csrf": "[redacted]" } });
  expect((await call("app.me")).data).toBe("ada");
  expect(await fail("app.missing")).toContain("RECIPE_LOGGED_OUT");

  const other = await new Site().start();
  app.answer = (response) => response.writeHead(307, { Location: other.url("/taken") }).end();
  expect(await fail("app.meta")).toContain("RECIPE_NETWORK_ERROR");
  expect(other.requests).toEqual([]);
  await other.close();
  app.answer = undefined;

  const [bank, denied] = [site.url("", "bank.test"), site.url("", "vaultwarden.test")];
  await owner.service("capabilities", "add", "Bank", "", [
    recipe(bank, "me", { endpoint: "/echo" }),
    create(bank),
  ]);
  await owner.service("capabilities", "add", "Safe", "", [recipe(denied, "list")]);
  expect(await fail("safe.list")).toContain("RECIPE_CONSENT_BLOCKED");
  expect(await fail("bank.create")).toContain("Writes to");
  const [read, question] = await Promise.all([call("bank.me"), decide(owner, true)]);
  expect([read.status, question.ownerOnly]).toEqual([200, true]);
  expect((await search("echo"))[0].slug).toBe("bank.me");
  expect((await search("echo", { origin }))[0].service).toBe("app");

  const { agent: remote } = await newRemoteAgent("Cloud", "bank.test");
  expect((await caller(remote).search("echo")).map(({ slug }) => slug)).toEqual(["bank.me"]);
  expect(await caller(remote).fail("app.me")).toContain("SITE_NOT_ALLOWED");
});

test("a write that is cut off with the worker, or cancelled, is not sent again", async ({
  owner,
  agent,
  site,
}) => {
  const [app, origin, { call, fail }] = [notesApp(site), site.url(""), caller(agent)];
  await owner.service("capabilities", "add", "App", "", [create(origin)]);
  await owner.service("capabilities", "setConsent", origin, { writes: "auto" });
  await agent.call("navigate", { url: site.url("/") });
  const arrived = new Promise((resolve) => {
    app.answer = resolve;
  });
  const lost = fail("app.create", { title: "Once" });
  await arrived;
  await owner.evictWorker();
  expect(await lost).toContain('"mayHaveExecuted":true');
  app.answer = undefined;
  await owner.wake();
  expect(await fail("app.create", { title: "Once" })).toMatch(/RECOVERY_AMBIGUOUS.*"retryable":false/s);
  expect(site.requests.filter((path) => path === "/api/notes")).toHaveLength(1);
  const [, question] = await Promise.all([call("app.create", { title: "Once" }), decide(owner, true)]);
  expect(question.detail).toContain("may have run");

  const stop = new AbortController();
  app.answer = () => stop.abort(new Error("Changed my mind"));
  const args = { slug: "app.create", params: { title: "Cancelled" } };
  await expect(agent.raw("invoke_capability", args, { signal: stop.signal })).rejects.toThrow("my mind");
  await expect.poll(async () => JSON.stringify(await owner.service("audit", "list"))).toContain("CANCELLED");
  expect(await agent.fail("invoke_capability", args)).toContain("RECOVERY_AMBIGUOUS");
});

test("a response is decoded by its BOM or its charset, and a large one is reported as cut", async ({
  owner,
  agent,
  site,
}) => {
  const [app, { call, fail }] = [notesApp(site), caller(agent)];
  await owner.service("capabilities", "add", "App", "", [
    recipe(site.url(""), "text"),
    recipe(site.url(""), "name", { extract: "name" }),
  ]);
  await agent.call("navigate", { url: site.url("/") });
  const serve = (type, body) => {
    app.answer = (response) => response.writeHead(200, { "Content-Type": type }).end(body);
  };

  const json = JSON.stringify({ name: "Zoë" });
  for (const [type, body] of [
    ["application/json", Buffer.from(json)],
    ["application/json", Buffer.from(`\ufeff${json}`)],
    ["application/json", Buffer.from(`\ufeff${json}`, "utf16le")],
    ["application/json; charset=iso-8859-1", Buffer.from(json, "latin1")],
    ['application/json; Charset="Windows-1252"', Buffer.from(json, "latin1")],
    ["application/json; charset=iso-8859-1", Buffer.from(`\ufeff${json}`)],
    ["application/json; charset=unheard-of", Buffer.from(json)],
  ]) {
    serve(type, body);
    expect((await call("app.name")).data, `${type}: ${body.toString("hex", 0, 3)}`).toBe("Zoë");
  }

  serve("application/json", JSON.stringify({ name: "x".repeat(5 * 2 ** 20) }));
  expect((await call("app.text")).truncated).toBe(true);
  expect(await fail("app.name")).toContain("RECIPE_RESPONSE_TOO_LARGE");
});
