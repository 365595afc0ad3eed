// The typed client for the server's HTTP routes.
import * as z from "zod/mini";
import { Scope } from "../relay/protocol/messages";

const TIMEOUT_MS = 10_000;
const LONG_TIMEOUT_MS = 240_000;
/** A smaller gap between two clocks may be only the reply's delay and the Date header's rounding. */
const CLOCK_TOLERANCE_MS = 5000;

const DeviceKey = z.object({ hashKey: z.string() });
const Validity = z.object({ valid: z.boolean() });
const Refusal = z.object({ error: z.string(), code: z.optional(z.string()) });

export const Pairing = z.object({
  token: z.string(),
  code: z.string(),
  url: z.string(),
  scope: Scope,
  expiresAt: z.string(),
});
export type Pairing = z.infer<typeof Pairing>;

/** What a viewer gets for a pairing. `sessionToken` is the grant. */
export const Session = z.object({
  sessionToken: z.string(),
  grantId: z.string(),
  scope: Scope,
  expiresAt: z.string(),
  browser: z.object({ id: z.string(), name: z.string() }),
});
export type Session = z.infer<typeof Session>;

export const Grant = z.object({
  id: z.string(),
  name: z.string(),
  scope: Scope,
  createdAt: z.string(),
  lastSeenAt: z.nullable(z.string()),
  readsData: z._default(z.boolean(), false),
  expiresAt: z.string(),
});
export type Grant = z.infer<typeof Grant>;

export const ShareLink = z.object({
  id: z.string(),
  token: z.string(),
  url: z.string(),
  expiresAt: z.string(),
});
export type ShareLink = z.infer<typeof ShareLink>;

export interface CreateLinkRequest {
  name?: string;
  ttlSeconds: number;
  scope?: Exclude<Scope, "control">;
}

export const Trial = z.object({ hashKey: z.string(), expiresAt: z.string() });
export type Trial = z.infer<typeof Trial>;

/** Every failure of a call. `status` is 0, with code "unreachable", when no answer came. */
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

interface Call {
  /** A device key. */
  key?: string;
  /** A grant. */
  session?: string;
  /** Sent as JSON, unless it is a Blob. */
  body?: object;
  isLong?: boolean;
  /** The reply's `expiresAt` feeds a countdown, so it is moved onto this device's clock. */
  countdown?: boolean;
}

export class Api {
  /** `server` is the base URL, with no trailing slash. */
  constructor(readonly server: string) {}

  /** Returns the new browser's device key. */
  async register(name?: string, invite?: string): Promise<string> {
    return (await this.call("POST", "/api/auth/register", DeviceKey, { body: { name, invite } })).hashKey;
  }

  async isKeyValid(key: string): Promise<boolean> {
    return (await this.call("GET", "/api/auth/validate", Validity, { key })).valid;
  }

  /** Returns the key that replaces `key`. */
  async rotateKey(key: string): Promise<string> {
    return (await this.call("POST", "/api/auth/rotate", DeviceKey, { key })).hashKey;
  }

  generatePairing(key: string, scope?: Scope): Promise<Pairing> {
    return this.call("POST", "/api/pair/generate", Pairing, { key, body: { scope }, countdown: true });
  }

  async cancelPairing(key: string): Promise<void> {
    await this.call("DELETE", "/api/pair/pending", z.unknown(), { key });
  }

  /** `token` is a pairing's token or its code as typed. */
  exchange(token: string, name?: string): Promise<Session> {
    return this.call("POST", "/api/pair/exchange", Session, { body: { token, name } });
  }

  async isSessionValid(session: string): Promise<boolean> {
    return (await this.call("GET", "/api/pair/validate", Validity, { session })).valid;
  }

  /** A viewer gives up its own grant. */
  async revokeSession(session: string): Promise<void> {
    await this.call("POST", "/api/pair/revoke", z.unknown(), { session });
  }

  async listGrants(key: string): Promise<Grant[]> {
    return (await this.call("GET", "/api/grants", z.object({ grants: z.array(Grant) }), { key })).grants;
  }

  async revokeGrant(key: string, id: string): Promise<void> {
    await this.call("DELETE", `/api/grants/${encodeURIComponent(id)}`, z.unknown(), { key });
  }

  async revokeAllGrants(key: string): Promise<void> {
    await this.call("DELETE", "/api/grants", z.unknown(), { key });
  }

  createShareLink(key: string, link: CreateLinkRequest): Promise<ShareLink> {
    return this.call("POST", "/api/grants", ShareLink, { key, body: link });
  }

  startTrial(): Promise<Trial> {
    return this.call("POST", "/api/try", Trial, { countdown: true });
  }

  async call<T>(method: string, path: string, shape: z.ZodMiniType<T>, call: Call = {}): Promise<T> {
    const reply = await this.send(method, path, call);
    const json = await jsonOf(reply);
    const parsed = shape.safeParse(call.countdown ? onOurClock(json, reply.headers.get("Date")) : json);
    if (parsed.success) return parsed.data;
    throw new ApiError(`${this.server} did not answer like an FSB server.`, reply.status, "bad_reply");
  }

  async send(method: string, path: string, { key, session, body, isLong }: Call = {}): Promise<Response> {
    const reply = await fetch(this.server + path, {
      method,
      headers: {
        ...(key && { "X-FSB-Hash-Key": key }),
        ...(session && { "X-FSB-Session-Token": session }),
        ...(body && { "Content-Type": "application/json" }),
      },
      body: body instanceof Blob ? body : body && JSON.stringify(body),
      signal: AbortSignal.timeout(isLong ? LONG_TIMEOUT_MS : TIMEOUT_MS),
    }).catch(() => {
      throw new ApiError(
        `Cannot reach ${this.server}. Check your connection and that the server is running.`,
        0,
        "unreachable",
      );
    });
    if (reply.ok) return reply;
    const { error, code } = Refusal.safeParse(await jsonOf(reply)).data ?? {};
    const wait = Number(reply.headers.get("Retry-After")) || undefined;
    const message = reply.status === 413 ? "That is larger than the server takes." : error;
    throw new ApiError(
      message ?? `${this.server} answered with status ${reply.status}.`,
      reply.status,
      code ?? "http_error",
      wait,
    );
  }
}

/** Some replies have no body, and a proxy's error page is not JSON. */
const jsonOf = (reply: Response): Promise<unknown> => reply.json().catch(() => undefined);

function onOurClock(json: unknown, serverDate: string | null): unknown {
  const reply = z.looseObject({ expiresAt: z.iso.datetime() }).safeParse(json).data;
  const aheadMs = Date.now() - Date.parse(serverDate ?? "") || 0;
  if (!reply || Math.abs(aheadMs) < CLOCK_TOLERANCE_MS) return json;
  return { ...reply, expiresAt: new Date(Date.parse(reply.expiresAt) + aheadMs).toISOString() };
}
