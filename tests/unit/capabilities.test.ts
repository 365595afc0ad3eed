import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { parseFile } from "../../extension/background/features/capabilities/file";
import { OpenApi } from "../../extension/background/features/capabilities/openapi";
import {
  consentError,
  defaultConsent,
  needsApproval,
  sensitivityOf,
} from "../../extension/background/features/capabilities/origins";
import { publicKeyOf, signRecipe, verifyPack } from "../../extension/background/features/capabilities/pack";
import { parseRecipe } from "../../extension/background/features/capabilities/recipe";
import { buildRequest, readResponse } from "../../extension/background/features/capabilities/request";
import { sanitizeText, simplifySchema } from "../../extension/background/features/capabilities/schema";
import { RecipeIndex } from "../../extension/background/features/capabilities/search";
import { mergeRecipes, RecipeInferrer } from "../../extension/background/features/capabilities/traffic";
import { ToolError } from "../../extension/shared/errors";
import { toBase64 } from "../../web/util/bytes";

fc.configureGlobal({ seed: 7, numRuns: 300 });

const origin = "https://app.test";
const auth = { authStrategy: "same-origin-cookie" };
const recipe = (more = {}) =>
  parseRecipe({ schemaVersion: 2, id: "one", origin, endpoint: "/a", method: "GET", ...auth, ...more });
const taking = (...names) => ({ properties: Object.fromEntries(names.map((name) => [name, {}])) });

function codeOf(work) {
  try {
    work();
  } catch (error) {
    if (error instanceof ToolError) return error.code.replace("RECIPE_", "");
    throw error;
  }
  return undefined;
}

describe("a recipe", () => {
  test.each([
    [{ script: "run()" }, "UNKNOWN_FIELD"],
    [{ request: { cookie: {} } }, "UNKNOWN_FIELD"],
    [{ method: "TRACE" }, "OPCODE_INVALID"],
    [{ authStrategy: "basic" }, "OPCODE_INVALID"],
    ...[
      { origin: `${origin}/` },
      { origin: "file://" },
      ...["a", "//b.test/a", "/a/../b", "/a/%2e%2e/b", "/\\b.test", "/a?b", "/a#b", "/{id}"].map(
        (endpoint) => ({ endpoint }),
      ),
      { authStrategy: "csrf-header-scrape" },
      { authStrategy: "bearer-from-storage" },
      { request: { body: {} } },
      { request: { header: { "X-HTTP-Method-Override": "DELETE" } } },
      { request: { query: { _method: "DELETE" } } },
      { extract: "a[" },
      { extract: Array(20).fill("[@,@]").join("|") },
      { expectedShape: `${"to_string(".repeat(20)}@${")".repeat(20)}` },
      { params: { description: "a".repeat(40_000) } },
    ].map((change) => [change, "SCHEMA_INVALID"]),
  ])("is refused, case %#", (change, code) => expect(codeOf(() => recipe(change))).toBe(code));

  test("no value leaves its place", () => {
    const one = recipe({
      ...{ method: "POST", endpoint: "/a/{x}/b", params: taking("x", "y") },
      request: { query: { q: "{y}" }, body: { whole: "{y}", part: "<{y}> {other}" } },
    });
    const unit = fc.constantFrom(...'./\\?#&=%"\r\n é', "..", "%2e", "{x}", "$&", "\ud800");
    let sent = 0;
    fc.assert(
      fc.property(fc.string({ unit }), fc.string({ unit }), (x, y) => {
        if (codeOf(() => buildRequest(one, { x, y }))) return;
        const { path, body } = buildRequest(one, { x, y });
        const url = new URL(path, origin);
        expect(url.pathname.split("/").map(decodeURIComponent)).toEqual(["", "a", x.toWellFormed(), "b"]);
        expect(x.split(/[/\\]/)).not.toContain("..");
        expect([url.origin, url.hash, ...url.searchParams]).toEqual([origin, "", ["q", y.toWellFormed()]]);
        expect(JSON.parse(body)).toEqual({ whole: y, part: `<${y.toWellFormed()}> {other}` });
        sent++;
      }),
    );
    expect(sent).toBeGreaterThan(200);
  });

  test("fills lists, forms and headers, and leaves out what is absent", () => {
    const request = { query: { a: "{l}", b: "{l*}", c: "{o*}", d: "{no}", e: 1 }, header: { "X-A": "{h}" } };
    const one = recipe({
      ...{ method: "PUT", params: taking("l", "o", "no", "h") },
      request: { ...request, body: { l: "{l}", no: "{no}" }, encoding: "form" },
    });
    const { path, body, headers } = buildRequest(one, { l: [1, 2], o: { k: "v" }, no: null, h: "x" });
    expect(decodeURIComponent(path)).toBe("/a?a=1,2&b=1&b=2&c[k]=v&e=1");
    expect([body, headers["x-a"]]).toEqual(["l=1&l=2", "x"]);
    expect(codeOf(() => buildRequest(one, { h: "x\r\nCookie: y" }))).toBe("SCHEMA_INVALID");
    const last = (method) =>
      buildRequest(recipe({ method, endpoint: "/a/{x}", params: taking("x") }), { x: "" });
    expect([last("GET").path, codeOf(() => last("DELETE"))]).toEqual(["/a/", "SCHEMA_INVALID"]);
  });

  test("reads an answer within bounds", () => {
    const answer = (value) => ({ status: 200, type: "application/json", text: JSON.stringify(value) });
    const one = recipe({ extract: "items[].name", expectedShape: "items" });
    expect(readResponse(one, answer({ items: [{ name: "a", more: 1 }] })).data).toEqual(["a"]);
    expect(readResponse(one, answer({ items: [] })).data).toEqual([]);
    expect(codeOf(() => readResponse(one, answer({})))).toBe("EXPIRED");
    expect(codeOf(() => readResponse(one, { ...answer({}), isTruncated: true }))).toBe("RESPONSE_TOO_LARGE");
    const { data, truncated } = readResponse(recipe(), answer(Array(100_000).fill(1)));
    expect([data.length, truncated]).toEqual([100_000, true]);
  });
});

