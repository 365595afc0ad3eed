// Sends an HTTP request with the page's own session. Tokens are read here, and go only to their own site.
import { attempt } from "../../../../web/util/attempt";
import { fromBase64, readBounded, readText } from "../../../../web/util/bytes";
import { ToolError } from "../../../shared/errors";
import type { FormPart, PageRequest, PageResponse, RequestAuth } from "../../../shared/page-request";
import { redactSecrets } from "../../../shared/redact";

const MAX_RESPONSE_BYTES = 4 * 2 ** 20;
/** A shorter token is not redacted from the response, because it would match ordinary text. */
const MIN_TOKEN_CHARS = 8;
const MAX_STORED_DEPTH = 4;
const TOKEN_ELEMENTS = 'meta[name], input[type="hidden"][name]';
/** Where common frameworks keep a CSRF token, and the header in which they want it. */
const USUAL_CSRF = [
  { from: "meta", selector: 'meta[name="csrf-token"], meta[name="_csrf"]', header: "x-csrf-token" },
  { from: "meta", selector: 'input[name="csrfmiddlewaretoken"]', header: "x-csrftoken" },
  { from: "meta", selector: 'input[name="__RequestVerificationToken"]', header: "requestverificationtoken" },
  { from: "cookie", selector: "_xsrf", header: "x-xsrftoken" },
  { from: "cookie", selector: "XSRF-TOKEN", header: "x-xsrf-token" },
  { from: "cookie", selector: "csrftoken", header: "x-csrftoken" },
  { from: "cookie", selector: "csrf_token", header: "x-csrf-token" },
  { from: "cookie", selector: "CSRF-TOKEN", header: "x-csrf-token" },
  { from: "cookie", selector: "csrf_access_token", header: "x-csrf-token" },
] as const;
const HEADER_VALUE = /^[ -~]+$/;

const parseJson = (text: string): unknown => attempt(() => JSON.parse(text));

/** Returns the string at a dotted path in JSON text. Without a path, returns the text itself, unquoted. */
function stringAtPath(text: string | null | undefined, path?: string): string | undefined {
  const whole = parseJson(text ?? "");
  if (!path) return typeof whole === "string" ? whole : (text ?? undefined);
  const found = path.split(".").reduce((inner, key) => Reflect.get(Object(inner), key), whole);
  return typeof found === "string" ? found : undefined;
}

function cookies(): Map<string, string> {
  const entry = (pair: string): [string, string] => {
    const [name = "", value = ""] = pair.split(/=(.*)/s);
    return [name, attempt(() => decodeURIComponent(value)) ?? value];
  };
  // Reversed so that, of two cookies with one name, the first wins: it has the longer path.
  return new Map(document.cookie.split("; ").map(entry).reverse());
}

const tokenIn = (element: Element | null | undefined): string | undefined =>
  element?.matches(TOKEN_ELEMENTS)
    ? (element.getAttribute("content") ?? element.getAttribute("value") ?? "")
    : undefined;

async function csrfToken(csrf: NonNullable<RequestAuth["csrf"]>, init: RequestInit) {
  if (csrf.from === "cookie") return cookies().get(csrf.selector);
  if (csrf.from === "meta")
    return tokenIn(attempt(() => document.querySelector(csrf.selector ?? 'meta[name="csrf-token"]')));
  const response = await fetch(location.origin + csrf.endpoint, init).catch(() => undefined);
  return response?.ok ? stringAtPath((await readBody(response)).text, csrf.selector) : undefined;
}

/** Returns the tokens that the page keeps in the usual places, by the header that takes each. */
async function usualCsrfHeaders(): Promise<Record<string, string>> {
  const headers: Record<string, string> = {};
  for (const csrf of USUAL_CSRF) {
    const token = await csrfToken(csrf, {});
    if (token && HEADER_VALUE.test(token)) headers[csrf.header] ??= token;
  }
  return headers;
}

function toFormData(parts: FormPart[]): FormData {
  const form = new FormData();
  for (const { name, value, file } of parts) {
    const content = file?.isBase64 ? fromBase64(value) : value;
    form.append(name, file ? new File([content], file.filename, { type: file.type }) : value);
  }
  return form;
}

