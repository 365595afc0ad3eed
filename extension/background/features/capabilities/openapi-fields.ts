// Reads the parts of an API document that OpenAPI 3 and Swagger 2 write differently: servers, logins and bodies.
import { FILE_SCHEMA, isFileSchema } from "./multipart";
import { asArray, asObject, type JsonObject, type ResolveRef, simplifySchema } from "./schema";

const MAX_SERVERS = 20;
const MULTIPART = /^multipart\/form-data/i;
const FORM = /^application\/x-www-form-urlencoded/i;
/** In order of preference. */
const ENCODINGS = [
  ["json", /^application\/([\w.+-]*\+)?json|^\*\/\*/i],
  ["form", FORM],
  ["text", /^text\//i],
  ["multipart", MULTIPART],
] as const;

interface Body {
  encoding: (typeof ENCODINGS)[number][0];
  type: string;
  schema: unknown;
  isRequired: boolean;
  /** Follows the schema's references. In a multipart body it also turns each file into `FILE_SCHEMA`. */
  resolve: ResolveRef;
}

/** Lists the addresses of a document's servers, without a slash at the end. */
export function addressesOf(root: JsonObject): string[] {
  const schemes = asArray(root.schemes);
  const host = root.host
    ? `${schemes.includes("http") && !schemes.includes("https") ? "http" : "https"}://${root.host}`
    : "";
  const servers = asArray(root.servers).slice(0, MAX_SERVERS).map(asObject);
  return (servers.length > 0 ? servers : [{}]).map(({ url, variables }: JsonObject) =>
    String(url ?? host + (root.basePath ?? ""))
      .replace(/\{([^{}]*)\}/g, (_, name: string) =>
        String(asObject(asObject(variables)[name]).default ?? ""),
      )
      .trim()
      .replace(/\/$/, ""),
  );
}

export function asksForToken({ components, securityDefinitions }: JsonObject): boolean {
  const schemes = Object.values(asObject(asObject(components).securitySchemes ?? securityDefinitions));
  const isCookie = (scheme: JsonObject) =>
    [scheme.in, scheme.name].some((one) => /^cookie$/i.test(String(one)));
  return schemes.length > 0 && !schemes.map(asObject).some(isCookie);
}

/** Whether an object's schema, as `simplifySchema` gives it, has a file among the properties that it needs or allows. */
function takesFile(schema: JsonObject, isRequired: boolean): boolean {
  const isFile = ([name, property]: [string, unknown]) =>
    (!isRequired || asArray(schema.required).includes(name)) &&
    JSON.stringify(property).includes('"base64":');
  return Object.entries(asObject(schema.properties)).some(isFile);
}

/** Describes an operation's body, if it has one. Throws if no recipe can encode it. */
export function bodyOf(
  requestBody: JsonObject,
  parameters: JsonObject[],
  consumes: string[],
  resolve: ResolveRef,
): Body | undefined {
  const bodyParameter = parameters.find((one) => one.in === "body");
  const form = parameters.filter((one) => one.in === "formData");
  let types = Object.keys(asObject(requestBody.content));
  let { required } = requestBody;
  let schemaFor = (type: string): unknown => asObject(asObject(requestBody.content)[type]).schema;
  if (bodyParameter) {
    types = consumes.length > 0 ? consumes : ["application/json"];
    required = bodyParameter.required;
    schemaFor = () => bodyParameter.schema;
  } else if (form.length > 0) {
    const requiredNames = form.filter((one) => one.required).map(({ name }) => name);
    const properties = Object.fromEntries(form.map((one) => [one.name, one]));
    const isOnlyMultipart =
      consumes.some((one) => MULTIPART.test(one)) && !consumes.some((one) => FORM.test(one));
    const isMultipart = isOnlyMultipart || form.some((one) => [one, asObject(one.items)].some(isFileSchema));
    types = [isMultipart ? "multipart/form-data" : "application/x-www-form-urlencoded"];
    required = requiredNames.length > 0;
    schemaFor = () => ({ type: "object", properties, required: requiredNames });
  }
  if (types.length === 0) return undefined;

  const resolveFiles: ResolveRef = (node) => {
    const schema = resolve(node);
    return isFileSchema(schema) ? { ...FILE_SCHEMA, readOnly: schema.readOnly } : schema;
  };
  const bodies = ENCODINGS.flatMap(([encoding, pattern]): Body[] => {
    const type = types.find((one) => pattern.test(one));
    if (!type) return [];
    const body = { encoding, type, schema: schemaFor(type), isRequired: required === true };
    return [{ ...body, resolve: encoding === "multipart" ? resolveFiles : resolve }];
  });
  const [preferred] = bodies;
  if (!preferred) throw new Error(`A body of ${types.join(" or ")} is not supported.`);
  // Only multipart can carry a file. JSON stays if the file is optional, since only JSON can nest.
  const multipart = bodies.find(({ encoding }) => encoding === "multipart");
  const isNeeded =
    multipart && takesFile(simplifySchema(multipart.schema, resolveFiles), preferred.encoding === "json");
  return isNeeded ? multipart : preferred;
}
