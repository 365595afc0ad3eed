// Extracts memories from a session that has ended. No model is asked, so nothing is invented.

import { toLine } from "../../../../web/util/text";
import type { ElementInfo } from "../../../shared/element-fingerprint";
import { siteOf } from "../../../shared/sites";
import type { Tool, ToolRegistry } from "../../dispatch/tool";
import { isSelectorArgument, selectorsOf } from "../history/selectors";
import { elementsOf, mainSite, type Session, type SessionStep } from "../history/session";
import { MAX_MEMORY_CHARS, StoredMemory } from "./entry";

const MAX_FACTS = 12;
const MAX_FAILURES = 5;
const MAX_CHARS = { title: 300, result: 600, step: 600, url: 300, value: 80, selector: 200 };

const describeElement = ({ role, tag, text }: ElementInfo): string =>
  `${role || tag}${text && ` “${toLine(text, MAX_CHARS.value)}”`}`;
/** A longer selector is left out, since half of one would find nothing. */
const isShortSelector = (selector: string): boolean => selector.length <= MAX_CHARS.selector;
const pathOf = (url: string): string =>
  toLine(URL.canParse(url) ? new URL(url).pathname : "", MAX_CHARS.value);
const isAction = (tool: Tool | undefined): boolean =>
  tool?.effect === "write" || (tool?.effect === "control" && tool.target !== undefined);

/** Writes a step on one line, without its script. Elements get selectors, as a ref means nothing on another visit. */
function stepLine(step: SessionStep, tools: ToolRegistry): string {
  const scriptArgument = tools.get(step.tool)?.scriptArgument;
  const targets = elementsOf(step).map(
    (element) =>
      describeElement(element) + (isShortSelector(element.selector) ? ` (${element.selector})` : ""),
  );
  const values = Object.entries(step.arguments).flatMap(([name, value]) => {
    if (isSelectorArgument(name) || name === scriptArgument || typeof value === "object") return [];
    return `${name}: ${toLine(String(value), name === "url" ? MAX_CHARS.url : MAX_CHARS.value)}`;
  });
  return toLine(`${step.tool} ${[...targets, ...values].join(", ")}`, MAX_CHARS.step);
}

/** Joins as many whole lines as fit in a memory. */
function joinLines(lines: string[]): string {
  let charsLeft = MAX_MEMORY_CHARS - "\n…".length;
  const fitting = lines.filter(Boolean).filter(({ length }) => {
    charsLeft -= length + 1;
    return charsLeft >= 0;
  });
  return [...fitting, ...(charsLeft < 0 ? ["…"] : [])].join("\n");
}

/** Returns a fact for each selector that the steps tried: whether it worked the last time. */
function selectorFacts(steps: SessionStep[]): Partial<StoredMemory>[] {
  const facts = new Map<string, Partial<StoredMemory>>();
  for (const step of steps) {
    const domain = siteOf(step.url);
    const frameSites = step.elements?.flatMap((element) => siteOf(element?.origin ?? "") ?? []) ?? [];
    const sites = [...new Set([domain ?? [], frameSites].flat())];
    const common = { type: "semantic", domain, sites, successes: Number(step.success) } as const;
    const addFact = (selector: string, text: string, outcome: string) => {
      if (domain && isShortSelector(selector))
        facts.set(`${domain} ${selector}`, { ...common, selector, text, outcome });
    };
    if (step.success && step.hadEffect !== false)
      for (const element of elementsOf(step)) {
        const text = `The ${describeElement(element)} on ${pathOf(step.url)}\nSelector: ${element.selector}`;
        addFact(element.selector, text, "worked");
      }
    // With several selectors, the error does not say which one failed.
    const [missing, another] = step.errorCode === "ELEMENT_NOT_FOUND" ? selectorsOf(step.arguments) : [];
    if (missing && !another) addFact(missing, missing, "not found");
  }
  return [...facts.values()].slice(-MAX_FACTS);
}

/**
 * Returns a session's memories: its task, the procedure that it followed, and facts about selectors.
 * An MCP client states no task, so its work counts only once it has summed it up as done.
 */
export function extractMemories(session: Session, now: number, tools: ToolRegistry): StoredMemory[] {
  const { source, status, steps, result, origins } = session;
  const isDone = status === "completed";
  const sites = [
    ...new Set([...origins, ...(session.context?.origins ?? [])].flatMap((origin) => siteOf(origin) ?? [])),
  ];
  const isWorthKeeping = source === "mcp" ? isDone : source === "autopilot" && (isDone || steps.length > 0);
  const title = toLine(source === "mcp" ? result : session.task, MAX_CHARS.title);
  if (!isWorthKeeping || sites.length === 0 || !title) return [];

  const actions = steps.filter(({ tool }) => isAction(tools.get(tool)));
  const succeeded = actions.filter(({ success }) => success);
  const failed = actions.filter(({ success }) => !success);
  const failures = new Set(failed.map((step) => `Failed with ${step.errorCode}: ${stepLine(step, tools)}`));
  const ending = `Ended as ${status}${source === "mcp" || !result ? "" : `: ${toLine(result, MAX_CHARS.result)}`}`;
  const run = { domain: mainSite(session), sites, outcome: status, successes: Number(isDone) };
  const drafts: Partial<StoredMemory>[] = [
    { ...run, type: "task", text: joinLines([title, ending, ...[...failures].slice(-MAX_FAILURES)]) },
  ];
  // A run that the user stopped says nothing for or against its steps.
  if (succeeded[0] && (isDone || status === "failed")) {
    const { url } = succeeded[0];
    const start = url.startsWith("http") ? `Start at ${toLine(url, MAX_CHARS.url)}` : "";
    const lines = succeeded.map((step, index) => `${index + 1}. ${stepLine(step, tools)}`);
    drafts.push({ ...run, type: "procedural", text: joinLines([title, start, ...lines]) });
  }
  const common = { runs: 1, sourceSessionId: session.id, createdAt: now, updatedAt: now };
  // Sync would refuse half a surrogate pair.
  return [...drafts, ...selectorFacts(steps)].flatMap(
    (draft) => StoredMemory.safeParse({ ...common, ...draft, text: draft.text?.toWellFormed() }).data ?? [],
  );
}
