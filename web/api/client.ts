// The HTTP client: sends requests typed by the OpenAPI document, and turns every failure into an ApiError.
// It has the routes for registering, pairing, grants and telemetry. See also sync.ts and hub.ts.
import createClient, { type Client } from "openapi-fetch";
import * as z from "zod/mini";
import { Scope } from "../relay/protocol/messages";
import type { components, paths } from "./schema";

/** The server's request and response types. `npm run generate` writes them. */
export type Schemas = components["schemas"];
export type BrowserSummary = Schemas["BrowserSummary"];
export type CreateLinkRequest = Schemas["CreateLinkRequest"];
export type ShareLink = Schemas["ShareLink"];
type KeyState = "known" | "suspended" | "unknown";

const TIMEOUT_MS = 10_000;
const LONG_TIMEOUT_MS = 240_000;
/** A smaller gap between two clocks may be only the reply's delay and the Date header's rounding. */
const CLOCK_TOLERANCE_MS = 5000;

// The extension stores these three, so they are also checked at run time.
const DeviceKey = z.string() satisfies z.ZodMiniType<Schemas["DeviceKey"]["hashKey"]>;

export const Pairing = z.object({
  token: z.string(),
  code: z.string(),
  url: z.string(),
  scope: Scope,
  expiresAt: z.string(),
}) satisfies z.ZodMiniType<Schemas["Pairing"]>;
export type Pairing = Schemas["Pairing"];

export const Grant = z.object({
  id: z.string(),
  name: z.string(),
  scope: Scope,
  createdAt: z.string(),
  lastSeenAt: z.nullable(z.string()),
  readsData: z._default(z.boolean(), false),
  expiresAt: z.string(),
}) satisfies z.ZodMiniType<Schemas["Grant"]>;
export type Grant = Schemas["Grant"];

/** A failed call. `status` is 0, with code "unreachable", when no answer came. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
    readonly code: string,
    readonly retryAfterSeconds?: number,
  ) {
    super(message);
  }
}

/** Makes one request with the typed client, as in `(http) => http.GET("/api/tenant")`. */
export type ApiRequest<T> = (
  http: Client<paths>,
) => Promise<{ data?: T; error?: unknown; response: Response }>;

interface CallOptions {
  /** Authenticates with a device key. */
  key?: string;
  /** Authenticates with a grant's token. */
  session?: string;
  /** Allows minutes instead of seconds, for large transfers. */
  isLong?: boolean;
  /** Converts the reply's `expiresAt` to this device's clock, so that a countdown to it is right. */
  countdown?: boolean;
}

/** Request options that send a blob's bytes as they are, whatever body the route is typed with. */
export const rawBody = (blob: Blob) => ({ body: blob as never, bodySerializer: () => blob });

export class Api {
  /** `server` is the base URL, with no trailing slash. */
  constructor(readonly server: string) {}

  /** Registers a new browser, and returns its device key. */
  async register(name?: string, invite?: string): Promise<string> {
    const { hashKey } = await this.call((http) =>
      http.POST("/api/auth/register", { body: { name, invite } }),
    );
    return this.parse(DeviceKey, hashKey);
  }

  /** Asks what the server makes of a device key. Throws if it gives no clear answer. */
  async keyState(key: string): Promise<KeyState> {
    const { valid, code } = await this.call((http) => http.GET("/api/auth/validate"), { key });
    if (this.parse(z.boolean(), valid)) return "known";
    if (code === "suspended") return "suspended";
    // The first release of the server tells a suspended key from an unknown one only on other routes.
    try {
      await this.listGrants(key);
      return "known";
    } catch (error) {
      if (error instanceof ApiError && error.code === "suspended") return "suspended";
      if (error instanceof ApiError && error.status === 401) return "unknown";
      throw error;
    }
  }

  /** Replaces the device key, and returns the new one. */
  async rotateKey(key: string): Promise<string> {
    // Giving up on a slow answer would lose the only copy of the new key.
    const { hashKey } = await this.call((http) => http.POST("/api/auth/rotate"), { key, isLong: true });
    return this.parse(DeviceKey, hashKey);
  }

  async renameBrowser(key: string, name: string): Promise<void> {
    await this.call((http) => http.PUT("/api/auth/name", { body: { name } }), { key });
  }

  async deleteTenant(key: string): Promise<void> {
    await this.call((http) => http.DELETE("/api/tenant"), { key });
  }

  async generatePairing(key: string, scope?: Scope): Promise<Pairing> {
    const options = { key, countdown: true };
    const pairing = await this.call((http) => http.POST("/api/pair/generate", { body: { scope } }), options);
    return this.parse(Pairing, pairing);
  }

  async cancelPairing(key: string): Promise<void> {
    await this.call((http) => http.DELETE("/api/pair/pending"), { key });
  }

  /** Trades a pairing's token, or its code as typed, for a grant. `sessionToken` is the grant's token. */
  exchange(token: string, name?: string): Promise<Schemas["Session"]> {
    return this.call((http) => http.POST("/api/pair/exchange", { body: { token, name } }));
  }

