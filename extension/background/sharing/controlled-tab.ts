// The tab that is under remote control: holds its debugger connection, and runs the commands that act in it.
import { computed, type ReadonlySignal } from "@preact/signals-core";
import { Op, TOP_STREAM } from "../../../web/mirror/protocol/ops";
import type { Control, InputCommand, Reply } from "../../../web/relay/protocol/control";
import { Kind } from "../../../web/relay/protocol/frame";
import type { Watcher } from "../../../web/relay/protocol/messages";
import { waitUntil, whileSet } from "../platform/scoped";
import type { Connection } from "./connection";
import { ControlDebuggee } from "./control-debuggee";
import { reportFocusedField } from "./field-reporter";
import { InputInjector, type Outcome } from "./input-injector";
import type { Preferences } from "./preferences";
import { CAPTURE_WAIT_MS, type TabCapture } from "./tab-capture";

type TabCommand = InputCommand | Extract<Control, { type: "answer" }>;

interface Dependencies {
  preferences: Preferences;
  connection: Connection;
  capture: ReadonlySignal<TabCapture | undefined>;
  controller: ReadonlySignal<Watcher | undefined>;
  /** Called before input that may open a file chooser. */
  interceptChoosers(): Promise<void> | undefined;
}

/** Sends a reply to one viewer, unless it is a stock one, which would not understand it. */
export function replyTo(connection: Connection, viewer: Watcher | undefined, reply: Reply): void {
  if (viewer?.dialect === "native") connection.publisher.peek()?.link.send(Kind.Reply, reply, viewer.peer);
}

export class ControlledTab {
  readonly debuggee: ControlDebuggee;
  readonly #input: InputInjector;
  #checkField = (): void => undefined;

  /** Attaches the debugger to the tab, and holds it until `ended` aborts. */
  constructor(tabId: number, deps: Dependencies, ended: AbortSignal) {
    const { preferences, connection, capture, controller, interceptChoosers } = deps;
    this.debuggee = new ControlDebuggee(
      tabId,
      {
        onCancelled: () => void preferences.controlBlocked.save(true),
        onLeaveDialog: (dialog) => capture.value?.feed.send([TOP_STREAM, [Op.Dialog, dialog]]),
      },
      ended,
    );
    void this.debuggee.attach();
    let documentId: string | undefined;
    this.#input = new InputInjector(this.debuggee, {
      capture: () => (ended.aborted ? undefined : capture.value),
      async restartedCapture() {
        const previous = documentId;
        const limit = AbortSignal.any([ended, AbortSignal.timeout(CAPTURE_WAIT_MS)]);
        const next = await waitUntil(() => capture.value, limit);
        return ended.aborted || (previous && previous !== next?.documentId) ? undefined : next;
      },
      interceptChoosers,
      hidesAnything() {
        const { neverShare, blockSelectors } = preferences.settings.value;
        return neverShare.length + blockSelectors.length > 0;
      },
    });
    const reporting = computed(() => capture.value && { page: capture.value, viewer: controller.value });
    const stopReporting = whileSet(reporting, ({ page, viewer }, changed) => {
      documentId = page.documentId;
      this.#checkField = reportFocusedField(
        page,
        (field) => replyTo(connection, viewer, { type: "field", field }),
        changed,
      );
    });
    ended.addEventListener("abort", stopReporting);
  }

  /** Waits until the tab can take input, or says why it cannot. */
  attach(): Promise<Outcome> {
    return this.#input.attach();
  }

  async perform(command: TabCommand): Promise<Outcome> {
    if (command.type === "answer") {
      const answer = { accept: command.accept, promptText: command.text };
      return this.debuggee.send("Page.handleJavaScriptDialog", answer).then(
        () => undefined,
        () => "no-dialog",
      );
    }
    const outcome = await this.#input.perform(command);
    if (command.type !== "pointer" || command.action === "up") this.#checkField();
    return outcome;
  }
}