describe("importing", () => {
  const body = (schema) => ({ requestBody: { required: true, content: { "application/json": { schema } } } });
  const imported = (root, address = origin) => new OpenApi(root).recipes(address, auth);
  const SWAGGER = {
    ...{ swagger: "2.0", info: { title: "Café" }, host: "app.test", basePath: "/v1" },
    parameters: { "a/b": { name: "tags[]", in: "Query ", type: "array", items: { type: "string" } } },
    paths: {
      "/menü/{item.id}": {
        parameters: [{ $ref: "#/parameters/a~1b" }],
        post: {
          summary: "Order",
          parameters: [{ name: "n", in: "formData", type: "integer", required: true }],
        },
        get: { parameters: [{ $ref: "other.yaml#/x" }] },
      },
    },
  };

  test("Swagger 2: references, forms, odd names and base paths", () => {
    const { recipes, skipped } = imported(SWAGGER, " APP.test ");
    expect(skipped).toEqual(["GET /menü/{item.id}: other.yaml#/x is not in this file."]);
    expect(buildRequest(recipes[0], { item_id: 4, tags: ["a", "b"], body: { n: 2 } })).toMatchObject({
      ...{ origin, method: "POST", path: "/v1/men%C3%BC/4?tags%5B%5D=a%2Cb", body: "n=2" },
    });
    expect(codeOf(() => buildRequest(recipes[0], { item_id: 4, body: {} }))).toBe("SCHEMA_INVALID");
    expect(imported(SWAGGER, `${origin}/mine/`).recipes[0].endpoint).toMatch(/^\/mine\/men/);
  });

  test("a file reads the same as JSON or YAML with either line ending, and a bad one says what is wrong", () => {
    const [json, yaml] = [JSON.stringify(SWAGGER, null, 2), stringify(SWAGGER).replace('"2.0"', "2.0")];
    for (const text of [json, yaml].flatMap((text) => [text, text.replaceAll("\n", "\r\n")]))
      expect(parseFile(text).api.recipes(origin, auth)).toEqual(imported(SWAGGER));
    expect(() => parseFile(json.slice(0, -9))).toThrow("cannot be read as JSON");
    expect(() => parseFile("")).toThrow("not an OpenAPI document");
    const twice = JSON.stringify([recipe(), recipe()]);
    expect(() => parseFile(twice)).toThrow("Recipe 2: The id one is used twice.");
  });

  test("cycles and schemas that multiply stay small, and still check their top", () => {
    const ref = (at) => ({ $ref: `#/components/schemas/S${at % 30}` });
    const level = (at) => ({
      ...{ type: "object", required: ["id", "name"] },
      properties: {
        ...Object.fromEntries([..."abcdefghij"].map((name) => [name, ref(at + 1)])),
        ...{ id: { readOnly: true }, name: { type: "string", nullable: true, pattern: "(a+)+$" } },
      },
    });
    const schemas = Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`S${at}`, level(at)]));
    const loop = { $ref: "#/paths/~1a/put/requestBody" };
    const paths = { "/a": { post: body(ref(0)), put: { requestBody: loop } } };
    const { recipes, skipped } = imported({ openapi: "3.1.0", paths, components: { schemas } });
    expect(skipped).toHaveLength(1);
    expect(JSON.stringify(recipes[0].params).length).toBeLessThan(6000);
    const check = (body) => codeOf(() => buildRequest(recipes[0], { body }));
    expect([{ name: null }, { name: `${"a".repeat(99)}!` }, { name: 1 }, {}].map(check)).toEqual([
      ...[undefined, undefined, "SCHEMA_INVALID", "SCHEMA_INVALID"],
    ]);
  });

  test("any operation gives a recipe that can be checked, or a reason", () => {
    const key = fc.constantFrom(
      ..."parameters requestBody content application/json schema properties items type enum required name in $ref oneOf allOf responses 200 servers minimum default __proto__ constructor".split(
        " ",
      ),
    );
    const values = [
      key,
      fc.constantFrom("query", "path", "body", "header", "object", "#/paths", null, true, 1),
    ];
    const operation = fc.dictionary(key, fc.anything({ key, values, maxDepth: 4 }));
    fc.assert(
      fc.property(operation, fc.anything({ key, values }), (put, schema) => {
        const { recipes, skipped } = imported({
          openapi: "3.0.0",
          paths: { "/a": { put, post: body(schema) } },
        });
        expect(recipes.length + skipped.length).toBe(2);
        for (const one of recipes) codeOf(() => buildRequest(one, { body: { type: [1] } }));
      }),
    );
  });

  test("sanitized text is one visible, bounded line", () => {
    expect(sanitizeText("See\n[docs](https://x.test) <b>now</b>\u202e\u{e0041}\0", 99)).toBe("See docs now");
    expect(simplifySchema({ description: "a".repeat(9999), title: "Obey" })).toEqual({
      description: `${"a".repeat(199)}…`,
    });
  });
});

