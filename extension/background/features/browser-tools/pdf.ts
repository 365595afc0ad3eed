// What the reading, scrolling and screenshot tools do for the PDF that a tab shows, or those that its page embeds.

import type { ScrollMove } from "../../../content/automation/actions/scroll";
import { hasCode } from "../../../shared/errors";
import { redactUrl, vaultSecrets } from "../../../shared/redact";
import type { TabHandle } from "../../dispatch/tab-handle";
import type { Result } from "../../dispatch/tool";
import { callContentScript } from "../../platform/content-rpc";
import { textPage } from "./paging";
import { isPdf, matchesText, NO_TEXT, pagesResult, readPages, unreadable } from "./pdf-file";

const MAX_EMBEDDED_PDFS = 5;
/** The time for fetching a PDF, or for its viewer to give the text. */
const FRAME_TIMEOUT_MS = 15_000;
const MAX_URL_CHARS = 500;
const VIEWER_TOOLBAR_PIXELS = 56;
/** Further than any PDF reaches. */
const END_PIXELS = 10_000_000;

/** A PDF in a tab. `blobUrl` is set for one that the frame embeds, and absent for the frame's own document. */
interface ShownPdf {
  frameId: number;
  url: string;
  blobUrl?: string;
}

/** Lists the PDFs of the frames that the caller may use. The tab's own, if it shows one, is the only one. */
async function findPdfs(page: TabHandle): Promise<ShownPdf[]> {
  const inFrame = async ({ frameId, url }: { frameId: number; url: string }): Promise<ShownPdf[]> => {
    const { isPdf, blobUrls } = await page.ask(frameId, "listPdfs");
    return isPdf ? [{ frameId, url }] : blobUrls.map((blobUrl) => ({ frameId, url: blobUrl, blobUrl }));
  };
  const frames = await page.frames();
  return (await Promise.all(frames.map((frame) => inFrame(frame).catch(() => [])))).flat();
}

const isTabPdf = (pdf?: ShownPdf): pdf is ShownPdf => pdf?.frameId === 0 && !pdf.blobUrl;

