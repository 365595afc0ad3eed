// Converts an OpenAPI 3 or Swagger 2 document into recipes. It fetches nothing.
import { errorMessage } from "../../../../web/util/errors";
import type { RequestAuth } from "../../../shared/page-request";
import { parseAddress } from "../../../shared/sites";
import { addressesOf, asksForToken, bodyOf } from "./openapi-fields";
import {
  kebabCase,
  MAX_DESCRIPTION_CHARS,
  MAX_ID_CHARS,
  MAX_RECIPES,
  METHODS,
  parseRecipe,
  RESERVED_HEADER,
  type Recipe,
  uniqueName,
} from "./recipe";
import { asArray, asObject, type JsonObject, MAX_PROPERTIES, sanitizeText, simplifySchema } from "./schema";

const MAX_REF_HOPS = 20;
const PARAMETER_LOCATIONS = ["path", "query", "header", "cookie", "body", "formData"];

interface ImportResult {
  recipes: Recipe[];
  /** Each operation that gave no recipe, and why. */
  skipped: string[];
}

interface Operation {
  path: string;
  method: Recipe["method"];
  item: JsonObject;
  fields: JsonObject;
}

const decodePointerSegment = (segment: string): string =>
  segment
    .replace(/(%[\da-f]{2})+/gi, (match) => new URLSearchParams(`s=${match}`).get("s") ?? match)
    .replaceAll("~1", "/")
    .replaceAll("~0", "~");

export class OpenApi {
  readonly name: string;
  readonly description: string;
  /** Where the document says that the API is, for each of its servers. Each may be only a path. */
  readonly addresses: string[];
  /** The first of them. */
  readonly address: string;
  /** The document names ways to log in, and a cookie is not among them. */
  readonly asksForToken: boolean;
  readonly operations: Operation[];
  readonly #refTargets = new Map<string, JsonObject>();

  constructor(private readonly root: JsonObject) {
    if (!/^3(\.|$)/.test(String(root.openapi).trim()) && Number(root.swagger) !== 2)
      throw new Error("Only OpenAPI 3 and Swagger 2 documents can be imported.");
    const info = asObject(root.info);
    this.name = sanitizeText(info.title, 100);
    this.description = sanitizeText(info.description, 500);
    this.addresses = addressesOf(root);
    this.address = this.addresses[0] ?? "";
    this.asksForToken = asksForToken(root);
    this.operations = Object.entries(asObject(root.paths)).flatMap(([path, node]) => {
      const item = path.startsWith("x-") ? {} : this.#resolve(node);
      return Object.keys(item).flatMap((key) => {
        const method = METHODS.find((one) => one === key.toUpperCase());
        return method ? { path: path.trim(), method, item, fields: asObject(item[key]) } : [];
      });
    });
    if (this.operations.length === 0) throw new Error("The document has no operations under “paths”.");
    if (this.operations.length > MAX_RECIPES)
      throw new Error(`The document has ${this.operations.length} operations. The limit is ${MAX_RECIPES}.`);
  }

  /** Makes a recipe of each operation. An `address` without a path takes the document's base path. */
  recipes(address: string, auth: RequestAuth): ImportResult {
    const url = parseAddress(address);
    if (!url || !/^https?:$/.test(url.protocol))
      throw new Error("Give the API's address, such as https://example.com/api.");
    const { pathname } =
      url.pathname === "/" && URL.canParse(this.address, url) ? new URL(this.address, url) : url;
    return this.recipesAt(url.origin, pathname.replace(/\/$/, ""), auth);
  }

  /** Makes a recipe of each operation, below `basePath`, which has no slash at its end. */
  recipesAt(origin: string, basePath: string, auth: RequestAuth): ImportResult {
    const base = { schemaVersion: 2, origin, ...auth };
    // A mistake in `auth` would otherwise be reported once for each operation.
    parseRecipe({ ...base, id: "probe", method: "GET", endpoint: basePath || "/" });
    const ids = new Set<string>();
    const imported: ImportResult = { recipes: [], skipped: [] };
    for (const operation of this.operations) {
      const { method, path, fields } = operation;
      const baseId =
        kebabCase(String(fields.operationId ?? "")) || kebabCase(`${method.toLowerCase()} ${path}`);
      const id = uniqueName(baseId.slice(0, MAX_ID_CHARS - 10), ids);
      try {
        const recipeFields = this.#toRecipeFields(operation, basePath);
        imported.recipes.push(parseRecipe({ ...base, id, ...recipeFields }));
        ids.add(id);
      } catch (error) {
        imported.skipped.push(sanitizeText(`${method} ${path}: ${errorMessage(error)}`, 300));
      }
    }
    return imported;
  }

