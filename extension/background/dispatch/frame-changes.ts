// Collects what an action changed, or the start of a new page, from the top frame and the frames that it shows.
import { abortable, sleep } from "../../../web/util/async";
import type { Changes } from "../../content/automation/reading/change-summary";
import { hasCode, ToolError } from "../../shared/errors";
import type { ContentResult } from "../platform/content-rpc";
import { withTimeout } from "../platform/timeout";
import type { Frame, TabHandle } from "./tab-handle";

/** The most characters of snapshot lines in a report, for all frames together. */
const MAX_REPORT_CHARS = 1600;
/** How many frames are watched besides the top one and those that get input. */
const MAX_OTHER_FRAMES = 10;
/** Frames that get no input have this long to answer, so that a hung one does not hold up each action. */
const OTHER_FRAMES_TIMEOUT_MS = 500;
const PAGE_START_TIMEOUT_MS = 3000;
/** A new page with less text than this is probably still to be drawn. */
const SPARSE_CHARS = 200;
/** How long a new page's requests are waited for, and how long a gap between them may be. */
const LOADING = { sparse: { waitMs: 5000, gapMs: 400 }, drawn: { waitMs: 1000, gapMs: 0 } };
const DRAW_MS = 100;

export type PageStart = ContentResult<"pageStart">;
export type TabChanges = Omit<Changes, "frames">;

export const NO_CHANGES: TabChanges = {
  hadActivity: false,
  invalid_fields: [],
  report: {
    title_changed: false,
    dialogs_opened: [],
    nodes_added: [],
    nodes_removed: [],
    attrs_changed: [],
    inputs_changed: {},
    focus_shift: null,
    mutation_count: 0,
    truncated: false,
  },
};

/** For what a report can do without: a frame that is gone, hung or behind a dialog gives nothing. */
function ignoreToolError(error: unknown): undefined {
  if (error instanceof ToolError) return undefined;
  throw error;
}

const childIds = (frames: Frame[], parent: number): number[] =>
  frames.flatMap(({ frameId, parentFrameId }) => (parentFrameId === parent ? frameId : []));

async function readStart(page: TabHandle, frames: Frame[], frameId: number, budget: number) {
  const start = await page.ask(frameId, "pageStart", budget);
  // The frame may have gone on to another site since it was checked.
  page.policy.requireUrl(start.url);
  for (const id of start.frameIds.filter((one) => childIds(frames, frameId).includes(one))) {
    const rest = budget - start.text.length;
    const inner = start.truncated
      ? undefined
      : await readStart(page, frames, id, rest).catch(ignoreToolError);
    if (inner?.text) start.text = `${start.text}\n[frame]\n${inner.text}\n[/frame]`.trimStart();
    start.truncated ||= inner?.truncated ?? false;
    start.invalid_fields.push(...(inner?.invalid_fields ?? []));
  }
  return start;
}

/**
 * Reads the start of the page that the tab loaded after `since`, once its scripts have their data. Undefined
 * if the caller wants none or may not read it, or the page does not answer.
 */
export async function readNewPage(page: TabHandle, since: number): Promise<PageStart | undefined> {
  if (page.hooks.skipsNewPage) return undefined;
  const read = async () => {
    const tab = await chrome.tabs.get(page.tabId);
    if (!page.policy.isReadable({ ...tab, id: page.tabId })) return undefined;
    const frames = (await withTimeout(OTHER_FRAMES_TIMEOUT_MS, page.frames()).catch(ignoreToolError)) ?? [];
    return readStart(page, frames, 0, MAX_REPORT_CHARS);
  };
  const loadedAt = Date.now();
  for (;;) {
    const readAt = Date.now();
    const start = await withTimeout(PAGE_START_TIMEOUT_MS, read()).catch(ignoreToolError);
    if (!start) return undefined;
    const { waitMs, gapMs } = start.text.length < SPARSE_CHARS ? LOADING.sparse : LOADING.drawn;
    const isFetching = () => page.session.isFetching(since, readAt - gapMs);
    if (!isFetching()) return start;
    if (Date.now() >= loadedAt + waitMs) return { ...start, truncated: true };
    do await abortable(page.signal, sleep(DRAW_MS));
    while (page.session.isFetching(since) && Date.now() < loadedAt + waitMs);
  }
}

