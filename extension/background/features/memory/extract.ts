// What a session that has ended teaches. Values in, values out: no model is asked, so nothing is invented.

import { siteOf } from "../../../shared/sites";
import type { Tool, ToolRegistry } from "../../dispatch/tool";
import { isSelectorName, selectorsOf } from "../history/selectors";
import type { Session, SessionStep } from "../history/session";
import { MAX_MEMORY_CHARS, Memo } from "./record";
import { clip } from "./tokenize";

const MAX_FACTS = 12;
const MAX_FAILURES = 5;
const CHARS = { title: 300, result: 600, line: 300, value: 80, selector: 200 };

type Element = NonNullable<SessionStep["element"]>;

const elementsOf = ({ element, elements }: SessionStep): Element[] =>
  elements?.filter((one) => one !== null) ?? (element ? [element] : []);
const nameOf = ({ role, tag, text }: Element): string =>
  `${role || tag}${text && ` “${clip(text, CHARS.value)}”`}`;
/** Half a selector would find nothing. */
const isShort = (selector: string): boolean => selector.length <= CHARS.selector;
const pathOf = (url: string): string => clip(URL.canParse(url) ? new URL(url).pathname : "", CHARS.value);
const isAction = (tool: Tool | undefined): boolean =>
  tool?.effect === "write" || (tool?.effect === "control" && tool.target !== undefined);

/** A ref means nothing on another visit, so a step names its elements by selector. Code is left out. */
function lineOf(step: SessionStep): string {
  const targets = elementsOf(step).map(
    (one) => nameOf(one) + (isShort(one.selector) ? ` (${one.selector})` : ""),
  );
  const values = Object.entries(step.arguments)
    .filter(([name, value]) => !isSelectorName(name) && name !== "code" && typeof value !== "object")
    .map(([name, value]) => `${name}: ${clip(String(value), name === "url" ? CHARS.line : CHARS.value)}`);
  return clip(`${step.tool} ${[...targets, ...values].join(", ")}`, 2 * CHARS.line);
}

/** Whole lines, as many as fit. */
function textOf(lines: string[]): string {
  let room = MAX_MEMORY_CHARS - 2;
  const kept = lines.filter(Boolean).filter(({ length }) => {
    room -= length + 1;
    return room >= 0;
  });
  return [...kept, ...(room < 0 ? ["…"] : [])].join("\n");
}

/** For each selector, how its last try went. */
function factsOf(steps: SessionStep[]): Partial<Memo>[] {
  const facts = new Map<string, Partial<Memo>>();
  for (const step of steps) {
    const domain = siteOf(step.url);
    const frames = step.elements?.flatMap((one) => siteOf(one?.origin ?? "") ?? []) ?? [];
    const sites = [...new Set([domain ?? [], frames].flat())];
    const note = (selector: string, text: string, outcome: string) => {
      const successes = Number(step.success);
      if (domain && isShort(selector))
        facts.set(`${domain} ${selector}`, { domain, sites, selector, text, outcome, successes });
    };
    if (step.success && step.hadEffect !== false)
      for (const one of elementsOf(step))
        note(one.selector, `The ${nameOf(one)} on ${pathOf(step.url)}\nSelector: ${one.selector}`, "worked");
    const [missing, another] = step.errorCode === "ELEMENT_NOT_FOUND" ? selectorsOf(step.arguments) : [];
    if (missing && !another) note(missing, missing, "not found");
  }
  return [...facts.values()].slice(-MAX_FACTS);
}

/** An MCP client states no task, so its work counts only once it has summed it up as done. */
export function extract(session: Session, now: number, tools: ToolRegistry): Memo[] {
  const { source, status, steps, result, origins } = session;
  const [actions, isDone] = [steps.filter(({ tool }) => isAction(tools.get(tool))), status === "completed"];
  const sites = [...new Set(origins.flatMap((origin) => siteOf(origin) ?? []))];
  const isTelling = source === "mcp" ? isDone : source === "autopilot" && (isDone || steps.length > 0);
  const title = clip(source === "mcp" ? result : session.task, CHARS.title);
  if (!isTelling || sites.length === 0 || !title) return [];

  // A run often starts by leaving whatever page was in front.
  const worksAt = (site: string) =>
    steps.filter((step) => siteOf(step.url) === site && elementsOf(step).length > 0).length;
  const domain = sites.toSorted((a, b) => worksAt(a) - worksAt(b)).at(-1);
  const run = { domain, sites, outcome: status, successes: Number(isDone) };
  const failures = new Set(
    actions.flatMap((step) => (step.success ? [] : `Failed with ${step.errorCode}: ${lineOf(step)}`)),
  );
  const worked = actions.filter(({ success }) => success);
  const ending = `Ended as ${status}${source === "mcp" || !result ? "" : `: ${clip(result, CHARS.result)}`}`;
  const start = worked[0]?.url.startsWith("http") ? `Start at ${clip(worked[0].url, CHARS.line)}` : "";
  const procedure = textOf([title, start, ...worked.map((step, at) => `${at + 1}. ${lineOf(step)}`)]);
  const drafts = [
    { ...run, type: "task", text: textOf([title, ending, ...[...failures].slice(-MAX_FAILURES)]) },
    // One that the user stopped says nothing against the steps.
    ...(worked.length > 0 && /completed|failed/.test(status)
      ? [{ ...run, type: "procedural", text: procedure }]
      : []),
    ...factsOf(steps).map((fact) => ({ ...fact, type: "semantic" })),
  ];
  const common = { runs: 1, sourceSessionId: session.id, createdAt: now, updatedAt: now };
  return drafts.flatMap((draft) => Memo.safeParse({ ...common, ...draft }).data ?? []);
}
