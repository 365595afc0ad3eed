// Finds the PDFs that this frame shows, and gets their bytes, or their text from Chrome's viewer.
import { windowIn } from "../../../../web/mirror/dom";
import { attempt } from "../../../../web/util/attempt";
import { readBounded, readDataUrl } from "../../../../web/util/bytes";
import type { PdfProblem } from "../../../shared/pdf";
import { shadowRootOf } from "../../dom/shadow-roots";
import { queryDeep } from "../elements/find";
import { privacyModeOf } from "../elements/privacy";

const VIEWER_ORIGIN = "chrome-extension://mhjfbmdgcfjbbpaeojofohoefgiehjai";
/** In base64, the file must fit in one message. */
const MAX_PDF_MIB = 30;
const VIEWER_TIMEOUT_MS = 5000;
const FETCH_TIMEOUT_MS = 8000;
const REPEAT_MS = 100;

type ViewerMessage = { type: string; load_state?: string; selectedText?: string };

/** What each viewer said when it had loaded, which it says only once. */
const loadMessages = new WeakMap<Document, ViewerMessage>();

/** Whether a document is a PDF. Its one frame is Chrome's own viewer. */
export const isPdfDocument = (shown: Document): boolean => shown.contentType === "application/pdf";

/** The document of a frame that shows a PDF that the page itself made. Chrome does not list it to the worker. */
export function blobPdfIn(frame: Element): Document | undefined {
  const inner = attempt(() => windowIn(frame)?.document);
  return inner && isPdfDocument(inner) && inner.URL.startsWith("blob:") ? inner : undefined;
}

const blobPdfs = (): Document[] =>
  queryDeep(document, "iframe,frame,object,embed")
    .filter((frame) => frame.checkVisibility() && !privacyModeOf(frame))
    .flatMap((frame) => blobPdfIn(frame) ?? []);

/** Says whether this frame shows a PDF, and lists the `blob:` ones that it embeds. */
export const listPdfs = (): { isPdf: boolean; blobUrls: string[] } => ({
  isPdf: isPdfDocument(document) && (window === top || innerWidth > 0),
  blobUrls: blobPdfs().map(({ URL }) => URL),
});

/** Gets a PDF with the page's cookies, from the cache if it is there. `isSame` says that it is the file on show. */
export async function fetchPdf(blobUrl?: string): Promise<{ dataUrl: string; isSame: boolean } | undefined> {
  try {
    // The frame's address has passed the site rules, and wherever it now leads has not.
    const init = {
      cache: "force-cache",
      redirect: "error",
      signal: AbortSignal.timeout(FETCH_TIMEOUT_MS),
    } as const;
    const response = await fetch(blobUrl ?? location.href, init);
    const { blob, isTruncated } = await readBounded(response, MAX_PDF_MIB * 2 ** 20);
    if (!response.ok || isTruncated) return undefined;
    // Without the header, a document gives the present time.
    const modified = Date.parse(document.lastModified);
    const isUnmodified =
      modified < performance.timeOrigin - 1000 &&
      modified === Date.parse(response.headers.get("Last-Modified") ?? "");
    return {
      dataUrl: await readDataUrl(new Blob([blob])),
      isSame: blobUrl !== undefined || location.protocol === "blob:" || isUnmodified,
    };
  } catch {
    // The viewer still has the text.
    return undefined;
  }
}

/** Sends the viewer `requests` until it answers with one of `replies`. It hears nothing while it starts. */
function askViewer(pdf: Document, requests: string[], replies: string[]): Promise<ViewerMessage | undefined> {
  const ended = new AbortController();
  const signal = AbortSignal.any([ended.signal, AbortSignal.timeout(VIEWER_TIMEOUT_MS)]);
  const viewer = () => (pdf.body && shadowRootOf(pdf.body))?.querySelector("iframe")?.contentWindow;
  const send = () => {
    for (const type of requests) viewer()?.postMessage({ type }, "*");
  };
  const timer = setInterval(send, REPEAT_MS);
  return new Promise<ViewerMessage | undefined>((resolve) => {
    const onMessage = ({ origin, source, data }: MessageEvent) => {
      if (origin === VIEWER_ORIGIN && source === viewer() && replies.includes(data?.type)) resolve(data);
    };
    addEventListener("message", onMessage, { signal });
    signal.onabort = () => resolve(undefined);
    send();
  }).finally(() => {
    clearInterval(timer);
    ended.abort();
  });
}

const pdfAt = (blobUrl?: string): Document => blobPdfs().find(({ URL }) => URL === blobUrl) ?? document;

/** Waits until the viewer has loaded its file. Returns what keeps it from showing it, if anything does. */
export async function waitForPdfViewer(blobUrl?: string): Promise<PdfProblem | undefined> {
  const pdf = pdfAt(blobUrl);
  const message =
    loadMessages.get(pdf) ?? (await askViewer(pdf, ["initialize"], ["documentLoaded", "passwordPrompted"]));
  if (message?.type !== "documentLoaded") return { problem: message ? "encrypted" : "slow" };
  loadMessages.set(pdf, message);
  return message.load_state === "success" ? undefined : { problem: "broken" };
}

/** Selects all of a PDF in its viewer, and returns the selected text. */
export async function readPdfViewer(blobUrl?: string): Promise<{ text: string } | PdfProblem> {
  const problem = await waitForPdfViewer(blobUrl);
  if (problem && problem.problem !== "slow") return problem;
  const reply = await askViewer(pdfAt(blobUrl), ["selectAll", "getSelectedText"], ["getSelectedTextReply"]);
  if (reply) return { text: (reply.selectedText ?? "").replaceAll("\r\n", "\n").toWellFormed() };
  return { problem: "slow" };
}
