// What the service worker and the PDF worker say to each other.

/** The name of their `BroadcastChannel`. */
export const PDF_CHANNEL = "pdf-text";

export interface PdfRequest {
  file: Blob;
  firstPage: number;
  /** Pages are read for as long as their text fits. The first is always read. */
  maxChars: number;
}

export type PdfProblem = { problem: "encrypted" | "broken" | "slow" };

export interface PdfText {
  pageCount: number;
  /** Each page's text, and a line for each field of its form that has a value. */
  pages: { text: string; fields: string[] }[];
}

export type PdfReply = PdfText | PdfProblem;
