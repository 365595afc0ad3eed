// Reads the start of a page that has just loaded: its messages, dialogs and main content, without the site's menus.
import { isWithin } from "../../dom/shadow-roots";
import { FarBlocks } from "../changes/far-blocks";
import { describeInvalid, markedFields, withoutMessages } from "../changes/invalid-fields";
import { type ShownLine, shownLines } from "../changes/line-diff";
import { watchIdlePage } from "../changes/periodic-changes";
import { queryDeep, rootsIn } from "../elements/find";
import { controlsIn, REGIONS } from "../outline/lines";
import { isPdfDocument } from "./pdf";
import { fitByRank, RANK, rankOf } from "./report-lines";

const isOnlyLinks = (line: ShownLine): boolean =>
  controlsIn(line).length > 0 &&
  line.parts.every((part) =>
    typeof part === "string" ? !/[\p{L}\p{N}]/u.test(part) : part.element.closest("a"),
  );

/** Ranks lines. Menus are what lies outside `main`, or without one the bare links before a heading near the top. */
function rankLines(lines: ShownLine[]): Map<ShownLine, number> {
  const mains = queryDeep(document, REGIONS["Main Content"]);
  const isInMain = ({ element }: ShownLine) => mains.some((main) => isWithin(element, main));
  const hasMain = lines.some(isInMain);
  const heading = lines.find(
    ({ region, element }) =>
      region === "Main Content" &&
      element.closest("h1,h2") &&
      element.getBoundingClientRect().top < innerHeight / 2,
  );
  const isMenu = (line: ShownLine) =>
    hasMain ? !isInMain(line) : line.place < (heading?.place ?? 0) && isOnlyLinks(line);
  return new Map(
    lines.map((line) => {
      const rank = rankOf(line);
      return [line, rank > RANK.popup && isMenu(line) ? RANK.siteMenu : rank];
    }),
  );
}

/** Returns at most `budget` characters of snapshot lines, the invalid fields, and the frames in the content. */
export async function pageStart(budget: number) {
  const roots = [...rootsIn(document)];
  watchIdlePage(roots);
  const invalid = markedFields(roots);
  const farBlocks = new FarBlocks();
  const ranks = [...rankLines(withoutMessages(shownLines(farBlocks.skips), invalid))];
  const hasContent = ranks.some(([, rank]) => rank === RANK.content);
  const wanted = ranks.filter(([, rank]) => !hasContent || rank < RANK.siteMenu);
  const { lines, write, truncated } = await fitByRank(
    new Map(wanted.filter(([{ frameId }]) => frameId === undefined)),
    budget,
  );
  return {
    url: location.href,
    text: isPdfDocument(document) ? "A PDF. Call read_page for its text." : write(lines),
    truncated: truncated || farBlocks.hasSkipped,
    frameIds: wanted.flatMap(([{ frameId }]) => frameId ?? []),
    invalid_fields: await describeInvalid(invalid),
  };
}
