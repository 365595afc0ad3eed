// Writes a run's steps as a site map's workflow. It takes nothing from the task, the result or what was typed.
import { toLine } from "../../../../web/util/text";
import type { ElementInfo } from "../../../shared/element-fingerprint";
import { isRedactedUrl, mapStrings } from "../../../shared/redact";
import { parseAddress } from "../../../shared/sites";
import type { Tool, ToolRegistry } from "../../dispatch/tool";
import { isSelectorArgument } from "../history/selectors";
import { elementsOf, type SessionStep } from "../history/session";
import { anonymizeLabel, anonymizePath, ID_PLACEHOLDER, mayHoldSecret } from "./anonymize";
import { decodeUrlPart } from "./risky-links";

/** The hub's bound on a text. */
const MAX_WORKFLOW_CHARS = 4000;
/** A shorter word of a typed value is too common to point to it. */
const MIN_WORD_CHARS = 3;
const NAMED_KEY = /^(Enter|Tab|Escape|Arrow\w+|Page\w+|Home|End|Backspace|Delete)$/;
const ELSEWHERE = "continue on another site";

/** Gives an address's path in the map, or undefined if the map does not cover it. */
export type PathInMap = (url: string) => string | undefined;

const wordsIn = (text: string): string[] =>
  text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];

/** Makes a test of whether a text repeats something that the steps typed, as a search's results do. */
function typedMatcher(steps: SessionStep[], tools: ToolRegistry): (text: string) => boolean {
  const values: string[] = [];
  for (const step of steps) {
    const { typedArgument = "", typesKeyName, pathArgument = "" } = tools.get(step.tool) ?? {};
    const { [typedArgument]: typed, [pathArgument]: file, query, url } = step.arguments;
    values.push(...(parseAddress(String(url ?? ""))?.searchParams.values() ?? []));
    mapStrings([typesKeyName ? "" : typed, String(file ?? "").replace(/.*\//, ""), query], (text, name) => {
      if (!isSelectorArgument(name)) values.push(text);
      return text;
    });
  }
  const typed = values.flatMap((value) => {
    const words = wordsIn(value);
    return [words.join(" "), ...words.filter(({ length }) => length >= MIN_WORD_CHARS)].filter(Boolean);
  });
  return (text) => {
    const words = ` ${wordsIn(text).join(" ")} `;
    // A script without spaces has no word boundaries to look for.
    const isShortWord = (one: string) => one.length < MIN_WORD_CHARS && /^\w+$/.test(one);
    return typed.some((one) => words.includes(isShortWord(one) ? ` ${one} ` : one));
  };
}

const isWorthTelling = ({ success, hadEffect }: SessionStep, tool: Tool | undefined): boolean =>
  success && hadEffect !== false && tool?.effect === "write" && /^(manual|vault)$/.test(tool.group);

/**
 * Returns the workflow as one line, and the pages that it was on. Throws if no step is on the map's site, or
 * if the line is too long.
 */
export function writeWorkflow(
  name: string,
  steps: SessionStep[],
  tools: ToolRegistry,
  pathInMap: PathInMap,
): { line: string; paths: string[] } {
  const isTyped = typedMatcher(steps, tools);
  const isPrivate = (text: string) => isTyped(text) || isRedactedUrl(text) || mayHoldSecret(text);
  const pathOf = (url: string) => {
    const path = pathInMap(url);
    if (path === undefined) return undefined;
    return anonymizePath(new URL(`https://site.invalid${path}`))
      .split("/")
      .map((segment) => (isPrivate(decodeUrlPart(segment)) ? ID_PLACEHOLDER : segment))
      .join("/");
  };
  const describe = ({ role, tag, text }: ElementInfo) => {
    const label = isPrivate(text) ? "" : anonymizeLabel(text);
    return label ? `${role || tag} “${label}”` : role || tag;
  };

  const parts: string[] = [];
  const paths = new Set<string>();
  for (const step of steps.filter((step) => isWorthTelling(step, tools.get(step.tool)))) {
    const { url, key } = step.arguments;
    const opened = typeof url === "string" ? parseAddress(url)?.href : undefined;
    const path = pathOf(opened ?? step.url);
    if (path === undefined) {
      if (parts.length > 0 && parts.at(-1) !== ELSEWHERE) parts.push(ELSEWHERE);
      continue;
    }
    paths.add(path);
    if (opened || parts.length === 0) parts.push(`open ${path}`);
    const keyName = typeof key === "string" && NAMED_KEY.test(key) ? key : "";
    if (!opened) parts.push(toLine(`${step.tool} ${keyName} ${elementsOf(step).map(describe).join(", ")}`));
  }
  if (parts.length === 0) throw new Error("This run took no step on the site, so it makes no workflow.");
  const line = `${toLine(name)}: ${parts.join(" → ")}`.toWellFormed();
  if (line.length > MAX_WORKFLOW_CHARS)
    throw new Error(`This run is too long for a workflow, which holds ${MAX_WORKFLOW_CHARS} characters.`);
  return { line, paths: [...paths] };
}
