// Makes a request with the page's own session. Tokens are read here, and go nowhere but to their site.
import type { Auth } from "../../background/features/capabilities/recipe";
import { ToolError } from "../../shared/errors";
import { REDACTED } from "../../shared/redact";

const MAX_ANSWER_BYTES = 4 * 2 ** 20;
/** Anything shorter would be found in ordinary text. */
const MIN_TOKEN_CHARS = 8;
const MAX_STORED_DEPTH = 4;
const HOLDERS = 'meta[name], input[type="hidden"][name]';

export interface Outgoing extends Auth {
  origin: string;
  /** With its query. */
  path: string;
  method: string;
  headers: Record<string, string>;
  body?: string;
}

export interface Answered {
  status: number;
  type: string;
  text: string;
  isCut: boolean;
  isRedirected: boolean;
  isLoginPage: boolean;
}

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** The string at a dotted path of JSON text. */
function within(text: string | null | undefined, path?: string): string | undefined {
  const whole: unknown = attempt(() => JSON.parse(text ?? ""));
  if (!path) return typeof whole === "string" ? whole : (text ?? undefined);
  const found = path.split(".").reduce((inner, key) => Reflect.get(Object(inner), key), whole);
  return typeof found === "string" ? found : undefined;
}

function cookies(): Map<string, string> {
  const entry = (pair: string): [string, string] => {
    const [name = "", value = ""] = pair.split(/=(.*)/s);
    return [name, attempt(() => decodeURIComponent(value)) ?? value];
  };
  // Of two with one name, the first has the longer path.
  return new Map(document.cookie.split("; ").map(entry).reverse());
}

const held = (element: Element | null | undefined): string | undefined =>
  element?.matches(HOLDERS)
    ? (element.getAttribute("content") ?? element.getAttribute("value") ?? "")
    : undefined;

async function csrfToken(csrf: NonNullable<Auth["csrf"]>, init: RequestInit): Promise<string | undefined> {
  if (csrf.from === "cookie") return cookies().get(csrf.selector);
  if (csrf.from === "meta")
    return held(attempt(() => document.querySelector(csrf.selector ?? 'meta[name="csrf-token"]')));
  const response = await fetch(location.origin + csrf.endpoint, init).catch(() => undefined);
  return response?.ok ? within((await readText(response)).text, csrf.selector) : undefined;
}

async function readText({ body, headers }: Response): Promise<{ text: string; isCut: boolean }> {
  const charset = headers.get("content-type")?.match(/charset="?([\w-]+)/i)?.[1];
  const decoder = attempt(() => new TextDecoder(charset)) ?? new TextDecoder();
  const reader = body?.getReader();
  let [text, size] = ["", 0];
  for (let part = await reader?.read(); part?.value; part = await reader?.read()) {
    text += decoder.decode(part.value, { stream: true });
    size += part.value.length;
    if (size > MAX_ANSWER_BYTES) {
      await reader?.cancel();
      return { text, isCut: true };
    }
  }
  return { text: text + decoder.decode(), isCut: false };
}

/** Any fault but RECIPE_NETWORK_ERROR means that the request was not sent. */
export async function sendRequest(request: Outgoing, timeoutMs: number): Promise<Answered> {
  const { origin, path, method, body, authStrategy, csrf, bearer } = request;
  // The tab may have moved since the worker looked.
  if (self.origin !== origin) throw new ToolError("RECIPE_ORIGIN_MISMATCH", `The tab is not on ${origin}.`);
  const init: RequestInit = {
    // This also stops a redirect from taking a token to another origin.
    mode: "same-origin",
    credentials: authStrategy === "none" ? "omit" : "same-origin",
    cache: "no-store",
    signal: AbortSignal.timeout(timeoutMs),
  };
  const headers = { ...request.headers };
  let token: string | undefined;
  if (authStrategy === "csrf-header-scrape" && csrf) {
    token = await csrfToken(csrf, init);
    if (token) headers[csrf.header.toLowerCase()] = token;
  }
  if (authStrategy === "bearer-from-storage" && bearer) {
    const stored = localStorage.getItem(bearer.key) ?? sessionStorage.getItem(bearer.key);
    token = within(stored, bearer.path)?.replace(/^Bearer /i, "");
    if (token) headers.authorization = `Bearer ${token}`;
  }
  const isNeeded =
    authStrategy === "bearer-from-storage" || (authStrategy === "csrf-header-scrape" && method !== "GET");
  if (token ? !/^[ -~]+$/.test(token) : isNeeded)
    throw new ToolError("RECIPE_LOGGED_OUT", "The page does not hold the token that the recipe needs.", {
      next: "Have the user log in on that tab, then call again.",
    });
  try {
    const response = await fetch(origin + path, { ...init, method, headers, body });
    const { text, isCut } = await readText(response);
    const type = response.headers.get("content-type") ?? "";
    const isLoginPath = /\b(log|sign)[_-]?(in|on)\b|\b(auth|sso)\b/i.test(new URL(response.url).pathname);
    return {
      ...{ status: response.status, type, isCut },
      text: token && token.length >= MIN_TOKEN_CHARS ? text.replaceAll(token, REDACTED) : text,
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

/** Where the page keeps a token that it sent in `header`. */
export function locateToken(header: string, token: string): Auth | undefined {
  if (header.toLowerCase() === "authorization") {
    for (const [key, text] of [localStorage, sessionStorage].flatMap((area) =>
      Object.entries<string>(area),
    )) {
      const path =
        pathTo(token, text, 0) ??
        pathTo(
          token,
          attempt(() => JSON.parse(text)),
          MAX_STORED_DEPTH,
        );
      if (path)
        return { authStrategy: "bearer-from-storage", bearer: { key, path: path.join(".") || undefined } };
    }
    return undefined;
  }
  const authStrategy = "csrf-header-scrape";
  const [cookie] = [...cookies()].find(([, value]) => value === token) ?? [];
  if (cookie) return { authStrategy, csrf: { from: "cookie", header, selector: cookie } };
  const holder = [...document.querySelectorAll(HOLDERS)].find((one) => held(one) === token);
  const selector = `${holder?.localName}[name="${CSS.escape(holder?.getAttribute("name") ?? "")}"]`;
  return holder && { authStrategy, csrf: { from: "meta", header, selector } };
}
