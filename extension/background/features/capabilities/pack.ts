// Signs and verifies packs. A pack holds the recipes of one origin, each signed with Ed25519.
import { getPublicKeyAsync, signAsync, verifyAsync } from "@noble/ed25519";
import * as z from "zod/mini";
import { fromBase64, toBase64 } from "../../../../web/util/bytes";
import { canonicalJson, hashJson } from "../../../shared/canonical-json";
import { ToolError } from "../../../shared/errors";
import { text } from "../../dispatch/tool";
import { Origin, parseOrThrow, parseRecipes, type Recipe } from "./recipe";

export const PublicKey = z.string().check(z.regex(/^[A-Za-z\d+/]{43}=$/, "must be 32 bytes in base64"));

const SignedRecipe = z.strictObject({
  recipe: z.unknown(),
  capturedAt: text(40),
  schemaHash: text(64),
  /** The author's claim. It is not signed, and nothing relies on it. */
  provenance: z.optional(text(40)),
  signature: z.string().check(z.regex(/^[A-Za-z\d+/]{86}==$/, "must be 64 bytes in base64")),
});
export type SignedRecipe = Omit<z.infer<typeof SignedRecipe>, "recipe"> & { recipe: Recipe };

const Pack = z.object({
  schemaVersion: z.literal(1),
  origin: Origin,
  name: text(100),
  description: z._default(text(500), ""),
  publicKey: PublicKey,
  recipes: z.array(SignedRecipe),
});
export type Pack = Omit<z.infer<typeof Pack>, "recipes"> & { recipes: SignedRecipe[] };

const signedBytes = ({ recipe, capturedAt, schemaHash }: Omit<SignedRecipe, "signature">): Uint8Array =>
  new TextEncoder().encode(canonicalJson({ recipe, capturedAt, schemaHash }));

export const publicKeyOf = async (secret: Uint8Array): Promise<string> =>
  toBase64(await getPublicKeyAsync(secret));

export async function signRecipe(
  recipe: Recipe,
  capturedAt: string,
  secret: Uint8Array,
): Promise<SignedRecipe> {
  const content = { recipe, capturedAt, schemaHash: hashJson(recipe.params ?? {}) };
  const signature = toBase64(await signAsync(signedBytes(content), secret));
  return { ...content, provenance: "pack", signature };
}

/** Verifies a recipe's signature, by RFC 8032's strict rules, under which no weak key verifies everything. */
export async function isSignedBy(signed: SignedRecipe, publicKey: string): Promise<boolean> {
  const signature = fromBase64(signed.signature);
  const key = fromBase64(publicKey);
  return (
    signed.schemaHash === hashJson(signed.recipe.params ?? {}) &&
    verifyAsync(signature, signedBytes(signed), key, { zip215: false }).catch(() => false)
  );
}

/** Parses a pack, and verifies every signature against the pack's own key, whether trusted or not. */
export async function verifyPack(value: unknown): Promise<Pack> {
  const pack = parseOrThrow(Pack, value);
  const unparsed = pack.recipes.map(({ recipe }) => recipe);
  const parsed = parseRecipes(unparsed, pack.origin);
  const recipes = pack.recipes.map((signed, index) => ({ ...signed, recipe: parsed[index] as Recipe }));
  for (const signed of recipes)
    if (!(await isSignedBy(signed, pack.publicKey)))
      throw new ToolError(
        "RECIPE_SIGNATURE_INVALID",
        `The signature of ${signed.recipe.id} does not match. The pack was changed after it was signed.`,
      );
  return { ...pack, recipes };
}
