// The stored record of this browser's registration with a server, and the search for a key that the server knows.
import { get } from "idb-keyval";
import * as z from "zod/mini";
import { type Api, Grant, Pairing } from "../../../web/api/client";
import { type EarlierKey, earlierKeys } from "./earlier-keys";

export const Registration = z.object({
  server: z.string(),
  key: z.string(),
  /** This browser's name, as the server has it. */
  name: z.string(),
  /** Whether the server rejected the key. It is kept: a server on the wrong database may accept it later. */
  refused: z.boolean(),
  /** Whether the server's operator has suspended the tenant. The grants are kept for when it is resumed. */
  suspended: z._default(z.boolean(), false),
  /** The origin in the server's links, which differs from `server` when it has a public URL. */
  publicOrigin: z.string(),
  grants: z.array(Grant),
  pairing: z.nullable(Pairing),
});
export type Registration = z.infer<typeof Registration>;

export const NO_ACCESS = { grants: [], pairing: null };
export const ACCEPTED = { refused: false, suspended: false };

/** Returns a server's stored registration, if it has one that can be read. */
export const storedRegistration = async (server: string): Promise<Registration | undefined> =>
  Registration.safeParse(await get(server)).data;

/** Returns the key in a server's record, even if the rest of that record cannot be read. */
export const storedKey = async (server: string): Promise<string | undefined> =>
  z.object({ key: z.string() }).safeParse(await get(server)).data?.key;

/** The registration for a key of which nothing else is known yet. */
export const newRegistration = (server: string, key: string, name = ""): Registration => ({
  ...NO_ACCESS,
  ...ACCEPTED,
  server,
  key,
  name,
  publicOrigin: server,
});

export const keysBut = async (server: string, key?: string): Promise<EarlierKey[]> =>
  (await earlierKeys(server)).filter((one) => one.key !== key);

export type FoundKey = EarlierKey & { suspended: boolean };

/** Returns the first of `keys` that the server knows, be it suspended or not. */
export async function findKey(api: Api, keys: EarlierKey[]): Promise<FoundKey | undefined> {
  for (const one of keys) {
    const state = await api.keyState(one.key);
    if (state !== "unknown") return { ...one, suspended: state === "suspended" };
  }
  return undefined;
}
