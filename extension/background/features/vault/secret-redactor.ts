// Takes the secrets that were filled into pages out of tool results and the mirror, until the browser closes.
import { createStore, get, set } from "idb-keyval";
import * as z from "zod/mini";
import { filled } from "../../../shared/redact";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import { importKey, newKey, Sealed, seal, unseal } from "./cipher";

const NAME = "vault-filled";

/** A page keeps a secret after the vault locks, so the list has a key of its own, which cannot be exported. */
async function listKey(): Promise<CryptoKey> {
  const store = createStore(NAME, NAME);
  const held = await get<CryptoKey>("key", store);
  if (held) return held;
  const key = await importKey(newKey());
  await set("key", key, store);
  return key;
}

/** Keeps the list of filled secrets across restarts of the worker. */
export class SecretRedactor {
  static async load(): Promise<SecretRedactor> {
    const saved = await loadStored("session", NAME, withDefault(z.nullable(Sealed), null));
    if (saved.value) filled.add((await unseal<string[]>(await listKey(), NAME, saved.value)) ?? []);
    return new SecretRedactor(saved);
  }

  private constructor(readonly saved: Stored<Sealed | null>) {}

  /** Resolves once a restarted worker would know them too. Callers hold the write queue. */
  async learn(secrets: string[]): Promise<void> {
    filled.add(secrets);
    await this.saved.save(await seal(await listKey(), NAME, filled.list));
  }
}