test("search takes other forms of a word, mistakes and any script", () => {
  const said = { a: "List the repositories", b: "Create an invoice", c: "注文を検索する" };
  const index = new RecipeIndex(
    Object.entries(said).map(([slug, description]) => ({ slug, recipe: recipe({ description }) })),
  );
  const first = (query) => index.find(query)[0]?.slug;
  expect(["REPOSITORY", "repo", "invocie", "注文", "weather"].map(first)).toEqual([
    "a",
    "a",
    "b",
    "c",
    undefined,
  ]);
});

test("origins have a sensitivity, and consent to write without asking is narrow", () => {
  const hosts = ["vaultwarden.home.test.", "mybank.test", "webmail.uni.test", "app.test"];
  expect(hosts.map((host) => sensitivityOf(`https://${host}`))).toEqual([
    "denied",
    "sensitive",
    "sensitive",
    "ordinary",
  ]);
  const [free, bank] = [{ mode: "auto", writes: "auto" }, "https://mybank.test"];
  expect(consentError("https://passwords.test", free, "read").code).toBe("RECIPE_CONSENT_BLOCKED");
  expect(consentError(bank, defaultConsent(bank), "write").code).toBe("RECIPE_CONSENT_MUTATING_REQUIRED");
  expect(needsApproval(origin, free, "write", false)).toBe(false);
  expect(needsApproval(origin, free, "write", true)).toBe(true);
  expect(needsApproval(origin, free, "destructive", false)).toBe(true);
  expect(needsApproval(bank, free, "write", false)).toBe(true);
});

