// Builds the request for a recipe and its arguments, and turns the response into a result. Pure functions.
import { Validator } from "@cfworker/json-schema";
import { search } from "jmespath";
import { errorMessage } from "../../../../web/util/errors";
import { type ErrorCode, ToolError } from "../../../shared/errors";
import type { PageRequest, PageResponse } from "../../../shared/page-request";
import { redactText } from "../../../shared/redact";
import { coerce } from "../../dispatch/arguments";
import { MAX_TEXT_CHARS, type Result } from "../../dispatch/tool";
import { toParts } from "./multipart";
import { isPlainPath, isShallow, PLACEHOLDER, type Recipe } from "./recipe";
import { asObject, isObject, type JsonObject, sanitizeText, simplifySchema } from "./schema";

export const REQUEST_TIMEOUT_MS = 25_000;
/** Lets the page report its own timeout before the worker stops waiting for it. */
export const REPLY_MARGIN_MS = 2000;
const MAX_URL_CHARS = 8000;
const MAX_DATA_CHARS = 100_000;
const MAX_EXCERPT_CHARS = 500;
const ONLY_PLACEHOLDER = new RegExp(`^${PLACEHOLDER.source}$`);
const CONTENT_TYPES = {
  json: "application/json",
  form: "application/x-www-form-urlencoded",
  text: "text/plain; charset=utf-8",
};

const invalid = (message: string, code: ErrorCode = "RECIPE_SCHEMA_INVALID") =>
  new ToolError(code, message, { next: "Correct params to fit the schema from search_capabilities." });

/** Returns the schema of a recipe's parameters, as a model is shown it and as arguments are checked. */
export const paramsSchema = ({ params }: Pick<Recipe, "params">): JsonObject => ({
  ...simplifySchema(params),
  type: "object",
});

/** Checks arguments against the recipe's schema. Null counts as absent, and numbers and flags may be text. */
export function validateParams(recipe: Pick<Recipe, "params">, params: JsonObject): Map<string, unknown> {
  if (!isShallow(params) || JSON.stringify(params).length > MAX_TEXT_CHARS)
    throw invalid(`params is nested too deeply, or is over ${MAX_TEXT_CHARS} characters.`);
  const schema = paramsSchema(recipe);
  const declared = asObject(schema.properties);
  const args = new Map<string, unknown>();
  for (const [name, value] of Object.entries(params)) {
    if (!Object.hasOwn(declared, name))
      throw invalid(
        `There is no parameter “${sanitizeText(name, 100)}”. It takes: ${Object.keys(declared).join(", ") || "none"}.`,
        "RECIPE_UNKNOWN_FIELD",
      );
    const { type } = asObject(declared[name]);
    if (value !== null) args.set(name, typeof type === "string" ? coerce(value, { type }) : value);
  }
  const { errors } = new Validator(schema, "2019-09").validate(Object.fromEntries(args));
  // The last error is the innermost, and those before it only say where it is.
  const cause = errors.findLast(({ keyword }) => keyword !== "false");
  if (cause) throw invalid(sanitizeText(`params${cause.instanceLocation.slice(1)}: ${cause.error}`, 500));
  return args;
}

const asText = (value: unknown): string =>
  Array.isArray(value)
    ? value.map(asText).join()
    : (isObject(value) ? JSON.stringify(value) : String(value)).toWellFormed();

function fillPath({ endpoint, method }: Recipe, args: Map<string, unknown>): string {
  const path = endpoint.replace(PLACEHOLDER, (placeholder, name: string, _, offset: number) => {
    if (!args.has(name)) throw invalid(`params/${name} is required.`);
    const value = asText(args.get(name));
    // An empty name would aim a write at the whole collection.
    if (value === "" && (method !== "GET" || offset + placeholder.length < endpoint.length))
      throw invalid(`params/${name} may not be empty.`);
    // Some servers decode a path before they resolve it.
    if (/(^|[/\\])\.\.?([/\\;]|$)/.test(value))
      throw invalid(`params/${name} may not hold “.” or “..” as a step.`);
    return encodeURIComponent(value);
  });
  if (!isPlainPath(path)) throw invalid("These values would change the recipe's path.");
  return path;
}

/**
 * Replaces the placeholders of a JSON template. A string that is one placeholder keeps its value's type, and
 * one that lacks a value is left out.
 */
function fillTemplate(template: unknown, args: Map<string, unknown>, declared: JsonObject): unknown {
  const inner = (item: unknown) => fillTemplate(item, args, declared);
  if (Array.isArray(template)) return template.map(inner).filter((item) => item !== undefined);
  if (isObject(template)) {
    const entries = Object.entries(template).map(([key, item]) => [key, inner(item)]);
    return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
  }
  if (typeof template !== "string") return template;
  const names = [...template.matchAll(PLACEHOLDER)].map(([, name = ""]) => name);
  const used = names.filter((name) => Object.hasOwn(declared, name));
  if (used.some((name) => !args.has(name))) return undefined;
  if (used[0] && ONLY_PLACEHOLDER.test(template)) return args.get(used[0]);
  return template.replace(PLACEHOLDER, (placeholder, name: string) =>
    args.has(name) ? asText(args.get(name)) : placeholder,
  );
}

