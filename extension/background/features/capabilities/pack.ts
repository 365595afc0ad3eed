// Packs: the recipes of one origin, each signed with Ed25519.
import { getPublicKeyAsync, signAsync, verifyAsync } from "@noble/ed25519";
import * as z from "zod/mini";
import { canonicalJson } from "../../../shared/canonical-json";
import { ToolError } from "../../../shared/errors";
import { text } from "../../dispatch/tool";
import { digest, Origin, type Recipe, readAs, readRecipes } from "./recipe";

export const PublicKey = z.string().check(z.regex(/^[A-Za-z\d+/]{43}=$/, "must be 32 bytes in base64"));

const Envelope = z.strictObject({
  recipe: z.unknown(),
  capturedAt: text(40),
  schemaHash: text(64),
  /** The author's claim. It is not signed, and nothing relies on it. */
  provenance: z.optional(text(40)),
  signature: z.string().check(z.regex(/^[A-Za-z\d+/]{86}==$/, "must be 64 bytes in base64")),
});
export type Envelope = Omit<z.infer<typeof Envelope>, "recipe"> & { recipe: Recipe };

const Pack = z.object({
  schemaVersion: z.literal(1),
  origin: Origin,
  name: text(100),
  description: z._default(text(500), ""),
  publicKey: PublicKey,
  recipes: z.array(Envelope),
});
export type Pack = Omit<z.infer<typeof Pack>, "recipes"> & { recipes: Envelope[] };

export const toBase64 = (bytes: Uint8Array): string => btoa(String.fromCharCode(...bytes));
export const fromBase64 = (text: string): Uint8Array =>
  Uint8Array.from(atob(text), (one) => one.charCodeAt(0));

const signed = ({ recipe, capturedAt, schemaHash }: Omit<Envelope, "signature">): Uint8Array =>
  new TextEncoder().encode(canonicalJson({ recipe, capturedAt, schemaHash }));

export const publicKeyOf = async (secret: Uint8Array): Promise<string> =>
  toBase64(await getPublicKeyAsync(secret));

export async function seal(recipe: Recipe, capturedAt: string, secret: Uint8Array): Promise<Envelope> {
  const content = { recipe, capturedAt, schemaHash: digest(recipe.params ?? {}) };
  return { ...content, provenance: "pack", signature: toBase64(await signAsync(signed(content), secret)) };
}

/** By RFC 8032's strict rules, under which no weak key verifies everything. */
export async function isSignedBy(envelope: Envelope, publicKey: string): Promise<boolean> {
  const [signature, key] = [fromBase64(envelope.signature), fromBase64(publicKey)];
  return (
    envelope.schemaHash === digest(envelope.recipe.params ?? {}) &&
    verifyAsync(signature, signed(envelope), key, { zip215: false }).catch(() => false)
  );
}

/** Checks its form and every signature against its own key. Whether that key is trusted is another matter. */
export async function readPack(value: unknown): Promise<Pack> {
  const pack = readAs(Pack, value);
  const recipes = readRecipes(
    pack.recipes.map(({ recipe }) => recipe),
    pack.origin,
  );
  const envelopes = pack.recipes.map((envelope, at) => ({ ...envelope, recipe: recipes[at] as Recipe }));
  for (const envelope of envelopes)
    if (!(await isSignedBy(envelope, pack.publicKey)))
      throw new ToolError(
        "RECIPE_SIGNATURE_INVALID",
        `The signature of ${envelope.recipe.id} does not match. The pack was changed after it was signed.`,
      );
  return { ...pack, recipes: envelopes };
}
