// Receives viewers' remote-control commands in either dialect, checks the sender's scope, and answers.

import { fromStockCommand } from "../compat/control";
import { plainFrame } from "../compat/envelope";
import { controlFrames, navigateResult, statusFrame } from "../compat/status";
import { refusedTaskFrame, type StockReport } from "../compat/tasks";
import type { FrameSender } from "../link";
import { Control, type Refusal } from "../protocol/control";
import { Kind } from "../protocol/frame";
import type { Message, SourceState, Watcher } from "../protocol/messages";

/** Carries out a command. Resolves to the reason if it is refused. */
export type ControlHandler = (sender: Watcher, command: Control) => Promise<Refusal | undefined>;

/** Gives the task and metrics that go to stock viewers with each status. */
export type StockReporter = () => Promise<StockReport | undefined>;

export class CommandReceiver {
  #state: SourceState | undefined;
  #isHeldByStock = false;

  constructor(
    private readonly link: FrameSender,
    private readonly handler: ControlHandler | undefined,
    private readonly getReport: StockReporter | undefined,
  ) {}

  /**
   * Remembers the source's state, and tells stock viewers when one of them loses control. Other changes of
   * control are not announced, since a stock frame reaches every stock viewer.
   */
  setState(state: SourceState, watchers: Watcher[]): void {
    const holder = watchers.find(({ peer }) => peer === state.control?.holder?.peer);
    const wasHeld = this.#isHeldByStock;
    [this.#state, this.#isHeldByStock] = [state, holder?.dialect === "stock"];
    if (wasHeld && !this.#isHeldByStock) this.#sendFrames(controlFrames("stopped", "user-stop"));
  }

  /** Runs the command in a Control frame, and replies only if it is refused. */
  async receiveNative(sender: Watcher, body: unknown): Promise<void> {
    const command = Control.safeParse(body).data;
    const reason = command ? await this.#run(sender, command) : "invalid";
    if (reason) this.link.send(Kind.Reply, { type: "refused", reason }, sender.peer);
  }

  async sendStockStatus(): Promise<void> {
    const { task, metrics } = (await this.getReport?.()) ?? {};
    if (metrics) this.#sendFrames([plainFrame("ext:metrics", metrics)]);
    if (this.#state) this.#sendFrames([statusFrame(this.#state, this.#isHeldByStock, task)]);
  }

  /** Runs a stock viewer's command, and sends the answer that stock FSB would. */
  async receiveStock(sender: Watcher, message: Message): Promise<void> {
    if (message.type === "dash:request-status") await this.sendStockStatus();
    const commands = fromStockCommand(message);
    if (commands === undefined) return;
    const refusals =
      typeof commands === "string"
        ? [commands]
        : await Promise.all(commands.map((one) => this.#run(sender, one)));
    const reason = refusals.find(Boolean);
    if (message.type.startsWith("dash:navigate")) this.#sendFrames([navigateResult(reason)]);
    else if (/^dash:(task-submit|stop-task)$/.test(message.type)) {
      if (reason) this.#sendFrames([refusedTaskFrame(reason as Refusal)]);
    } else if (typeof commands !== "string" && commands[0]?.type === "take") {
      if (!reason) this.#sendFrames(controlFrames("active", "ready"));
      else if (!this.#isHeldByStock) this.#sendFrames(controlFrames("denied", reason));
    } else if (reason) {
      const stockReason = reason === "inactive" ? "control-inactive" : reason;
      this.#sendFrames(controlFrames(this.#isHeldByStock ? "active" : "locked", stockReason));
    }
  }

  /** Passes a command to the handler. This is the source's one check of the sender's scope. */
  async #run(sender: Watcher, command: Control): Promise<Refusal | undefined> {
    if (sender.scope !== "control" && sender.scope !== "help") return "barred";
    return this.handler ? this.handler(sender, command) : "no-tab";
  }

  #sendFrames(frames: string[]): void {
    for (const frame of frames) this.link.sendText(frame);
  }
}
