// Sends one Web Push message, encrypted for its device (RFC 8291) and signed by this browser (RFC 8292).
import { encryptNotification, vapidHeaders } from "@block65/webcrypto-web-push";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { isPrivateHost } from "../../../web/mirror/hosts";
import type { Subscription } from "../../../web/relay/protocol/push";
import { attempt } from "../../../web/util/attempt";
import { toBase64Url } from "../../../web/util/bytes";
import { isLoopback } from "../../shared/sites";
import type { Message } from "./content";
import { post } from "./post";

/** Apple refuses a subject on a local host. A server with no public name has no contact to give. */
const NO_CONTACT = "https://example.com";

/** Both halves are in base64url. */
export interface VapidKeys {
  publicKey: string;
  privateKey: string;
}

export interface ServerOrigins {
  server: string;
  publicOrigin: string;
}

export async function generateVapidKeys(): Promise<VapidKeys> {
  const pair = await crypto.subtle.generateKey({ name: "ECDSA", namedCurve: "P-256" }, true, ["sign"]);
  const publicKey = toBase64Url(new Uint8Array(await crypto.subtle.exportKey("raw", pair.publicKey)));
  const { d = "" } = await crypto.subtle.exportKey("jwk", pair.privateKey);
  return { publicKey, privateKey: d };
}

/**
 * Whether a device may have this browser post to `endpoint`. A server behind a tunnel has a loopback
 * address but devices elsewhere, so its public origin must be loopback too before an endpoint may be.
 */
export function isEndpointAllowed(endpoint: string, { server, publicOrigin }: ServerOrigins): boolean {
  const url = attempt(() => new URL(endpoint));
  if (url?.protocol !== "https:" || url.username || url.password) return false;
  return !isPrivateHost(url) || [endpoint, server, publicOrigin].every(isLoopback);
}

export function vapidSubject(publicOrigin: string): string {
  const url = new URL(publicOrigin);
  return url.protocol === "https:" && !isPrivateHost(url) ? `https://${url.hostname}` : NO_CONTACT;
}

/** Encrypts text for a subscription. Rejects if its keys are not valid. */
export function encryptFor(subscription: Subscription, text: string): Promise<Uint8Array<ArrayBuffer>> {
  // Padded to 4 KB, it would be too large for the services that pass it on through another.
  return encryptNotification({ ...subscription, expirationTime: null }, utf8ToBytes(text), { pad: false });
}

/** Returns the push service's status, or 0 if it gave none. */
export async function sendPush(
  subscription: Subscription,
  { kind, content, expiresAt }: Message,
  vapid: VapidKeys & { subject: string },
): Promise<number> {
  const signed = await vapidHeaders({ ...subscription, expirationTime: null }, vapid);
  const headers = {
    ...signed.headers,
    "content-encoding": "aes128gcm",
    "content-type": "application/octet-stream",
    ttl: String(Math.max(1, Math.ceil((expiresAt - Date.now()) / 1000))),
    urgency: kind === "task" ? "normal" : "high",
    // At most 32 characters, which Apple decodes as base64url.
    topic: bytesToHex(sha256(utf8ToBytes(content.tag))).slice(0, 32),
  };
  return post(subscription.endpoint, headers, await encryptFor(subscription, JSON.stringify(content)));
}
