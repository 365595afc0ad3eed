import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  appPrefixes,
  basePathOf,
  pathsInCatalog,
  pathsInLinkHeader,
} from "../../extension/background/features/capabilities/api-links";
import { describePart } from "../../extension/background/features/capabilities/multipart";
import { OpenApi } from "../../extension/background/features/capabilities/openapi";
import { buildRequest } from "../../extension/background/features/capabilities/request";

fc.configureGlobal({ seed: 7, numRuns: 300 });

const origin = "https://app.test";

describe("looking for a document", () => {
  test.each([
    ["/", [], [""]],
    ["/index.html", [], [""]],
    ["/ada/notes/issues/1", ["/assets/a.js"], ["", "/ada", "/ada/notes"]],
    ["/git/ada/notes", ["/git/assets/a.js"], ["/git", ""]],
    ["/user/ada/lab/tree", ["/user/ada/static/a.js"], ["/user/ada", "/user", ""]],
  ])("the app of %s", (path, assets, prefixes) => expect(appPrefixes(path, assets)).toEqual(prefixes));

  test("a Link header gives only its API links on the origin", () => {
    const header = `</a,b>; title="x, <y>"; REL="alternate Service-Desc", <c?v=1>;rel=api-catalog,
      </d>; rel=service-doc, <//other.test/e>; rel=service-desc, <http://app.test/f>; rel=service-desc`;
    expect(pathsInLinkHeader(header, `${origin}/app/`)).toEqual(["/a,b", "/app/c?v=1"]);
  });

  test("no link leads to another origin, and no catalogue throws", () => {
    const href = fc.string({
      unit: fc.constantFrom(..."/\\@.:?#\t", "https:", "blob:", "app.test", "other.test", origin),
    });
    fc.assert(
      fc.property(href, fc.jsonValue(), (href, junk) => {
        const paths = [
          ...pathsInLinkHeader(`<${href}>; rel=service-desc`, origin),
          ...pathsInCatalog({ linkset: [junk, { item: junk, "service-desc": [{ href }] }] }, origin),
        ];
        for (const path of paths) expect(new URL(origin + path).origin).toBe(origin);
      }),
    );
    expect(pathsInLinkHeader(`<blob:${origin}/a>; rel=service-desc`, origin)).toEqual([]);
  });

  test.each([
    ["/tools/api/spec.yaml", [], "/api/a", "/tools"],
    ["/tools/openapi.json", [], "/tools/a", ""],
    ["/tools/openapi.json", ["/tools/v1/"], "/a", "/tools/v1"],
    ["/tools/openapi.json", ["v1"], "/a", "/tools/v1"],
    ["/docs/openapi.json", [], "/a", ""],
    ["/api/openapi.json", [], "/a", ""],
    ["/openapi.json", ["https://staging.test/x", "http://app.test/v2"], "/a", "/v2"],
    ["/openapi.json", ["https://app.test:8443"], "/a", undefined],
  ])("the API of %s with the servers %j and the path %s", (path, servers, route, basePath) => {
    const api = new OpenApi({
      openapi: "3.0.0",
      servers: servers.map((url) => ({ url })),
      paths: { [route]: { get: {} } },
    });
    expect(basePathOf(api, origin + path, ["/tools", "/docs", "/api", ""])).toBe(basePath);
  });
});

describe("a multipart body", () => {
  const binary = { type: "string", format: "binary" };
  const imported = (schema, others = []) => {
    const content = Object.fromEntries([...others, "multipart/form-data"].map((type) => [type, { schema }]));
    const api = new OpenApi({
      ...{ openapi: "3.1.0", components: { schemas: { File: binary } } },
      paths: { "/a": { post: { requestBody: { content } } } },
    });
    return api.recipes(origin, { authStrategy: "none" }).recipes[0];
  };
  const file = { filename: "a.txt", text: "é" };

  test.each([
    [binary, file],
    [{ $ref: "#/components/schemas/File" }, file],
    [{ type: "string", contentMediaType: "image/png" }, file],
    [{ anyOf: [binary, { type: "null" }] }, file],
    [{}, file],
    [{ type: "array", items: binary }, [file]],
  ])("takes a file for %j", (schema, value) => {
    const body = { f: value, tags: ["x", 2], meta: { a: 1 }, password: "hunter2" };
    const { parts, headers } = buildRequest(imported({ properties: { f: schema } }), { body });
    expect(headers["content-type"]).toBeUndefined();
    expect(parts.map(describePart)).toEqual([
      '"f": the file "a.txt", text/plain, 2 bytes',
      ...['{"tags":"x"}', '{"tags":"2"}', '{"meta":"{\\"a\\":1}"}', '{"password":[redacted]}'],
    ]);
  });

  test.each([
    ["/etc/hosts", 'Expected "object"'],
    [{ filename: "a" }, "exactly one"],
    [{ ...file, base64: "YQ==" }, "exactly one"],
    [{ filename: "a", base64: "not base64!" }, "not valid base64"],
    [{ ...file, filename: "a\r\nb" }, "one line"],
    [{ ...file, contentType: "png" }, "contentType"],
    [{ filename: "a", base64: "YWFh".repeat(250_000) }, "over 1000000 characters"],
  ])("refuses a bad file, case %#", (f, message) =>
    expect(() => buildRequest(imported({ properties: { f: binary } }), { body: { f } })).toThrow(message),
  );

  test.each([
    [{ filename: "Photo.PNG", base64: "data:image/png;base64,AP-A" }, "image/png, 3 bytes"],
    [{ filename: "a.csv", text: "1" }, "text/csv, 1 byte"],
    [{ filename: "png", base64: "" }, "application/octet-stream, 0 bytes"],
    [{ filename: "a.png", text: "", contentType: "text/x-own" }, "text/x-own, 0 bytes"],
  ])("gives %j its type", (f, described) => {
    const { parts } = buildRequest(imported({ properties: { f: binary } }), { body: { f } });
    expect(parts.map(describePart)).toEqual([`"f": the file "${f.filename}", ${described}`]);
  });

  test("is chosen over another type only for a file that the other cannot do without", () => {
    const encoding = (required, other) =>
      imported({ properties: { f: binary }, required }, [other]).request.encoding;
    expect([encoding([], "application/json"), encoding(["f"], "application/json")]).toEqual([
      "json",
      "multipart",
    ]);
    expect(encoding([], "application/x-www-form-urlencoded")).toBe("multipart");
  });
});
