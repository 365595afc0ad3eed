// Reduces untrusted JSON Schemas and descriptions to what is safe to validate with and to show a model.
import { toLine } from "../../../../web/util/text";

export type JsonObject = Record<string, unknown>;

export const MAX_PROPERTIES = 200;
const MAX_SCHEMA_CHARS = 6000;
const MAX_NODES = 600;
const MAX_CHOICES = 100;
const MAX_LITERAL_CHARS = 100;
/** Ever stricter limits, which are tried in turn until the schema fits. */
const PRUNE_LEVELS = [
  { depth: 8, descriptionChars: 200 },
  { depth: 4, descriptionChars: 100 },
  { depth: 4, descriptionChars: 0 },
  { depth: 2, descriptionChars: 0 },
  { depth: 1, descriptionChars: 0 },
];
const TYPE = /^(string|number|integer|boolean|array|object|null)$/;
const BOUND = /^(m(in|ax)(imum|Length|Items|Properties)|exclusiveM(in|ax)imum)$/;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);
export const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const asArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Reduces text to one short line, without markup, links' addresses or invisible characters. */
export function sanitizeText(text: unknown, maxChars: number): string {
  if (typeof text !== "string") return "";
  const line = text
    .slice(0, 4 * maxChars)
    .replace(/\[([^[\]]*)\]\([^()]*\)/g, "$1")
    .replace(/<\/?[a-z][^<>]*>|[\s\p{Cc}]/giu, " ")
    .replace(/[\p{Cf}\p{Co}\u{e0000}-\u{e0fff}]/gu, "");
  return toLine(line, maxChars).toWellFormed();
}

const isSmallLiteral = (value: unknown): boolean =>
  typeof value === "string"
    ? value.length <= MAX_LITERAL_CHARS && !/\p{C}/u.test(value)
    : value === null || typeof value === "boolean" || Number.isFinite(value);

export type ResolveRef = (node: unknown) => JsonObject;
type PruneLevel = (typeof PRUNE_LEVELS)[number];

function prune(root: unknown, resolve: ResolveRef, { depth, descriptionChars }: PruneLevel): JsonObject {
  const ancestors = new Set<JsonObject>();
  let nodes = 0;
  const visit = (node: unknown): JsonObject => {
    const source = resolve(node);
    if (ancestors.has(source) || ++nodes > MAX_NODES) return {};
    const isNullable = source.nullable === true || source["x-nullable"] === true;
    const declaredTypes = source.type ? [source.type, isNullable ? "null" : []].flat(2) : [];
    const types = [...new Set(declaredTypes.filter((type) => typeof type === "string" && TYPE.test(type)))];
    const choices = "const" in source ? [source.const] : asArray(source.enum);
    const pruned: JsonObject = {
      type: types.length > 1 ? types : types[0],
      description: sanitizeText(source.description, descriptionChars) || undefined,
      default: isSmallLiteral(source.default) ? source.default : undefined,
      ...Object.fromEntries(
        Object.entries(source).filter(([key, bound]) => BOUND.test(key) && Number.isFinite(bound)),
      ),
    };
    if (choices.length > 0 && choices.length <= MAX_CHOICES && choices.every(isSmallLiteral))
      pruned.enum = [...new Set(types.includes("null") ? [...choices, null] : choices)];
    if (ancestors.size >= depth) return pruned;

    ancestors.add(source);
    const all = asObject(source.properties);
    const isSent = (name: unknown) => isSmallLiteral(name) && resolve(all[String(name)]).readOnly !== true;
    const names = Object.keys(all).slice(0, MAX_PROPERTIES).filter(isSent);
    const required = asArray(source.required).slice(0, MAX_PROPERTIES).filter(isSent);
    if (names.length > 0)
      pruned.properties = Object.fromEntries(names.map((name) => [name, visit(all[name])]));
    if (required.length > 0) pruned.required = required.map(String);
    const hasAllProperties = names.length === Object.keys(all).length && !source.patternProperties;
    if (source.additionalProperties === false && hasAllProperties) pruned.additionalProperties = false;
    if (isObject(source.items)) pruned.items = visit(source.items);
    // Once pruned, more than one branch of a oneOf may fit.
    const combinators = { allOf: asArray(source.allOf), anyOf: asArray(source.anyOf ?? source.oneOf) };
    for (const [key, branches] of Object.entries(combinators))
      if (branches.length > 0 && branches.length <= MAX_CHOICES) pruned[key] = branches.map(visit);
    ancestors.delete(source);
    return pruned;
  };
  return visit(root);
}

/**
 * Makes a bounded copy of a schema, without references, cycles or regular expressions, which could hang the
 * worker. It accepts whatever the original accepts.
 */
export function simplifySchema(schema: unknown, resolve: ResolveRef = asObject): JsonObject {
  let text = "";
  for (const limits of PRUNE_LEVELS) {
    text = JSON.stringify(prune(schema, resolve, limits));
    if (text.length <= MAX_SCHEMA_CHARS) break;
  }
  return JSON.parse(text);
}
