// Infers a recipe from a request that a page made. It keeps names and types, and never a value.
import { attempt } from "../../../../web/util/attempt";
import type { RequestAuth } from "../../../shared/page-request";
import { kebabCase, MAX_ID_CHARS, parseRecipe, type Recipe, uniqueName } from "./recipe";
import { asObject, isObject, type JsonObject, simplifySchema } from "./schema";

const MAX_IDENTIFIERS = 20_000;
const MAX_DEPTH = 5;
const MAX_FIELDS = 100;
/** A path segment that looks like a fixed part of a route. */
const ROUTE_SEGMENT =
  /^(v\d{1,2}(\.\d)?|_?[a-z]{1,20}(([_-][a-z]|[A-Z])[a-z]{1,20}){0,3}(\.(json|php|aspx))?)$/;
const API_PREFIX = /^(api|rest|ajax|graphql|v\d+|me)$/;
/** The segment after one of these is somebody's name. */
const OWNER_SEGMENT = /^(u|users?|people|profiles?|members?|accounts?|orgs?|teams?|workspaces?|repos)$/;
/** A key that a programmer wrote, as against one that is itself data. */
const FIELD_NAME = /^[$_]?[A-Za-z][A-Za-z_.[\]-]{0,38}\d{0,2}$/;
const IDENTIFIER_KEY = /(id|name|slug|login|handle|key|path|owner|user|token|code)$/i;

/** A request and its response. */
interface Exchange {
  method: string;
  url: string;
  contentType: string;
  body: string;
  /** The response's body, if it was JSON. */
  responseJson: unknown;
  auth: RequestAuth;
  /** The request had an X-Requested-With header, which some servers require. */
  hasRequestedWith: boolean;
}

export const tryParseJson = (text: string): unknown => attempt(() => JSON.parse(text));

export class RecipeInferrer {
  /** The ids and names seen in the site's data, never stored. A path segment among them is a parameter. */
  readonly #identifiers = new Set<string>();

  /** Makes a recipe of an exchange. Throws if no recipe can describe it. */
  infer({ method, url, contentType, body, responseJson, auth, hasRequestedWith }: Exchange): Recipe {
    const { origin, pathname, searchParams } = new URL(url);
    const isForm = /x-www-form-urlencoded/.test(contentType);
    const requestBody = isForm ? Object.fromEntries(new URLSearchParams(body)) : tryParseJson(body);
    if (requestBody === undefined && body) throw new Error("Its body is neither JSON nor a form.");
    for (const value of [responseJson, requestBody]) this.#collectIdentifiers(value, "", MAX_DEPTH);

    const properties = new Map<string, JsonObject>();
    const declare = (preferred: string, schema: JsonObject) => {
      const name = uniqueName(preferred.replace(/\W+/g, "_").replace(/^_+|_+$/g, ""), properties);
      properties.set(name, schema);
      return name;
    };
    let previous = "";
    const segments = pathname.split("/").map((segment) => {
      const isIdentifier =
        this.#identifiers.has(segment.replace(/\..*/, "").toLowerCase()) || OWNER_SEGMENT.test(previous);
      const isLiteral =
        segment === "" || API_PREFIX.test(segment) || (ROUTE_SEGMENT.test(segment) && !isIdentifier);
      const noun = previous.replace(/\..*/, "").replace(/s$/, "");
      previous = isLiteral ? segment : "";
      return isLiteral ? segment : `{${declare(noun ? `${noun}_id` : "id", { type: "string" })}}`;
    });
    const required = [...properties.keys()];
    const names = [...new Set(searchParams.keys())].filter((name) => this.#isField(name));
    const query = names.slice(0, MAX_FIELDS).map((name) => [name, `{${declare(name, {})}*}`]);
    const bodyName =
      requestBody === undefined ? undefined : declare("body", this.#schemaOf(requestBody, MAX_DEPTH));
    if (bodyName) required.push(bodyName);
    const endpoint = segments.join("/");
    const shape = Array.isArray(responseJson) ? "array" : isObject(responseJson) && "object";
    return parseRecipe({
      schemaVersion: 2,
      id: kebabCase(`${method.toLowerCase()} ${endpoint}`).slice(0, MAX_ID_CHARS),
      description: "Learned from the site's own requests.",
      origin,
      endpoint,
      method,
      ...auth,
      params: simplifySchema({ type: "object", properties: Object.fromEntries(properties), required }),
      request: {
        query: Object.fromEntries(query),
        header: hasRequestedWith ? { "X-Requested-With": "XMLHttpRequest" } : undefined,
        body: bodyName && `{${bodyName}}`,
        encoding: isForm ? "form" : undefined,
      },
      expectedShape: shape ? `type(@) == '${shape}'` : undefined,
    });
  }

  #isField(key: string): boolean {
    return FIELD_NAME.test(key) && !this.#identifiers.has(key.toLowerCase());
  }

  #collectIdentifiers(value: unknown, key: string, depth: number): void {
    if (this.#identifiers.size >= MAX_IDENTIFIERS) return;
    if (typeof value === "string" && value.length <= 200 && IDENTIFIER_KEY.test(key) && value[0] !== "/")
      for (const part of value.toLowerCase().split("/")) this.#identifiers.add(part);
    if (typeof value === "object" && depth > 0)
      for (const [name, inner] of Object.entries(value ?? {}))
        this.#collectIdentifiers(inner, Array.isArray(value) ? key : name, depth - 1);
  }

  #schemaOf(value: unknown, depth: number): JsonObject {
    if (value === null || depth === 0) return {};
    if (Array.isArray(value)) return { type: "array", items: this.#schemaOf(value[0] ?? null, depth - 1) };
    if (!isObject(value)) return { type: typeof value };
    const keys = Object.keys(value).filter((key) => this.#isField(key));
    const properties = keys.slice(0, MAX_FIELDS).map((key) => [key, this.#schemaOf(value[key], depth - 1)]);
    return { type: "object", properties: Object.fromEntries(properties) };
  }
}

/** Returns `later`, with the query parameters that only `earlier` had added. */
export function mergeRecipes(earlier: Recipe | undefined, later: Recipe): Recipe {
  const properties = { ...asObject(earlier?.params?.properties), ...asObject(later.params?.properties) };
  const query = { ...earlier?.request?.query, ...later.request?.query };
  if (Object.keys(properties).length > MAX_FIELDS) return later;
  return { ...later, params: { ...later.params, properties }, request: { ...later.request, query } };
}
