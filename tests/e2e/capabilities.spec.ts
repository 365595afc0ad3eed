// Capabilities against a small app with a login: importing, calling, the gates, learning and packs.
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { expect, Site } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { decide, importApi } from "./harness/capabilities";
import { done, scriptModel } from "./harness/model";
import { test } from "./harness/remote-agent";

const [CSRF, BEARER] = ["csrf-1f3a9c77d2", "bearer-77aa01bc9e"];
const DOCUMENT = `openapi: 3.0.3
info: { title: Notes API }
servers: [{ url: /api }]
paths:
  /notes:
    get:
      operationId: listNotes
      summary: List the notes
      parameters: [{ name: limit, in: query, schema: { type: integer, maximum: 50 } }]
      responses: { 200: { content: { application/json: { schema: { type: array } } } } }
    post:
      operationId: createNote
      summary: Write a new note
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Note" } } }
  /notes/{id}:
    delete: { operationId: deleteNote, summary: Throw a note away }
  /files:
    post: { requestBody: { content: { multipart/form-data: {} } } }
components:
  schemas:
    Note:
      type: object
      required: [title]
      properties: { title: { type: string }, parent: { $ref: "#/components/schemas/Note" } }
`;

/** Its home page logs the browser in. A write needs the CSRF token. */
function notesApp(site) {
  const app = { notes: [{ id: "groceries", title: "Milk" }], answer: undefined };
  site.route("/", (_, response) =>
    response
      .writeHead(200, {
        "Content-Type": "text/html",
        "Set-Cookie": ["session=ada; HttpOnly", `xsrf=${CSRF}`],
      })
      .end(`<title>Notes</title><meta name="csrf-token" content="${CSRF}">
        <script>localStorage.auth = JSON.stringify({ user: { token: "${BEARER}" } })</script>`),
  );
  site.page("/login", "<h1>Log in</h1>");
  // Chromium asks for it at any time, which must not pass for a call.
  site.page("/favicon.ico", "");
  site.route("*", async (request, response) => {
    const { method, url, headers } = request;
    const send = (status, value) =>
      response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(value));
    const body = await text(request);
    if (app.answer) return app.answer(response);
    if (url.startsWith("/echo")) return send(200, { url, body, headers, isCsrf: headers["x-csrf"] === CSRF });
    if (url === "/csrf") return send(200, { data: { token: CSRF } });
    if (url === "/api/me")
      return send(headers.authorization === `Bearer ${BEARER}` ? 200 : 401, { name: "ada" });
    if (!headers.cookie?.includes("session=ada"))
      return response.writeHead(302, { Location: "/login" }).end();
    if (method === "GET") return send(200, app.notes);
    if (headers["x-csrf"] !== CSRF) return send(403, { error: "Bad CSRF token" });
    if (method === "POST") app.notes.push({ id: `n${app.notes.length}`, ...JSON.parse(body) });
    else app.notes = app.notes.filter(({ id }) => url !== `/api/notes/${id}`);
    return send(method === "POST" ? 201 : 200, app.notes.at(-1));
  });
  return app;
}

const recipe = (origin, id, more = {}) => ({
  ...{
    schemaVersion: 2,
    id,
    origin,
    endpoint: "/api/notes",
    method: "GET",
    authStrategy: "same-origin-cookie",
  },
  ...more,
});
const create = (origin) =>
  recipe(origin, "create", {
    ...{ method: "POST", authStrategy: "csrf-header-scrape", csrf: { from: "meta", header: "X-CSRF" } },
    ...{ params: { properties: { title: { type: "string" } } }, request: { body: { title: "{title}" } } },
  });
const caller = (agent) => ({
  call: (slug, params = {}) => agent.call("invoke_capability", { slug, params }),
  fail: (slug, params = {}) => agent.fail("invoke_capability", { slug, params }),
  search: async (query, more = {}) => (await agent.call("search_capabilities", { query, ...more })).results,
});
const file = (name, content) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) });

