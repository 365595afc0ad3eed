// Writes and reads the file that memories are exported to, and reads stock FSB's.
import * as z from "zod/mini";
import { StockMapRecord } from "../../../../web/api/map-file";
import { readTextFile } from "../../../../web/util/bytes";
import { errorMessage } from "../../../../web/util/errors";
import { MAX_FILE_BYTES, type MemoryEntry, parseOptionalSite, StoredMemory } from "./entry";
import { fromStockRecord } from "./stock-record";
import { normalize } from "./tokenize";

/** Reads a type in any case, and takes `episodic` as another name for `task`. */
const typeName = z.transform((typed: string) => normalize(typed).trim().replace("episodic", "task"));
const ExportedMemory = z.extend(StoredMemory, {
  type: z.pipe(z.pipe(z.string(), typeName), StoredMemory.shape.type),
  id: z.string().check(z.regex(/^[\w-]{1,64}$/)),
});
const ExportFile = z.object({ version: z.literal(1), memories: z.array(z.unknown()) });
const ONLY_MAPS = "The file holds only site maps. Upload it under Site maps.";

export interface ImportedFile {
  memories: MemoryEntry[];
  /** The records that are site maps, which are not imported as memories. */
  mapCount: number;
  /** The memories whose text was cut to the limit. */
  shortenedCount: number;
}

/** Returns the JSON of an export. */
export const toFile = (entries: MemoryEntry[]): object => ({
  version: 1,
  memories: entries.map((entry) => ExportedMemory.parse(entry)),
});

const importError = (cause: string) => new Error(`Nothing was imported. ${cause}`);

/** Reads the memories in a file that the user chose. */
export async function fromFile(file: Blob): Promise<ImportedFile> {
  if (file.size > MAX_FILE_BYTES) throw importError(`The file is over ${MAX_FILE_BYTES >> 20} MiB.`);
  const text = await readTextFile(file).catch((error: unknown) => {
    throw importError(errorMessage(error));
  });
  return parseExport(text);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw importError(`The file is not JSON in UTF-8 or UTF-16: ${errorMessage(error)}`);
  }
}

/** Says what a field of a memory must be. */
function ruleFor(issue: z.core.$ZodIssue | undefined): string {
  if (issue?.code === "too_big")
    return `is past the limit of ${issue.maximum}${issue.origin === "string" ? " characters" : ""}`;
  if (issue?.code === "invalid_value") return `must be one of ${issue.values.join(", ")}`;
  return "is missing or not valid";
}

/** Checks the entry at `index` of a file. */
function parseEntry(fields: unknown, index: number): MemoryEntry {
  const { data, error } = ExportedMemory.safeParse(fields);
  if (!data) {
    const [issue] = error.issues;
    const name = issue?.path[0];
    const fault = name === undefined ? "it is not a memory" : `“${String(name)}” ${ruleFor(issue)}`;
    throw importError(`Entry ${index + 1}: ${fault}.`);
  }
  try {
    return { ...data, domain: parseOptionalSite(data.domain), sites: data.sites.map(parseOptionalSite) };
  } catch (error) {
    throw importError(`Entry ${index + 1}: ${errorMessage(error)}`);
  }
}

function parseStockExport(records: unknown[]): ImportedFile {
  const file: ImportedFile = { memories: [], mapCount: 0, shortenedCount: 0 };
  for (const [index, record] of records.entries()) {
    if (StockMapRecord.safeParse(record).success) {
      file.mapCount++;
      continue;
    }
    const { fields, isShortened } = fromStockRecord(record);
    file.memories.push(parseEntry(fields, index));
    if (isShortened) file.shortenedCount++;
  }
  if (file.memories.length > 0) return file;
  throw importError(file.mapCount > 0 ? ONLY_MAPS : "The file holds no memories.");
}

/** Parses the text of an export, ours or stock FSB's, or throws an error that names the first fault. */
export function parseExport(text: string): ImportedFile {
  const json = parseJson(text);
  if (Array.isArray(json)) return parseStockExport(json);
  const { data } = ExportFile.safeParse(json);
  if (data) return { memories: data.memories.map(parseEntry), mapCount: 0, shortenedCount: 0 };
  const isMap = typeof json === "object" && json !== null && "pages" in json;
  throw importError(isMap ? ONLY_MAPS : "It is not an export of memories that this version of FSB reads.");
}
