// What the checks share: assertions, an HTTP client, and peers that speak the stock dialect.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import LZString from "lz-string";
import WebSocket from "ws";

export const EXTENSION_ORIGIN = `chrome-extension://${"a".repeat(32)}`;
export const UNKNOWN_SECRET = "0".repeat(64);

let base;
export const setBase = (url) => (base = url.replace(/\/+$/, ""));

export function ensure(condition, why) {
  if (!condition) throw new Error(why);
}

/** Deep comparison that allows extra object fields; a function in `want` is a predicate. */
export function matches(got, want) {
  if (typeof want === "function") return Boolean(want(got));
  if (want === null || typeof want !== "object") return got === want;
  if (got === null || typeof got !== "object") return false;
  if (Array.isArray(want) && got.length !== want.length) return false;
  return Object.entries(want).every(([key, value]) => matches(got[key], value));
}
export const isText = (v) => typeof v === "string" && v !== "";
export const secondsAhead = (min, max) => (v) => {
  const seconds = (Date.parse(v) - Date.now()) / 1000;
  return seconds >= min && seconds <= max;
};

/** Runs `make` on first use only, so that checks can share one registration. */
export function lazy(make) {
  let value;
  return () => (value ??= make());
}

// ---- HTTP ----

/** `route` is "METHOD /path". A string `body` is sent as it is, anything else as JSON. */
export async function http(route, { key, session, body, headers } = {}) {
  const [method, path] = route.split(" ");
  const response = await fetch(base + path, {
    method,
    headers: {
      ...(key && { "X-FSB-Hash-Key": key }),
      ...(session && { "X-FSB-Session-Token": session }),
      ...(body !== undefined && { "Content-Type": "application/json" }),
      ...headers,
    },
    body: typeof body === "string" ? body : JSON.stringify(body),
    signal: AbortSignal.timeout(4000),
  });
  const text = await response.text();
  return { route, status: response.status, headers: response.headers, text, json: parse(text) };
}

/** Requires the status and the listed body fields; returns the body. */
export function expect(reply, status, fields = {}) {
  ensure(reply.status === status, `${reply.route} gave ${reply.status}, expected ${status}`);
  for (const [name, want] of Object.entries(fields)) {
    ensure(
      matches(reply.json?.[name], want),
      `${reply.route}: unexpected ${name} = ${JSON.stringify(reply.json?.[name])}`,
    );
  }
  return reply.json;
}

const asExtension = { Origin: EXTENSION_ORIGIN };
export const register = async () =>
  expect(await http("POST /api/auth/register", { headers: asExtension }), 200, { hashKey: isText }).hashKey;
export const generate = async (key) =>
  expect(await http("POST /api/pair/generate", { key, headers: asExtension }), 200, { token: isText });
export const exchange = (token) => http("POST /api/pair/exchange", { body: { token } });
export const pair = async (key) =>
  expect(await exchange((await generate(key)).token), 200, { hashKey: isText, sessionToken: isText });

// ---- WebSocket ----

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const encode = {
  plain: (json) => json,
  _lz: (json) => JSON.stringify({ _lz: true, d: LZString.compressToBase64(json) }),
  _ps: (json) => JSON.stringify({ _ps: "deflate-raw", d: deflateRawSync(json).toString("base64") }),
};

function decode(text) {
  const outer = parse(text);
  try {
    if (outer?._lz === true)
      return { ...JSON.parse(LZString.decompressFromBase64(outer.d)), envelope: "_lz" };
    if (outer?._ps) return { ...JSON.parse(inflateRawSync(Buffer.from(outer.d, "base64"))), envelope: "_ps" };
  } catch {
    return { envelope: "corrupt" };
  }
  return { ...outer, envelope: "plain" };
}

/** Polls until `probe` gives something truthy. */
export async function until(probe, why, ms = 1500) {
  for (const end = Date.now() + ms; Date.now() < end; await sleep(10)) {
    const found = probe();
    if (found) return found;
  }
  throw new Error(why);
}

class Peer {
  frames = [];
  closeCode;

  constructor(ws) {
    this.ws = ws;
    ws.on("message", (data, binary) => this.frames.push({ ...decode(data.toString()), binary }));
    ws.on("close", (code) => (this.closeCode = code));
  }
  send(type, payload, envelope = "plain") {
    this.ws.send(encode[envelope](JSON.stringify({ type, payload, ts: Date.now() })));
  }
  seen(type, payload) {
    return this.frames.filter((f) => f.type === type && (!payload || matches(f.payload, payload)));
  }
  receive(type, payload, ms) {
    return until(() => this.seen(type, payload)[0], `the expected ${type} did not arrive`, ms);
  }
  /** A ping round trip: shows that the server has admitted this socket and read what it sent. */
  async ping() {
    const before = this.seen("pong").length;
    this.ws.send(JSON.stringify({ type: "ping", ts: Date.now() }));
    await until(() => this.seen("pong").length > before, "no pong");
  }
  async close() {
    this.ws.close();
    await until(() => this.closeCode, "no close reply", 500).catch(() => this.ws.terminate());
  }
}

const peers = [];
export const closeSockets = () => Promise.all(peers.splice(0).map((peer) => peer.close()));

function connect(key, role) {
  const query = new URLSearchParams({ ...(key && { key }), role });
  const origin = role === "extension" ? EXTENSION_ORIGIN : base;
  const ws = new WebSocket(`${base.replace(/^http/, "ws")}/ws?${query}`, { origin, handshakeTimeout: 3000 });
  const peer = new Peer(ws);
  peers.push(peer);
  return new Promise((resolve, reject) => {
    ws.on("open", () => resolve({ peer }));
    ws.on("unexpected-response", (_, response) => resolve({ status: response.statusCode }));
    ws.on("error", reject);
  });
}

export async function join(key, role) {
  const { peer, status } = await connect(key, role);
  ensure(peer, `upgrade as ${role} gave ${status}`);
  await peer.ping();
  return peer;
}

/** Refusal must come before the upgrade: stock clients reset their backoff whenever a socket opens. */
export async function refused(key, role) {
  const { peer, status } = await connect(key, role);
  ensure(!peer, `the key was admitted as ${role}`);
  ensure(status === 401 || status === 403, `upgrade as ${role} gave ${status}, expected 401 or 403`);
}

/** Sends one message each way between the two peers. */
export async function talk(extension, dashboard) {
  const url = `https://example.test/${randomUUID()}`;
  extension.send("ext:page-ready", { tabId: 1, url });
  await dashboard.receive("ext:page-ready", { url });
  dashboard.send("dash:navigate", { url });
  await extension.receive("dash:navigate", { url });
}

export const snapshot = (html = `<p>${"héllo 世界 🦀 ".repeat(150)}</p>`) => ({
  html,
  nodeIds: ["1"],
  stylesheets: [],
  inlineStyles: [],
  htmlAttrs: {},
  bodyAttrs: {},
  scrollX: 0,
  scrollY: 0,
  viewportWidth: 1280,
  viewportHeight: 720,
  pageWidth: 1280,
  pageHeight: 720,
  url: "https://example.test/",
  title: "Example",
  streamSessionId: `stream_${randomUUID()}`,
  snapshotId: Date.now(),
});
export const mutation = ({ streamSessionId, snapshotId }, text) => ({
  mutations: [{ op: "text", nid: "1", text }],
  streamSessionId,
  snapshotId,
});
