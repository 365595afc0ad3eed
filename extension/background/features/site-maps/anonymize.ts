// Recognises personal details by their shape, and keeps them out of a site map's labels and paths.
// A name has no shape: signed-out.ts finds those.
import { secretNamePattern } from "../../../../web/mirror/capture/secret-names";
import { hideUrlTokens, TOKEN as KEY } from "../../../../web/mirror/capture/secret-urls";
import { toLine } from "../../../../web/util/text";
import { redactText } from "../../../shared/redact";
import { hasOnlyInterfaceWords } from "./interface-words";
import { decodeUrlPart } from "./risky-links";

const MAX_LABEL_CHARS = 100;
const REMOVED = "[removed]";
/** Stands for a path segment that names a person or a record. */
export const ID_PLACEHOLDER = ":id";
/** A path segment that is followed by a person's name. */
const PEOPLE_SEGMENT = /^(users?|u|profiles?|people|members?)$/i;
/** The start of a path whose numbers are a version or a date, as in `/3/library` and `/blog/2024/05/title`. */
const VERSION_OR_DATE_PATH = /^\/\d{1,2}(?=\/\D)|^[^\d]*\/(19|20)\d\d(\/[0-3]\d){0,2}(?=\/\D)/;

const EMAIL = /[\p{L}\d._%+-]{1,64}@[\p{L}\d-]+(\.[\p{L}\d-]+)*\.\p{L}{2,}/gu;
/** A UUID, or a long run of letters with digits among them. Words joined by dashes are no such run. */
const TOKEN = /\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b|(?<![a-z\d])(?=(?:[a-z]*\d){3})[a-z\d]{16,}/gi;
/** Phone, order, card and account numbers. */
const LONG_NUMBER = /\+?\d([\s().-]{0,2}\d){4,}/g;
/** Runs of digits that are ordinary: a date, a span of years, and a version or a section's number. */
const ORDINARY_NUMBER = /^((19|20)\d\d-(\d\d-\d\d|(19|20)\d\d)|\d\d?([.-]\d\d?){1,2}|\d\d?(\.\d{1,3}){1,2})$/;
const LAST_DIGITS = /(?<=[*•·x]{2} ?|…|\bending (?:in |with )?)\d{3,4}\b/gi;
const HANDLE = /(?<=^|\s)@[\w.-]+(?![\w./-])/g;
const MONEY = /[$€£¥₹]\s?\d[\d.,]*|\d[\d.,]*\s?[€£]/g;
const SIGNED_IN_AS = /(?<=\b(?:welcome back,|(?:signed|logged) in as:?) )[^|·—!]*[^|·—!\s]/giu;
const GREETING =
  /\b(hi|hello|hey|welcome|good (morning|afternoon|evening)|hola|hallo|bonjour|account (of|for))[,:]?\s+(?!(to|world)\b)\p{L}/iu;
const SESSION_PARAMETER = /[?&;]\w*(sess(ion)?_?(id)?|sid|token)=[^&;\s]/i;
/** A secret's name and then a value. The hub is public, so this counts even if the value is a plain word. */
const NAMED_VALUE = new RegExp(
  `(?<![a-z])${secretNamePattern("prose")}(?:(?:\\\\?["'])?\\s{0,3}[:=：]\\s{0,3}|\\s{1,3}(?:is|ist|es|est)\\s{1,3}|\\s{1,3}(?=["'“]|\\S{0,100}[\\d!@#$%*_]))[^\\s&]`,
  "iu",
);

/** Whether a text may have a secret in it. It errs on the side of yes. */
export const mayHoldSecret = (text: string): boolean =>
  NAMED_VALUE.test(text) || text.search(KEY) >= 0 || redactText(text) !== text;

function removePersonalData(line: string): string {
  return [EMAIL, TOKEN, LAST_DIGITS, HANDLE, SIGNED_IN_AS]
    .reduce((rest, pattern) => rest.replace(pattern, REMOVED), line)
    .replace(LONG_NUMBER, (number) => (ORDINARY_NUMBER.test(number) ? number : REMOVED));
}

/** Whether a text has an email address, a long number, a handle, a token or a session's id in it. */
export function looksPersonal(text: string): boolean {
  // A port is no personal number.
  const plain = decodeUrlPart(text).replace(/(?<=\/\/[\w.-]{1,253}):\d{1,5}(?![\w@])/g, "");
  return (
    removePersonalData(plain) !== plain ||
    SESSION_PARAMETER.test(plain) ||
    mayHoldSecret(text) ||
    (text.startsWith("/") && hideUrlTokens(text) !== text)
  );
}

/** Whether a text may greet someone by name. So does "Hello, Cargo!", so this alone removes nothing. */
export const looksLikeGreeting = (text: string): boolean => GREETING.test(text);

/** Returns a title or label as one short line, without personal details. */
export function anonymizeLabel(text: string): string {
  const line = removePersonalData(toLine(text.slice(0, 10 * MAX_LABEL_CHARS)).replace(MONEY, REMOVED));
  return toLine(line, MAX_LABEL_CHARS);
}

/** Returns an address's path, without parameters such as `;jsessionid=…`. */
export const plainPath = ({ pathname }: URL): string => pathname.replace(/;[^/]*/g, "");

/** Returns an address's path, with each segment that names a person or a record replaced. */
export function anonymizePath(url: URL): string {
  const path = plainPath(url);
  const segments = path.split("/");
  const firstRecordIndex = (path.match(VERSION_OR_DATE_PATH)?.[0] ?? "").split("/").length;
  const isIdentifying = (segment: string, index: number) =>
    (/^\d+$/.test(segment) && index >= firstRecordIndex) ||
    /^[@~]./.test(segment) ||
    removePersonalData(segment) !== segment ||
    (PEOPLE_SEGMENT.test(segments[index - 1] ?? "") && !hasOnlyInterfaceWords(segment));
  return segments
    .map((segment, index) => (isIdentifying(decodeUrlPart(segment), index) ? ID_PLACEHOLDER : segment))
    .join("/");
}
