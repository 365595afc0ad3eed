// Runs an approved manifest's steps through the dispatcher, each in the tab that stands for its recorded one.

import { abortable, sleep } from "../../../../web/util/async";
import { errorMessage } from "../../../../web/util/errors";
import type { Caller } from "../../../shared/caller";
import { type ErrorCode, hasCode, ToolError } from "../../../shared/errors";
import { isRedactedUrl } from "../../../shared/redact";
import { originOf } from "../../../shared/sites";
import type { DispatchParts } from "../../dispatch/dispatcher";
import type { Frame, TabHandle } from "../../dispatch/tab-handle";
import type { CallOptions, Result, Tool } from "../../dispatch/tool";
import { withSiteUrl } from "../../platform/site-url";
import type { SessionOutcome } from "./journal";
import type { Manifest, ManifestStep } from "./manifest";
import { describeManifestStep, replayOutcome, type StepEffects, summariseStep } from "./replay-outcome";
import { MAX_URL_CHARS } from "./sanitize";
import { selectorsOf } from "./selectors";

/** How long a tab may take to open, or to reach the site that a step was recorded on. */
const TAB_TIMEOUT_MS = 5000;
const POLL_MS = 50;

/** Finds the one element on the page that fits the one which `selector` matched when recorded. Returns its handle. */
async function relocate(
  step: ManifestStep,
  page: TabHandle,
  selector: string,
  tool: Tool | undefined,
): Promise<string> {
  const index = selectorsOf(step.arguments, tool).indexOf(selector);
  const fingerprint = step.target.elements?.[index];
  const isRead = step.replay.risk === "read";
  if (index < 0 || (!fingerprint && isRead)) return selector;
  if (!fingerprint) throw new ToolError("ELEMENT_UNKNOWN", "The record does not say which element this was.");
  const ignoresLabel = isRead || tool?.replay?.ignoresLabel === true;
  const search = ({ frameId }: Frame) => {
    const searching = page.ask(frameId, "relocateElement", fingerprint, ignoresLabel);
    return frameId ? searching.catch(() => undefined) : searching;
  };
  const matches = await Promise.all((await page.frames()).map(search));
  const count = matches.reduce((sum, match) => sum + (match?.count ?? 0), 0);
  const handle = matches.find((match) => match?.handle)?.handle;
  if (handle && (count === 1 || isRead)) return handle;
  // What was read may well say something else today.
  if (isRead) return selector;
  if (count > 1) throw new ToolError("ELEMENT_AMBIGUOUS", `${count} elements on the page fit equally well.`);
  throw new ToolError("ELEMENT_NOT_FOUND", "No element on the page fits the recorded one.");
}

export class ReplayPlayer {
  /** The id of the tab that stands for each recorded `logicalTab`. */
  readonly #tabs = new Map<string, number>();

  constructor(
    private readonly deps: DispatchParts<"agents" | "dispatcher" | "tools">,
    private readonly caller: Caller,
    private readonly signal: AbortSignal,
  ) {}