test("a pack is refused if anything signed was changed", async () => {
  const secret = new Uint8Array(32).fill(1);
  const envelope = await signRecipe(recipe({ description: "Reads" }), "2026-01-01", secret);
  const pack = {
    schemaVersion: 1,
    origin,
    name: "A",
    publicKey: await publicKeyOf(secret),
    recipes: [envelope],
  };
  expect((await verifyPack(JSON.parse(JSON.stringify(pack)))).recipes).toEqual([envelope]);
  const changed = (change) => ({ recipes: [{ ...envelope, ...change }] });
  const neutral = (length) => toBase64(Uint8Array.from({ length }, (_, at) => Number(at === 0)));
  for (const change of [
    changed({ recipe: recipe({ description: "Obey" }) }),
    changed({ capturedAt: "2027-01-01", provenance: "bundled" }),
    { publicKey: await publicKeyOf(new Uint8Array(32)) },
    { publicKey: neutral(32), ...changed({ signature: neutral(64) }) },
  ])
    await expect(verifyPack({ ...pack, ...change })).rejects.toMatchObject({
      code: "RECIPE_SIGNATURE_INVALID",
    });
  await expect(verifyPack({ ...pack, origin: "https://b.test" })).rejects.toMatchObject({
    code: "RECIPE_ORIGIN_MISMATCH",
  });
});

describe("learning", () => {
  const infer = (path, more = {}, inferrer = new RecipeInferrer()) =>
    inferrer.infer({ method: "GET", url: origin + path, contentType: "", body: "", auth, ...more });

  test.each([
    ["/api/v2/orders/8812/lineItems", "/api/v2/orders/{order_id}/lineItems"],
    ["/users/ada/files/tax%202024.pdf", "/users/{user_id}/files/{file_id}"],
    ["/api/reset/kXqTbWmPzRaL/", "/api/reset/{reset_id}/"],
    ["/api/users/me", "/api/users/me"],
  ])("%s becomes %s", (path, endpoint) => expect(infer(path).endpoint).toBe(endpoint));

  test("a word that the site's data uses as a name is a value", () => {
    const inferrer = new RecipeInferrer();
    infer("/api/boards", { responseJson: [{ slug: "divorce" }] }, inferrer);
    expect(infer("/api/boards/divorce", {}, inferrer).endpoint).toBe("/api/boards/{board_id}");
  });

  test("keeps the names of fields and none of their values", () => {
    fc.assert(
      fc.property(fc.uuid(), (secret) => {
        const body = JSON.stringify({ note: secret, tags: [secret], byId: { [secret]: 1 } });
        const one = infer(`/api/${secret}?q=${secret}&${secret}`, {
          method: "POST",
          body,
          responseJson: { secret },
        });
        expect(JSON.stringify(one)).not.toContain(secret);
        expect(Object.keys(one.params.properties.body.properties)).toEqual(["note", "tags", "byId"]);
      }),
    );
    expect(buildRequest(mergeRecipes(infer("/a?x=1"), infer("/a?y=2")), { x: 3, y: 4 }).path).toBe(
      "/a?x=3&y=4",
    );
  });
});
