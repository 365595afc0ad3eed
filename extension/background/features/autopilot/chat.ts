// Stores the ended runs of the current chat. They outlast the worker, and are never on disk.
import { MAX_STEPS } from "../../../../web/relay/protocol/supervision";
import { MAX_CHAT_CHARS, MAX_CHAT_TASKS } from "../../../../web/relay/protocol/tasks";
import { loadStored, type Stored } from "../../platform/stored";
import { notifyUi } from "../../platform/ui-revision";
import type { RunView } from "./run";

/** Where a run left off. */
export interface RunTabs {
  /** The tab that it was working in. */
  tabId?: number;
  /** The tabs that the user had in front when it began and when it ended. */
  frontTabIds?: number[];
}

/** An ended run with only the last of its `stepCount` steps. */
export interface ChatRun extends RunView, RunTabs {
  stepCount: number;
}

export interface ChatState {
  /** When the user last asked for a new chat, or 0. */
  startedAt: number;
  /** Oldest first. */
  runs: ChatRun[];
  /** How many older runs have dropped out. */
  dropped: number;
}

export const EMPTY_CHAT: ChatState = { startedAt: 0, runs: [], dropped: 0 };

const charsOf = (runs: RunView[]): number =>
  runs
    .flatMap(({ task, result, messages = [] }) => [task, result, ...messages.map(({ text }) => text)])
    .join("").length;

/** Adds a run, and drops the oldest ones until the chat is within its bounds. The newest always stays. */
export function withRun(chat: ChatState, view: RunView, tabs: RunTabs = {}): ChatState {
  const run = { ...view, ...tabs, steps: view.steps.slice(-MAX_STEPS), stepCount: view.steps.length };
  const all = [...chat.runs.filter(({ id }) => id !== view.id), run];
  const runs = all.slice(-MAX_CHAT_TASKS);
  while (runs.length > 1 && charsOf(runs) > MAX_CHAT_CHARS) runs.shift();
  return { ...chat, runs, dropped: chat.dropped + all.length - runs.length };
}

export class Chat {
  static async load(): Promise<Chat> {
    return new Chat(await loadStored("session", "chat", (saved) => (saved as ChatState) ?? EMPTY_CHAT));
  }

  private constructor(readonly state: Stored<ChatState>) {}

  add(view: RunView, tabs: RunTabs): Promise<void> {
    return this.#save(withRun(this.state.peek(), view, tabs));
  }

  clear(): Promise<void> {
    return this.#save({ ...EMPTY_CHAT, startedAt: Date.now() });
  }

  /** Removes a run. It counts as dropped unless the user deleted it. */
  remove(id: string, isDeleted: boolean): Promise<void> {
    const chat = this.state.peek();
    const runs = chat.runs.filter((run) => run.id !== id);
    const dropped = chat.dropped + (isDeleted ? 0 : chat.runs.length - runs.length);
    return this.#save({ ...chat, runs, dropped: isDeleted && runs.length === 0 ? 0 : dropped });
  }

  #save(chat: ChatState): Promise<void> {
    const saving = this.state.save(chat);
    notifyUi();
    return saving;
  }
}
