// The vault's encryption. A random data key encrypts the records, and the passphrase encrypts that key.
import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import * as z from "zod/mini";
import { decrypt, encrypt } from "../../platform/key-store";

const PBKDF2_ROUNDS = 600_000;
const DATA_KEY_ID = "data key";

/** Encrypted JSON as it is stored, with its bytes in hex. Only the data key's record has `kdf`. */
export const Sealed = z.object({
  iv: z.string(),
  data: z.string(),
  kdf: z.optional(z.object({ salt: z.string(), rounds: z.number() })),
});
export type Sealed = z.infer<typeof Sealed>;

const fromHex = (hex: string) => new Uint8Array(hexToBytes(hex));
const randomHex = (bytes: number): string => bytesToHex(crypto.getRandomValues(new Uint8Array(bytes)));

/** Makes a data key, in hex. */
export const newKey = (): string => randomHex(32);

export const importKey = (key: string): Promise<CryptoKey> =>
  crypto.subtle.importKey("raw", fromHex(key), "AES-GCM", false, ["encrypt", "decrypt"]);

/** Encrypts a JSON value as the record `id`. */
export async function seal(key: CryptoKey, id: string, value: unknown): Promise<Sealed> {
  const { iv, data } = await encrypt(key, id, JSON.stringify(value));
  return { iv: bytesToHex(iv), data: bytesToHex(new Uint8Array(data)) };
}

/** Decrypts the record `id`. Returns undefined if the key or the id is wrong, or the record was altered. */
export async function unseal<T>(key: CryptoKey, id: string, { iv, data }: Sealed): Promise<T | undefined> {
  try {
    return JSON.parse(await decrypt(key, id, { iv: fromHex(iv), data: fromHex(data) }));
  } catch {
    return undefined;
  }
}

async function deriveKey(
  passphrase: string,
  { salt, rounds }: NonNullable<Sealed["kdf"]>,
): Promise<CryptoKey> {
  const bytes = new TextEncoder().encode(passphrase.normalize("NFKC"));
  return crypto.subtle.deriveKey(
    { name: "PBKDF2", hash: "SHA-256", salt: fromHex(salt), iterations: rounds },
    await crypto.subtle.importKey("raw", bytes, "PBKDF2", false, ["deriveKey"]),
    { name: "AES-GCM", length: 256 },
    false,
    ["encrypt", "decrypt"],
  );
}

/** Encrypts the data key under a passphrase. */
export async function wrapKey(key: string, passphrase: string): Promise<Sealed> {
  const kdf = { salt: randomHex(32), rounds: PBKDF2_ROUNDS };
  return { ...(await seal(await deriveKey(passphrase, kdf), DATA_KEY_ID, key)), kdf };
}

/** Decrypts the data key. Returns undefined if the passphrase is wrong. */
export async function unwrapKey(wrapped: Sealed, passphrase: string): Promise<string | undefined> {
  return wrapped.kdf && unseal(await deriveKey(passphrase, wrapped.kdf), DATA_KEY_ID, wrapped);
}
