// Chooses options: of a native select, or of a list that the page draws, by opening, searching and clicking it.
import { abortable, sleep } from "../../../../web/util/async";
import { hasCode, ignoreIfGone, ToolError } from "../../../shared/errors";
import type { ElementHandle, TabHandle } from "../../dispatch/tab-handle";
import type { ContentResult } from "../../platform/content-rpc";
import { isMac } from "../../platform/key-events";
import { pressChoiceKey, pressKey, typeText } from "./key-input";
import { click } from "./mouse-input";
import { approveChange } from "./risk";

export const MAX_VALUES = 100;
const POLL_MS = 50;
/** The longest wait for an option to be loaded or scrolled to. */
const OPTIONS_TIMEOUT_MS = 8000;
/** A list that has options and stays the same for this long has no more to come. */
const SETTLED_MS = 400;
/** The same for an empty list or after a search, which a page may put off until the typing ends. */
const LATE_MS = 2500;
/** How long a popup gets to close by itself. */
const CLOSE_MS = 600;

const CHANGED_NOTE = "The option was chosen, but the list now has another: see selected. Check the page.";
const HIDDEN_ONLY_NOTE =
  "Only the list's hidden select was set. The list does not show the choice, so the page may ignore it.";

type ListState = ContentResult<"readList">;

export interface Selection {
  selected: string | undefined;
  note?: string | undefined;
}

const showsAll = (shown: string, labels: string[]): boolean =>
  labels.every((label) => shown !== "" && (shown.includes(label) || label.includes(shown)));

const keepsChoice = () =>
  new ToolError("STATE_MISMATCH", "The list keeps a choice that should go.", { mayHaveExecuted: true });

/** A list that the page draws. */
class DrawnList {
  /** Whether a choice has been added or dropped. Until then, a failure has changed nothing. */
  #hasChanged = false;
  /** Whether it has shown that it takes several values. Some lists do only while they have them. */
  #isMultiple = false;

  constructor(
    private readonly page: TabHandle,
    private readonly list: ElementHandle,
  ) {}

  /** Chooses each of `wanted`, and with `replaces` drops the other choices of a multiple list. */
  async select(wanted: string[], replaces: boolean): Promise<Selection> {
    const labels: string[] = [];
    try {
      for (const value of wanted) {
        labels.push(await this.#choose(value));
        if (wanted.length > 1) await this.#requireMultiple(labels);
      }
      if (replaces) await this.#dropOthers([...wanted, ...labels]);
      if (replaces && (await this.#dropByKey([...wanted, ...labels])))
        for (const value of wanted) await this.#choose(value);
      // A multiple list may mark its choices only on its options, which go when it closes.
      const isMultiple = this.#isMultiple || (await this.#read("")).isMultiple;
      const whileOpen = isMultiple ? await this.#waitForChoice(labels) : "";
      await this.#close(isMultiple ? 0 : CLOSE_MS);
      return this.#report(whileOpen || (await this.#waitForChoice(labels)), labels);
    } catch (error) {
      if (labels.length < wanted.length || !hasCode(error, "STALE_REF", "PAGE_CHANGED")) throw error;
      const doubt = replaces ? " Check that it has no other choices." : "";
      return { selected: labels.join(", "), note: `The page replaced the list after the choice.${doubt}` };
    }
  }

  /** Clicks the suggestion that is the text just typed, and returns its label. Undefined if none comes. */
  async chooseSuggestion(typed: string): Promise<string | undefined> {
    const start = Date.now();
    for (let busyAt = start; Date.now() - busyAt < SETTLED_MS; await this.#pause()) {
      const state = await this.#read(typed);
      if (state.match?.isWhole && !state.match.isDisabled) {
        await this.#toggle(state.match.handle, state);
        return state.match.label;
      }
      if (this.page.session.isFetching(start - SETTLED_MS) && Date.now() - start < LATE_MS)
        busyAt = Date.now();
    }
    return undefined;
  }

  /** Reads what the list shows as chosen, once that has all of `labels` or the page has had time to answer. */
  async #waitForChoice(labels: string[]): Promise<string | undefined> {
    for (const deadline = Date.now() + LATE_MS; ; await this.#pause()) {
      const shown = await this.page.ask(this.list.frameId, "readChoice", this.list.handle);
      if (shown === undefined || showsAll(shown, labels) || Date.now() > deadline) return shown;
    }
  }

  #report(shown: string | undefined, labels: string[]): Selection {
    if (shown === undefined) return { selected: labels.join(", ") };
    const note = "The option was clicked, but the list does not show it as chosen. Check the page.";
    return { selected: shown, note: showsAll(shown, labels) ? undefined : note };
  }

  #read(wanted: string): Promise<ListState> {
    return this.page.ask(this.list.frameId, "readList", this.list.handle, wanted);
  }

