// Writes and reads the file that memories are exported to.
import { en } from "zod/locales";
import * as z from "zod/mini";
import { readTextFile } from "../../../../web/util/bytes";
import { errorMessage } from "../../../../web/util/errors";
import { MAX_FILE_BYTES, type MemoryEntry, parseOptionalSite, StoredMemory } from "./entry";
import { normalize } from "./tokenize";

/** Reads a type in any case, and takes `episodic` as another name for `task`. */
const typeName = z.transform((typed: string) => normalize(typed).trim().replace("episodic", "task"));
const ExportedMemory = z.extend(StoredMemory, {
  type: z.pipe(z.pipe(z.string(), typeName), StoredMemory.shape.type),
  id: z.string().check(z.regex(/^[\w-]{1,64}$/)),
});
const ExportFile = z.object({ version: z.literal(1), memories: z.array(ExportedMemory) });

/** Returns the JSON of an export. */
export const toFile = (entries: MemoryEntry[]): object => ({
  version: 1,
  memories: entries.map((entry) => ExportedMemory.parse(entry)),
});

const importError = (cause: string) => new Error(`Nothing was imported. ${cause}`);

/** Reads the memories in a file that the user chose. */
export async function fromFile(file: Blob): Promise<MemoryEntry[]> {
  if (file.size > MAX_FILE_BYTES) throw importError(`The file is over ${MAX_FILE_BYTES >> 20} MiB.`);
  const text = await readTextFile(file).catch((error: unknown) => {
    throw importError(errorMessage(error));
  });
  return parseExport(text);
}

/** Parses the text of an export into its memories, or throws an error that names the first fault. */
export function parseExport(text: string): MemoryEntry[] {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw importError(`The file is not JSON in UTF-8 or UTF-16: ${errorMessage(error)}`);
  }
  const { data, error } = ExportFile.safeParse(json, { error: en().localeError });
  if (!data) {
    const { path = [], message } = error.issues[0] ?? {};
    throw importError(`It is not an export of memories: ${path.join(".") || "the file"}: ${message}.`);
  }
  try {
    return data.memories.map((entry) => ({
      ...entry,
      domain: parseOptionalSite(entry.domain),
      sites: entry.sites.map(parseOptionalSite),
    }));
  } catch (error) {
    throw importError(errorMessage(error));
  }
}
