// Passes the account's export from the worker to the options page through IndexedDB, since a message
// cannot carry a Blob.
import { del, get, set } from "idb-keyval";

const KEY = "handover";

export const putAccountExport = (content: Blob): Promise<void> => set(KEY, content);

/** Reads the export into memory, and deletes the stored copy. */
export async function takeAccountExport(): Promise<Blob> {
  const stored = await get<Blob>(KEY);
  if (!stored) throw new Error("The export is no longer there. Try again.");
  const content = new Blob([await stored.arrayBuffer()]);
  await del(KEY);
  return content;
}
