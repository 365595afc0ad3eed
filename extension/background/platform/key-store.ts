// This browser profile's keys, which no script can export, and the AES-GCM encryption that uses them.
import { createStore, del, get, set, update } from "idb-keyval";

export interface Ciphertext {
  iv: Uint8Array<ArrayBuffer>;
  data: ArrayBuffer | Uint8Array<ArrayBuffer>;
}

const AES = { algorithm: { name: "AES-GCM", length: 256 }, usages: ["encrypt", "decrypt"] } as const;
const HMAC = { algorithm: { name: "HMAC", hash: "SHA-256" }, usages: ["sign", "verify"] } as const;
const database = (name: string) => createStore(name, name);

/** Where each key is in IndexedDB. Changing a name here loses whatever that key protects. */
const KEYS = {
  /** Encrypts what `saveSecret` stores, in the same database. */
  secrets: { ...AES, store: database("provider-keys"), record: "" },
  /** Encrypts the list of secrets that the vault has filled into pages. */
  filledSecrets: { ...AES, store: database("vault-filled"), record: "key" },
  /** Signs the sessions that this browser records. */
  sessions: { ...HMAC, store: database("replay-key"), record: "key" },
};

const utf8 = (text: string) => new TextEncoder().encode(text);

/** Returns a key, which is made at its first use. Calls that race all get the same one. */
export async function loadKey(name: keyof typeof KEYS): Promise<CryptoKey> {
  const { algorithm, usages, store, record } = KEYS[name];
  const saved = await get<CryptoKey>(record, store);
  if (saved) return saved;
  const key = (await crypto.subtle.generateKey(algorithm, false, usages)) as CryptoKey;
  // `update` reads and writes in one transaction, so a key that was saved meanwhile stays.
  await update<CryptoKey>(record, (winner) => winner ?? key, store);
  return loadKey(name);
}

/** Encrypts text. The result decrypts only under the same `id`, so stored records cannot be swapped. */
export async function encrypt(key: CryptoKey, id: string, text: string): Promise<Ciphertext> {
  const iv = crypto.getRandomValues(new Uint8Array(12));
  const params = { name: "AES-GCM", iv, additionalData: utf8(id) };
  return { iv, data: await crypto.subtle.encrypt(params, key, utf8(text)) };
}

/** Decrypts text. Rejects if the key or the id is wrong, or the ciphertext was altered. */
export async function decrypt(key: CryptoKey, id: string, { iv, data }: Ciphertext): Promise<string> {
  const bytes = await crypto.subtle.decrypt({ name: "AES-GCM", iv, additionalData: utf8(id) }, key, data);
  return new TextDecoder().decode(bytes);
}

/** Stores a secret, such as a provider's API key, encrypted. An empty secret deletes the stored one. */
export async function saveSecret(name: string, secret: string): Promise<void> {
  if (secret) await set(name, await encrypt(await loadKey("secrets"), name, secret), KEYS.secrets.store);
  else await del(name, KEYS.secrets.store);
}

/** Returns the secret that `saveSecret` stored, or "" if there is none. */
export async function loadSecret(name: string): Promise<string> {
  const ciphertext = await get<Ciphertext>(name, KEYS.secrets.store);
  return ciphertext ? decrypt(await loadKey("secrets"), name, ciphertext) : "";
}
