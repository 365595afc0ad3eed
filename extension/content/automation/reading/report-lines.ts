// Chooses and writes the lines of a change report: what appeared, and what went away.
import { localName, matches } from "../../../../web/mirror/dom";
import { toLine } from "../../../../web/util/text";
import { isRelativeTime } from "../../../shared/relative-time";
import { isWithin } from "../../dom/shadow-roots";
import type { ShownLine } from "../changes/line-diff";
import { selfAndAncestors } from "../elements/boxes";
import { nameOf } from "../elements/describe-element";
import { safeTruncate } from "../elements/privacy";
import { MAX_SELECTOR_CHARS, shortSelectorOf } from "../elements/unique-selector";
import { controlsIn, type Line } from "../outline/lines";
import { fitLines } from "./snapshot";

/** Further runs of new lines share the last entry. */
const MAX_ADDED_ENTRIES = 5;
const MAX_REMOVED_ENTRIES = 3;
const MAX_SUMMARY_CHARS = 60;
/** An element with more text is a part of the page, whatever its class says. */
const MAX_MESSAGE_CHARS = 600;

const MESSAGE = `[role=alert],[role=status],[aria-live=assertive],output,${"error alert message toast notification flash"
  .split(" ")
  .map((word) => `[class*=${word} i]`)}`;
const MENU = "[role=menu],[role=listbox],[role=tooltip]";

const SUBMIT = "form :is(button:not([type]),button[type=submit],input[type=submit])";
const HINT = "form :is([class*=help i],[class*=hint i])";

/** What a line is, from the most to the least important. `siteMenu` is whatever surrounds the content. */
export const RANK = { message: 0, popup: 1, submit: 2, content: 3, hint: 4, siteMenu: 5 };

/** Ranks a line. `isPopup` tells what counts as a popup besides dialogs. */
export function rankOf(line: ShownLine, isPopup: (element: Element) => boolean = () => false): number {
  const { element, region, parts } = line;
  const chain = selfAndAncestors(element);
  const isMessage = (one: Element) => matches(one, MESSAGE) && one.textContent.length <= MAX_MESSAGE_CHARS;
  const hasText = parts.some((part) => typeof part === "string" && /\p{L}/u.test(part));
  if (hasText && chain.slice(0, 4).some(isMessage)) return RANK.message;
  if (region === "Dialog" || chain.some(isPopup)) return RANK.popup;
  if (region !== "Main Content") return RANK.siteMenu;
  // A long form is of little use without the button that ends it. A form of one button is only a button.
  const endsForm = (one: Element) =>
    matches(one, SUBMIT) && (one.closest("form")?.textContent.length ?? 0) > MAX_MESSAGE_CHARS;
  const controls = controlsIn(line).map((control) => control.element);
  if (controls.some(endsForm) && !element.closest("tr,li")) return RANK.submit;
  const isHint = hasText && matches(element, HINT) && controls.every((one) => matches(one, "a"));
  return isHint ? RANK.hint : RANK.content;
}

/** Whether a line is only a nameless box around the lines that follow. */
function isWrapper(line: ShownLine): boolean {
  const [first, ...others] = controlsIn(line);
  const isPlainBox = !!first?.showsContent && /^(clickable|scrollable|clipped)$/.test(first.kind);
  return isPlainBox && others.length === 0 && !toLine(line.words.join(""));
}

/** Picks the lines that fit in `budget` characters, by rank and then by distance from the viewport. */
export async function fitByRank(ranks: Map<ShownLine, number>, budget: number) {
  const ranked = [...ranks.keys()]
    .filter((line) => !isWrapper(line))
    .map((line): ShownLine => {
      const distance = (ranks.get(line) ?? 0) * 1e7 + line.distance;
      return { ...line, region: "Main Content", distance };
    });
  const { write, fits, omitted } = await fitLines(ranked, budget);
  return { lines: ranked.filter(fits), write, truncated: omitted > 0 };
}

/** Splits lines into runs that were next to each other. */
function runsOf(lines: ShownLine[], isSameKind = (_a: ShownLine, _b: ShownLine) => true): ShownLine[][] {
  const runs: ShownLine[][] = [];
  for (const [at, line] of lines.entries()) {
    const previous = lines[at - 1];
    if (previous && previous.place + 1 === line.place && isSameKind(previous, line)) runs.at(-1)?.push(line);
    else runs.push([line]);
  }
  return runs;
}

/** Returns the innermost element that holds all of a run, or its first one if they are no longer together. */
function containerOf(run: ShownLine[]): Element {
  const { element: first } = run[0] as ShownLine;
  const all = run.flatMap((line) => [line, ...controlsIn(line)]);
  return selfAndAncestors(first).find((one) => all.every(({ element }) => isWithin(element, one))) ?? first;
}

