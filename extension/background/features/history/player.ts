// Runs an approved manifest's steps through the dispatcher, each in the tab that stands for its recorded one.

import { abortable, sleep } from "../../../../web/util/async";
import { errorMessage } from "../../../../web/util/errors";
import type { Caller } from "../../../shared/caller";
import { type ErrorCode, hasCode, ToolError } from "../../../shared/errors";
import { REDACTED } from "../../../shared/redact";
import { originOf } from "../../../shared/sites";
import type { Agents } from "../../dispatch/agents";
import type { Dispatcher } from "../../dispatch/dispatcher";
import type { TabHandle } from "../../dispatch/tab-handle";
import type { CallOptions, Result, Tool, ToolRegistry } from "../../dispatch/tool";
import { stepInWords } from "./describe-step";
import type { Ending } from "./journal";
import type { Manifest, ManifestStep } from "./manifest";
import { MAX_URL_CHARS } from "./scrub";
import { selectorsOf } from "./selectors";

/** How long a tab may take to open, or to reach the site that a step was recorded on. */
const TAB_TIMEOUT_MS = 5000;
const POLL_MS = 50;

export interface PlayerDependencies {
  agents: Agents;
  dispatcher: Dispatcher;
  tools: ToolRegistry;
}

const wordsOf = ({ tool, arguments: args, target }: ManifestStep): string =>
  stepInWords(tool, args, target.elements);

/** The handle of the one element that fits what `selector` meant. */
async function relocate(
  step: ManifestStep,
  page: TabHandle,
  selector: string,
  ignoresLabel: boolean,
): Promise<string> {
  const index = selectorsOf(step.arguments, step.tool).indexOf(selector);
  const [marks, isRead] = [step.target.elements?.[index], step.replay.risk === "read"];
  if (index < 0 || (!marks && isRead)) return selector;
  if (!marks) throw new ToolError("ELEMENT_UNKNOWN", "The record does not say which element this was.");
  const look = (frameId: number) => page.ask(frameId, "refind", marks, isRead || ignoresLabel);
  const answers = await Promise.all(
    (await page.frames()).map(({ frameId }) => (frameId ? look(frameId).catch(() => undefined) : look(0))),
  );
  const count = answers.reduce((sum, answer) => sum + (answer?.count ?? 0), 0);
  const handle = answers.find((answer) => answer?.handle)?.handle;
  if (handle && (count === 1 || isRead)) return handle;
  // What was read may well say something else today.
  if (isRead) return selector;
  if (count > 1) throw new ToolError("ELEMENT_AMBIGUOUS", `${count} elements on the page fit equally well.`);
  throw new ToolError("ELEMENT_NOT_FOUND", "No element on the page fits the recorded one.");
}

export class Player {
  /** By logical tab. */
  readonly #tabs = new Map<string, number>();

  constructor(
    private readonly deps: PlayerDependencies,
    readonly caller: Caller,
    readonly signal: AbortSignal,
  ) {}

