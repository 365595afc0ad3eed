// Extracts memories from a session that has ended. No model is asked, so nothing is invented.

import { toLine, truncate } from "../../../../web/util/text";
import type { ElementInfo } from "../../../shared/element-fingerprint";
import { isUnstableId } from "../../../shared/generated-ids";
import { siteOf } from "../../../shared/sites";
import type { Result, Tool, ToolRegistry } from "../../dispatch/tool";
import { OUTCOME_UNKNOWN } from "../autopilot/run";
import { isSelectorArgument, selectorsOf } from "../history/selectors";
import { elementsOf, mainSite, refusalOf, type Session, type SessionStep } from "../history/session";
import { MAX_MEMORY_CHARS, portOf, StoredMemory } from "./entry";

const MAX_FACTS = 12;
const MAX_FAILURES = 5;
const MAX_CHARS = {
  title: 300,
  messages: 900,
  result: 600,
  step: 3000,
  url: 300,
  name: 80,
  value: 300,
  selector: 200,
};
const INCOMPLETE_NOTICE =
  "A step that the user did not approve is left out, so these may not do the whole task.";
/** Errors that say nothing of a step's control: the user or the browser stepped in. */
const INTERRUPTIONS =
  /^(APPROVAL_OUTDATED|TAKEN_OVER|AGENT_PAUSED|SHARING_STOPPED|QUEUE_FULL|CANCELLED|OUTCOME_UNKNOWN|stopped|time_limit)$/;

const describeElement = ({ role, tag, text }: ElementInfo): string =>
  `${role || tag}${text && ` “${toLine(text, MAX_CHARS.name)}”`}`;
