// What the scripted wire formats share. A format has `error`, which makes an error's body, and `accept`, which
// throws a `Refusal` or returns a function from an answer to its events: those that a truncated stream has too,
// then the rest.
import { createHash } from "node:crypto";

/** What every reply reports. `input` includes what is cached, and `output` the reasoning. */
export const TOKENS = { input: 1000, output: 50, reasoning: 20 };

export class Refusal extends Error {}

export function demand(condition: unknown, message: string): void {
  if (!condition) throw new Refusal(message);
}

export const json = (value) => (typeof value === "string" ? value : JSON.stringify(value));
export const sign = (value) => createHash("sha256").update(json(value)).digest("base64");

let ids = 0;
export const newId = (prefix: string) => `${prefix}_${ids++}`;

export const openAiError = (_status: number, message: string) => ({
  error: { message, type: "invalid_request_error", param: null, code: null },
});

/** Calls `visit` with a schema and each schema inside it. */
function walk(schema, path: string, visit): void {
  visit(schema, path);
  for (const [name, inner] of Object.entries(schema.properties ?? {})) walk(inner, `${path}.${name}`, visit);
  for (const inner of schema.anyOf ?? []) walk(inner, path, visit);
  if (schema.items) walk(schema.items, `${path}[]`, visit);
}

export function checkOpenAiTools(tools): void {
  demand(tools.length <= 128, "Invalid 'tools': array too long.");
  for (const { name, parameters } of tools) {
    demand(/^[\w-]{1,64}$/.test(name), `Invalid function name '${name}'.`);
    const isPlain = !["anyOf", "oneOf", "allOf", "enum", "not"].some((key) => key in parameters);
    demand(
      parameters.type === "object" && isPlain,
      `${name}: schema must have type 'object' at the top level.`,
    );
    demand(parameters.properties, `${name}: object schema missing properties.`);
    walk(parameters, name, (schema, path) => {
      demand(schema.type || schema.anyOf, `${path}: schema must have a 'type' key.`);
      demand(schema.type !== "array" || schema.items, `${path}: array schema missing items.`);
    });
  }
}

const GEMINI_KEYWORDS =
  /^(type|format|title|description|nullable|enum|default|properties|required|items|anyOf|pattern|(min|max)(imum|Items|Length))$/;

/** `isConverted` is for a gateway, which drops the keywords that Gemini lacks. */
export function checkGeminiSchema(parameters, name: string, isConverted = false): void {
  walk(parameters, name, (schema, path) => {
    const { type, format, properties = {}, required = [] } = schema;
    for (const key of Object.keys(schema))
      demand(isConverted || GEMINI_KEYWORDS.test(key), `Unknown name "${key}" at ${path}.`);
    demand(typeof type === "string" || schema.anyOf, `${path}: schema didn't specify the schema type field.`);
    demand(
      type !== "object" || Object.keys(properties).length > 0 || (isConverted && path === name),
      `${path}.properties: should be non-empty for OBJECT type`,
    );
    demand(type !== "array" || schema.items, `${path}.items: missing field.`);
    demand(!format || /^(enum|date-time)$/.test(format), `${path}.format: is not supported.`);
    demand(!schema.enum?.some((one) => typeof one !== "string" || !one), `${path}.enum: must be strings.`);
    for (const key of required) demand(key in properties, `${path}.required: property is not defined`);
  });
}
