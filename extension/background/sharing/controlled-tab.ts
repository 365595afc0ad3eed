// The tab that is under remote control: holds its debugger connection, and runs the commands that act in it.
import type { ReadonlySignal } from "@preact/signals-core";
import { Op, TOP_STREAM } from "../../../web/mirror/protocol/ops";
import type { Control, InputCommand } from "../../../web/relay/protocol/control";
import type { Watcher } from "../../../web/relay/protocol/messages";
import { Debuggee } from "../platform/debuggee";
import type { Connection } from "./connection";
import { InputInjector, type Outcome } from "./input-injector";
import type { Preferences } from "./preferences";
import type { TabCapture } from "./tab-capture";

type TabCommand = InputCommand | Extract<Control, { type: "answer" }>;

interface Dependencies {
  preferences: Preferences;
  connection: Connection;
  capture: ReadonlySignal<TabCapture | undefined>;
  controller: ReadonlySignal<Watcher | undefined>;
}

export class ControlledTab {
  readonly debuggee: Debuggee;
  readonly #input: InputInjector;

  /** Attaches the debugger to the tab, and holds it until `ended` aborts. */
  constructor(tabId: number, { preferences, capture }: Dependencies, ended: AbortSignal) {
    this.debuggee = new Debuggee(
      tabId,
      {
        onCancelled: () => void preferences.controlBlocked.save(true),
        onLeaveDialog: (dialog) => capture.value?.feed.send([TOP_STREAM, [Op.Dialog, dialog]]),
      },
      ended,
    );
    void this.debuggee.attach();
    this.#input = new InputInjector(this.debuggee, () => (ended.aborted ? undefined : capture.value));
  }

  /** Waits until the tab can take input, or says why it cannot. */
  async attach(): Promise<Outcome> {
    return (await this.debuggee.attach()) ? undefined : "debugger-blocked";
  }

  perform(command: TabCommand): Promise<Outcome> {
    if (command.type !== "answer") return this.#input.perform(command);
    const answer = { accept: command.accept, promptText: command.text };
    return this.debuggee.send("Page.handleJavaScriptDialog", answer).then(
      () => undefined,
      () => "no-dialog",
    );
  }
}