  async play({ steps, droppedSteps }: Manifest): Promise<Ending> {
    let ran = 0;
    for (const step of steps.filter(({ replay }) => replay.availability !== "unsupported")) {
      const { replay, index } = step;
      const where = `Stopped at step ${index + 1} of ${steps.length}, ${wordsOf(step).slice(0, 300)}.`;
      if (replay.availability === "needs-input")
        return { status: "partial", result: `${where} ${replay.reason}` };
      try {
        await this.#run(step);
        ran++;
      } catch (error) {
        // Nothing that follows depends on a read.
        if (replay.risk === "read" && !this.#traits(step).isPrecondition && !this.signal.aborted) continue;
        const isRefused = this.signal.aborted || hasCode(error, "APPROVAL_DENIED");
        return { status: isRefused ? "stopped" : "failed", result: `${where} ${errorMessage(error)}` };
      }
    }
    const result = `Ran ${ran} of the ${steps.length} recorded steps.`;
    return droppedSteps
      ? { status: "partial", result: `${result} The ${droppedSteps} after them were not kept.` }
      : { status: "completed", result };
  }

  async #run(step: ManifestStep): Promise<void> {
    this.signal.throwIfAborted();
    const { tool, target, replay } = step;
    const { opensTab, worksOnAnyPage, isPrecondition } = this.#traits(step);
    if (opensTab === "always" || (opensTab && !this.#tabs.has(target.logicalTab) && !target.isPopup)) {
      await this.#open(step, step.arguments);
      return;
    }
    const id = target.logicalTab ? await this.#tabFor(step) : undefined;
    if (id !== undefined && target.origin && !worksOnAnyPage && (replay.risk !== "read" || isPrecondition))
      await this.#wait(`The tab is not on ${target.origin}.`, async () => {
        const { url = "" } = await chrome.tabs.get(id);
        return originOf(url) === target.origin;
      });
    // Tools have three names for their tab, and each drops those that it does not know.
    const tab = { tab_id: id, tabId: id, target_tab_id: id, allow_active: true };
    const approval = {
      title: `Replay step ${step.index + 1}?`,
      detail: (url: string) =>
        `${wordsOf(step)}\n${originOf(url) && `On ${originOf(url)}. `}${replay.reason}`,
    };
    const options = replay.availability === "approval-per-step" ? { approval } : {};
    await this.#call(step, tool, { ...step.arguments, ...tab }, options);
  }

  #traits({ tool }: ManifestStep): NonNullable<Tool["replay"]> {
    return this.deps.tools.get(tool)?.replay ?? {};
  }

  async #tabFor(step: ManifestStep): Promise<number> {
    const { logicalTab, url, origin, isPopup } = step.target;
    const known = this.#tabs.get(logicalTab);
    if (known !== undefined) return known;
    if (!isPopup) {
      if (url.includes(REDACTED) || url.length >= MAX_URL_CHARS)
        throw new ToolError("NEEDS_INPUT", "Part of the tab's address was not kept.");
      return this.#open(step, { url: origin ? url : "about:blank" });
    }
    const id = await this.#wait("The page did not open the one tab that it opened before.", async () => {
      const taken = [...this.#tabs.values()];
      const { tabs: own = [] } = this.deps.agents.get(this.caller.id) ?? {};
      const fresh = (await chrome.tabs.query({})).filter(
        ({ id = -1, url = "" }) => own.includes(id) && !taken.includes(id) && originOf(url) === origin,
      );
      const fits = fresh.length > 1 ? fresh.filter((tab) => tab.url === url) : fresh;
      return fits.length === 1 && fits[0]?.id;
    });
    this.#tabs.set(logicalTab, id);
    return id;
  }

  async #open(step: ManifestStep, args: Result): Promise<number> {
    const tabId = Number((await this.#call(step, "open_tab", args)).tabId);
    this.#tabs.set(step.target.logicalTab, tabId);
    return tabId;
  }

  async #call(step: ManifestStep, tool: string, args: Result, options: CallOptions = {}): Promise<Result> {
    const { ignoresLabel = false } = this.#traits(step);
    const result = await this.deps.dispatcher.call(
      this.caller,
      tool,
      { ...args, visual_reason: `Step ${step.index + 1}` },
      {
        ...options,
        signal: this.signal,
        relocate: (page, selector) => relocate(step, page, selector, ignoresLabel),
      },
    );
    if (result.success) return result;
    const [cause] = String(result.error).split(" The action may have run.");
    throw new ToolError(
      result.errorCode as ErrorCode,
      `${cause}${result.mayHaveExecuted ? " It may have run." : ""}`,
    );
  }

  async #wait<T>(otherwise: string, look: () => Promise<T | false | undefined>): Promise<T> {
    for (const deadline = Date.now() + TAB_TIMEOUT_MS; Date.now() < deadline; ) {
      const found = await look();
      if (found) return found;
      await abortable(this.signal, sleep(POLL_MS));
    }
    throw new ToolError("PAGE_CHANGED", otherwise);
  }
}
