// A push service on loopback, as strict as Apple's. It also holds each device's keys, and so can decrypt.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createECDH, createPublicKey, randomBytes, randomUUID, verify } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:https";
import { buffer } from "node:stream/consumers";
import ece from "http_ece";

const DAY_SECONDS = 86_400;
const CERTIFICATE = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=push -keyout -";

/** Checks a VAPID header (RFC 8292) against the key that the device subscribed with. */
function checkVapid(header, serverKey, origin) {
  const [, signed, claims, signature, key] = /^vapid t=([\w-]+\.([\w-]+))\.([\w-]+), ?k=([\w-]+)$/.exec(
    header,
  );
  assert.equal(key, serverKey.toString("base64url"));
  const [x, y] = [1, 33].map((at) => serverKey.subarray(at, at + 32).toString("base64url"));
  const publicKey = createPublicKey({ format: "jwk", key: { kty: "EC", crv: "P-256", x, y } });
  const verifier = { key: publicKey, dsaEncoding: "ieee-p1363" };
  assert(verify("sha256", Buffer.from(signed), verifier, Buffer.from(signature, "base64url")), "signature");
  const { aud, exp, sub } = JSON.parse(Buffer.from(claims, "base64url").toString());
  assert.equal(aud, origin);
  assert(exp > Date.now() / 1000 && exp < Date.now() / 1000 + DAY_SECONDS, "expiry");
  assert.match(sub, /^(https:\/\/|mailto:.+@)[\w.-]+\.[a-z]+$/);
  assert.doesNotMatch(sub, /\.(localhost|local|invalid|test)$/);
}

export class PushService {
  /** The status that it answers a valid message with. */
  status = 201;
  readonly #devices = new Map();
  /** Messages that `next` has yet to give, or the errors of invalid ones. */
  readonly #queue = [];
  readonly #server;

  constructor() {
    const pem = execFileSync("openssl", CERTIFICATE.split(" "), { stdio: "pipe" });
    this.#server = createServer({ key: pem, cert: pem }, async (request, response) => {
      const body = await buffer(request);
      try {
        const message = this.#read(request, body);
        if (this.status < 300) this.#queue.push(message);
        response.writeHead(this.status).end();
      } catch (error) {
        this.#queue.push(error);
        response.writeHead(400).end();
      }
      this.#server.emit("handled");
    });
  }

  get origin(): string {
    return `https://127.0.0.1:${this.#server.address().port}`;
  }

  async start(): Promise<this> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return this;
  }

  /** Makes a subscription for a service worker's scope, as a browser and its push service do together. */
  subscribe(scope: string, serverKey: number[]) {
    const [path, ecdh, auth] = [`/${randomUUID()}`, createECDH("prime256v1"), randomBytes(16)];
    const keys = { p256dh: ecdh.generateKeys("base64url"), auth: auth.toString("base64url") };
    this.#devices.set(path, { scope, ecdh, auth, serverKey: Buffer.from(serverKey) });
    return { endpoint: this.origin + path, expirationTime: null, keys };
  }

  /** The next message that it accepted. Throws if it refused one as invalid. */
  async next() {
    while (this.#queue.length === 0) await once(this.#server, "handled");
    const message = this.#queue.shift();
    if (message instanceof Error) throw message;
    return message;
  }

  async close(): Promise<void> {
    this.#server.close().closeAllConnections();
    await once(this.#server, "close");
  }

  #read({ method, url, headers }, body) {
    const { scope, ecdh, auth, serverKey } = this.#devices.get(url);
    assert.equal(method, "POST");
    assert.equal(headers["content-encoding"], "aes128gcm");
    assert.match(headers.ttl, /^[1-9]\d*$/);
    assert.match(headers.topic, /^([\w-]{4}){1,8}$/);
    assert(body.length <= 4096, "size");
    checkVapid(headers.authorization, serverKey, this.origin);
    const text = ece.decrypt(body, { version: "aes128gcm", privateKey: ecdh, authSecret: auth }).toString();
    return { scope, headers, text };
  }
}
