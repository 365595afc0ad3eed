// Reads a file that the user imports: an OpenAPI document, a pack or a list of recipes.
import { parse } from "yaml";
import { readTextFile } from "../../../../web/util/bytes";
import { errorMessage } from "../../../../web/util/errors";
import { OpenApi } from "./openapi";
import { parseRecipes, type Recipe } from "./recipe";
import { asObject } from "./schema";

const MAX_FILE_MIB = 100;
/** YAML takes some fifty times as long to read as JSON. */
const MAX_YAML_MIB = 20;
const MAX_ALIASES = 10_000;

type ImportedFile = { api: OpenApi } | { pack: unknown } | { recipes: Recipe[] };

/** Parses JSON or YAML. */
export function parseText(text: string, maxYamlMib = MAX_YAML_MIB): unknown {
  let cause: unknown;
  try {
    if (/^\s*[[{]/.test(text)) return JSON.parse(text);
  } catch (error) {
    // YAML may start with a brace too, and forgives a trailing comma.
    cause = error;
  }
  try {
    if (text.length > maxYamlMib * 2 ** 20) throw new Error(`YAML may be at most ${maxYamlMib} MiB.`);
    return parse(text, { merge: true, uniqueKeys: false, maxAliasCount: MAX_ALIASES, logLevel: "error" });
  } catch (error) {
    const reason = errorMessage(cause ?? error).split(":\n")[0];
    throw new Error(`The file cannot be read as JSON or YAML: ${reason}`);
  }
}

export async function openFile(file: Blob): Promise<ImportedFile> {
  if (file.size > MAX_FILE_MIB * 2 ** 20) throw new Error(`The file is over ${MAX_FILE_MIB} MiB.`);
  return parseFile(await readTextFile(file));
}

/** Parses a file's text as an OpenAPI document, a pack or recipes, whichever it is. */
export function parseFile(text: string): ImportedFile {
  const value = parseText(text);
  const fields = asObject(value);
  if (fields.openapi ?? fields.swagger) return { api: new OpenApi(fields) };
  if (fields.publicKey ?? fields.recipes) return { pack: value };
  if (Array.isArray(value) || fields.endpoint) return { recipes: parseRecipes([value].flat()) };
  throw new Error("The file is not an OpenAPI document, a pack or a list of recipes.");
}
