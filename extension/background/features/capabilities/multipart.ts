// Multipart bodies: how a file is written in a recipe's arguments, and how a body becomes parts. Pure functions.
import { attempt } from "../../../../web/util/attempt";
import { ToolError } from "../../../shared/errors";
import type { FormPart } from "../../../shared/page-request";
import { redactBody } from "../../../shared/redact";
import { mediaTypeOf, toStandardBase64 } from "../../../shared/supplied-file";
import { isObject, type JsonObject, sanitizeText } from "./schema";

const MAX_PARTS = 200;
const MEDIA_TYPE = /^[\w.+-]+\/[\w.+-]+(;[ -~]*)?$/;

/** The schema of an argument that is a file. */
export const FILE_SCHEMA: JsonObject = {
  type: "object",
  description: "A file. Give its content as either text or base64.",
  properties: {
    filename: { type: "string", minLength: 1, maxLength: 255 },
    contentType: { type: "string" },
    text: { type: "string" },
    base64: { type: "string" },
  },
  required: ["filename"],
  additionalProperties: false,
};

/** Whether a schema stands for a file, as Swagger 2, OpenAPI 3.0 or OpenAPI 3.1 writes one. */
export const isFileSchema = ({ type, format, contentMediaType, contentEncoding, properties }: JsonObject) =>
  type === "file" || format === "binary" || Boolean(contentMediaType && !contentEncoding && !properties);

const invalid = (name: string, problem: string): ToolError =>
  new ToolError("RECIPE_SCHEMA_INVALID", `The file in “${sanitizeText(name, 100)}” ${problem}.`, {
    next: "Give a file as {filename, text} or {filename, base64}.",
  });

function toFilePart(name: string, { filename, contentType, text, base64 }: JsonObject): FormPart {
  if (typeof filename !== "string" || !/^[^\p{Cc}]{1,255}$/u.test(filename))
    throw invalid(name, "needs a filename of one line");
  const content = text ?? base64;
  if (typeof content !== "string" || (text !== undefined && base64 !== undefined))
    throw invalid(name, "needs exactly one of text and base64");
  const isBase64 = text === undefined;
  const value = isBase64 ? toStandardBase64(content) : content;
  if (isBase64 && attempt(() => atob(value)) === undefined) throw invalid(name, "is not valid base64");
  const type = String(contentType ?? mediaTypeOf(filename, !isBase64)).trim();
  if (!MEDIA_TYPE.test(type)) throw invalid(name, "needs a contentType such as image/png");
  return { name, value, file: { filename, type, isBase64 } };
}

/** Makes a part of each field, or of each item of a list. An object with a `filename` is a file, and any other JSON. */
export function toParts(body: JsonObject): FormPart[] {
  const parts = Object.entries(body).flatMap(([name, field]) =>
    [field]
      .flat()
      .filter((value) => value !== null)
      .map((value) =>
        isObject(value) && "filename" in value
          ? toFilePart(name, value)
          : { name, value: typeof value === "string" ? value : JSON.stringify(value) },
      ),
  );
  if (parts.length > MAX_PARTS)
    throw new ToolError("RECIPE_SCHEMA_INVALID", `A multipart body may have ${MAX_PARTS} parts.`);
  return parts;
}

/** Describes a part for the owner's approval: a field without secrets, and a file by its name, type and size. */
export function describePart({ name, value, file }: FormPart): string {
  if (!file) return redactBody(JSON.stringify({ [name]: value }));
  const size = file.isBase64 ? atob(value).length : new TextEncoder().encode(value).length;
  return `${JSON.stringify(name)}: the file ${JSON.stringify(file.filename)}, ${file.type}, ${size} ${size === 1 ? "byte" : "bytes"}`;
}
