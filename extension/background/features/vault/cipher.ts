// The vault's cryptography. A random data key seals the records, and the passphrase seals that key.
import { bytesToHex, hexToBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import * as z from "zod/mini";

const ROUNDS = 600_000;
const DATA_KEY_ID = "data key";

/** Bytes are in hex. Only the sealed data key has `kdf`. */
export const Sealed = z.object({
  iv: z.string(),
  data: z.string(),
  kdf: z.optional(z.object({ salt: z.string(), rounds: z.number() })),
});
export type Sealed = z.infer<typeof Sealed>;

const bytes = (hex: string) => new Uint8Array(hexToBytes(hex));
const utf8 = (text: string) => new Uint8Array(utf8ToBytes(text));
const random = (length: number): string => bytesToHex(crypto.getRandomValues(new Uint8Array(length)));
const gcm = (iv: string, id: string) => ({ name: "AES-GCM", iv: bytes(iv), additionalData: utf8(id) });

export const newKey = (): string => random(32);

export const importKey = (key: string): Promise<CryptoKey> =>
  crypto.subtle.importKey("raw", bytes(key), "AES-GCM", false, ["encrypt", "decrypt"]);

/** The result opens only under the same `id`, so records cannot be swapped. */
export async function seal(key: CryptoKey, id: string, value: unknown): Promise<Sealed> {
  const iv = random(12);
  const data = await crypto.subtle.encrypt(gcm(iv, id), key, utf8(JSON.stringify(value)));
  return { iv, data: bytesToHex(new Uint8Array(data)) };
}

/** Undefined if the key or the id is wrong, or the record was altered. */
export async function unseal<T>(key: CryptoKey, id: string, { iv, data }: Sealed): Promise<T | undefined> {
  try {
    return JSON.parse(new TextDecoder().decode(await crypto.subtle.decrypt(gcm(iv, id), key, bytes(data))));
  } catch {
    return undefined;
  }
}

async function derive(passphrase: string, { salt, rounds }: NonNullable<Sealed["kdf"]>): Promise<CryptoKey> {
  const typed = utf8(passphrase.normalize("NFKC"));
  return crypto.subtle.deriveKey(
    { name: "PBKDF2", hash: "SHA-256", salt: bytes(salt), iterations: rounds },
    await crypto.subtle.importKey("raw", typed, "PBKDF2", false, ["deriveKey"]),
    { name: "AES-GCM", length: 256 },
    false,
    ["encrypt", "decrypt"],
  );
}

export async function wrapKey(key: string, passphrase: string): Promise<Sealed> {
  const kdf = { salt: random(32), rounds: ROUNDS };
  return { ...(await seal(await derive(passphrase, kdf), DATA_KEY_ID, key)), kdf };
}

/** Undefined if the passphrase is wrong. */
export async function unwrapKey(wrapped: Sealed, passphrase: string): Promise<string | undefined> {
  return wrapped.kdf && unseal(await derive(passphrase, wrapped.kdf), DATA_KEY_ID, wrapped);
}