async function readBody(
  response: Response,
  maxBytes = MAX_RESPONSE_BYTES,
): Promise<{ text: string; isTruncated: boolean }> {
  const { blob, isTruncated } = await readBounded(response, maxBytes);
  const charset = response.headers.get("content-type")?.match(/charset="?([\w-]+)/i)?.[1];
  return { text: await readText(blob, charset), isTruncated };
}

/** Sends a request and reads its response. Any error but RECIPE_NETWORK_ERROR means it was not sent. */
export async function sendRequest(
  request: PageRequest,
  timeoutMs: number,
  maxBytes?: number,
): Promise<PageResponse> {
  const { origin, path, method, parts, authStrategy, csrf, bearer, apiToken } = request;
  // The tab may have navigated since the service worker checked.
  if (self.origin !== origin) throw new ToolError("RECIPE_ORIGIN_MISMATCH", `The tab is not on ${origin}.`);
  const init: RequestInit = {
    // This also stops a redirect from taking a token to another origin.
    mode: "same-origin",
    credentials: authStrategy === "none" ? "omit" : "same-origin",
    cache: "no-store",
    signal: AbortSignal.timeout(timeoutMs),
  };
  const credentials = request.sendsUsualCsrf ? await usualCsrfHeaders() : {};
  if (apiToken) credentials[apiToken.header.toLowerCase()] = apiToken.value;
  const headers = { ...request.headers, ...credentials };
  const body = parts ? toFormData(parts) : request.body;
  let token: string | undefined;
  if (authStrategy === "csrf-header-scrape" && csrf) {
    token = await csrfToken(csrf, init);
    if (token) headers[csrf.header.toLowerCase()] = token;
  }
  if (authStrategy === "bearer-from-storage" && bearer) {
    const stored = localStorage.getItem(bearer.key) ?? sessionStorage.getItem(bearer.key);
    token = stringAtPath(stored, bearer.path)?.replace(/^Bearer /i, "");
    if (token) headers.authorization = `Bearer ${token}`;
  }
  const isNeeded =
    authStrategy === "bearer-from-storage" || (authStrategy === "csrf-header-scrape" && method !== "GET");
  if (token ? !HEADER_VALUE.test(token) : isNeeded)
    throw new ToolError("RECIPE_LOGGED_OUT", "The page does not hold the token that the recipe needs.", {
      next: "Have the user log in on that tab, then call again.",
    });
  try {
    const response = await fetch(origin + path, { ...init, method, headers, body });
    const { text, isTruncated } = await readBody(response, maxBytes);
    // A header's value may start with a scheme, such as "Bearer".
    const secrets = [token ?? "", ...Object.values(credentials).map((value) => value.replace(/^\w+ /, ""))];
    const type = response.headers.get("content-type") ?? "";
    const isLoginPath = /\b(log|sign)[_-]?(in|on)\b|\b(auth|sso)\b/i.test(new URL(response.url).pathname);
    return {
      ...{ status: response.status, type, isTruncated, url: response.url },
      link: response.headers.get("link") ?? "",
      text: redactSecrets(
        text,
        secrets.filter(({ length }) => length >= MIN_TOKEN_CHARS),
      ),
      isRedirected: response.redirected,
      isLoginPage:
        response.redirected && /html/.test(type) && (isLoginPath || /type=["']?password/i.test(text)),
    };
  } catch {
    // Chrome's own message could quote a header.
    throw new ToolError(
      "RECIPE_NETWORK_ERROR",
      init.signal?.aborted
        ? `The site did not answer within ${timeoutMs / 1000} s.`
        : "The site did not answer, or it redirected to another origin.",
      { next: "Check that the page loads and that the user is logged in." },
    );
  }
}

function pathTo(token: string, value: unknown, depth: number): string[] | undefined {
  if (value === token || value === `Bearer ${token}`) return [];
  if (typeof value !== "object" || depth === 0) return undefined;
  for (const [key, inner] of Object.entries(value ?? {})) {
    const rest = pathTo(token, inner, depth - 1);
    if (rest) return [key, ...rest];
  }
  return undefined;
}

/** Finds where the page keeps a token that it sent in `header`: in storage, a cookie or an element. */
export function locateToken(header: string, token: string): RequestAuth | undefined {
  if (header.toLowerCase() === "authorization") {
    const stored = [localStorage, sessionStorage].flatMap((area) => Object.entries<string>(area));
    for (const [key, text] of stored) {
      const path = pathTo(token, text, 0) ?? pathTo(token, parseJson(text), MAX_STORED_DEPTH);
      if (path)
        return { authStrategy: "bearer-from-storage", bearer: { key, path: path.join(".") || undefined } };
    }
    return undefined;
  }
  const authStrategy = "csrf-header-scrape";
  const [cookie] = [...cookies()].find(([, value]) => value === token) ?? [];
  if (cookie) return { authStrategy, csrf: { from: "cookie", header, selector: cookie } };
  const element = [...document.querySelectorAll(TOKEN_ELEMENTS)].find((one) => tokenIn(one) === token);
  const selector = `${element?.localName}[name="${CSS.escape(element?.getAttribute("name") ?? "")}"]`;
  return element && { authStrategy, csrf: { from: "meta", header, selector } };
}
