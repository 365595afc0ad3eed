// An API that is imported from its OpenAPI document: searching and calling it, consent, and the audit log.
import { test as base, expect } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { decide, importApi } from "./harness/capabilities";
import { done, scriptModel } from "./harness/model";
import { CSRF, caller, file, notesApp } from "./harness/notes-app";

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
    post: { requestBody: { content: { application/octet-stream: {} } } }
components:
  schemas:
    Note:
      type: object
      required: [title]
      properties: { title: { type: string }, parent: { $ref: "#/components/schemas/Note" } }
`;
const LOGIN = { cookie: "xsrf", header: "X-CSRF" };
const note = { body: { title: "Call the dentist" } };

const test = base.extend({
  /** The notes app with its document imported, and the agent's tab logged in to it. */
  imported: async ({ owner, agent, site }, use) => {
    const [app, origin] = [notesApp(site), site.url("")];
    const options = await owner.options("capabilities");
    await importApi(options, file("notes.yaml", DOCUMENT), origin, LOGIN);
    await options.getByText("Imported 3 recipes").waitFor();
    await agent.call("navigate", { url: site.url("/") });
    await use({ app, origin, options, ...caller(agent) });
  },
});

test("a document's operations are imported and can be searched", async ({ owner, agent, site }) => {
  const { fail, search } = caller(agent);
  expect(await search("notes")).toEqual([]);
  const options = await owner.options("capabilities");
  await expect(options.getByText("There are none yet")).toBeVisible();
  await options.locator("input[type=file]").setInputFiles(file("notes.yaml", "paths: [unclosed"));
  await expect(options.getByRole("alert")).toContainText("cannot be read as JSON or YAML");
  await importApi(options, file("notes.yaml", DOCUMENT), site.url(""), LOGIN, expectAccessible);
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
});

test("a read is sent only with valid parameters, and then counts as ready", async ({ imported, site }) => {
  const { app, call, fail, search } = imported;
  expect(await fail("notes.list-notes", { limit: 51 })).toMatch(/RECIPE_SCHEMA_INVALID.*params\/limit/s);
  expect(await fail("notes.list-notes", { page: 2 })).toContain("RECIPE_UNKNOWN_FIELD");
  expect(await fail("notes.delete-note", { id: ".." })).toContain("RECIPE_SCHEMA_INVALID");
  expect(site.requests.filter((path) => path.startsWith("/api"))).toEqual([]);
  expect(await call("notes.list-notes", { limit: "5" })).toMatchObject({ status: 200, data: app.notes });
  expect((await search("list notes"))[0]).toMatchObject({
    slug: "notes.list-notes",
    readinessStatus: "ready",
  });
});

test("a write is sent only once approved", async ({ imported, owner }) => {
  const { app, origin, call, fail } = imported;
  const refused = fail("notes.create-note", note);
  expect((await decide(owner, false)).detail).toBe(`POST ${origin}/api/notes\n{"title":"Call the dentist"}`);
  expect(await refused).toContain("RECIPE_CONSENT_MUTATING_REQUIRED");
  expect(app.notes).toHaveLength(1);
  const [created] = await Promise.all([call("notes.create-note", note), decide(owner, true)]);
  expect(created).toMatchObject({ status: 201, data: { id: "n1", title: "Call the dentist" } });
});

test("the autopilot's write is asked about, and so is its replay", async ({
  imported,
  owner,
  agent,
  site,
}) => {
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
  await expect.poll(() => imported.app.notes).toHaveLength(3);
});

test("a site's settings decide what is asked and allowed, and the audit log holds no values", async ({
  imported,
  owner,
}) => {
  const { app, origin, options, call, fail, search } = imported;
  const choose = async (label, choice, saved) => {
    await options.getByLabel(label).selectOption({ label: choice });
    await expect
      .poll(async () => (await owner.service("capabilities", "state")).origins[0])
      .toMatchObject(saved);
  };
  await choose("Writes", "Ask only before deleting", { writes: "auto" });
  for (let n = 0; n < 2; n++) await call("notes.create-note", note);
  await Promise.all([call("notes.delete-note", { id: "n1" }), decide(owner, true)]);
  expect(app.notes.map(({ id }) => id)).toEqual(["groceries", "n2"]);
  await choose("Calls", "Off", { mode: "off" });
  expect(await fail("notes.list-notes")).toContain("RECIPE_CONSENT_REQUIRED");
  expect((await search("list notes"))[0]).toMatchObject({ readinessStatus: "blocked", invocable: false });
  await choose("Calls", "Allowed", { mode: "auto" });

  const audit = await owner.service("audit", "list");
  expect(audit).toContainEqual(
    expect.objectContaining({ origin, method: "DELETE", consentDecision: "approved", outcome: "ok" }),
  );
  expect(JSON.stringify(audit)).not.toMatch(new RegExp(`dentist|/api/|${CSRF}`));
});

test("each kind of failure is named, and shown in the options", async ({ imported, owner }) => {
  const { app, origin, options, call, fail } = imported;
  await owner.service("capabilities", "setConsent", origin, { writes: "auto" });
  await call("notes.list-notes");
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
  expect(JSON.stringify(await owner.service("audit", "list"))).not.toMatch(
    new RegExp(`dentist|/api/|${CSRF}`),
  );
});
