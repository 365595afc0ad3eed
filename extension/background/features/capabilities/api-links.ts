// Works out where a site's API document may be, and where the API that it describes is. Pure functions.
import { attempt } from "../../../../web/util/attempt";
import type { OpenApi } from "./openapi";
import { asArray, asObject } from "./schema";

export const API_CATALOG_PATH = "/.well-known/api-catalog";
/** Where common frameworks and apps publish their document, below the app's own path. */
export const USUAL_PATHS = [
  "/openapi.json",
  "/swagger.json",
  "/api/openapi.json",
  "/api/swagger.json",
  "/api/spec.yaml",
  "/swagger.v1.json",
  "/openapi.yaml",
  "/swagger.yaml",
  "/api/openapi.yaml",
  "/v3/api-docs",
  "/v2/api-docs",
  "/swagger/v1/swagger.json",
  "/api/schema/",
  "/api/v1/openapi.json",
  "/api-docs",
  "/api-json",
  "/openapi.yml",
  "/.well-known/openapi.json",
];
const MAX_PREFIX_SEGMENTS = 3;
const MAX_PREFIXES = 2;
const MAX_LINKS = 20;
const LINK_RELATIONS = ["service-desc", "api-catalog"];
/** A folder of documentation, which is no part of the API's address. */
const DOCS_FOLDER = /\/(docs?|documentation|api-?docs?|swagger(-ui)?|openapi|redoc|static)$/i;

/**
 * Lists the paths under which the page's app may be served, likeliest first, where "" is the root. They are the
 * starts of the page's path that its scripts and styles share, the root, and the page's first folders.
 */
export function appPrefixes(path: string, assets: string[]): string[] {
  const segments = path.split("/").slice(1, MAX_PREFIX_SEGMENTS + 1);
  const starts = segments
    .map((_, index) => `/${segments.slice(0, index + 1).join("/")}`)
    .filter((start) => !/\/$|\/\/|\.(html?|php|aspx?|jsp)$/.test(start));
  const shared = starts.filter((start) => assets.some((asset) => asset.startsWith(`${start}/`)));
  return shared.length > 0
    ? [...shared.toReversed().slice(0, MAX_PREFIXES), ""]
    : ["", ...starts.slice(0, MAX_PREFIXES)];
}

/** Resolves addresses against `base`, and returns the paths of those on its origin. */
function sameOriginPaths(addresses: unknown[], base: string): string[] {
  const urls = addresses.map((one) =>
    typeof one === "string" ? attempt(() => new URL(one, base)) : undefined,
  );
  return urls
    .flatMap((url) =>
      url?.origin === new URL(base).origin && url.protocol !== "blob:" ? [url.pathname + url.search] : [],
    )
    .slice(0, MAX_LINKS);
}

/** Lists the API documents and catalogues in a Link header, or in a link set in that format (RFC 8288). */
export function pathsInLinkHeader(header: string, base: string): string[] {
  const links = [...header.matchAll(/<([^<>]*)>((?:[^"<]|"[^"]*")*)/g)].filter(([, , parameters = ""]) => {
    const [, quoted, bare] = parameters.match(/;\s*rel\s*=\s*(?:"([^"]*)"|([^\s;,]+))/i) ?? [];
    const relations = (quoted ?? bare ?? "").toLowerCase().split(/\s+/);
    return relations.some((relation) => LINK_RELATIONS.includes(relation));
  });
  return sameOriginPaths(
    links.map(([, target]) => target),
    base,
  );
}

/** Lists the documents in an API catalogue (RFC 9727), then its nested catalogues, then its APIs, which may link to theirs. */
export function pathsInCatalog(catalog: unknown, base: string): string[] {
  const contexts = asArray(asObject(catalog).linkset).map(asObject);
  const targets = [...LINK_RELATIONS, "item"].flatMap((relation) =>
    contexts.flatMap((context) => [context[relation]].flat().map((one) => asObject(one).href ?? one)),
  );
  return sameOriginPaths(targets, base);
}

/**
 * Gives the path that a document's operations are below, or undefined if all its servers are on other origins.
 * A document that names no path, at a usual place below one of the app's `prefixes`, is relative to that prefix.
 */
export function basePathOf(api: OpenApi, documentUrl: string, prefixes: string[]): string | undefined {
  const { host, pathname } = new URL(documentUrl);
  const servers = api.addresses.map((address) => attempt(() => new URL(address || "/", documentUrl)));
  // The scheme is not compared: behind a proxy, an app often names the wrong one.
  const stated = servers.find((url) => url?.host === host)?.pathname.replace(/\/$/, "");
  if (stated !== "") return stated;
  const prefix = prefixes.toSorted().find((one) => USUAL_PATHS.some((path) => one + path === pathname)) ?? "";
  const isInPaths = api.operations.some(({ path }) => path.startsWith(`${prefix}/`));
  return isInPaths || DOCS_FOLDER.test(prefix) ? "" : prefix;
}
