// Keeps personal details out of a site map's labels and paths. It can only guess, so the owner reviews each map.
import { toLine } from "../../../../web/util/text";
import { hasPersonalData, removePersonalData } from "../../../shared/redact";
import { decodeUrlPart } from "./risky-links";

const MAX_LABEL_CHARS = 60;
/** Stands for a path segment that names a person or a record. */
export const ID_PLACEHOLDER = ":id";
/** A path segment that is followed by a person's name. */
const PEOPLE_SEGMENT = /^(users?|u|profiles?|people|members?)$/i;

/** Returns a title or label as one short line, without personal details. */
export function anonymizeLabel(text: string): string {
  const line = toLine(removePersonalData(toLine(text.slice(0, 10 * MAX_LABEL_CHARS))));
  return [...line].slice(0, MAX_LABEL_CHARS).join("");
}

/** Returns an address's path, with each segment that names a person or a record replaced. */
export function anonymizePath({ pathname }: URL): string {
  const segments = pathname.replace(/;[^/]*/g, "").split("/");
  const isIdentifying = (segment: string, index: number) =>
    /^(\d+|[@~].+)$/.test(segment) ||
    hasPersonalData(segment) ||
    (segment !== "" && PEOPLE_SEGMENT.test(segments[index - 1] ?? ""));
  return segments
    .map((segment, index) => (isIdentifying(decodeUrlPart(segment), index) ? ID_PLACEHOLDER : segment))
    .join("/");
}
