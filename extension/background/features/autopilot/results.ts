// Turns a tool's result and the page's snapshot into what the model is told of them.
import { fromBase64, toBase64 } from "../../../../web/util/bytes";
import { truncate } from "../../../../web/util/text";
import type { Result } from "../../dispatch/tool";
import { cutWithNotice, wrapUntrusted } from "./prompt";

/** A shorter text stays in a change report although the page has it, since it shows what is new. */
const MAX_REPEATED_CHARS = 200;
/** Longer text that the model typed is not repeated to it. */
const MAX_ECHOED_CHARS = 40;
const JPEG_QUALITY = 0.85;
const LOGIN_HINT = "The page has a login form. If the task needs it, try fill_credential, or else hand_over.";

/** Sums up a tool's result in a word or two. */
export function outcomeOf({ errorCode, hadEffect }: Result): string {
  if (errorCode === "APPROVAL_DENIED") return "refused by the user";
  if (errorCode !== undefined) return String(errorCode);
  if (hadEffect === false) return "no effect";
  return hadEffect ? "worked" : "done";
}

export function describePage(nonce: string, page: Result): string {
  if (!page.success) {
    const parts = [page.error, page.next, page.dialog && JSON.stringify(page.dialog)];
    return wrapUntrusted(nonce, "tool", parts.filter(Boolean).join(" "));
  }
  const snapshot = wrapUntrusted(nonce, "page", String(page.snapshot));
  return page.loginForm ? `${snapshot}\n${LOGIN_HINT}` : snapshot;
}

/** Leaves out of a change report its empty fields, its bookkeeping, and long texts that `snapshot` has too. */
function shortenReport(
  { url, new_page, settle_ms, mutation_count, focus_shift, ...rest }: Result,
  snapshot: string,
) {
  const isEmpty = (value: unknown) =>
    !value || (typeof value === "object" && Object.keys(value).length === 0);
  const { changed, after } = (url ?? {}) as Result;
  const fields = Object.entries({ url: changed && after, ...rest }).filter(([, value]) => !isEmpty(value));
  const shorten = (_: string, value: unknown) =>
    typeof value === "string" &&
    value.length > MAX_REPEATED_CHARS &&
    value.split("\n").every((line) => snapshot.includes(line))
      ? `${truncate(value, MAX_REPEATED_CHARS / 2)} [The page has the rest.]`
      : value;
  return fields.length ? JSON.parse(JSON.stringify(Object.fromEntries(fields), shorten)) : undefined;
}

/** Leaves out the text that was typed, and marks its long copies. A value that differs from it stays. */
function withoutEchoes(result: Result): Result {
  const { typed, ...rest } = result;
  if (typeof typed !== "string" || typed.length <= MAX_ECHOED_CHARS) return result;
  return JSON.parse(JSON.stringify(rest, (_, value) => (value === typed ? "[As typed.]" : value)));
}

/** Writes a result as JSON of about `maxChars` at most, without repeating the `snapshot` that will follow it. */
export function describeResult(result: Result, maxChars: number, snapshot = ""): string {
  const { change_report, change_report_hint, verification, ownershipToken, ...rest } = withoutEchoes(result);
  if (change_report) rest.change_report = shortenReport(change_report as Result, snapshot);
  if (snapshot && rest.snapshot === snapshot) rest.snapshot = "[The same as the page now.]";
  const json = JSON.stringify(rest);
  return json.length > maxChars ? `${cutWithNotice(json, maxChars)} Ask for less at a time.` : json;
}

/** Encodes a screenshot as JPEG at the same size, since it is stored and sent again at every later turn. */
export async function toJpeg(pngBase64: string): Promise<string> {
  const bitmap = await createImageBitmap(new Blob([fromBase64(pngBase64)]));
  const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
  canvas.getContext("2d")?.drawImage(bitmap, 0, 0);
  bitmap.close();
  const jpeg = await canvas.convertToBlob({ type: "image/jpeg", quality: JPEG_QUALITY });
  return toBase64(new Uint8Array(await jpeg.arrayBuffer()));
}
