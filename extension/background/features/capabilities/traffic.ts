// Makes a recipe of a request that a page made. It keeps names and types, and no value.

import type { Auth } from "../../../shared/page-request";
import { dashed, MAX_ID_CHARS, type Recipe, readRecipe, unique } from "./recipe";
import { type Fields, fieldsOf, isFields, simplify } from "./schema";

const MAX_NAMES = 20_000;
const MAX_DEPTH = 5;
const MAX_FIELDS = 100;
/** A step of a path that reads as the site's own vocabulary. */
const ROUTE = /^(v\d{1,2}(\.\d)?|_?[a-z]{1,20}(([_-][a-z]|[A-Z])[a-z]{1,20}){0,3}(\.(json|php|aspx))?)$/;
const PREFIX = /^(api|rest|ajax|graphql|v\d+|me)$/;
/** What follows one of these is somebody's name. */
const PEOPLE = /^(u|users?|people|profiles?|members?|accounts?|orgs?|teams?|workspaces?|repos)$/;
/** A key that a programmer wrote, as against one that is itself data. */
const FIELD = /^[$_]?[A-Za-z][A-Za-z_.[\]-]{0,38}\d{0,2}$/;
const NAMING_KEY = /(id|name|slug|login|handle|key|path|owner|user|token|code)$/i;

export interface Exchange {
  method: string;
  url: string;
  contentType: string;
  body: string;
  /** The answer, if it was JSON. */
  answer: unknown;
  auth: Auth;
  /** The page marked it with X-Requested-With, which some servers require. */
  isMarked: boolean;
}

export function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export class Traffic {
  /** What the site's data calls things. It tells a name in a path from a word, and is never stored. */
  readonly #names = new Set<string>();

  /** Throws if no recipe can say it. */
  recipeOf({ method, url, contentType, body, answer, auth, isMarked }: Exchange): Recipe {
    const { origin, pathname, searchParams } = new URL(url);
    const isForm = /x-www-form-urlencoded/.test(contentType);
    const sent = isForm ? Object.fromEntries(new URLSearchParams(body)) : jsonOf(body);
    if (sent === undefined && body) throw new Error("Its body is neither JSON nor a form.");
    for (const value of [answer, sent]) this.#noteNames(value, "", MAX_DEPTH);

    const properties = new Map<string, Fields>();
    const declare = (wanted: string, schema: Fields) => {
      const name = unique(wanted.replace(/\W+/g, "_").replace(/^_+|_+$/g, ""), properties);
      properties.set(name, schema);
      return name;
    };
    let before = "";
    const steps = pathname.split("/").map((step) => {
      const isNamed = this.#names.has(step.replace(/\..*/, "").toLowerCase()) || PEOPLE.test(before);
      const isWord = step === "" || PREFIX.test(step) || (ROUTE.test(step) && !isNamed);
      const noun = before.replace(/\..*/, "").replace(/s$/, "");
      before = isWord ? step : "";
      return isWord ? step : `{${declare(noun ? `${noun}_id` : "id", { type: "string" })}}`;
    });
    const required = [...properties.keys()];
    const names = [...new Set(searchParams.keys())]
      .filter((name) => this.#isField(name))
      .slice(0, MAX_FIELDS);
    const query = names.map((name) => [name, `{${declare(name, {})}*}`]);
    const content = sent === undefined ? undefined : declare("body", this.#schemaOf(sent, MAX_DEPTH));
    if (content) required.push(content);
    const endpoint = steps.join("/");
    return readRecipe({
      schemaVersion: 2,
      id: dashed(`${method.toLowerCase()} ${endpoint}`).slice(0, MAX_ID_CHARS),
      description: "Learned from the site's own requests.",
      ...{ origin, endpoint, method, ...auth },
      params: simplify({ type: "object", properties: Object.fromEntries(properties), required }),
      request: {
        query: Object.fromEntries(query),
        header: isMarked ? { "X-Requested-With": "XMLHttpRequest" } : undefined,
        body: content && `{${content}}`,
        encoding: isForm ? "form" : undefined,
      },
      expectedShape: isFields(answer)
        ? "type(@) == 'object'"
        : Array.isArray(answer)
          ? "type(@) == 'array'"
          : undefined,
    });
  }

  #isField(key: string): boolean {
    return FIELD.test(key) && !this.#names.has(key.toLowerCase());
  }

  #noteNames(value: unknown, key: string, depth: number): void {
    if (this.#names.size >= MAX_NAMES) return;
    if (typeof value === "string" && value.length <= 200 && NAMING_KEY.test(key) && !value.startsWith("/"))
      for (const part of value.toLowerCase().split("/")) this.#names.add(part);
    if (typeof value === "object" && depth > 0)
      for (const [name, inner] of Object.entries(value ?? {}))
        this.#noteNames(inner, Array.isArray(value) ? key : name, depth - 1);
  }

  #schemaOf(value: unknown, depth: number): Fields {
    if (value === null || depth === 0) return {};
    if (Array.isArray(value)) return { type: "array", items: this.#schemaOf(value[0] ?? null, depth - 1) };
    if (!isFields(value)) return { type: typeof value };
    const keys = Object.keys(value).filter((key) => this.#isField(key));
    const properties = keys.slice(0, MAX_FIELDS).map((key) => [key, this.#schemaOf(value[key], depth - 1)]);
    return { type: "object", properties: Object.fromEntries(properties) };
  }
}

/** `later` with the query parameters that only `earlier` showed. */
export function merged(earlier: Recipe | undefined, later: Recipe): Recipe {
  const properties = { ...fieldsOf(earlier?.params?.properties), ...fieldsOf(later.params?.properties) };
  const query = { ...earlier?.request?.query, ...later.request?.query };
  if (Object.keys(properties).length > MAX_FIELDS) return later;
  return { ...later, params: { ...later.params, properties }, request: { ...later.request, query } };
}
