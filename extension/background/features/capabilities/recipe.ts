// Defines and validates a recipe: one HTTP request to a site's API, described as data.
import { compile } from "jmespath";
import { en } from "zod/locales";
import * as z from "zod/mini";
import { attempt } from "../../../../web/util/attempt";
import { ToolError } from "../../../shared/errors";
import { originOf } from "../../../shared/sites";
import { text } from "../../dispatch/tool";
import { asArray, asObject, isObject } from "./schema";

export const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"] as const;
export const MAX_RECIPES = 5000;
export const MAX_DESCRIPTION_CHARS = 300;
export const MAX_ID_CHARS = 120;
const MAX_RECIPE_CHARS = 32_000;
const MAX_DEPTH = 32;
/** How many times over a JMESPath expression may copy its input. */
const MAX_GROWTH = 100;

/** `{name}`, or `{name*}` for a list that repeats its query parameter. */
export const PLACEHOLDER = /\{([A-Za-z_][\w-]*)(\*?)\}/g;
/** The browser or the recipe's strategy sets these, or they would turn a read into a write. */
export const RESERVED_HEADER =
  /^(authorization|cookie|host|origin|referer|content-length|(sec|proxy)-.*|x-(http-)?method.*|x-(original|rewrite)-url)$/i;

/** Whether a browser sends this path as it is written. */
export const isPlainPath = (path: string): boolean =>
  /^\/(?!\/)/.test(path) && new URL(`http://host${path}`).pathname === path;

/** Estimates how many times over a compiled JMESPath expression copies its input. */
function growthFactor(node: unknown): number {
  const { type, children, value } = asObject(node);
  const inner = type === "KeyValuePair" ? [value] : asArray(children);
  if (String(type).startsWith("MultiSelect"))
    return inner.reduce<number>((sum, one) => sum + growthFactor(one), 0);
  return inner.reduce<number>((product, one) => product * growthFactor(one), type === "Function" ? 2 : 1);
}

const isSafeExpression = (source: string) => attempt(() => growthFactor(compile(source)) <= MAX_GROWTH);

export const isShallow = (value: unknown, depth: number = MAX_DEPTH): boolean =>
  typeof value !== "object" ||
  (depth > 0 && Object.values(value ?? {}).every((one) => isShallow(one, depth - 1)));

export const Origin = text(300).check(
  z.refine(
    (origin) => origin !== "" && originOf(origin) === origin,
    "must be a scheme and a host, such as https://example.com",
  ),
);
const Path = text(1000).check(
  z.refine(
    (path) => !/(\/|%2f|%5c)(\.|%2e){2}/i.test(path) && isPlainPath(path.replace(PLACEHOLDER, "x")),
    "must be an encoded path with one leading slash, and no query or “..”",
  ),
);
const Header = text(100).check(
  z.regex(/^[\w-]+$/, "must be a header's name"),
  z.refine((name) => !RESERVED_HEADER.test(name), "is a header that a recipe may not set"),
);
const Expression = text(500).check(
  z.refine(isSafeExpression, "must be a JMESPath expression of modest size"),
);
const name = text(200).check(z.minLength(1));

const Csrf = z.discriminatedUnion("from", [
  z.strictObject({ from: z.literal("meta"), header: Header, selector: z.optional(name) }),
  z.strictObject({ from: z.literal("cookie"), header: Header, selector: name }),
  z.strictObject({ from: z.literal("response"), header: Header, selector: name, endpoint: Path }),
]);

export const Recipe = z.strictObject({
  schemaVersion: z.literal([1, 2]),
  id: text(MAX_ID_CHARS).check(z.regex(/^[\w.-]+$/, "must be letters, digits, dots and dashes")),
  description: z.optional(text(MAX_DESCRIPTION_CHARS)),
  origin: Origin,
  endpoint: Path,
  method: z.enum(METHODS),
  authStrategy: z.enum(["same-origin-cookie", "csrf-header-scrape", "bearer-from-storage", "none"]),
  csrf: z.optional(Csrf),
  /** The storage key that holds the token, and the dotted path to it if the value is JSON. */
  bearer: z.optional(z.strictObject({ key: name, path: z.optional(name) })),
  params: z.optional(z.record(z.string(), z.unknown())),
  request: z.optional(
    z.strictObject({
      query: z.optional(z.record(name, z.union([z.string(), z.number(), z.boolean()]))),
      header: z.optional(z.record(Header, z.string())),
      body: z.optional(z.unknown()),
      encoding: z.optional(z.enum(["json", "form", "multipart", "text"])),
    }),
  ),
  extract: z.optional(Expression),
  expectedShape: z.optional(Expression),
  capturedAt: z.optional(text(40)),
});
export type Recipe = z.infer<typeof Recipe>;

