// A grant's keys as the extension and a device store them, and how a link or a pairing gives them.
// docs/encryption.md has the protocol.
import { equalBytes } from "@noble/ciphers/utils.js";
import { x25519 } from "@noble/curves/ed25519.js";
import { hkdf } from "@noble/hashes/hkdf.js";
import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { concatBytes, randomBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import * as z from "zod/mini";
import { fromBase64Url, toBase64Url } from "../../util/bytes";
import { Scope } from "../protocol/messages";

const LINK_SECRET_BYTES = 16;
const LINK_SECRET_CHARS = 22;
const NUMBER_DIGITS = 6;

/** 32 bytes in base64url. */
export const Key = z.string().check(z.regex(/^[\w-]{43}$/));

const terms = { scope: Scope, /** In epoch milliseconds, by the source's clock. */ expiresAt: z.number() };
const keyPair = { privateKey: Key, publicKey: Key };

/** What the source knows of a grant that it issued. A `pairing` becomes one of the others, once. */
export const GrantRecord = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("plain"), ...terms }),
  z.object({ kind: z.literal("pairing"), ...terms, ...keyPair, linkSecret: z.optional(z.string()) }),
  z.object({
    kind: z.literal("encrypted"),
    ...terms,
    ...keyPair,
    sharedKey: Key,
    isVerified: z.boolean(),
    /** The number that both ends show, if the device typed the code. */
    number: z.optional(z.string()),
  }),
]);
export type GrantRecord = z.infer<typeof GrantRecord>;
export type GrantTerms = Pick<GrantRecord, "scope" | "expiresAt">;
export type PairingRecord = Extract<GrantRecord, { kind: "pairing" }>;
export type EncryptedRecord = Extract<GrantRecord, { kind: "encrypted" }>;

/** What a device knows of its grant. */
export const DeviceKeys = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("pairing"),
    privateKey: Key,
    linkSecret: z.optional(z.string()),
    /** The hash of the source's public key, once the source has sent it. */
    commitment: z.optional(Key),
  }),
  z.object({ kind: z.literal("encrypted"), sharedKey: Key, sourceKey: Key, number: z.optional(z.string()) }),
]);
export type DeviceKeys = z.infer<typeof DeviceKeys>;
export type PairingKeys = Extract<DeviceKeys, { kind: "pairing" }>;
export type EncryptedKeys = Extract<DeviceKeys, { kind: "encrypted" }>;

/** Where a device keeps one grant's keys. It has none for a plain grant. */
export interface KeyStore {
  load(): DeviceKeys | undefined;
  save(keys: DeviceKeys): void;
}

export const newKey = (): string => toBase64Url(randomBytes(32));
export const newLinkSecret = (): string => toBase64Url(randomBytes(LINK_SECRET_BYTES));
export const isLinkSecret = (text: string): boolean =>
  text.length === LINK_SECRET_CHARS && /^[\w-]+$/.test(text);
export const publicKeyOf = (privateKey: string): string =>
  toBase64Url(x25519.getPublicKey(fromBase64Url(privateKey)));
export const commitmentTo = (publicKey: string): string => toBase64Url(sha256(fromBase64Url(publicKey)));

function newKeyPair(): { privateKey: string; publicKey: string } {
  const privateKey = newKey();
  return { privateKey, publicKey: publicKeyOf(privateKey) };
}

const derive = (secret: Uint8Array, salt: Uint8Array | undefined, purpose: string): Uint8Array =>
  hkdf(sha256, secret, salt, utf8ToBytes(`fsb 1 ${purpose}`), 32);

const linkSharedKey = (secret: string): string => toBase64Url(derive(utf8ToBytes(secret), undefined, "link"));

/** Makes the record of a view-only or help link, and the `key` for its fragment. */
export function newLink(terms: GrantTerms): { record: EncryptedRecord; key: string } {
  const [secret, pair] = [newLinkSecret(), newKeyPair()];
  const record = {
    kind: "encrypted",
    ...terms,
    ...pair,
    sharedKey: linkSharedKey(secret),
    isVerified: true,
  } as const;
  return { record, key: secret + pair.publicKey };
}

