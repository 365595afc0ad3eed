// Cuts others' JSON Schemas and prose down to what is safe to run and to show a model.

export type Fields = Record<string, unknown>;

export const MAX_PROPERTIES = 200;
const MAX_SCHEMA_CHARS = 6000;
const MAX_NODES = 600;
const MAX_CHOICES = 100;
const MAX_WORD_CHARS = 100;
/** Each is tried in turn until the schema fits. */
const CUTS = [
  { depth: 8, proseChars: 200 },
  { depth: 4, proseChars: 100 },
  { depth: 4, proseChars: 0 },
  { depth: 2, proseChars: 0 },
  { depth: 1, proseChars: 0 },
];
const TYPE = /^(string|number|integer|boolean|array|object|null)$/;
const BOUND = /^(m(in|ax)(imum|Length|Items|Properties)|exclusiveM(in|ax)imum)$/;

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);
export const fieldsOf = (value: unknown): Fields => (isFields(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** One line, without markup, links' addresses or characters that a reader cannot see. */
export function prose(text: unknown, most: number): string {
  if (typeof text !== "string") return "";
  const line = text
    .slice(0, 4 * most)
    .replace(/\[([^[\]]*)\]\([^()]*\)/g, "$1")
    .replace(/<\/?[a-z][^<>]*>|[\s\p{Cc}]/giu, " ")
    .replace(/[\p{Cf}\p{Co}\u{e0000}-\u{e0fff}]/gu, "")
    .replace(/ +/g, " ")
    .trim();
  return (line.length > most ? `${line.slice(0, most - 1)}…` : line).toWellFormed();
}

const isWord = (value: unknown): boolean =>
  typeof value === "string"
    ? value.length <= MAX_WORD_CHARS && !/\p{C}/u.test(value)
    : value === null || typeof value === "boolean" || Number.isFinite(value);

type Resolve = (node: unknown) => Fields;

function cut(root: unknown, resolve: Resolve, { depth, proseChars }: (typeof CUTS)[number]): Fields {
  const path = new Set<Fields>();
  let nodes = 0;
  const visit = (node: unknown): Fields => {
    const from = resolve(node);
    if (path.has(from) || ++nodes > MAX_NODES) return {};
    const given = [from.type, from.nullable === true || from["x-nullable"] === true ? "null" : []].flat(2);
    const types = from.type
      ? [...new Set(given.filter((type) => typeof type === "string" && TYPE.test(type)))]
      : [];
    const choices = "const" in from ? [from.const] : listOf(from.enum);
    const to: Fields = {
      type: types.length > 1 ? types : types[0],
      description: prose(from.description, proseChars) || undefined,
      default: isWord(from.default) ? from.default : undefined,
      ...Object.fromEntries(Object.entries(from).filter(([key, n]) => BOUND.test(key) && Number.isFinite(n))),
    };
    if (choices.length > 0 && choices.length <= MAX_CHOICES && choices.every(isWord))
      to.enum = [...new Set(types.includes("null") ? [...choices, null] : choices)];
    if (path.size >= depth) return to;

    path.add(from);
    const all = fieldsOf(from.properties);
    const isSent = (name: unknown) => isWord(name) && resolve(all[String(name)]).readOnly !== true;
    const names = Object.keys(all).slice(0, MAX_PROPERTIES).filter(isSent);
    const required = listOf(from.required).slice(0, MAX_PROPERTIES).filter(isSent);
    if (names.length > 0) to.properties = Object.fromEntries(names.map((name) => [name, visit(all[name])]));
    if (required.length > 0) to.required = required.map(String);
    const isWhole = names.length === Object.keys(all).length && !from.patternProperties;
    if (from.additionalProperties === false && isWhole) to.additionalProperties = false;
    if (isFields(from.items)) to.items = visit(from.items);
    // Once cut, more than one branch of a oneOf may fit.
    for (const [key, branches] of Object.entries({ allOf: from.allOf, anyOf: from.anyOf ?? from.oneOf })) {
      const list = listOf(branches);
      if (list.length > 0 && list.length <= MAX_CHOICES) to[key] = list.map(visit);
    }
    path.delete(from);
    return to;
  };
  return visit(root);
}

/**
 * A schema without references, cycles or regular expressions, which could hang the worker.
 * It takes whatever the original takes.
 */
export function simplify(schema: unknown, resolve: Resolve = fieldsOf): Fields {
  let text = "";
  for (const limits of CUTS) {
    text = JSON.stringify(cut(schema, resolve, limits));
    if (text.length <= MAX_SCHEMA_CHARS) break;
  }
  return JSON.parse(text);
}