  /** Revokes the caller's own grant. */
  async revokeSession(session: string): Promise<void> {
    await this.call((http) => http.POST("/api/pair/revoke"), { session });
  }

  /** Reads the state of the browsers that grants are for, in their order, without watching any. */
  async overview(tokens: string[]): Promise<BrowserSummary[]> {
    const { browsers } = await this.call((http) => http.POST("/api/pair/overview", { body: { tokens } }));
    return browsers;
  }

  async listGrants(key: string): Promise<Grant[]> {
    const { grants } = await this.call((http) => http.GET("/api/grants"), { key });
    return this.parse(z.array(Grant), grants);
  }

  async updateGrant(key: string, id: string, body: Schemas["UpdateGrantRequest"]): Promise<void> {
    await this.call((http) => http.PUT("/api/grants/{id}", { params: { path: { id } }, body }), { key });
  }

  async revokeGrant(key: string, id: string): Promise<void> {
    await this.call((http) => http.DELETE("/api/grants/{id}", { params: { path: { id } } }), { key });
  }

  /** With `keepalive`, the request outlasts a page that is closing. */
  async revokeAllGrants(key: string, init?: { keepalive: boolean }): Promise<void> {
    await this.call((http) => http.DELETE("/api/grants", init), { key });
  }

  createShareLink(key: string, body: CreateLinkRequest): Promise<ShareLink> {
    return this.call((http) => http.POST("/api/grants", { body }), { key });
  }

  /** Creates a short-lived tenant for the demo page. */
  startDemo(): Promise<Schemas["DemoKey"]> {
    return this.call((http) => http.POST("/api/try"), { countdown: true });
  }

  /** Returns the version of the extension that the server hands out. */
  async extensionVersion(): Promise<string> {
    const { version } = await this.call((http) => http.GET("/api/extension"));
    return this.parse(z.string().check(z.regex(/^\d{1,5}(\.\d{1,5}){0,3}$/)), version);
  }

  async sendTelemetry(events: object[]): Promise<void> {
    await this.call((http) => http.POST("/api/telemetry/events", { body: { events } }));
  }

  /** Erases the telemetry that one install has sent. */
  async forgetTelemetry(installId: string): Promise<void> {
    await this.call((http) => http.POST("/api/telemetry/forget", { body: { install_uuid: installId } }));
  }

  /** Sends a request, and returns the reply's body. Throws an ApiError for any failure. */
  async call<T>(request: ApiRequest<T>, { key, session, isLong, countdown }: CallOptions = {}): Promise<T> {
    const http = createClient<paths>({
      baseUrl: this.server,
      headers: { "X-FSB-Hash-Key": key || undefined, "X-FSB-Session-Token": session || undefined },
      signal: AbortSignal.timeout(isLong ? LONG_TIMEOUT_MS : TIMEOUT_MS),
    });
    const { data, error, response } = await request(http).catch((failure: Error) => {
      if (failure.name === "SyntaxError") throw this.#badReply();
      const message = `Cannot reach ${this.server}. Check your connection and that the server is running.`;
      throw new ApiError(message, 0, "unreachable");
    });
    if (!response.ok) throw this.#httpError(response, error);
    if (response.status !== 204 && !(data && typeof data === "object")) throw this.#badReply();
    return (countdown ? withLocalExpiry(data as { expiresAt: string }, response) : data) as T;
  }

  /** Checks part of a reply before it is stored. */
  parse<T>(schema: z.ZodMiniType<T>, value: unknown): T {
    const parsed = schema.safeParse(value);
    if (!parsed.success) throw this.#badReply();
    return parsed.data;
  }

  #badReply(): ApiError {
    return new ApiError(`${this.server} did not answer like an FSB server.`, 200, "bad_reply");
  }

  #httpError({ status, headers }: Response, body: unknown): ApiError {
    // A proxy's error page may hold anything.
    const { error, code }: Partial<Schemas["ErrorBody"]> =
      z.object({ error: z.string(), code: z.optional(z.string()) }).safeParse(body).data ?? {};
    // Most routes answer a 413 with only its code.
    const message = status === 413 && error === code ? "That is larger than the server takes." : error;
    return new ApiError(
      message ?? `${this.server} answered with status ${status}.`,
      status,
      code ?? "http_error",
      Number(headers.get("Retry-After")) || undefined,
    );
  }
}

/** Shifts `expiresAt` by how far this device's clock is ahead of the response's Date header. */
function withLocalExpiry(reply: { expiresAt: string }, { headers }: Response): object {
  const aheadMs = Date.now() - Date.parse(headers.get("Date") ?? "");
  const expiresAt = Date.parse(reply.expiresAt) + aheadMs;
  if (Number.isNaN(expiresAt) || Math.abs(aheadMs) < CLOCK_TOLERANCE_MS) return reply;
  return { ...reply, expiresAt: new Date(expiresAt).toISOString() };
}
