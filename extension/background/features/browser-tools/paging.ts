// Cuts a file's text into numbered pages, for results of a bounded size.
import * as z from "zod/mini";
import { ToolError } from "../../../shared/errors";

export const pageNumber = z.optional(z.int().check(z.gte(1), z.lte(1_000_000)));

/** Says where a result lies in a file. Throws if `page` is past the end. */
export function pagePosition(page: number, lastRead: number, pageCount: number) {
  if (page > pageCount)
    throw new ToolError("INVALID_ARGUMENTS", `There is no page ${page}. The last one is ${pageCount}.`);
  return { page, pageCount, nextPage: lastRead < pageCount ? lastRead + 1 : undefined };
}

/** Returns one page of a text. Pages joined end to end give the text again. */
export function textPage(text: string, page: number, maxChars: number) {
  // A page never ends between the halves of a surrogate pair.
  const edge = (at: number) => ((text.codePointAt(at - 1) ?? 0) > 0xffff ? at - 1 : at);
  const position = pagePosition(page, page, Math.ceil(text.length / maxChars) || 1);
  return { ...position, text: text.slice(edge((page - 1) * maxChars), edge(page * maxChars)) };
}