  /** Follows references within the document. Any other is left as it is. */
  readonly #resolve = (node: unknown): JsonObject => {
    let fields = asObject(node);
    for (let hops = 0; hops < MAX_REF_HOPS && String(fields.$ref).startsWith("#/"); hops++) {
      const ref = String(fields.$ref);
      const segments = () => ref.split("/").slice(1).map(decodePointerSegment);
      const target =
        this.#refTargets.get(ref) ??
        segments().reduce<unknown>((at, segment) => Reflect.get(Object(at), segment), this.root);
      if (target === undefined) break;
      fields = asObject(target);
      this.#refTargets.set(ref, fields);
    }
    return fields;
  };

  #resolveOrThrow(node: unknown): JsonObject {
    const fields = this.#resolve(node);
    if (fields.$ref) throw new Error(`${fields.$ref} is not in this file.`);
    return fields;
  }

  /** Lists an operation's parameters. One of its own replaces its path's of the same name. */
  #parameters({ item, fields }: Operation): JsonObject[] {
    const all = [...asArray(item.parameters), ...asArray(fields.parameters)];
    if (all.length >= MAX_PROPERTIES) throw new Error(`It has ${MAX_PROPERTIES} parameters or more.`);
    const resolved = all.map((node): JsonObject => {
      const one = this.#resolveOrThrow(node);
      const given = String(one.in).trim().toLowerCase();
      const location = PARAMETER_LOCATIONS.find((known) => known.toLowerCase() === given);
      if (!location) throw new Error(`The parameter ${one.name} is in “${one.in}”, which is not supported.`);
      return { ...one, in: location };
    });
    return [...new Map(resolved.map((one) => [`${one.in} ${one.name}`, one])).values()];
  }

  #toRecipeFields(operation: Operation, basePath: string): JsonObject {
    const { path, method, fields, item } = operation;
    const serverUrl = String(asObject(asArray(fields.servers ?? item.servers)[0]).url ?? this.address);
    if (serverUrl.replace(/\/$/, "") !== this.address && /^https?:/.test(serverUrl))
      throw new Error(`It is served by ${serverUrl}.`);
    const parameters = this.#parameters(operation);
    const requestBody = this.#resolveOrThrow(fields.requestBody);
    const consumes = asArray(fields.consumes ?? this.root.consumes).map(String);
    const body = method === "GET" ? undefined : bodyOf(requestBody, parameters, consumes, this.#resolve);
    const properties = new Map<string, unknown>();
    const required: string[] = [];
    const declare = (preferred: unknown, schema: unknown, isRequired: boolean) => {
      const safeName = String(preferred)
        .replace(/[^\w-]+/g, "_")
        .replace(/^[_-]+|_+$/g, "");
      const name = uniqueName(safeName.replace(/^(?![a-z])/i, "p").slice(0, 60), properties);
      properties.set(name, schema);
      if (isRequired) required.push(name);
      return name;
    };
    const declareParameter = (one: JsonObject) => {
      const schema = one.schema ? this.#resolve(one.schema) : one;
      const described = { ...schema, description: one.description ?? schema.description, readOnly: false };
      return declare(one.name, described, one.required === true || one.in === "path");
    };
    const inPath = new Map<string, string>();
    // Some documents tell two operations on one path apart by a fragment.
    const [route = "", fixedQuery] = path.replace(/#.*/s, "").split("?");
    const segments = route.split(/\{([^{}]+)\}/).map((part, at) => {
      if (at % 2 === 0) return part.replace(/[^!-~]+/gu, (match) => encodeURI(match.toWellFormed()));
      const one = parameters.find((one) => one.in === "path" && one.name === part);
      if (!inPath.has(part))
        inPath.set(part, declareParameter(one ?? { name: part, in: "path", type: "string" }));
      return `{${inPath.get(part)}}`;
    });
    const query = new Map(new URLSearchParams(fixedQuery));
    const header = new Map<string, string>();
    for (const one of parameters) {
      const name = String(one.name);
      const isExploded = this.root.swagger
        ? one.collectionFormat === "multi"
        : (one.explode ?? /^(form|deepObject)$/.test(String(one.style ?? "form")));
      if (one.in === "query") query.set(name, `{${declareParameter(one)}${isExploded ? "*" : ""}}`);
      const isReserved = RESERVED_HEADER.test(name) || /[cx]srf|^(accept|content-type)$/i.test(name);
      if (one.in === "header" && !isReserved) header.set(name, `{${declareParameter(one)}}`);
    }
    if (body && body.encoding !== "multipart" && !/^(application\/json|\*\/\*|text\/\*)$/.test(body.type))
      header.set("Content-Type", body.type);
    const request = {
      query: query.size > 0 ? Object.fromEntries(query) : undefined,
      header: header.size > 0 ? Object.fromEntries(header) : undefined,
      body: body && `{${declare("body", body.schema ?? {}, body.isRequired)}}`,
      encoding: body?.encoding,
    };
    const texts = [fields.summary ?? item.summary, fields.description].map((one) =>
      sanitizeText(one, MAX_DESCRIPTION_CHARS),
    );
    const sentences = [fields.deprecated === true && "Deprecated", ...new Set(texts)].filter(Boolean);
    const params = { type: "object", properties: Object.fromEntries(properties), required };
    return {
      description:
        sanitizeText(sentences.join(". ").replace(/\.\. /g, ". "), MAX_DESCRIPTION_CHARS) || undefined,
      endpoint: basePath + segments.join(""),
      method,
      params: simplifySchema(params, body?.resolve ?? this.#resolve),
      request,
      expectedShape: this.#returnsJson(fields) ? "type(@) != 'string'" : undefined,
    };
  }

  /** Whether every success is a JSON object or list, so that text in its place shows a wrong recipe. */
  #returnsJson({ responses, produces = this.root.produces }: JsonObject): boolean {
    const successes = Object.entries(asObject(responses)).filter(([status]) => status.startsWith("2"));
    const isJson = ([, node]: [string, unknown]) => {
      const { content, schema } = this.#resolve(node);
      const mediaTypes = content
        ? Object.entries(asObject(content))
        : asArray(produces).map((type) => [type, { schema }]);
      const isStructured = ([mediaType, one]: unknown[]) => {
        const { type, properties } = this.#resolve(asObject(one).schema);
        return /json$/.test(String(mediaType)) && (properties || type === "object" || type === "array");
      };
      return mediaTypes.length > 0 && mediaTypes.every(isStructured);
    };
    return successes.length > 0 && successes.every(isJson);
  }
}
