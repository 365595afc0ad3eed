// Has a PDF's text extracted by a web worker, so that the service worker neither loads the parser nor hangs
// in it. A service worker cannot start a web worker, so an offscreen document does, for one file at a time.
import { abortable, serialQueue } from "../../../web/util/async";
import { PDF_CHANNEL, type PdfReply, type PdfRequest } from "../../shared/pdf";

const TIMEOUT_MS = 15_000;
const inOrder = serialQueue();

/** Closing the document also ends its worker. Chrome refuses if there is none. */
const closeDocument = () => chrome.offscreen.closeDocument().catch(() => undefined);

async function extract(request: PdfRequest, signal: AbortSignal): Promise<PdfReply> {
  signal.throwIfAborted();
  // A service worker that Chrome stopped may have left one behind.
  await closeDocument();
  const channel = new BroadcastChannel(PDF_CHANNEL);
  const reply = new Promise<PdfReply>((resolve) => {
    channel.onmessage = ({ data }) => (data === "ready" ? channel.postMessage(request) : resolve(data));
    setTimeout(resolve, TIMEOUT_MS, { problem: "slow" });
  });
  try {
    const justification = "Read the text of a PDF.";
    await chrome.offscreen.createDocument({ url: "pdf-host.html", reasons: ["WORKERS"], justification });
    return await abortable(signal, reply);
  } finally {
    channel.close();
    await closeDocument();
  }
}

export const extractPdfText = (request: PdfRequest, signal: AbortSignal): Promise<PdfReply> =>
  inOrder(() => extract(request, signal));
