// A program written against the released tools and routes keeps working.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { Agent } from "../e2e/harness/agent";
import { BINARY, freePort, Server } from "../e2e/harness/server";

const released = (name: string) => JSON.parse(readFileSync(`tests/fixtures/released/v1/${name}`, "utf8"));

/** A list of `{name, required}` as an object's schema. */
const asSchema = (parameters = []) => ({
  properties: Object.fromEntries(parameters.map(({ name, schema = {} }) => [name, schema])),
  required: parameters.filter(({ required }) => required).map(({ name }) => name),
});

/** The schema with its references followed and its alternatives merged: all that it may have, and must. */
function flatten(schema, document) {
  if (schema.$ref) return flatten(document.components.schemas[schema.$ref.split("/").at(-1)], document);
  const parts = (schema.allOf ?? schema.oneOf ?? schema.anyOf ?? []).map((part) => flatten(part, document));
  const all = (key: string) => [schema, ...parts].flatMap((part) => part[key] ?? []);
  const isRequired = (name) => schema.allOf || parts.every(({ required }) => required.includes(name));
  return {
    properties: Object.assign({}, ...all("properties")),
    required: all("required").filter((name) => schema.required?.includes(name) || isRequired(name)),
    // A field that is left out of replies is described as not nullable, though requests may give null.
    type: all("type").filter((type) => type !== "null"),
    enum: all("enum"),
    items: all("items")[0],
  };
}

/** What an input that fitted `before` may now be refused for. `documents` hold what the two refer to. */
function breaks(path: string, before, now, documents = []): string[] {
  if (!now) return [`${path} is gone`];
  const [old, current] = [flatten(before, documents[0]), flatten(now, documents[1])];
  const lost = (key: string) =>
    current[key].length > 0 ? old[key].filter((value) => !current[key].includes(value)) : [];
  const newlyRequired = current.required.filter((name) => !old.required.includes(name));
  return [
    ...newlyRequired.map((name) => `${path}.${name} is newly required`),
    ...[...lost("type"), ...lost("enum")].map((value) => `${path} no longer takes ${value}`),
    ...Object.entries(old.properties).flatMap(([name, schema]) =>
      breaks(`${path}.${name}`, schema, current.properties[name], documents),
    ),
    ...(old.items ? breaks(`${path}[]`, old.items, current.items ?? {}, documents) : []),
  ];
}

/** One schema for a client's whole choice of tools, prompts and resources. */
function mcpInputs({ tools, prompts, resources }) {
  const entries = [
    ...tools.map(({ name, inputSchema }) => [name, inputSchema]),
    ...prompts.map((prompt) => [`prompt ${prompt.name}`, asSchema(prompt.arguments)]),
    ...resources.map(({ uri }) => [uri, {}]),
  ];
  return { properties: Object.fromEntries(entries) };
}

/** One schema for every route, with its parameters and JSON body. */
function httpInputs({ paths }) {
  const entries = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { parameters, requestBody }]) => {
      const body = requestBody?.content["application/json"]?.schema ?? {};
      return [`${method} ${path}`, { properties: { parameters: asSchema(parameters), body } }];
    }),
  );
  return { properties: Object.fromEntries(entries) };
}

/** The released OpenAPI document, corrected where it misdescribed its own server. */
function releasedApi() {
  const document = released("openapi.json");
  document.components.schemas.Change.required.push("value");
  document.components.schemas.Exchange.required = ["token"];
  document.paths["/api/grants"].post.requestBody.content["application/json"].schema = {
    properties: { ttlSeconds: {}, name: { type: "string" }, scope: { enum: ["view", "agent"] } },
    required: ["ttlSeconds"],
  };
  return document;
}

test("each released tool, prompt and resource exists, and takes what it took", async () => {
  const home = mkdtempSync(join(tmpdir(), "fsb-released-"));
  const env = Agent.environment({ bridgePort: await freePort() }, home);
  const { client } = await new Agent().connect(
    new StdioClientTransport({ command: BINARY, args: ["mcp"], env }),
  );
  onTestFinished(() => client.close().then(() => rmSync(home, { recursive: true })));
  const now = {
    ...(await client.listTools()),
    ...(await client.listPrompts()),
    ...(await client.listResources()),
  };
  expect(released("mcp.json").tools).toHaveLength(77);
  expect(breaks("mcp", mcpInputs(released("mcp.json")), mcpInputs(now))).toEqual([]);
}, 30_000);

test("each released route exists, and takes what it took", async () => {
  const server = await new Server().start();
  onTestFinished(() => server.close());
  const documents = [releasedApi(), await (await fetch(`${server.url}/api/openapi.json`)).json()];
  expect(httpInputs(documents[0]).properties).toHaveProperty(["post /api/pair/exchange"]);
  expect(breaks("api", ...documents.map(httpInputs), documents)).toEqual([]);
}, 30_000);

test("the comparison finds each kind of break, and allows additions", () => {
  const list = (items) => ({ type: "array", items });
  const before = { properties: { a: {}, b: { enum: ["x", "y"] }, c: list({ type: "string" }) } };
  const now = {
    properties: { b: { enum: ["x", "z"] }, c: list({ type: "number" }), d: {}, e: {} },
    required: ["d"],
  };
  expect(breaks("tool", before, now)).toEqual([
    "tool.d is newly required",
    "tool.a is gone",
    "tool.b no longer takes y",
    "tool.c[] no longer takes string",
  ]);
});