export type SideEffect = "read" | "write" | "destructive";

/** Classifies a recipe by its method alone, so that no author can call a write harmless. */
export const sideEffectOf = ({ method }: Pick<Recipe, "method">): SideEffect =>
  method === "GET" ? "read" : method === "DELETE" ? "destructive" : "write";

/** Parses a value, or throws a `ToolError` that names the first problem. */
export function parseOrThrow<T>(schema: z.ZodMiniType<T>, value: unknown): T {
  const { data, error } = schema.safeParse(value, { error: en().localeError });
  if (!error) return data;
  const [issue] = error.issues;
  const where = issue?.path.join(".") ?? "";
  const cause = issue?.code === "invalid_key" ? issue.issues[0] : issue;
  const code = /^(method|authStrategy|csrf\.from)$/.test(where)
    ? "RECIPE_OPCODE_INVALID"
    : "RECIPE_SCHEMA_INVALID";
  throw new ToolError(
    issue?.code === "unrecognized_keys" ? "RECIPE_UNKNOWN_FIELD" : code,
    `${where && `${where}: `}${cause?.message}.`.slice(0, 300),
  );
}

const invalid = (message: string): ToolError => new ToolError("RECIPE_SCHEMA_INVALID", message);

function findInconsistency({ authStrategy, csrf, bearer, endpoint, method, params, request }: Recipe) {
  if (authStrategy === "csrf-header-scrape" && !csrf) return "csrf is required with csrf-header-scrape.";
  if (authStrategy === "bearer-from-storage" && !bearer)
    return "bearer is required with bearer-from-storage.";
  if (method === "GET" && request?.body !== undefined) return "A GET has no body.";
  if (Object.hasOwn(request?.query ?? {}, "_method")) return "A query may not set _method.";
  const declared = asObject(params?.properties);
  const undeclared = [...endpoint.matchAll(PLACEHOLDER)].find(
    ([, name = ""]) => !Object.hasOwn(declared, name),
  );
  return undeclared && `endpoint: ${undeclared[0]} is not in params.properties.`;
}

export function parseRecipe(value: unknown): Recipe {
  if (!isShallow(value) || (isObject(value) && JSON.stringify(value).length > MAX_RECIPE_CHARS))
    throw invalid(`It is over ${MAX_RECIPE_CHARS} characters or ${MAX_DEPTH} levels.`);
  const recipe = parseOrThrow(Recipe, value);
  const problem = findInconsistency(recipe);
  if (problem) throw invalid(problem);
  return recipe;
}

/** Parses a list of recipes, which must share one origin and have distinct ids. */
export function parseRecipes(values: unknown[], origin?: string): Recipe[] {
  if (values.length === 0 || values.length > MAX_RECIPES)
    throw invalid(`There must be 1 to ${MAX_RECIPES} recipes.`);
  const ids = new Set<string>();
  return values.map((value, index) => {
    try {
      const recipe = parseRecipe(value);
      origin ??= recipe.origin;
      if (recipe.origin !== origin)
        throw new ToolError("RECIPE_ORIGIN_MISMATCH", `It is for ${recipe.origin}, not ${origin}.`);
      if (ids.has(recipe.id)) throw invalid(`The id ${recipe.id} is used twice.`);
      ids.add(recipe.id);
      return recipe;
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      throw new ToolError(error.code, `Recipe ${index + 1}: ${error.message}`);
    }
  });
}

/** Joins a text's words with dashes, in lower case. Empty if the text has no Latin letters or digits. */
export const kebabCase = (words: string): string =>
  words
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/([a-z\d])([A-Z])/g, "$1-$2")
    .toLowerCase()
    .match(/[a-z\d]+/g)
    ?.join("-") ?? "";

/** Returns `preferred`, with the first free number added if it is taken. */
export function uniqueName(preferred: string, taken: { has(name: string): boolean }): string {
  let candidate = preferred;
  for (let count = 2; taken.has(candidate); count++) candidate = `${preferred}-${count}`;
  return candidate;
}