function merge(outer: TabChanges, inner: TabChanges): TabChanges {
  const [a, b] = [outer.report, inner.report];
  return {
    hadActivity: outer.hadActivity || inner.hadActivity,
    invalid_fields: [...outer.invalid_fields, ...inner.invalid_fields],
    report: {
      title_changed: a.title_changed,
      dialogs_opened: [...a.dialogs_opened, ...b.dialogs_opened],
      nodes_added: [...a.nodes_added, ...b.nodes_added],
      nodes_removed: [...a.nodes_removed, ...b.nodes_removed],
      attrs_changed: [...a.attrs_changed, ...b.attrs_changed],
      inputs_changed: { ...a.inputs_changed, ...b.inputs_changed },
      focus_shift: b.focus_shift?.to ? b.focus_shift : a.focus_shift,
      mutation_count: a.mutation_count + b.mutation_count,
      truncated: a.truncated || b.truncated,
    },
  };
}

const charsOf = ({ report }: TabChanges): number =>
  [...report.dialogs_opened, ...report.nodes_added].reduce(
    (sum, { text, lines }) => sum + (lines ?? text).length,
    0,
  );

/** A page that navigates or opens a dialog cannot answer, which is no error. One that hangs is an error. */
const allowNoAnswer = (frameId: number) => (error: unknown) => {
  if (frameId === 0 && !hasCode(error, "PAGE_CHANGED", "PAGE_NOT_LOADED", "DIALOG_OPEN")) throw error;
  return undefined;
};

/** Watches the frames of a tab during one action. */
export class FrameWatch {
  /** The top frame and those that got input, in that order. */
  readonly targets = new Set<number>();
  /** The frames that began to load another document. */
  readonly navigated = new Set<number>();
  readonly #asked = new Set<number>();
  readonly #watched = new Set<number>();

  constructor(private readonly page: TabHandle) {}

  /** Starts watching a frame that is about to get input, and before the first input the others too. */
  async add(frameId: number): Promise<void> {
    const isFirst = this.targets.size === 0;
    this.targets.add(0).add(frameId);
    if (this.page.debuggee.hasDialog) return;
    const watchOthers = async () => {
      const others = (await this.page.frames()).slice(1, 1 + MAX_OTHER_FRAMES);
      await Promise.allSettled(others.map((frame) => this.#watch(frame.frameId)));
    };
    await Promise.all([
      this.#watch(0),
      this.#watch(frameId),
      isFirst && withTimeout(OTHER_FRAMES_TIMEOUT_MS, watchOthers()).catch(ignoreToolError),
    ]);
  }

  /** Waits until the frames that got input stop changing. Returns false if one has not. */
  async settle(): Promise<boolean> {
    const ids = [...this.targets];
    const answers = await Promise.all(
      ids.map((id) => this.page.ask(id, "settle", id === ids.at(-1)).catch(allowNoAnswer(id))),
    );
    return !answers.includes(false);
  }

  /** Returns what changed in all visible frames. Undefined if the top one shows a dialog or another document. */
  async take(): Promise<TabChanges | undefined> {
    if (this.targets.size === 0) return undefined;
    const listing = this.page.frames();
    const needsFrames = [...this.targets, ...this.navigated].some((id) => id !== 0);
    const frames = await (needsFrames ? listing : withTimeout(OTHER_FRAMES_TIMEOUT_MS, listing)).catch(
      ignoreToolError,
    );
    return this.#takeFrom(frames ?? [], 0, MAX_REPORT_CHARS);
  }

  async #watch(frameId: number): Promise<void> {
    if (this.#asked.has(frameId)) return;
    this.#asked.add(frameId);
    await this.page.ask(frameId, "watchChanges");
    this.#watched.add(frameId);
  }

  async #takeFrom(frames: Frame[], frameId: number, budget: number): Promise<TabChanges | undefined> {
    const own = await this.page.ask(frameId, "takeChanges", budget).catch(allowNoAnswer(frameId));
    if (!own) return undefined;
    let all: TabChanges = own;
    for (const { frameId: id, isNew, selector } of own.frames) {
      if (!childIds(frames, frameId).includes(id)) continue;
      const rest = budget - charsOf(all);
      const changes = !isNew && this.#watched.has(id) ? await this.#takeFrom(frames, id, rest) : undefined;
      if (changes) all = merge(all, changes);
      else if (isNew || this.navigated.has(id))
        all = merge(all, await this.#readNewFrame(frames, id, selector, rest));
    }
    return all;
  }

  /** Reports a frame that appeared, or that loaded another document, as one added node. */
  async #readNewFrame(
    frames: Frame[],
    frameId: number,
    selector: string,
    budget: number,
  ): Promise<TabChanges> {
    const start = await readStart(this.page, frames, frameId, budget).catch(ignoreToolError);
    if (!start) return NO_CHANGES;
    const { text, truncated, invalid_fields } = start;
    const nodes_added = text ? [{ tag: "iframe", text: "", lines: text, selector }] : [];
    return { hadActivity: true, invalid_fields, report: { ...NO_CHANGES.report, nodes_added, truncated } };
  }
}