/** A selector is left out if it is too long to keep whole, or has an id that may differ at the next load. */
const isWorthKeeping = (selector: string): boolean =>
  selector.length <= MAX_CHARS.selector && !selector.match(/(?<=#)(\\.|[^\s>.:[])+/g)?.some(isUnstableId);
const pathOf = (url: string): string =>
  toLine(URL.canParse(url) ? new URL(url).pathname : "", MAX_CHARS.name);
const isAction = (tool: Tool | undefined): boolean =>
  tool?.effect === "write" ||
  (tool?.effect === "control" && (tool.target !== undefined || tool.group === "capability"));

const describeTarget = (element: ElementInfo): string =>
  describeElement(element) + (isWorthKeeping(element.selector) ? ` (${element.selector})` : "");
/** Text with line breaks is written as JSON, so that code keeps its lines and indentation. */
const describeValue = (value: unknown): string =>
  truncate(
    typeof value === "object" || /[\n\r\t]/.test(String(value)) ? JSON.stringify(value) : String(value),
    MAX_CHARS.value,
  );

/** Writes each field of a form with the value that it got. */
function describeFields(fields: Result[], { elements }: SessionStep): string {
  const describe = ({ value }: Result, index: number) => {
    const element = elements?.[index];
    return `${element ? describeTarget(element) : `field ${index + 1}`} = “${describeValue(value)}”`;
  };
  return fields.map(describe).join("; ");
}

/** Writes a step on one line, without its script. Elements get selectors, as a ref means nothing on another visit. */
function stepLine(step: SessionStep, tools: ToolRegistry): string {
  const scriptArgument = tools.get(step.tool)?.scriptArgument;
  const { fields, ...args } = step.arguments;
  const targets = Array.isArray(fields)
    ? [describeFields(fields, step)]
    : elementsOf(step).map(describeTarget);
  const values = Object.entries(args).flatMap(([name, value]) =>
    isSelectorArgument(name) || name === scriptArgument || value === undefined
      ? []
      : `${name}: ${describeValue(value)}`,
  );
  return truncate(`${step.tool} ${[...targets, ...values].join(", ")}`.trim(), MAX_CHARS.step);
}

/** Joins as many whole lines as fit in a memory, and says how many did not. */
function joinLines(all: string[]): string {
  const lines = all.filter(Boolean);
  const notice = (count: number) => `… and ${count} more, which did not fit`;
  let charsLeft = MAX_MEMORY_CHARS - notice(lines.length).length;
  const fitting = lines.filter(({ length }) => {
    charsLeft -= length + 1;
    return charsLeft >= 0;
  });
  return [...fitting, ...(charsLeft < 0 ? [notice(lines.length - fitting.length)] : [])].join("\n");
}

/** Gives a run's task with the messages that steered it, since its steps may follow those instead. */
function describeTask({ task, messages = [] }: Session): string {
  const read = messages.filter(({ isRead }) => isRead);
  const maxChars = Math.floor(MAX_CHARS.messages / read.length);
  const later = read.map(({ text }) => `Later message: ${toLine(text, maxChars)}`);
  return [toLine(task, MAX_CHARS.title), ...later].join(" · ");
}

/** Returns a fact for each selector that the steps tried: whether it worked the last time. */
function selectorFacts(steps: SessionStep[]): Partial<StoredMemory>[] {
  const facts = new Map<string, Partial<StoredMemory>>();
  for (const step of steps) {
    const domain = siteOf(step.url);
    const frameSites = step.elements?.flatMap((element) => siteOf(element?.origin ?? "") ?? []) ?? [];
    const sites = [...new Set([domain ?? [], frameSites].flat())];
    const port = portOf(step.url);
    const common = { type: "semantic", domain, port, sites, successes: Number(step.success) } as const;
    const addFact = (selector: string, text: string, outcome: string) => {
      if (domain && isWorthKeeping(selector))
        facts.set(`${domain}:${port} ${selector}`, { ...common, selector, text, outcome });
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
  const title = source === "mcp" ? toLine(result, MAX_CHARS.title) : describeTask(session);
  if (!isWorthKeeping || sites.length === 0 || !title) return [];

  const actions = steps.filter(({ tool }) => isAction(tools.get(tool)));
  const succeeded = actions.filter(({ success }) => success);
  const failed = actions.filter(
    (step) => !step.success && !refusalOf(step) && !INTERRUPTIONS.test(step.errorCode ?? ""),
  );
  const failures = new Set(failed.map((step) => `Failed with ${step.errorCode}: ${stepLine(step, tools)}`));
  const ending = `Ended as ${status}${source === "mcp" || !result ? "" : `: ${toLine(result, MAX_CHARS.result)}`}`;
  const domain = mainSite(session);
  const workedAt = [...origins, ...steps.filter((step) => elementsOf(step).length > 0).map(({ url }) => url)];
  const port = portOf(workedAt.findLast((url) => siteOf(url) === domain));
  const run = { domain, port, sites, outcome: status, successes: Number(isDone) };
  const drafts: Partial<StoredMemory>[] = [
    { ...run, type: "task", text: joinLines([title, ending, ...[...failures].slice(-MAX_FAILURES)]) },
  ];
  // A run that the user stopped, or that failed after a refusal, says nothing for or against its steps.
  const isTelling = isDone || (status === "failed" && !steps.some(refusalOf));
  const wasCutOff = actions.some(({ errorCode }) => errorCode === OUTCOME_UNKNOWN);
  const hasAllSteps = !session.deletedSteps && !session.droppedSteps && !wasCutOff;
  if (succeeded[0] && isTelling && hasAllSteps) {
    const { url } = succeeded[0];
    const start = url.startsWith("http") ? `Start at ${toLine(url, MAX_CHARS.url)}` : "";
    const lines = succeeded.map((step, index) => `${index + 1}. ${stepLine(step, tools)}`);
    const gap = steps.some(refusalOf) ? INCOMPLETE_NOTICE : "";
    drafts.push({ ...run, type: "procedural", text: joinLines([title, gap, start, ...lines]) });
  }
  const common = { runs: 1, sourceSessionId: session.id, createdAt: now, updatedAt: now };
  // Sync would refuse half a surrogate pair.
  return [...drafts, ...selectorFacts(steps)].flatMap(
    (draft) => StoredMemory.safeParse({ ...common, ...draft, text: draft.text?.toWellFormed() }).data ?? [],
  );
}
