// Finding a site's own API document, the owner's one approval of it, and calling what it describes.
import { buffer } from "node:stream/consumers";
import { stringify } from "yaml";
import { expect, Site } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { decide } from "./harness/capabilities";
import { caller } from "./harness/notes-app";
import { test } from "./harness/remote-agent";

const [XSRF, TOKEN] = ["xsrf-5c1d90e7b3", "token-8a41f07c2d"];
const FILE = { name: "attachment", in: "formData", type: "file", required: true };
const swagger = (title, more = {}, paths = {}) => ({
  ...{ swagger: "2.0", info: { title }, basePath: "/", ...more },
  paths: {
    "/api/files": {
      get: { operationId: "listFiles", summary: "List the files" },
      post: { operationId: "addFile", parameters: [FILE, { name: "note", in: "formData", type: "string" }] },
    },
    ...paths,
  },
});
const send = (response, status, body, headers = {}) =>
  response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
const discover = async (agent, more = {}) =>
  agent.call("search_capabilities", { query: "list files", ...more });

/** Serves a list of files that takes uploads from whoever `admits` lets in. */
function serveFiles(site, path, admits) {
  const uploads = [];
  site.route(path, async (request, response) => {
    const { method, headers } = request;
    if (!admits(request)) return send(response, 401, { message: "token is required" });
    if (method === "POST") uploads.push(await new Response(await buffer(request), { headers }).formData());
    return send(response, 200, { count: uploads.length, headers });
  });
  return uploads;
}

test("a YAML document behind a login and a path prefix is offered once, and a change is offered again", async ({
  owner,
  agent,
  site,
}) => {
  const { call, fail } = caller(agent);
  const isLoggedIn = ({ headers }) => headers.cookie?.includes("session=ada");
  let document = swagger("Lab");
  site.route("/tools/api/spec.yaml", (request, response) =>
    isLoggedIn(request) ? send(response, 200, stringify(document)) : send(response, 403, "Forbidden"),
  );
  const hasXsrf = ({ method, headers }) => method === "GET" || headers["x-xsrftoken"] === XSRF;
  const uploads = serveFiles(site, "/tools/api/files", (request) => isLoggedIn(request) && hasXsrf(request));
  const url = site.page("/tools/lab/tree/a.txt", '<link rel="stylesheet" href="/tools/static/lab.css">');
  await agent.call("navigate", { url });
  const probes = () => site.requests.filter((path) => /api|swagger/.test(path));
  expect(await discover(agent)).toMatchObject({ results: [], discovery: { status: "none" } });
  const firstProbes = probes().length;
  await discover(agent);
  expect(probes()).toHaveLength(firstProbes);

  const cookies = Object.entries({ session: "ada", _xsrf: XSRF });
  await owner.context.addCookies(cookies.map(([name, value]) => ({ name, value, url: site.url("/") })));
  await agent.call("navigate", { url });
  const both = await Promise.all([discover(agent), discover(agent)]);
  expect(both).toMatchObject(Array(2).fill({ results: [], discovery: { status: "offered" } }));
  expect(probes().slice(firstProbes)).toEqual(["/tools/api/spec.yaml"]);
  expect(await fail("lab.list-files")).toContain("RECIPE_NOT_FOUND");
  const [found, question] = await Promise.all([discover(agent, { wait_ms: 30_000 }), decide(owner, true)]);
  expect(question).toMatchObject({ ownerOnly: true, detail: expect.stringContaining("reads: 1, writes: 1") });
  expect(found.discovery.status).toBe("available");
  expect(found.results[0]).toMatchObject({ slug: "lab.list-files", endpoint: "/tools/api/files" });
  expect((await call("lab.list-files")).data.headers["x-xsrftoken"]).toBe("[redacted]");

  const bytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
  const attachment = { filename: "año.bin", base64: bytes.toString("base64") };
  const [, write] = await Promise.all([
    call("lab.add-file", { body: { attachment, note: "Hello" } }),
    decide(owner, true),
  ]);
  expect(write.detail).toContain('the file "año.bin", application/octet-stream, 256 bytes');
  const uploaded = uploads[0].get("attachment");
  expect([uploaded.name, uploads[0].get("note")]).toEqual(["año.bin", "Hello"]);
  expect(Buffer.from(await uploaded.arrayBuffer())).toEqual(bytes);

  await owner.service("capabilities", "lookAgain", site.url(""));
  expect((await discover(agent)).discovery.status).toBe("available");
  document = swagger("Lab", {}, { "/api/all": { delete: { operationId: "wipe" } } });
  await owner.service("capabilities", "lookAgain", site.url(""));
  expect((await discover(agent)).discovery.status).toBe("offered");
  expect((await decide(owner, false)).detail).toContain("changed since you approved it (new or altered: 1)");
  expect(await fail("lab.wipe")).toContain("RECIPE_NOT_FOUND");
  expect((await call("lab.list-files")).data.count).toBe(1);
});