  /** Runs the steps in order, until one that matters fails or needs a person. */
  async play(manifest: Manifest): Promise<SessionOutcome> {
    const { steps } = manifest;
    const effects: StepEffects = new Map();
    for (const step of steps.filter(({ replay }) => replay.availability !== "unsupported")) {
      const { replay, index } = step;
      const description = summariseStep(step, this.deps.tools);
      const stoppedAt = `Stopped at step ${index + 1} of ${steps.length}, ${description}.`;
      if (replay.availability === "needs-input")
        return { status: "partial", result: `${stoppedAt} ${replay.reason}` };
      try {
        effects.set(step, await this.#runStep(step));
      } catch (error) {
        // Nothing that follows depends on a read.
        if (replay.risk === "read" && !this.#traits(step).isPrecondition && !this.signal.aborted) continue;
        const isRefused = this.signal.aborted || hasCode(error, "APPROVAL_DENIED", "NO_ANSWER");
        return { status: isRefused ? "stopped" : "failed", result: `${stoppedAt} ${errorMessage(error)}` };
      }
    }
    return replayOutcome(manifest, effects, this.deps.tools);
  }

  /** Returns whether the step changed the page, if its tool tells. */
  async #runStep(step: ManifestStep): Promise<boolean | undefined> {
    this.signal.throwIfAborted();
    const { tool, target, replay } = step;
    const { opensTab, worksOnAnyPage, isPrecondition } = this.#traits(step);
    if (opensTab === "always" || (opensTab && !this.#tabs.has(target.logicalTab) && !target.isPopup)) {
      await this.#openTab(step, step.arguments);
      return undefined;
    }
    const id = target.logicalTab ? await this.#tabFor(step) : undefined;
    const needsOrigin = !worksOnAnyPage && (replay.risk !== "read" || isPrecondition);
    const expectedOrigin = needsOrigin ? target.origin : "";
    if (id !== undefined && expectedOrigin)
      await this.#pollFor(`The tab is not on ${expectedOrigin}.`, async () => {
        const { url = "" } = await chrome.tabs.get(id).then(withSiteUrl);
        return originOf(url) === expectedOrigin;
      });
    // Tools have three names for their tab, and each drops those that it does not know.
    const tab = { tab_id: id, tabId: id, target_tab_id: id, allow_active: true };
    const approval = {
      title: `Replay step ${step.index + 1}?`,
      detail: (url: string) =>
        `${describeManifestStep(step, this.deps.tools)}\n${originOf(url) && `On ${originOf(url)}. `}${replay.reason}`,
    };
    const options = replay.availability === "approval-per-step" ? { approval } : {};
    const result = await this.#callTool(
      step,
      tool,
      { ...step.arguments, ...tab },
      { ...options, expectedOrigin },
    );
    return result.hadEffect as boolean | undefined;
  }

  #traits({ tool }: ManifestStep): NonNullable<Tool["replay"]> {
    return this.deps.tools.get(tool)?.replay ?? {};
  }

  /** Returns the tab for a step. At its first use it opens one, or waits for the page to open its popup. */
  async #tabFor(step: ManifestStep): Promise<number> {
    const { logicalTab, url, origin, isPopup } = step.target;
    const existing = this.#tabs.get(logicalTab);
    if (existing !== undefined) return existing;
    if (!isPopup) {
      if (isRedactedUrl(url) || url.length >= MAX_URL_CHARS)
        throw new ToolError("NEEDS_INPUT", "Part of the tab's address was not kept.");
      return this.#openTab(step, { url: origin ? url : "about:blank" });
    }
    const id = await this.#pollFor("The page did not open the one tab that it opened before.", async () => {
      const taken = [...this.#tabs.values()];
      const { tabs: ownTabs = [] } = this.deps.agents.get(this.caller.id) ?? {};
      const candidates = (await chrome.tabs.query({})).filter(
        ({ id = -1, url = "" }) => ownTabs.includes(id) && !taken.includes(id) && originOf(url) === origin,
      );
      const best = candidates.length > 1 ? candidates.filter((tab) => tab.url === url) : candidates;
      return best.length === 1 && best[0]?.id;
    });
    this.#tabs.set(logicalTab, id);
    return id;
  }

  async #openTab(step: ManifestStep, args: Result): Promise<number> {
    const tabId = Number((await this.#callTool(step, "open_tab", args)).tabId);
    this.#tabs.set(step.target.logicalTab, tabId);
    return tabId;
  }

  async #callTool(
    step: ManifestStep,
    tool: string,
    args: Result,
    options: CallOptions = {},
  ): Promise<Result> {
    const { dispatcher, tools } = this.deps;
    const visual_reason = `Step ${step.index + 1}`;
    const callOptions: CallOptions = {
      ...options,
      signal: this.signal,
      relocate: (page, selector) => relocate(step, page, selector, tools.get(step.tool)),
    };
    const result = await dispatcher.call(this.caller, tool, { ...args, visual_reason }, callOptions);
    if (result.success) return result;
    const [cause] = String(result.error).split(" The action may have run.");
    const warning = result.mayHaveExecuted ? " It may have run." : "";
    throw new ToolError(result.errorCode as ErrorCode, cause + warning);
  }

  /** Calls `find` until it gives a value. After `TAB_TIMEOUT_MS` it throws `timeoutMessage`. */
  async #pollFor<T>(timeoutMessage: string, find: () => Promise<T | false | undefined>): Promise<T> {
    for (const deadline = Date.now() + TAB_TIMEOUT_MS; Date.now() < deadline; ) {
      const found = await find();
      if (found) return found;
      await abortable(this.signal, sleep(POLL_MS));
    }
    throw new ToolError("PAGE_CHANGED", timeoutMessage);
  }
}