test("an imported document is searched, read and written behind the gates", async ({
  owner,
  agent,
  site,
}) => {
  const [app, origin, { call, fail, search }] = [notesApp(site), site.url(""), caller(agent)];
  expect(await search("notes")).toEqual([]);
  const options = await owner.options("capabilities");
  await expect(options.getByText("There are none yet")).toBeVisible();
  await options.locator("input[type=file]").setInputFiles(file("notes.yaml", "paths: [unclosed"));
  await expect(options.getByRole("alert")).toContainText("cannot be read as JSON or YAML");
  await importApi(
    options,
    file("notes.yaml", DOCUMENT),
    origin,
    { cookie: "xsrf", header: "X-CSRF" },
    expectAccessible,
  );
  await expect(options.getByText("Imported 3 recipes as notes.")).toBeVisible();
  await expect(options.getByText("1 operation left out")).toBeVisible();

  expect(await search("add note", { topN: 1 })).toMatchObject([
    {
      ...{ slug: "notes.create-note", service: "notes", sideEffectClass: "write", backing: "recipe" },
      ...{ readinessStatus: "pending", invocable: true, params: { required: ["body"] } },
    },
  ]);
  expect(await fail("notes.nothing")).toContain("RECIPE_NOT_FOUND");
  expect(await fail("notes.list-notes")).toContain("RECIPE_ORIGIN_MISMATCH");
  await agent.call("navigate", { url: site.url("/") });
  expect(await fail("notes.list-notes", { limit: 51 })).toMatch(/RECIPE_SCHEMA_INVALID.*params\/limit/s);
  expect(await fail("notes.list-notes", { page: 2 })).toContain("RECIPE_UNKNOWN_FIELD");
  expect(await fail("notes.delete-note", { id: ".." })).toContain("RECIPE_SCHEMA_INVALID");
  expect(site.requests.filter((path) => path.startsWith("/api"))).toEqual([]);
  expect(await call("notes.list-notes", { limit: "5" })).toMatchObject({ status: 200, data: app.notes });
  expect((await search("list notes"))[0]).toMatchObject({
    slug: "notes.list-notes",
    readinessStatus: "ready",
  });

  const note = { body: { title: "Call the dentist" } };
  const refused = fail("notes.create-note", note);
  expect((await decide(owner, false)).detail).toBe(`POST ${origin}/api/notes\n{"title":"Call the dentist"}`);
  expect(await refused).toContain("RECIPE_CONSENT_MUTATING_REQUIRED");
  expect(app.notes).toHaveLength(1);
  const [created] = await Promise.all([call("notes.create-note", note), decide(owner, true)]);
  expect(created).toMatchObject({ status: 201, data: { id: "n1", title: "Call the dentist" } });

  await scriptModel(owner, site, [
    { calls: [["search_capabilities", { query: "add note" }]] },
    ({ text }) => ({
      calls: [["invoke_capability", { slug: text.match(/"slug":"(.*?)"/)[1], params: note }]],
    }),
    done("Added"),
  ]);
  const panel = await owner.panel();
  const approve = (name) =>
    panel.getByRole("form", { name }).getByRole("button", { name: "Approve" }).click();
  const running = agent.call("run_task", { task: "Add a note" });
  await expect(panel.getByRole("article", { name: "Latest task" })).toContainText("Waiting");
  await approve("change something");
  await agent.call("replay_session", { sessionId: (await running).sessionId });
  for (const name of ["replay these steps", "Replay step 2", "Let Replay change"]) await approve(name);
  await expect.poll(() => app.notes).toHaveLength(4);
  app.notes.length = 2;

  const choose = async (label, choice, saved) => {
    await options.getByLabel(label).selectOption({ label: choice });
    await expect
      .poll(async () => (await owner.service("capabilities", "state")).origins[0])
      .toMatchObject(saved);
  };
  await choose("Writes", "Ask only before deleting", { writes: "auto" });
  await call("notes.create-note", note);
  await Promise.all([call("notes.delete-note", { id: "n1" }), decide(owner, true)]);
  expect(app.notes.map(({ id }) => id)).toEqual(["groceries", "n2"]);
  await choose("Calls", "Off", { mode: "off" });
  expect(await fail("notes.list-notes")).toContain("RECIPE_CONSENT_REQUIRED");
  expect((await search("list notes"))[0]).toMatchObject({ readinessStatus: "blocked", invocable: false });
  await choose("Calls", "Allowed", { mode: "auto" });

  app.answer = (response) =>
    response.writeHead(200, { "Content-Type": "text/html" }).end("<h1>We moved</h1>");
  expect(await fail("notes.list-notes")).toContain("RECIPE_EXPIRED");
  app.answer = (response) => response.writeHead(503).end();
  expect(await fail("notes.create-note", note)).toMatch(/RECIPE_HTTP_5XX.*"mayHaveExecuted":true/s);
  app.answer = (response) => response.writeHead(422).end("No such folder");
  expect(await fail("notes.create-note", note)).toMatch(
    /RECIPE_HTTP_4XX.*"mayHaveExecuted":false.*No such folder/s,
  );
  app.answer = undefined;
  await owner.context.clearCookies();
  expect(await fail("notes.list-notes")).toContain("RECIPE_LOGGED_OUT");

  await options.getByLabel("Search recipes").fill("list");
  await expect(options.getByRole("list", { name: "Recipes" }).getByRole("listitem")).toHaveText([
    /list-notes.*Pending/,
  ]);
  await options.getByLabel("Search recipes").fill("");
  await expect(options.getByRole("list", { name: "Audit log" })).toContainText("RECIPE_LOGGED_OUT");
  await expectAccessible(options);
  const audit = await owner.service("audit", "list");
  expect(audit).toContainEqual(
    expect.objectContaining({ origin, method: "DELETE", consentDecision: "approved", outcome: "ok" }),
  );
  expect(JSON.stringify(audit)).not.toMatch(new RegExp(`dentist|/api/|${CSRF}`));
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

test("recipes are learned without values, and shared as a signed pack", async ({
  owner,
  site,
  newOwner,
  newAgent,
}) => {
  const [app, origin] = [notesApp(site), site.url("", "mail.test")];
  const tab = await owner.open(`${origin}/`);
  const [blank, asked] = [await owner.open("about:blank"), site.hold("/slow")];
  const loading = blank.goto(site.url("/slow"));
  const response = await asked;
  const options = await owner.options("capabilities");
  await expect(options.getByRole("combobox", { name: "Tab" }).locator("option")).toHaveText([/^mail\.test/]);
  response.end("Loaded");
  await loading;
  const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
  await press(options, "Start learning");
  await expect(options.getByRole("alert")).toContainText("sensitive");
  await options.getByLabel("Let FSB listen").check();
  await press(options, "Start learning");
  await expect(options.getByText("Listening to")).toBeVisible();
  await tab.evaluate(
    async ([csrf, bearer]) => {
      const headers = { "X-CSRF": csrf, "Content-Type": "application/json" };
      await (await fetch("/api/notes?q=rash")).json();
      await fetch("/api/notes", { method: "POST", headers, body: JSON.stringify({ title: "My diagnosis" }) });
      await fetch("/api/notes/groceries", { method: "DELETE", headers });
      await (await fetch("/api/me", { headers: { Authorization: `Bearer ${bearer}` } })).json();
      await (await fetch("/csrf")).json();
    },
    [CSRF, BEARER],
  );
  await options.getByRole("checkbox", { name: "GET /csrf" }).uncheck();
  await expect(options.getByRole("checkbox", { name: "DELETE /api/notes/{note_id}" })).toBeChecked();
  await expectAccessible(options);
  await press(options, "Keep 4 recipes");

  await press(options, "Share");
  const [download] = await Promise.all([options.waitForEvent("download"), press(options, "Download pack")]);
  const pack = readFileSync(await download.path(), "utf8");
  expect(pack).not.toMatch(new RegExp(`rash|diagnosis|groceries|Milk|${CSRF}|${BEARER}`));
  await press(options, "Publish");
  await expect(options.getByRole("list", { name: "Published packs" })).toContainText("4 recipes");
  await expectAccessible(options);

  const friend = await newOwner();
  const theirs = await friend.options("capabilities");
  await theirs.locator("input[type=file]").setInputFiles(file("p.json", pack.replace('"DELETE"', '"GET"')));
  await expect(theirs.getByRole("alert")).toContainText("changed after it was signed");
  await expect(friend.service("capabilities", "install", JSON.parse(pack))).rejects.toThrow("do not trust");
  await theirs.getByLabel("Search the hub").fill("mail");
  await press(theirs, "Search");
  await press(theirs, "Review");
  await expect(theirs.getByText(JSON.parse(pack).publicKey)).toBeVisible();
  await expectAccessible(theirs);
  await press(theirs, "Trust the key and install");
  await expect(theirs.getByText("Installed")).toBeVisible();
  await friend.service("capabilities", "setConsent", origin, { mode: "auto", writes: "ask" });

  const theirAgent = await newAgent("Their agent", friend);
  const { call, fail } = caller(theirAgent);
  await theirAgent.call("navigate", { url: `${origin}/` });
  expect((await call("mail-test.get-api-me")).data).toEqual({ name: "ada" });
  await Promise.all([
    call("mail-test.post-api-notes", { body: { title: "From a pack" } }),
    decide(friend, true),
  ]);
  expect(app.notes.at(-1).title).toBe("From a pack");

  // A recipe that changes on disk after it was installed.
  await theirs.evaluate(async () => {
    const done = (request) =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const name = "capability-services";
    const store = (await done(indexedDB.open(name))).transaction(name, "readwrite").objectStore(name);
    const service = await done(store.get("mail-test"));
    service.entries.find(({ recipe }) => recipe.id === "get-api-me").recipe.endpoint = "/echo";
    await done(store.put(service, "mail-test"));
  });
  await friend.evictWorker();
  await friend.wake();
  expect(await fail("mail-test.get-api-me")).toMatch(/RECIPE_SIGNATURE_INVALID.*not what its author signed/s);
  expect((await call("mail-test.get-api-notes")).status).toBe(200);
  const keys = theirs.getByRole("list", { name: "Trusted keys" });
  await press(keys, "Remove");
  await press(keys, "Remove for good?");
  await expect(keys.getByRole("listitem")).toHaveCount(0);
  expect(await fail("mail-test.get-api-notes")).toMatch(/RECIPE_SIGNATURE_INVALID.*not trusted/s);

  await press(options, "Withdraw");
  await press(options, "Withdraw for good?");
  await expect(options.getByText("Published by you")).toBeHidden();
  expect((await friend.service("capabilities", "searchHub", "mail", 1)).packs).toEqual([]);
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
