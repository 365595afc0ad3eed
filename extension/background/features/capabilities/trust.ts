// What the owner has decided: consent for each origin, and whose signatures count.
import * as z from "zod/mini";
import { ToolError } from "../../../shared/errors";
import { Collection } from "../../platform/collection";
import { loadSecret, saveSecret } from "../../platform/key-store";
import type { Entry } from "./catalogue";
import { Consent, defaultConsent, refusal } from "./origins";
import { fromBase64, PublicKey, publicKeyOf, toBase64 } from "./pack";
import { classOf, Origin, readAs } from "./recipe";
import { prose } from "./schema";

const MAX_KEYS = 200;
const SIGNING_KEY = "capability-packs";

export class Trust {
  readonly #consents = new Collection("capability-consents", Consent);
  /** By public key, the owner's name for it. */
  readonly keys = new Collection("capability-keys", z.string());
  #own: Promise<{ secret: Uint8Array; publicKey: string }> | undefined;

  /** This browser's signing key, made at first use. */
  own(): Promise<{ secret: Uint8Array; publicKey: string }> {
    this.#own ??= (async () => {
      const held = await loadSecret(SIGNING_KEY);
      const secret = held ? fromBase64(held) : crypto.getRandomValues(new Uint8Array(32));
      if (!held) await saveSecret(SIGNING_KEY, toBase64(secret));
      return { secret, publicKey: await publicKeyOf(secret) };
    })();
    return this.#own;
  }

  async isTrusted(publicKey = ""): Promise<boolean> {
    return (await this.keys.get(publicKey)) !== undefined || publicKey === (await this.own()).publicKey;
  }

  async trust(typed: string, name: string): Promise<void> {
    const key = PublicKey.safeParse(typed.replace(/[\s"']/g, "").replace(/=?$/, "=")).data;
    if (!key) throw new Error("A public key is 44 characters of base64. Ask its owner to copy it again.");
    if ((await this.keys.all()).size >= MAX_KEYS)
      throw new Error(`You trust ${MAX_KEYS} keys. Remove one first.`);
    await this.keys.put(key, prose(name, 100) || "Unnamed key");
  }

  async consentOf(origin: string): Promise<Consent> {
    return (await this.#consents.get(origin)) ?? defaultConsent(origin);
  }

  async setConsent(origin: string, change: Partial<Consent>): Promise<void> {
    const consent = { ...(await this.consentOf(readAs(Origin, origin))), ...change };
    await this.#consents.put(origin, readAs(Consent, consent));
  }

  /** Why the owner's decisions bar a recipe, if they do. */
  async objection({ recipe, service }: Entry): Promise<ToolError | undefined> {
    const fault = refusal(recipe.origin, await this.consentOf(recipe.origin), classOf(recipe));
    if (fault || service.source !== "pack" || (await this.isTrusted(service.publicKey))) return fault;
    return new ToolError("RECIPE_SIGNATURE_INVALID", "The key that signed this recipe is not trusted.", {
      next: "The owner can trust it under Capabilities.",
    });
  }
}
