// A tool's arguments: their JSON Schema, and reading them as models really write them.

import { en } from "zod/locales";
import * as z from "zod/mini";
import { ToolError } from "../../shared/errors";
import type { Result, Tool } from "./tool";

export interface Schema {
  type?: string;
  description?: string;
  enum?: string[];
  default?: unknown;
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
}

const schemas = new WeakMap<Tool, Schema>();

/** Whether a schema keyword tells a model nothing about what it may send. */
const isRedundant = (key: string, value: unknown): boolean =>
  key === "$schema" ||
  (key === "propertyNames" && JSON.stringify(value) === '{"type":"string"}') ||
  (key === "additionalProperties" && JSON.stringify(value) === "{}") ||
  (/^m(in|ax)imum$/.test(key) && Math.abs(Number(value)) === Number.MAX_SAFE_INTEGER);

/** The JSON Schema of a tool's arguments, with their bounds, as models are shown it. */
export function schemaOf(tool: Tool): Schema {
  const full = () => JSON.stringify(z.toJSONSchema(tool.input, { io: "input", unrepresentable: "any" }));
  const schema =
    schemas.get(tool) ?? JSON.parse(full(), (key, value) => (isRedundant(key, value) ? undefined : value));
  schemas.set(tool, schema);
  return schema;
}

/** Converts a value to the type that its schema asks for, where a model sent it in another form. */
export function coerce(value: unknown, schema: Schema = {}): unknown {
  const { type, properties, items } = schema;
  if (type === "string" && /number|boolean/.test(typeof value)) return String(value);
  if (Array.isArray(value)) return value.map((one) => coerce(one, items));
  if (value && typeof value === "object" && properties) {
    const given = Object.entries(value).filter(([, one]) => one !== null);
    return Object.fromEntries(given.map(([key, one]) => [key, coerce(one, properties[key])]));
  }
  if (typeof value !== "string") return value;
  const word = value.trim().toLowerCase();
  if (schema.enum) return schema.enum.find((one) => one.toLowerCase() === word) ?? value;
  if (type === undefined || type === "string") return value;
  try {
    const parsed: unknown = JSON.parse(type === "boolean" ? word : value);
    return typeof parsed === "string" ? value : coerce(parsed, schema);
  } catch {
    return value;
  }
}

/** Validates a call's arguments. Unknown ones are dropped, null is absent, and a number, flag or list may come as text. */
export function parseArguments(tool: Tool, args: unknown): Result {
  const { data, error } = tool.input.safeParse(coerce(args ?? {}, schemaOf(tool)), {
    error: en().localeError,
  });
  if (data) return data;
  const problems = error.issues.map(({ path, message }) => `${path.join(".") || "arguments"}: ${message}`);
  const code = tool.group === "screenshot" ? "INVALID_SCREENSHOT_ARGUMENTS" : "INVALID_ARGUMENTS";
  throw new ToolError(code, `${problems.slice(0, 5).join("; ")}.`);
}
