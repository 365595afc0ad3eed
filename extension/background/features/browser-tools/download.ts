// The tool that waits for a download of the caller's tabs, and reads the file that Chrome saved.
import * as z from "zod/mini";
import { readText, readTextFile } from "../../../../web/util/bytes";
import { ToolError } from "../../../shared/errors";
import { vaultSecrets } from "../../../shared/redact";
import { type Download, isDownloadAllowed } from "../../dispatch/downloads";
import { describeDownload } from "../../dispatch/file-report";
import { type Context, defineTool, flag, number, type Result } from "../../dispatch/tool";
import { extractPdfText } from "../../platform/pdf-text";
import { waitUntil } from "../../platform/scoped";
import { base64Of } from "./file-content";
import { pageNumber, pagePosition, textPage } from "./paging";
import { isPdf, pagesResult, readPages, unreadable } from "./pdf-file";

const MAX_WAIT_MS = 120_000;

/** The download with `id`. Without one, the newest: if it has been read and no page is named, the next to begin. */
async function chooseDownload(
  { id, page }: { id?: number; page?: number },
  { caller, downloads }: Context,
  timeout: AbortSignal,
): Promise<Download> {
  const newest = () => {
    const download = downloads.of(caller.id).at(-1);
    return download?.isRead && page === undefined ? undefined : download;
  };
  const download =
    id === undefined
      ? await waitUntil(newest, timeout)
      : downloads.of(caller.id).find((one) => one.id === id);
  if (download) return download;
  const message = id === undefined ? "No new download began." : `This agent's tabs have no download ${id}.`;
  throw new ToolError("DOWNLOAD_NOT_FOUND", message, {
    ids: downloads.of(caller.id).map((one) => one.id),
    next: "Give one of the ids, or click what starts the download.",
  });
}

/** All the text that can be had from a file. A PDF's is usually compressed, so it is extracted too. */
async function wholeText(file: Blob, signal: AbortSignal): Promise<string> {
  const raw = await readText(file);
  if (!(await isPdf(file))) return raw;
  const pdf = await extractPdfText({ file, firstPage: 1, maxChars: Number.POSITIVE_INFINITY }, signal);
  if ("pages" in pdf) return [raw, ...pdf.pages.flatMap(({ text, fields }) => [text, ...fields])].join("\n");
  if (pdf.problem === "slow") throw unreadable(pdf);
  return raw;
}

async function base64Page(file: Blob, page: number, maxChars: number, signal: AbortSignal): Promise<Result> {
  // Encoded, a secret would pass the check that every result gets.
  const text = vaultSecrets.list.length > 0 ? await wholeText(file, signal) : "";
  if (vaultSecrets.hide(text) !== text)
    throw new ToolError(
      "DOWNLOAD_FAILED",
      "The file holds a secret from the vault, so its bytes are not given.",
      {
        next: "Read it without base64, or tell the user.",
      },
    );
  // Whole groups of three bytes, so that the pages can be joined before they are decoded.
  const size = Math.floor(maxChars / 4) * 3;
  const position = pagePosition(page, page, Math.ceil(file.size / size) || 1);
  return { ...position, base64: await base64Of(file.slice((page - 1) * size, page * size)) };
}

/** Reads a page of a file: as text if it is a PDF or text, and otherwise in base64. */
async function readContent(file: Blob, page: number, maxChars: number, signal: AbortSignal): Promise<Result> {
  if (await isPdf(file)) return pagesResult(await readPages(file, page, maxChars, signal), page, maxChars);
  const text = await readTextFile(file).catch(() => undefined);
  if (text === undefined || text.includes("\0")) return base64Page(file, page, maxChars, signal);
  return textPage(vaultSecrets.hide(text), page, maxChars);
}

export const downloadTool = defineTool({
  name: "read_download",
  group: "read",
  effect: "read",
  description:
    "Wait for a file that your tabs downloaded, by default the newest, and read a page of it: text, a PDF's text, or else base64.",
  // Its ids mean nothing in another run.
  replay: { kind: "skip" },
  timeoutMs: MAX_WAIT_MS + 30_000,
  input: {
    id: z.optional(z.number()),
    page: pageNumber,
    max_chars: z._default(z.pipe(number(1000, 2_000_000), z.transform(Math.floor)), 20_000),
    base64: flag,
    timeout_ms: z._default(number(0, MAX_WAIT_MS), 20_000),
  },
  async run(args, context) {
    const { caller, downloads, policy, signal } = context;
    const timeout = AbortSignal.any([signal, AbortSignal.timeout(Math.ceil(args.timeout_ms))]);
    const { id } = await chooseDownload(args, context, timeout);
    downloads.update(id, { isReported: true });
    const allowed = async () => {
      const download = await chooseDownload({ id }, context, timeout);
      if (isDownloadAllowed(download, policy())) return download;
      downloads.update(id, { isRead: true });
      throw new ToolError("SITE_NOT_ALLOWED", "The file came from a site that this agent may not use.");
    };
    const item = await downloads.waitForEnd(await allowed(), timeout);
    signal.throwIfAborted();
    // The rules may have changed during the wait.
    const download = await allowed();
    const description = describeDownload(download, item, caller);
    if (description.state === "needs_owner")
      throw new ToolError(
        "WAIT_TIMEOUT",
        "Chrome holds the file as dangerous, or because it came over plain http.",
        {
          download: description,
          next: "Ask the user to keep it in Chrome's downloads, then call read_download again.",
        },
      );
    if (item?.state === "in_progress")
      throw new ToolError(
        "WAIT_TIMEOUT",
        "The download has not finished. Chrome may be asking the owner about it.",
        {
          download: description,
          next: "Call read_download again.",
        },
      );
    downloads.update(id, { isRead: true });
    if (item?.state !== "complete")
      throw new ToolError(
        "DOWNLOAD_FAILED",
        `The file was not saved (${item?.error ?? "removed by the owner"}).`,
        {
          download: description,
          next: "Download it again.",
        },
      );
    const file = await downloads.read(download, item, signal);
    const read = args.base64 ? base64Page : readContent;
    return { ...description, ...(await read(file, args.page ?? 1, args.max_chars, signal)) };
  },
});
