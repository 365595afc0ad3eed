// The grants that the owner has revoked here, until the server has ended them too.
import { get, update } from "idb-keyval";

const storageKey = (server: string) => `revocations ${server}`;

export const pendingRevocations = async (server: string): Promise<string[]> =>
  (await get<string[]>(storageKey(server))) ?? [];

export const addRevocations = (server: string, grantIds: string[]): Promise<void> =>
  update<string[]>(storageKey(server), (ids = []) => [...new Set([...ids, ...grantIds])]);

export const removeRevocations = (server: string, grantIds: string[]): Promise<void> =>
  update<string[]>(storageKey(server), (ids = []) => ids.filter((id) => !grantIds.includes(id)));