test("an API that takes no browser login says so, and works with the owner's token", async ({
  owner,
  agent,
  site,
}) => {
  const { call, fail } = caller(agent);
  const login = { basePath: "/v1", securityDefinitions: { Basic: { type: "basic" } } };
  site.route("/swagger.v1.json", (_, response) => send(response, 200, swagger("Forge", login)));
  serveFiles(site, "/v1/api/files", ({ headers }) => headers.authorization === `Bearer ${TOKEN}`);
  await agent.call("navigate", { url: site.page("/ada/notes", "<h1>Notes</h1>") });
  await discover(agent);
  await decide(owner, false);
  const requests = site.requests.length;
  expect((await discover(agent, { wait_ms: 30_000 })).discovery.status).toBe("refused");
  expect([site.requests.length, await owner.service("approvals", "list")]).toEqual([requests, []]);

  const options = await owner.options("capabilities");
  await options.getByRole("button", { name: "Let it be offered again" }).click();
  await expect(options.getByText("APIs that agents found")).toBeHidden();
  await discover(agent);
  await expect(options.getByRole("list", { name: /^Requests of/ })).toContainText("POST /v1/api/files");
  await expectAccessible(options);
  await options.getByRole("button", { name: "Approve 2 requests" }).dblclick();
  await expect(options.getByText("May need a token")).toBeVisible();
  expect(await owner.service("approvals", "list")).toEqual([]);
  expect((await discover(agent)).results[0].warning).toContain("asks for a token");
  expect(await fail("forge.list-files")).toMatch(/did not accept this browser's login.*needs a token/s);

  await options.getByRole("button", { name: "API token" }).click();
  await options.getByLabel("Token", { exact: true }).fill(` ${TOKEN} `);
  await options.getByRole("button", { name: "Save" }).click();
  await expect(options.getByText("Has a token")).toBeVisible();
  const listed = await call("forge.list-files");
  expect([listed.data.headers.authorization, listed.warning]).toEqual(["Bearer [redacted]", undefined]);

  await owner.service("capabilities", "remove", "forge");
  await Promise.all([discover(agent, { wait_ms: 30_000 }), decide(owner, true)]);
  expect(await fail("forge.list-files")).toContain("this browser's login");
});

test("links and catalogues are followed within the origin, and barred sites get no request", async ({
  newRemoteAgent,
  owner,
  agent,
  site,
}) => {
  const other = await new Site().start();
  const seen = [];
  const linkset = [{ "service-desc": [{ href: other.url("/a") }, { href: "/moved" }, { href: "/d/list" }] }];
  const answers = {
    "element.test/": `<!doctype html><link rel="service-desc" href="${other.url("/b")}"><link rel="service-desc" href="d/element">`,
    "catalog.test/.well-known/api-catalog": { linkset },
    "far.test/openapi.json": swagger("Far", { host: "api.far.test" }),
    "bank.test/openapi.json": swagger("Bank"),
  };
  site.route("*", ({ url, method, headers }, response) => {
    const host = headers.host.split(":")[0];
    seen.push({ host, url, method, cookie: headers.cookie });
    if (url === "/moved") return send(response, 302, "", { Location: other.url("/c") });
    if (url.startsWith("/d/")) return send(response, 200, swagger(host));
    const link = host === "header.test" && { Link: '</next>; rel=next, </d/header>; rel="service-desc"' };
    // As a single-page app does, it answers every other path with its page.
    const page = { "Content-Type": "text/html", "Set-Cookie": "session=ada", ...link };
    return send(response, 200, answers[host + url] ?? "<!doctype html>", page);
  });
  const visit = async (host) => {
    await agent.call("navigate", { url: site.url("/", host) });
    return (await discover(agent)).discovery;
  };
  for (const host of ["element.test", "header.test", "bank.test"]) await visit(host);
  await discover(agent, { origin: site.url("", "catalog.test") });
  const { open } = (await owner.service("capabilities", "state")).offers;
  expect(open.map(({ documents }) => documents[0].path)).toEqual([
    "/openapi.json",
    "/d/list",
    "/d/element",
    "/d/header",
  ]);
  expect(await owner.service("approvals", "list")).toHaveLength(3);
  expect(seen.filter(({ host, url, cookie }) => host === "bank.test" && /api/.test(url) && cookie)).toEqual(
    [],
  );
  expect(await visit("far.test")).toMatchObject({
    status: "unusable",
    detail: expect.stringContaining("on another origin"),
  });
  expect([other.requests, [...new Set(seen.map(({ method }) => method))]]).toEqual([[], ["GET"]]);
  await other.close();

  await owner.change({ neverShare: ["private.test"] });
  const { agent: remote } = await newRemoteAgent("Cloud", "element.test");
  await discover(remote, { origin: site.url("", "unlisted.test") });
  for (const host of ["private.test", "vaultwarden.test"])
    expect((await discover(agent, { origin: site.url("", host) })).discovery.status).toBe("skipped");
  expect(seen.filter(({ host }) => /unlisted|private|vaultwarden/.test(host))).toEqual([]);
});