/** Encodes a query or a form. An exploded list or object becomes one pair for each item. */
function encodePairs(values: JsonObject, isExploded: (name: string) => boolean): string {
  const toPairs = ([name, value]: [string, unknown]): string[][] => {
    if (isExploded(name) && Array.isArray(value)) return value.map((item) => [name, asText(item)]);
    if (isExploded(name) && isObject(value))
      return Object.entries(value).map(([key, item]) => [`${name}[${key}]`, asText(item)]);
    return [[name, asText(value)]];
  };
  return new URLSearchParams(Object.entries(values).flatMap(toPairs)).toString();
}

export function buildRequest(recipe: Recipe, params: JsonObject): PageRequest {
  const { origin, method, authStrategy, csrf, bearer, request = {} } = recipe;
  const args = validateParams(recipe, params);
  const filled = (template: unknown) => fillTemplate(template, args, asObject(recipe.params?.properties));
  const query = encodePairs(asObject(filled(request.query)), (name) =>
    String(request.query?.[name]).endsWith("*}"),
  );
  const path = fillPath(recipe, args) + (query && `?${query}`);
  if (path.length > MAX_URL_CHARS) throw invalid(`The address would be over ${MAX_URL_CHARS} characters.`);

  const { encoding = "json" } = request;
  const content = filled(request.body);
  const headers: Record<string, string> = { accept: "application/json, */*;q=0.5" };
  if (content !== undefined && encoding !== "multipart") headers["content-type"] = CONTENT_TYPES[encoding];
  for (const [name, value] of Object.entries(asObject(filled(request.header)))) {
    if (!/^[ -~]*$/.test(asText(value))) throw invalid(`The header ${name} takes one line of ASCII.`);
    headers[name.toLowerCase()] = asText(value);
  }
  if (
    /form|multipart/.test(encoding) &&
    content !== undefined &&
    (!isObject(content) || "_method" in content)
  )
    throw invalid("A form's body must be an object, without _method.");
  const base = { origin, path, method, headers, authStrategy, csrf, bearer };
  if (encoding === "multipart") {
    // Only the browser knows the boundary that the header must name.
    delete headers["content-type"];
    return { ...base, parts: isObject(content) ? toParts(content) : undefined };
  }
  const encode = {
    json: JSON.stringify,
    text: asText,
    form: (form: unknown) => encodePairs(asObject(form), () => true),
  };
  return { ...base, body: content === undefined ? undefined : encode[encoding](content) };
}

function parseBody({ text, type }: PageResponse): unknown {
  if (text === "") return null;
  try {
    return /json/.test(type) || /^\s*[[{]/.test(text) ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

const expiredError = (problem: string, status: number) =>
  new ToolError("RECIPE_EXPIRED", `The site's answer does not fit the recipe: ${problem}`, {
    status,
    next: "Use the page itself. The recipe may need to be imported or learned again.",
  });

/** Gives a result's data, as text that is cut and marked so if it is too long or is only a start. */
export function boundedData(data: unknown, isTruncated = false): Result {
  const text = typeof data === "string" ? data : JSON.stringify(data);
  if (text.length <= MAX_DATA_CHARS && !isTruncated) return { data };
  return { data: text.slice(0, MAX_DATA_CHARS).toWellFormed(), truncated: true };
}

const excerptOf = ({ text }: PageResponse): string =>
  sanitizeText(redactText(text.slice(0, 8 * MAX_EXCERPT_CHARS)), MAX_EXCERPT_CHARS);

function loginError(response: PageResponse, hasApiToken: boolean): ToolError {
  const { status, isLoginPage } = response;
  const logIn = "Have the user log in on that tab, then call again.";
  if (isLoginPage)
    return new ToolError("RECIPE_LOGGED_OUT", "The site wants a login.", { status, next: logIn });
  const [refused, next] = hasApiToken
    ? ["the owner's API token", "The owner can replace the token under Capabilities."]
    : [
        "this browser's login",
        `If the tab is logged in, the API needs a token, which the owner can add under Capabilities. Until then use the page. If it is not: ${logIn}`,
      ];
  const details = { status, untrustedBody: excerptOf(response), next };
  return new ToolError("RECIPE_LOGGED_OUT", `The API did not accept ${refused}.`, details);
}

/** Turns a response into the tool's result. Throws unless it shows that the recipe worked. */
export function readResponse(
  { extract, expectedShape }: Recipe,
  response: PageResponse,
  hasApiToken = false,
): Result {
  const { status, type, isLoginPage, isTruncated } = response;
  if (status === 401 || isLoginPage) throw loginError(response, hasApiToken);
  if (status >= 300) {
    throw new ToolError(
      status >= 500 ? "RECIPE_HTTP_5XX" : "RECIPE_HTTP_4XX",
      `The site answered ${status}.`,
      {
        status,
        untrustedBody: excerptOf(response),
        next:
          status === 403
            ? "Check that the user is logged in and may do this."
            : "Check params, or use the page.",
      },
    );
  }
  if (isTruncated && (extract ?? expectedShape))
    throw new ToolError("RECIPE_RESPONSE_TOO_LARGE", "The answer is too large to read.", {
      status,
      next: "Ask for fewer items.",
    });
  const body = parseBody(response);
  const evaluate = (expression: string) => {
    try {
      return search(body, expression) ?? null;
    } catch (error) {
      throw expiredError(sanitizeText(errorMessage(error), 200), status);
    }
  };
  if (expectedShape && [null, false].includes(evaluate(expectedShape) as null))
    throw expiredError("what it expects is not there.", status);
  const data = extract ? evaluate(extract) : body;
  return { status, contentType: sanitizeText(type, 100) || undefined, ...boundedData(data, isTruncated) };
}