/** Returns the words of the first lines of a run, without refs or marks. */
function plainText(run: ShownLine[]): string {
  const rows = run.slice(0, 20).map(({ parts, words }) =>
    words
      .map((word, at) => {
        const part = parts[at];
        // A select's words are all of its options.
        return typeof part === "string"
          ? word
          : ` ${part?.element instanceof HTMLSelectElement ? "" : word} `;
      })
      .join("")
      .replace(/^(#+|-) /, ""),
  );
  return toLine(rows.join(" ")).replaceAll("`", "'");
}

/** Returns the first words of a run. It ends with a whole word, since half of a number reads as another number. */
const summaryOf = (run: ShownLine[]): string =>
  safeTruncate(plainText(run), MAX_SUMMARY_CHARS).replace(/ \S{1,20}…$/, (end) =>
    plainText(run).length > MAX_SUMMARY_CHARS ? " …" : end,
  );

/** Gives one line without controls as `text` alone, and anything else as `lines`, with its first words as `text`. */
function contentOf(runs: ShownLine[][], write: (lines: Line[]) => string): { text: string; lines?: string } {
  const all = runs.flat();
  if (all.length <= 1 && all.flatMap(controlsIn).length === 0 && !all[0]?.isPreformatted)
    return { text: plainText(all) };
  return { text: summaryOf(all), lines: runs.map(write).join("\n[…]\n") };
}

/** Writes new lines with refs: those within `dialogs` under their dialog, and the others by rank. */
export async function describeAdded(added: ShownLine[], dialogs: Element[], budget: number) {
  const isPopup = (one: Element) => dialogs.includes(one) || matches(one, MENU);
  const rankAt = new Map(added.map((line) => [line.place, rankOf(line, isPopup)]));
  const rank = ({ place }: ShownLine) => rankAt.get(place) ?? 0;
  // Beside a popup, what was drawn out of view is seldom the action's doing.
  const hasPopup = [...rankAt.values()].includes(RANK.popup);
  const isTimePassing = (line: ShownLine) =>
    isRelativeTime(toLine(line.words.join(""))) &&
    controlsIn(line).length === 0 &&
    !rankAt.has(line.place - 1) &&
    !rankAt.has(line.place + 1);
  const wanted = added.filter(
    (line) => (!hasPopup || rank(line) <= RANK.popup || line.distance === 0) && !isTimePassing(line),
  );
  const { lines, write, truncated } = await fitByRank(
    new Map(wanted.map((line) => [line, rank(line)])),
    budget,
  );
  const kindOf = (line?: ShownLine) => (line ? Math.min(rank(line), RANK.submit) : 0);
  // Lines are in one run if they appeared together, even if some between them are left out.
  const addedRuns = runsOf(added, (a, b) => kindOf(a) === kindOf(b));
  const runAt = new Map(addedRuns.flatMap((run, at) => run.map(({ place }) => [place, at])));
  const byDialog = Map.groupBy(lines, ({ element }) => dialogs.findLast((one) => isWithin(element, one)));
  const runs = [...Map.groupBy(byDialog.get(undefined) ?? [], ({ place }) => runAt.get(place)).values()].sort(
    ([a], [b]) => kindOf(a) - kindOf(b),
  );
  const entries = [
    ...runs.slice(0, MAX_ADDED_ENTRIES - 1).map((run) => [run]),
    runs.slice(MAX_ADDED_ENTRIES - 1),
  ];
  const describeEntry = async (entry: ShownLine[][]) => {
    const container = containerOf(entry.flat());
    return {
      tag: localName(container),
      ...contentOf(entry, write),
      selector: await shortSelectorOf(container),
    };
  };
  const describeDialog = async (dialog: Element) => {
    const own = byDialog.get(dialog) ?? [];
    const name = safeTruncate(nameOf(dialog), MAX_SUMMARY_CHARS);
    const content = name ? { text: name, lines: write(own) || undefined } : contentOf([own], write);
    return { selector: await shortSelectorOf(dialog), ...content };
  };
  return {
    dialogs_opened: await Promise.all(dialogs.map(describeDialog)),
    nodes_added: await Promise.all(entries.filter((entry) => entry.length > 0).map(describeEntry)),
    truncated,
  };
}

/** Names the longest runs of lines that went away by their first words. */
export function describeRemoved(removed: ShownLine[]) {
  return runsOf(removed)
    .filter(plainText)
    .sort((a, b) => b.length - a.length)
    .slice(0, MAX_REMOVED_ENTRIES)
    .map((run) => {
      const container = containerOf(run);
      const [tag, id] = [localName(container), container.getAttribute("id")];
      const selector = id && id.length < MAX_SELECTOR_CHARS ? `#${CSS.escape(id)}` : tag;
      return { tag, text: summaryOf(run), selector };
    });
}
