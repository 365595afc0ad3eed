// Stores the owner's decisions: consent for each origin, and which signing keys are trusted.
import * as z from "zod/mini";
import { fromBase64, toBase64 } from "../../../../web/util/bytes";
import { ToolError } from "../../../shared/errors";
import { Collection } from "../../platform/collection";
import { loadSecret, saveSecret } from "../../platform/key-store";
import type { CatalogueEntry } from "./catalogue";
import { Consent, consentError, defaultConsent } from "./origins";
import { PublicKey, publicKeyOf } from "./pack";
import { Origin, parseOrThrow, sideEffectOf } from "./recipe";
import { sanitizeText } from "./schema";

const MAX_KEYS = 200;
const SIGNING_KEY = "capability-packs";

export class Trust {
  readonly #consents = new Collection("capability-consents", Consent);
  /** By public key, the owner's name for it. */
  readonly keys = new Collection("capability-keys", z.string());
  #signingKey: Promise<{ secret: Uint8Array; publicKey: string }> | undefined;

  /** This browser's signing key, made at first use. */
  signingKey(): Promise<{ secret: Uint8Array; publicKey: string }> {
    this.#signingKey ??= (async () => {
      const saved = await loadSecret(SIGNING_KEY);
      const secret = saved ? fromBase64(saved) : crypto.getRandomValues(new Uint8Array(32));
      if (!saved) await saveSecret(SIGNING_KEY, toBase64(secret));
      return { secret, publicKey: await publicKeyOf(secret) };
    })();
    return this.#signingKey;
  }

  async isTrusted(publicKey = ""): Promise<boolean> {
    if ((await this.keys.get(publicKey)) !== undefined) return true;
    return publicKey === (await this.signingKey()).publicKey;
  }

  async trustKey(input: string, name: string): Promise<void> {
    const key = PublicKey.safeParse(input.replace(/[\s"']/g, "").replace(/=?$/, "=")).data;
    if (!key) throw new Error("A public key is 44 characters of base64. Ask its owner to copy it again.");
    if ((await this.keys.all()).size >= MAX_KEYS)
      throw new Error(`You trust ${MAX_KEYS} keys. Remove one first.`);
    await this.keys.put(key, sanitizeText(name, 100) || "Unnamed key");
  }

  distrustKey(key: string): Promise<void> {
    return this.keys.put(key, null);
  }

  async consentOf(origin: string): Promise<Consent> {
    return (await this.#consents.get(origin)) ?? defaultConsent(origin);
  }

  /** The origins whose consent the owner has changed. */
  async configuredOrigins(): Promise<string[]> {
    return [...(await this.#consents.all()).keys()];
  }

  async setConsent(origin: string, change: Partial<Consent>): Promise<void> {
    const consent = { ...(await this.consentOf(parseOrThrow(Origin, origin))), ...change };
    await this.#consents.put(origin, parseOrThrow(Consent, consent));
  }

  /** Returns the error with which the owner's decisions block a recipe, if they do. */
  async blockReason({ recipe, service }: CatalogueEntry): Promise<ToolError | undefined> {
    const error = consentError(recipe.origin, await this.consentOf(recipe.origin), sideEffectOf(recipe));
    if (error || service.source !== "pack" || (await this.isTrusted(service.publicKey))) return error;
    return new ToolError("RECIPE_SIGNATURE_INVALID", "The key that signed this recipe is not trusted.", {
      next: "The owner can trust it under Capabilities.",
    });
  }
}