  #pause(): Promise<void> {
    return abortable(this.page.signal, sleep(POLL_MS));
  }

  /** Clicks an option or a chip's button. In a listbox a plain click may drop the other choices. */
  async #toggle(handle: string, { isStatic, isMultiple }: ListState): Promise<void> {
    const keys = isStatic && isMultiple ? { [isMac() ? "meta" : "ctrl"]: true } : {};
    await click(this.page, { frameId: this.list.frameId, handle }, keys);
    this.#hasChanged = true;
  }

  async #open(): Promise<void> {
    const { isOpen, opener } = await this.#read("");
    if (!isOpen) await click(this.page, { ...this.list, handle: opener });
  }

  /** Closes the popup if it stays open for `waitMs`. Escape is not pressed otherwise: it would close a dialog. */
  async #close(waitMs: number): Promise<void> {
    const { page, list } = this;
    if (await this.#closesWithin(waitMs)) return;
    await page.ask(list.frameId, "focusList", list.handle);
    await pressKey(page, "Escape");
    await this.#closesWithin(CLOSE_MS);
  }

  async #closesWithin(waitMs: number): Promise<boolean> {
    for (const deadline = Date.now() + waitMs; ; await this.#pause()) {
      const { isOpen, isStatic } = await this.#read("");
      if (!isOpen || isStatic) return true;
      if (Date.now() >= deadline) return false;
    }
  }

  /** Reads the list until it shows `wanted`, or has settled without it. Adds the labels that it sees to `seen`. */
  async #waitForOption(wanted: string, seen: Set<string>, hasSearched: boolean): Promise<ListState> {
    const { page, list } = this;
    const start = Date.now();
    let [previous, changedAt, hasScrolled] = ["", start, false];
    for (; ; await this.#pause()) {
      const state = await this.#read(wanted);
      for (const choice of state.choices) seen.add(choice);
      if (state.match || Date.now() - start > OPTIONS_TIMEOUT_MS) return state;
      const canSearch = state.searchBox !== undefined && !hasSearched;
      const current = state.choices.join("\n");
      let isChanging = current !== previous || state.isBusy || page.session.isFetching(start - SETTLED_MS);
      if (current && !canSearch) {
        isChanging = (await page.ask(list.frameId, "scrollOptions", list.handle, !hasScrolled)) || isChanging;
        hasScrolled = true;
      }
      if (isChanging) [previous, changedAt] = [current, Date.now()];
      const mayBeLate = hasSearched || (!current && !canSearch);
      if (Date.now() - changedAt > (mayBeLate ? LATE_MS : SETTLED_MS)) return state;
    }
  }

  /** Finds an option: among those that opening shows, or else by typing it into the search box. */
  async #find(wanted: string, seen: Set<string>): Promise<ListState> {
    const { page, list } = this;
    await this.#open();
    const opened = await this.#waitForOption(wanted, seen, false);
    if (opened.match || !opened.searchBox || !wanted.trim()) return opened;
    await page.mutate(list.frameId, "selectSearchText", opened.searchBox);
    await typeText(page, opened.searchText);
    const searched = await this.#waitForOption(wanted, seen, true);
    if (searched.searchBox && (!searched.match || searched.match.isDisabled))
      await page.mutate(list.frameId, "restoreSearchText", searched.searchBox);
    return searched;
  }

  /** Chooses a value, and returns its label. */
  async #choose(wanted: string, isRepeat = false): Promise<string> {
    const { chip, isMultiple } = await this.#read(wanted);
    this.#isMultiple ||= isMultiple;
    if (chip) return chip;
    const seen = new Set<string>();
    let state = await this.#find(wanted, seen);
    const { match } = state;
    if (!match)
      throw await this.#refuse("OPTION_NOT_FOUND", `The list has no “${wanted}”.`, {
        choices: [...seen].slice(0, 50),
      });
    if (match.isDisabled) throw await this.#refuse("ELEMENT_DISABLED", `“${wanted}” is disabled.`);
    this.#isMultiple ||= state.isMultiple;
    if (match.isChosen && (this.#isMultiple || isRepeat)) return match.label;
    await this.page.retry(async (tries) => {
      // A list that is loading, filtering or scrolling to its choice replaces its options.
      if (tries > 0) state = await this.#waitForOption(wanted, seen, true);
      if (!state.match) throw new ToolError("ELEMENT_MOVING", "The list keeps changing.");
      if (state.isMultiple && state.match.isChosen) return;
      await this.#toggle(state.match.handle, state).catch((error: unknown) => {
        throw hasCode(error, "STALE_REF")
          ? new ToolError("ELEMENT_MOVING", "The list keeps changing.")
          : error;
      });
    });
    // Some lists mark an option that is only highlighted, so it is clicked anyway. In others that drops it.
    return match.isChosen && (await this.#wasDropped(match.label)) ? this.#choose(wanted, true) : match.label;
  }

  async #wasDropped(label: string): Promise<boolean> {
    await this.#pause();
    const shown = await this.#waitForChoice([label]).catch(ignoreIfGone);
    return shown !== undefined && !showsAll(shown, [label]);
  }

  /** Throws if the list takes one value. One without a mark stays open after a choice, and keeps two. */
  async #requireMultiple(labels: string[]): Promise<void> {
    if (this.#isMultiple || (labels.length === 1 && !(await this.#closesWithin(CLOSE_MS)))) return;
    if (labels.length > 1) await this.#waitForChoice(labels);
    this.#isMultiple = (await this.#read("")).isMultiple;
    if (!this.#isMultiple)
      throw await this.#refuse(
        "INVALID_ARGUMENTS",
        `The list takes one value, and now has “${labels.at(-1)}”.`,
      );
  }

  /** Drops the choices that `kept` does not name: by their chips, or else by their options. */
  async #dropOthers(kept: string[]): Promise<void> {
    const { page, list } = this;
    const findUnwanted = () => page.ask(list.frameId, "findUnwantedChoices", list.handle, kept);
    if (kept.length > 0 && !(await this.#read("")).isMultiple) return;
    for (let count = 0; ; count++) {
      let { handle, labels } = await findUnwanted();
      if (!handle && !(await this.#read("")).hasChips) {
        await this.#open();
        ({ handle, labels } = await findUnwanted());
      }
      const state = await this.#read("");
      if (!state.isMultiple && !this.#hasChanged)
        throw await this.#refuse("INVALID_ARGUMENTS", "The list takes exactly one value.");
      if (!handle) return;
      if (count === MAX_VALUES) throw keepsChoice();
      try {
        await this.#toggle(handle, state);
      } catch (error) {
        // A list may redraw its other chips after one has gone.
        if (hasCode(error, "STALE_REF")) continue;
        throw error;
      }
      // A second click before the page has answered the first would choose it again.
      const deadline = Date.now() + LATE_MS;
      do {
        if (Date.now() > deadline) throw keepsChoice();
        await this.#pause();
      } while ((await findUnwanted()).labels === labels);
    }
  }

  /**
   * Drops the choices that have no button or option, with Backspace in the empty search box. That takes the last
   * first, and so wanted ones too. Returns whether there were any.
   */
  async #dropByKey(kept: string[]): Promise<boolean> {
    const { page, list } = this;
    const count = () => page.ask(list.frameId, "countChoicesToDrop", list.handle, kept);
    // In some lists the first press only marks the choice.
    const maxPresses = 2 * (await count());
    if (maxPresses === 0) return false;
    for (let presses = 0; (await count()) > 0; presses++) {
      const { searchBox } = await this.#read("");
      if (!searchBox || presses >= maxPresses) throw keepsChoice();
      await page.mutate(list.frameId, "selectSearchText", searchBox);
      await pressKey(page, "Backspace");
      await this.#pause();
    }
    return true;
  }

  /** Closes the list, and returns the error to throw. */
  async #refuse(...args: ConstructorParameters<typeof ToolError>): Promise<ToolError> {
    await this.#close(0);
    if (!this.#hasChanged) this.page.hasInput = false;
    return new ToolError(...args);
  }
}

/** Chooses the suggestion that a combobox offers for the text in it, since many keep only what was chosen. */
export async function chooseSuggestion(page: TabHandle, { frameId, handle }: ElementHandle, typed: string) {
  try {
    const list = await page.ask(frameId, "inspectSuggestions", handle);
    return list && (await new DrawnList(page, { frameId, handle: list }).chooseSuggestion(typed));
  } catch (error) {
    return ignoreIfGone(error);
  }
}

/** Chooses options by value or label. In a multiple list they are added, or with `replaces` become the only ones. */
export async function selectOptions(
  page: TabHandle,
  { frameId, handle }: ElementHandle,
  wanted: string[],
  replaces = false,
): Promise<Selection> {
  const { native, drawn, isInNative } = await page.ask(frameId, "inspectList", handle, wanted);
  await page.requireDebugger();
  page.targetInfo ??= await page.ask(frameId, "describeElement", handle);
  if (drawn) {
    // A drawn list goes first, since not every one follows its hidden select.
    try {
      return await new DrawnList(page, { frameId, handle: drawn }).select(wanted, replaces);
    } catch (error) {
      if (!isInNative || !hasCode(error, "OPTION_NOT_FOUND", "ELEMENT_COVERED", "ELEMENT_NOT_VISIBLE"))
        throw error;
    }
  }
  if (!native)
    throw new ToolError("ELEMENT_NOT_EDITABLE", "The element is not a list or a combobox.", {
      next: "Click it, then click the entry.",
    });
  await approveChange(page, { frameId, handle: native }, wanted[0]);
  // On a Mac an arrow key opens the list.
  const options = { replaces, byKey: !isMac() };
  const step = await page.retry(() => page.mutate(frameId, "pickOptions", native, wanted, options));
  if (step !== "done") await pressChoiceKey(page, frameId, step);
  const after = await page.ask(frameId, "inspectField", native).catch(ignoreIfGone);
  // It is no error, since a list of actions goes back to its first option.
  if ((await page.ask(frameId, "holdsOptions", native, wanted).catch(ignoreIfGone)) === false)
    return { selected: after?.value, note: CHANGED_NOTE };
  const isDrawn = !drawn || (await page.ask(frameId, "drawsChoice", drawn).catch(ignoreIfGone)) !== false;
  return { selected: after?.value, note: isDrawn ? undefined : HIDDEN_ONLY_NOTE };
}
