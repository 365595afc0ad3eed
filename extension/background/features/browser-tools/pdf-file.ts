// Turns a PDF file into a tool's result: the text of some of its pages.
import { ToolError } from "../../../shared/errors";
import type { PdfProblem, PdfText } from "../../../shared/pdf";
import { vaultSecrets } from "../../../shared/redact";
import { extractPdfText } from "../../platform/pdf-text";
import { pagePosition, textPage } from "./paging";

export const NO_TEXT =
  "No text was found. The pages may be scans: open the PDF in a tab and call capture_screenshot.";
const PROBLEMS = {
  encrypted: "The PDF needs a password.",
  broken: "The PDF is damaged, or is no PDF.",
  slow: "The PDF took too long to read, or its viewer is waiting for a password.",
};

export const unreadable = ({ problem }: PdfProblem): ToolError =>
  new ToolError("PDF_UNREADABLE", PROBLEMS[problem], { next: "Tell the user that it cannot be read." });

/** Whether a file starts as a PDF does. */
export const isPdf = async (file: Blob): Promise<boolean> =>
  /^\s*%PDF-/.test(await file.slice(0, 1024).text());

/** Reads whole pages, from `firstPage` on, for as long as they fit in `maxChars`. */
export async function readPages(
  file: Blob,
  firstPage: number,
  maxChars: number,
  signal: AbortSignal,
): Promise<PdfText> {
  const reply = await extractPdfText({ file, firstPage, maxChars }, signal);
  if ("problem" in reply) throw unreadable(reply);
  return reply;
}

/** Builds the result for the pages that were read from `firstPage` on. */
export function pagesResult({ pages, pageCount }: PdfText, firstPage: number, maxChars: number) {
  const texts = pages.map(({ text, fields }) => [text, ...fields].join("\n").trim());
  const labelled = texts.map((text, index) => `[Page ${firstPage + index}]\n${text || "(no text)"}`);
  const text = vaultSecrets.hide(labelled.join("\n\n"));
  return {
    ...pagePosition(firstPage, firstPage + pages.length - 1, pageCount),
    text: textPage(text, 1, maxChars).text,
    truncated: text.length > maxChars,
    note: texts.some(Boolean) ? undefined : NO_TEXT,
  };
}

/**
 * Whether pages can come from the document whose whole text is `shown`. It counts each letter and digit, since
 * two parsers order and space a page's text differently.
 */
export function matchesText({ pages, pageCount }: PdfText, shown: string): boolean {
  const counts = new Map<string, number>();
  const count = (text: string, step: number) => {
    for (const [char] of text.normalize("NFKD").matchAll(/[\p{L}\p{N}]/gu))
      counts.set(char, (counts.get(char) ?? 0) + step);
  };
  count(shown, 1);
  for (const { text } of pages) count(text, -1);
  return [...counts.values()].every((left) => (pages.length === pageCount ? left === 0 : left >= 0));
}
