// Makes recipes of an OpenAPI 3 or Swagger 2 document. It fetches nothing.
import { errorMessage } from "../../../../web/util/errors";
import type { Auth } from "../../../shared/page-request";
import { parseAddress } from "../../../shared/sites";
import {
  dashed,
  MAX_DESCRIPTION_CHARS,
  MAX_ID_CHARS,
  MAX_RECIPES,
  METHODS,
  RESERVED_HEADER,
  type Recipe,
  readRecipe,
  unique,
} from "./recipe";
import { type Fields, fieldsOf, listOf, MAX_PROPERTIES, prose, simplify } from "./schema";

const MAX_REF_HOPS = 20;
const PLACES = ["path", "query", "header", "cookie", "body", "formData"];
const ENCODINGS = [
  ["json", /^application\/([\w.+-]*\+)?json|^\*\/\*/],
  ["form", /^application\/x-www-form-urlencoded/],
  ["text", /^text\//],
] as const;

export interface Imported {
  recipes: Recipe[];
  /** Each operation that gave no recipe, and why. */
  skipped: string[];
}

interface Operation {
  path: string;
  method: Recipe["method"];
  item: Fields;
  fields: Fields;
}

const unescaped = (step: string): string =>
  step
    .replace(/(%[\da-f]{2})+/gi, (run) => new URLSearchParams(`s=${run}`).get("s") ?? run)
    .replaceAll("~1", "/")
    .replaceAll("~0", "~");

export class OpenApi {
  readonly name: string;
  readonly description: string;
  /** Where the document says that the API is. It may be only a path. */
  readonly address: string;
  readonly operations: Operation[];
  readonly #root: Fields;
  readonly #targets = new Map<string, Fields>();

  constructor(root: Fields) {
    this.#root = root;
    if (!/^3(\.|$)/.test(String(root.openapi).trim()) && Number(root.swagger) !== 2)
      throw new Error("Only OpenAPI 3 and Swagger 2 documents can be imported.");
    const info = fieldsOf(root.info);
    this.name = prose(info.title, 100);
    this.description = prose(info.description, 500);
    const server = fieldsOf(listOf(root.servers)[0]);
    const schemes = listOf(root.schemes);
    const host = root.host
      ? `${schemes.includes("http") && !schemes.includes("https") ? "http" : "https"}://${root.host}`
      : "";
    this.address = String(server.url ?? host + (root.basePath ?? ""))
      .replace(/\{([^{}]*)\}/g, (_, name: string) =>
        String(fieldsOf(fieldsOf(server.variables)[name]).default ?? ""),
      )
      .trim()
      .replace(/\/$/, "");
    this.operations = Object.entries(fieldsOf(root.paths)).flatMap(([path, node]) => {
      const item = path.startsWith("x-") ? {} : this.#resolve(node);
      return Object.keys(item).flatMap((key) => {
        const method = METHODS.find((one) => one === key.toUpperCase());
        return method ? { path: path.trim(), method, item, fields: fieldsOf(item[key]) } : [];
      });
    });
    if (this.operations.length === 0) throw new Error("The document has no operations under “paths”.");
    if (this.operations.length > MAX_RECIPES)
      throw new Error(`The document has ${this.operations.length} operations. The limit is ${MAX_RECIPES}.`);
  }

  /** An address without a path takes the document's own base path. */
  recipes(typed: string, auth: Auth): Imported {
    const url = parseAddress(typed);
    if (!url || !/^https?:$/.test(url.protocol))
      throw new Error("Give the API's address, such as https://example.com/api.");
    const { pathname } =
      url.pathname === "/" && URL.canParse(this.address, url) ? new URL(this.address, url) : url;
    const base = { schemaVersion: 2, origin: url.origin, ...auth };
    // A fault in the login would otherwise be told once for each operation.
    readRecipe({ ...base, id: "probe", method: "GET", endpoint: pathname });
    const [ids, imported]: [Set<string>, Imported] = [new Set(), { recipes: [], skipped: [] }];
    for (const operation of this.operations) {
      const { method, path, fields } = operation;
      const named = dashed(String(fields.operationId ?? "")) || dashed(`${method.toLowerCase()} ${path}`);
      const id = unique(named.slice(0, MAX_ID_CHARS - 10), ids);
      try {
        imported.recipes.push(
          readRecipe({ ...base, id, ...this.#describe(operation, pathname.replace(/\/$/, "")) }),
        );
        ids.add(id);
      } catch (error) {
        imported.skipped.push(prose(`${method} ${path}: ${errorMessage(error)}`, 300));
      }
    }
    return imported;
  }

  /** Follows references within the document. Any other is left as it is. */
  readonly #resolve = (node: unknown): Fields => {
    let fields = fieldsOf(node);
    for (let hops = 0; hops < MAX_REF_HOPS && String(fields.$ref).startsWith("#/"); hops++) {
      const ref = String(fields.$ref);
      const steps = () => ref.split("/").slice(1).map(unescaped);
      const target =
        this.#targets.get(ref) ??
        steps().reduce<unknown>((at, step) => Reflect.get(Object(at), step), this.#root);
      if (target === undefined) break;
      fields = fieldsOf(target);
      this.#targets.set(ref, fields);
    }
    return fields;
  };

  #require(node: unknown): Fields {
    const fields = this.#resolve(node);
    if (fields.$ref) throw new Error(`${fields.$ref} is not in this file.`);
    return fields;
  }

  /** An operation's own parameter replaces its path's. */
  #parameters({ item, fields }: Operation): Fields[] {
    const all = [...listOf(item.parameters), ...listOf(fields.parameters)];
    if (all.length >= MAX_PROPERTIES) throw new Error(`It has ${MAX_PROPERTIES} parameters or more.`);
    const resolved = all.map((node): Fields => {
      const one = this.#require(node);
      const place = PLACES.find((place) => place.toLowerCase() === String(one.in).trim().toLowerCase());
      if (!place) throw new Error(`The parameter ${one.name} is in “${one.in}”, which is not supported.`);
      return { ...one, in: place };
    });
    return [...new Map(resolved.map((one) => [`${one.in} ${one.name}`, one])).values()];
  }

  #body({ method, fields }: Operation, parameters: Fields[]) {
    const declared = this.#require(fields.requestBody);
    const whole = parameters.find((one) => one.in === "body");
    const form = parameters.filter((one) => one.in === "formData");
    const consumes = listOf(fields.consumes ?? this.#root.consumes).map(String);
    let [types, required] = [Object.keys(fieldsOf(declared.content)), declared.required];
    let schemaFor = (type: string): unknown => fieldsOf(fieldsOf(declared.content)[type]).schema;
    if (whole) {
      [types, required] = [consumes.length > 0 ? consumes : ["application/json"], whole.required];
      schemaFor = () => whole.schema;
    } else if (form.length > 0) {
      const needed = form.filter((one) => one.required).map(({ name }) => name);
      const properties = Object.fromEntries(form.map((one) => [one.name, one]));
      const isMultipart =
        form.some(({ type }) => type === "file") || consumes.join() === "multipart/form-data";
      types = [isMultipart ? "multipart/form-data" : "application/x-www-form-urlencoded"];
      [required, schemaFor] = [needed.length > 0, () => ({ type: "object", properties, required: needed })];
    }
    if (types.length === 0 || method === "GET") return undefined;
    for (const [encoding, pattern] of ENCODINGS) {
      const type = types.find((one) => pattern.test(one.toLowerCase()));
      if (type) return { encoding, type, schema: schemaFor(type), isRequired: required === true };
    }
    throw new Error(`A body of ${types.join(" or ")} is not supported.`);
  }

  #describe(operation: Operation, basePath: string): Fields {
    const { path, method, fields, item } = operation;
    const own = String(fieldsOf(listOf(fields.servers ?? item.servers)[0]).url ?? this.address);
    if (own.replace(/\/$/, "") !== this.address && /^https?:/.test(own))
      throw new Error(`It is served by ${own}.`);
    const parameters = this.#parameters(operation);
    const body = this.#body(operation, parameters);
    const [properties, required] = [new Map<string, unknown>(), [] as string[]];
    const declare = (wanted: unknown, schema: unknown, isRequired: boolean) => {
      const plain = String(wanted)
        .replace(/[^\w-]+/g, "_")
        .replace(/^[_-]+|_+$/g, "");
      const name = unique(plain.replace(/^(?![a-z])/i, "p").slice(0, 60), properties);
      properties.set(name, schema);
      if (isRequired) required.push(name);
      return name;
    };
    const declareParameter = (one: Fields) => {
      const schema = one.schema ? this.#resolve(one.schema) : one;
      const described = { ...schema, description: one.description ?? schema.description, readOnly: false };
      return declare(one.name, described, one.required === true || one.in === "path");
    };
    const inPath = new Map<string, string>();
    // Some documents tell two operations on one path apart by a fragment.
    const [route = "", fixed] = path.replace(/#.*/s, "").split("?");
    const steps = route.split(/\{([^{}]+)\}/).map((part, at) => {
      if (at % 2 === 0) return part.replace(/[^!-~]+/gu, (run) => encodeURI(run.toWellFormed()));
      const one = parameters.find((one) => one.in === "path" && one.name === part);
      inPath.set(
        part,
        inPath.get(part) ?? declareParameter(one ?? { name: part, in: "path", type: "string" }),
      );
      return `{${inPath.get(part)}}`;
    });
    const [query, header] = [new Map(new URLSearchParams(fixed)), new Map<string, string>()];
    for (const one of parameters) {
      const name = String(one.name);
      const isSpread = this.#root.swagger
        ? one.collectionFormat === "multi"
        : (one.explode ?? /^(form|deepObject)$/.test(String(one.style ?? "form")));
      if (one.in === "query") query.set(name, `{${declareParameter(one)}${isSpread ? "*" : ""}}`);
      if (
        one.in === "header" &&
        !RESERVED_HEADER.test(name) &&
        !/[cx]srf|^(accept|content-type)$/i.test(name)
      )
        header.set(name, `{${declareParameter(one)}}`);
    }
    if (body && !/^(application\/json|\*\/\*|text\/\*)$/.test(body.type))
      header.set("Content-Type", body.type);
    const request = {
      query: query.size > 0 ? Object.fromEntries(query) : undefined,
      header: header.size > 0 ? Object.fromEntries(header) : undefined,
      body: body && `{${declare("body", body.schema ?? {}, body.isRequired)}}`,
      encoding: body?.encoding,
    };
    const words = [fields.summary ?? item.summary, fields.description].map((one) =>
      prose(one, MAX_DESCRIPTION_CHARS),
    );
    const said = [fields.deprecated === true && "Deprecated", ...new Set(words)].filter(Boolean);
    return {
      description: prose(said.join(". ").replace(/\.\. /g, ". "), MAX_DESCRIPTION_CHARS) || undefined,
      endpoint: basePath + steps.join(""),
      method,
      params: simplify(
        { type: "object", properties: Object.fromEntries(properties), required },
        this.#resolve,
      ),
      request,
      expectedShape: this.#answersJson(fields) ? "type(@) != 'string'" : undefined,
    };
  }

  /** If every success is a JSON object or list, a page of text in its place means that the recipe is wrong. */
  #answersJson({ responses, produces = this.#root.produces }: Fields): boolean {
    const successes = Object.entries(fieldsOf(responses)).filter(([status]) => status.startsWith("2"));
    const isJson = ([, node]: [string, unknown]) => {
      const { content, schema } = this.#resolve(node);
      const kinds = content
        ? Object.entries(fieldsOf(content))
        : listOf(produces).map((type) => [type, { schema }]);
      const isStructured = ({ type, properties }: Fields) =>
        properties || type === "object" || type === "array";
      return (
        kinds.length > 0 &&
        kinds.every(
          ([type, one]) => /json$/.test(String(type)) && isStructured(this.#resolve(fieldsOf(one).schema)),
        )
      );
    };
    return successes.length > 0 && successes.every(isJson);
  }
}
