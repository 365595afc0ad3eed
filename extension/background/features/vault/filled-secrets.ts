// Saves the list of secrets that the vault has filled into pages, so that a restarted worker still hides them.
import * as z from "zod/mini";
import { vaultSecrets } from "../../../shared/redact";
import { loadKey } from "../../platform/key-store";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import { Sealed, seal, unseal } from "./cipher";

const STORAGE_KEY = "vault-filled";

/** A page keeps a secret after the vault locks, so the list has a key of its own. It goes when the browser closes. */
export class FilledSecretStore {
  /** Restores `vaultSecrets` from session storage. */
  static async load(): Promise<FilledSecretStore> {
    const saved = await loadStored("session", STORAGE_KEY, withDefault(z.nullable(Sealed), null));
    const secrets =
      saved.value && (await unseal<string[]>(await loadKey("filledSecrets"), STORAGE_KEY, saved.value));
    if (secrets) vaultSecrets.add(secrets);
    return new FilledSecretStore(saved);
  }

  private constructor(private readonly saved: Stored<Sealed | null>) {}

  /** Adds to `vaultSecrets`, and resolves once the list is saved. Callers hold the write queue. */
  async add(secrets: string[]): Promise<void> {
    vaultSecrets.add(secrets);
    await this.saved.save(await seal(await loadKey("filledSecrets"), STORAGE_KEY, vaultSecrets.list));
  }
}