/** The keys in a view-only or help link's `key`, or undefined if it is damaged. */
export function keysOfLink(key: string): EncryptedKeys | undefined {
  const sourceKey = Key.safeParse(key.slice(LINK_SECRET_CHARS)).data;
  if (!sourceKey) return undefined;
  return { kind: "encrypted", sharedKey: linkSharedKey(key.slice(0, LINK_SECRET_CHARS)), sourceKey };
}

/** Adds a key to a link. It goes into the fragment, whatever the server has put into the rest. */
export function withLinkKey(link: string, key: string): string {
  const url = new URL(link);
  const fragment = new URLSearchParams(url.hash.slice(1));
  fragment.set("key", key);
  url.hash = fragment.toString();
  return url.href;
}

/** The key in a link's fragment. */
export const linkKeyOf = (link: string): string | undefined =>
  new URLSearchParams(/#(.*)/s.exec(link)?.[1]).get("key")?.trim();

export const newPairingRecord = (terms: GrantTerms, linkSecret: string | undefined): PairingRecord => ({
  kind: "pairing",
  ...terms,
  ...newKeyPair(),
  linkSecret,
});

export const newPairingKeys = (linkSecret?: string): PairingKeys => ({
  kind: "pairing",
  privateKey: newKey(),
  linkSecret,
});

/** Shows that the device with this public key has the pairing link's secret. */
export const proofOf = (linkSecret: string, commitment: string, deviceKey: string): string =>
  toBase64Url(hmac(sha256, utf8ToBytes(linkSecret), utf8ToBytes(`fsb 1 proof ${commitment} ${deviceKey}`)));

/** Derives a pairing's shared key, and its number unless a link has verified it. Throws on a weak public key. */
function agree(
  privateKey: string,
  otherKey: string,
  publicKeys: [source: string, device: string],
  linkSecret: string | undefined,
): { sharedKey: string; number: string | undefined } {
  const exchanged = x25519.getSharedSecret(fromBase64Url(privateKey), fromBase64Url(otherKey));
  const secret = concatBytes(exchanged, utf8ToBytes(linkSecret ?? ""));
  const salt = concatBytes(...publicKeys.map(fromBase64Url));
  const bits = derive(secret, salt, "number");
  const number = new DataView(bits.buffer, bits.byteOffset).getBigUint64(0) % 10n ** BigInt(NUMBER_DIGITS);
  return {
    sharedKey: toBase64Url(derive(secret, salt, "pairing")),
    number: linkSecret === undefined ? String(number).padStart(NUMBER_DIGITS, "0") : undefined,
  };
}

/** Ends the source's half of a pairing. Throws if the device's proof is wrong. */
export function finishAsSource(
  { linkSecret, ...record }: PairingRecord,
  deviceKey: string,
  proof: string | undefined,
): EncryptedRecord {
  const { privateKey, publicKey } = record;
  const expected = linkSecret ? proofOf(linkSecret, commitmentTo(publicKey), deviceKey) : "";
  const isVerified = proof !== undefined;
  if (isVerified && !equalBytes(utf8ToBytes(proof), utf8ToBytes(expected)))
    throw new Error("the pairing link's key is wrong");
  const agreed = agree(privateKey, deviceKey, [publicKey, deviceKey], isVerified ? linkSecret : undefined);
  return { ...record, ...agreed, kind: "encrypted", isVerified };
}

/** Ends the device's half of a pairing. Throws unless the source had committed to this key. */
export function finishAsDevice(
  { privateKey, linkSecret, commitment }: PairingKeys,
  sourceKey: string,
): EncryptedKeys {
  if (commitment !== commitmentTo(sourceKey)) throw new Error("the source did not commit to its key");
  const agreed = agree(privateKey, sourceKey, [sourceKey, publicKeyOf(privateKey)], linkSecret);
  return { kind: "encrypted", sourceKey, ...agreed };
}
