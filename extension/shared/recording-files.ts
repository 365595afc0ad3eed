// Recordings' content in IndexedDB, in the pieces in which it was written. Pages read it too.
import { createStore, promisifyRequest, set } from "idb-keyval";

const store = createStore("recording-files", "recording-files");
const rangeOf = (id: string) => IDBKeyRange.bound([id, 0], [id, Number.POSITIVE_INFINITY]);

/** Stores a piece of a recording. `offset` is where it starts in the file. */
export const writePiece = (id: string, offset: number, piece: Blob): Promise<void> =>
  set([id, offset], piece, store);

/** Reads a whole recording. The blob is empty if it is not in this browser. */
export async function readFile(id: string): Promise<Blob> {
  const stored = await store("readonly", (pieces) => promisifyRequest<Blob[]>(pieces.getAll(rangeOf(id))));
  // The bytes are copied, since Chrome can kill a process that builds a blob on stored ones (crbug.com/392376370).
  const copies: ArrayBuffer[] = [];
  for (const piece of stored) copies.push(await piece.arrayBuffer());
  return new Blob(copies);
}

export async function deleteFile(id: string): Promise<void> {
  await store("readwrite", (pieces) => promisifyRequest(pieces.delete(rangeOf(id))));
}
