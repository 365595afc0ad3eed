// The web worker that extracts a PDF's text. No other bundle holds the parser.
import { getDocument, type PDFPageProxy } from "unpdf/pdfjs";
import { PDF_CHANNEL, type PdfReply, type PdfRequest, type PdfText } from "../shared/pdf";

/** Room for the label that each page gets in a result. */
const LABEL_CHARS = 30;

async function readPage(page: PDFPageProxy): Promise<PdfText["pages"][number]> {
  const { items } = await page.getTextContent();
  const text = items.map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : "")).join("");
  const fields = (await page.getAnnotations())
    .filter(
      ({ fieldName, fieldValue, password, hidden }) =>
        fieldName && fieldValue?.length && !password && !hidden,
    )
    .map(({ fieldName, fieldValue }) => `${fieldName}: ${fieldValue}`.toWellFormed());
  return { text: text.trim().toWellFormed(), fields: [...new Set(fields)] };
}

async function extract({ file, firstPage, maxChars }: PdfRequest): Promise<PdfReply> {
  const pdf = await getDocument({ data: await file.arrayBuffer(), useWasm: false, verbosity: 0 }).promise;
  const pages: PdfText["pages"] = [];
  for (let [number, chars] = [firstPage, 0]; number <= pdf.numPages; number++) {
    const page = await readPage(await pdf.getPage(number));
    chars += [page.text, ...page.fields].join().length + LABEL_CHARS;
    if (chars > maxChars && pages.length > 0) break;
    pages.push(page);
  }
  return { pageCount: pdf.numPages, pages };
}

const channel = new BroadcastChannel(PDF_CHANNEL);
channel.onmessage = async ({ data }) => {
  const toProblem = ({ name }: Error): PdfReply => ({
    problem: name === "PasswordException" ? "encrypted" : "broken",
  });
  channel.postMessage(await extract(data).catch(toProblem));
};
channel.postMessage("ready");
