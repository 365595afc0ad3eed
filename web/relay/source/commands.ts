// The source's side of remote control, in every dialect. This is its one check of a sender's scope.

import { fromStockCommand } from "../compat/control";
import { plainFrame } from "../compat/envelope";
import { controlFrames, navigateResult, statusFrame } from "../compat/status";
import { refusedTaskFrame, type StockReport } from "../compat/tasks";
import type { RelayLink } from "../link";
import { Control, type Refusal } from "../protocol/control";
import { Kind } from "../protocol/frame";
import type { Message, SourceState, Watcher } from "../protocol/messages";

export type ControlHandler = (sender: Watcher, command: Control) => Promise<Refusal | undefined>;

export type StockReporter = () => Promise<StockReport | undefined>;

export class CommandReceiver {
  readonly #link: RelayLink;
  readonly #handler: ControlHandler | undefined;
  readonly #report: StockReporter | undefined;
  #state: SourceState | undefined;
  #isHeldByStock = false;

  constructor(link: RelayLink, handler: ControlHandler | undefined, report: StockReporter | undefined) {
    this.#link = link;
    this.#report = report;
    this.#handler = handler;
  }

  /** Stock frames reach every stock viewer, so control is announced only while one of them has it. */
  noteState(state: SourceState, watchers: Watcher[]): void {
    const holder = watchers.find(({ peer }) => peer === state.control?.holder?.peer);
    const wasHeld = this.#isHeldByStock;
    [this.#state, this.#isHeldByStock] = [state, holder?.dialect === "stock"];
    if (wasHeld && !this.#isHeldByStock) this.#post(controlFrames("stopped", "user-stop"));
  }

  async native(sender: Watcher, body: unknown): Promise<void> {
    const command = Control.safeParse(body).data;
    const reason = command ? await this.#run(sender, command) : "invalid";
    if (reason) this.#link.send(Kind.Reply, { type: "refused", reason }, sender.peer);
  }

  async tellStatus(): Promise<void> {
    const { task, metrics } = (await this.#report?.()) ?? {};
    if (metrics) this.#post([plainFrame("ext:metrics", metrics)]);
    if (this.#state) this.#post([statusFrame(this.#state, this.#isHeldByStock, task)]);
  }

  async stock(sender: Watcher, message: Message): Promise<void> {
    if (message.type === "dash:request-status") await this.tellStatus();
    const commands = fromStockCommand(message);
    if (commands === undefined) return;
    const refusals =
      typeof commands === "string"
        ? [commands]
        : await Promise.all(commands.map((one) => this.#run(sender, one)));
    const reason = refusals.find(Boolean);
    if (message.type.startsWith("dash:navigate")) this.#post([navigateResult(reason)]);
    else if (/^dash:(task-submit|stop-task)$/.test(message.type)) {
      if (reason) this.#post([refusedTaskFrame(reason as Refusal)]);
    } else if (typeof commands !== "string" && commands[0]?.type === "take") {
      if (!reason) this.#post(controlFrames("active", "ready"));
      else if (!this.#isHeldByStock) this.#post(controlFrames("denied", reason));
    } else if (reason) {
      this.#post(
        controlFrames(
          this.#isHeldByStock ? "active" : "locked",
          reason === "inactive" ? "control-inactive" : reason,
        ),
      );
    }
  }

  async #run(sender: Watcher, command: Control): Promise<Refusal | undefined> {
    if (sender.scope !== "control") return "barred";
    return this.#handler ? this.#handler(sender, command) : "no-tab";
  }

  #post(frames: string[]): void {
    for (const frame of frames) this.#link.sendText(frame);
  }
}