/** Whether a PDF may be a form's answer, which a request for its address would not give again. */
async function mayBePosted({ session, debuggee }: TabHandle, pdf: ShownPdf): Promise<boolean> {
  const shown = redactUrl(pdf.url.replace(/#.*/, ""));
  const request = [...session.requests.values()].findLast(
    ({ type, url }) => type === "Document" && shown.startsWith(url),
  );
  if (request || !isTabPdf(pdf)) return request?.method === "POST";
  const history = await debuggee.call("Page.getNavigationHistory").catch(() => undefined);
  return !history || history.entries[history.currentIndex]?.transitionType === "form_submit";
}

/**
 * Reads a PDF. Chrome gives only its text, with no pages, so the file is fetched again. That copy is used if it
 * is known to be the same, or agrees with the viewer's text.
 */
async function readShownPdf(tab: TabHandle, pdf: ShownPdf, page: number, maxChars: number) {
  const frame = { tabId: tab.tabId, frameId: pdf.frameId, timeoutMs: FRAME_TIMEOUT_MS };
  const copy = (await mayBePosted(tab, pdf))
    ? undefined
    : await callContentScript(frame, "fetchPdf", pdf.blobUrl);
  const file = copy && (await (await fetch(copy.dataUrl)).blob());
  const pages = file && (await isPdf(file)) ? await readPages(file, page, maxChars, tab.signal) : undefined;
  if (pages && copy?.isSame) return pagesResult(pages, page, maxChars);
  const shown = await callContentScript(frame, "readPdfViewer", pdf.blobUrl);
  // The viewer gives no text for a PDF that forbids copying.
  if (pages && ("problem" in shown || !shown.text || matchesText(pages, shown.text)))
    return pagesResult(pages, page, maxChars);
  if ("problem" in shown) throw unreadable(shown);
  const note = shown.text.trim()
    ? "This is the text in Chrome's viewer, since the same file could not be fetched again. `page` counts parts of it."
    : NO_TEXT;
  return { ...textPage(vaultSecrets.hide(shown.text), page, maxChars), truncated: false, note };
}

/** The result of `read_page` for a tab that shows a PDF. Undefined for any other. */
export async function readTabPdf(
  tab: TabHandle,
  page: number,
  maxChars: number,
): Promise<Result | undefined> {
  if (!(await tab.ask(0, "listPdfs")).isPdf) return undefined;
  const { url = "" } = await chrome.tabs.get(tab.tabId);
  const result = await readShownPdf(tab, { frameId: 0, url }, page, maxChars);
  const truncated = result.truncated || result.nextPage !== undefined;
  return { ...result, charCount: result.text.length, truncated, stabilityWaited: false };
}

/** Reads the PDFs that a page embeds, which share `maxChars`. Undefined if it has none. */
export async function readEmbeddedPdfs(
  tab: TabHandle,
  page: number,
  maxChars: number,
): Promise<Result[] | undefined> {
  const pdfs = await findPdfs(tab);
  const share = Math.floor(maxChars / Math.min(pdfs.length, MAX_EMBEDDED_PDFS));
  const read = async (pdf: ShownPdf, index: number): Promise<Result> => {
    const url = redactUrl(pdf.url).slice(0, MAX_URL_CHARS);
    if (index >= MAX_EMBEDDED_PDFS) return { url, note: "Open it in a tab to read it." };
    const text = await readShownPdf(tab, pdf, page, share).catch((error: unknown) => {
      if (hasCode(error, "PDF_UNREADABLE", "INVALID_ARGUMENTS", "PAGE_UNRESPONSIVE"))
        return { note: error.message };
      throw error;
    });
    return { url, ...text };
  };
  return pdfs.length > 0 ? Promise.all(pdfs.map(read)) : undefined;
}

/** Adds a line that tells of the tab's PDFs to a snapshot, if there are any. */
export async function withPdfNote(page: TabHandle, snapshot: string): Promise<string> {
  const pdfs = await findPdfs(page);
  if (pdfs.length === 0) return snapshot;
  if (!isTabPdf(pdfs[0]))
    return `${snapshot}\n\n> PDFs embedded in this page: ${pdfs.length}. Call read_page for their text.`;
  // The position is that of the document around Chrome's viewer, which never scrolls.
  const header = snapshot.replace(/ \| Scroll: .*(?= \| Viewport)/, "");
  return `${header}\n\n> This tab shows a PDF. Call read_page for its text.`;
}

/** Turns the wheel over the tab's PDF, which no script can scroll. Undefined if the tab shows none. */
export async function scrollTabPdf(
  page: TabHandle,
  { axis, sign, amount }: ScrollMove,
): Promise<Result | undefined> {
  if (!(await page.ask(0, "listPdfs")).isPdf) return undefined;
  await waitForPdfs(page);
  const { width, height } = (await page.ask(0, "pageFacts")).viewport;
  const screen = axis === "x" ? width : height - VIEWER_TOOLBAR_PIXELS;
  const delta = sign * (amount === "end" ? END_PIXELS : Math.min(Math.abs(amount ?? screen), END_PIXELS));
  await page.beforeInput();
  // Right of the centre, where the viewer's list of pages is not.
  await page.input.wheel([width * 0.75, height / 2], {
    deltaX: axis === "x" ? delta : 0,
    deltaY: axis === "y" ? delta : 0,
  });
  return {
    note: "The wheel was turned over the PDF, whose position is not known. Call capture_screenshot to see it.",
  };
}

/** Waits until the tab's PDFs have been drawn. Chrome detaches the debugger as it loads each one's viewer. */
export async function waitForPdfs(page: TabHandle): Promise<void> {
  const pdfs = await findPdfs(page);
  if (pdfs.length === 0) return;
  const wait = ({ frameId, blobUrl }: ShownPdf) =>
    callContentScript({ tabId: page.tabId, frameId }, "waitForPdfViewer", blobUrl);
  await Promise.allSettled(pdfs.map(wait));
  await page.session.attach();
}
