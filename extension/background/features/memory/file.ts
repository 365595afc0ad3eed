// The file that memories are exported to and imported from.
import { en } from "zod/locales";
import * as z from "zod/mini";
import { readTextFile } from "../../../../web/util/bytes";
import { errorMessage } from "../../../../web/util/errors";
import { type Entry, MAX_FILE_BYTES, Memo, readSite } from "./record";
import { fold } from "./tokenize";

const typeName = z.transform((typed: string) => fold(typed).trim().replace("episodic", "task"));
const Saved = z.extend(Memo, {
  type: z.pipe(z.pipe(z.string(), typeName), Memo.shape.type),
  id: z.string().check(z.regex(/^[\w-]{1,64}$/)),
});
const Export = z.object({ version: z.literal(1), memories: z.array(Saved) });

export const toFile = (entries: Entry[]): object => ({
  version: 1,
  memories: entries.map((entry) => Saved.parse(entry)),
});

const refusal = (cause: string) => new Error(`Nothing was imported. ${cause}`);

/** Reads the memories in a file that the user chose. */
export async function fromFile(file: Blob): Promise<Entry[]> {
  if (file.size > MAX_FILE_BYTES) throw refusal(`The file is over ${MAX_FILE_BYTES >> 20} MiB.`);
  const text = await readTextFile(file).catch((error: unknown) => {
    throw refusal(errorMessage(error));
  });
  return parseExport(text);
}

/** Parses the text of an export into its memories, or throws an error that names the first fault. */
export function parseExport(text: string): Entry[] {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw refusal(`The file is not JSON in UTF-8 or UTF-16: ${errorMessage(error)}`);
  }
  const { data, error } = Export.safeParse(json, { error: en().localeError });
  if (!data) {
    const { path = [], message } = error.issues[0] ?? {};
    throw refusal(`It is not an export of memories: ${path.join(".") || "the file"}: ${message}.`);
  }
  try {
    return data.memories.map((entry) => ({
      ...entry,
      domain: readSite(entry.domain),
      sites: entry.sites.map(readSite),
    }));
  } catch (error) {
    throw refusal(errorMessage(error));
  }
}
