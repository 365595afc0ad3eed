// Keeps the device keys that this browser had before its present one, for each server.
//
// A server that goes back to a backup, or is put right again, may know only one of these. The list grows
// by one with each registration or rotation, and is never cut.
import { get, set } from "idb-keyval";
import * as z from "zod/mini";

const EarlierKey = z.object({
  key: z.string(),
  /** The key that the owner rotated it to. */
  rotatedTo: z.optional(z.string()),
});
export type EarlierKey = z.infer<typeof EarlierKey>;

const storageKey = (server: string) => `keys ${server}`;

/** Returns the keys, with the one that was used last at the end. */
export async function earlierKeys(server: string): Promise<EarlierKey[]> {
  return z.array(EarlierKey).safeParse(await get(storageKey(server))).data ?? [];
}

export async function keepKey(server: string, { key, rotatedTo }: EarlierKey): Promise<void> {
  const keys = await earlierKeys(server);
  const kept = { key, rotatedTo: rotatedTo ?? keys.find((one) => one.key === key)?.rotatedTo };
  await set(storageKey(server), [...keys.filter((one) => one.key !== key), kept]);
}

/** Forgets the keys of an account that the owner has deleted: `key`, and those that were rotated to it. */
export async function forgetKeys(server: string, key: string): Promise<void> {
  const keys = await earlierKeys(server);
  const forgotten = new Set([key]);
  for (const newer of forgotten) for (const one of keys) if (one.rotatedTo === newer) forgotten.add(one.key);
  await set(
    storageKey(server),
    keys.filter((one) => !forgotten.has(one.key)),
  );
}
