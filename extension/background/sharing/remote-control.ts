// Decides which viewer controls this browser, and passes on the commands that their sender may give.
import { batch, computed, effect, type ReadonlySignal, signal } from "@preact/signals-core";
import type {
  Control,
  PhoneLayoutCommand,
  SupervisionCommand,
  TaskCommand,
} from "../../../web/relay/protocol/control";
import { Kind } from "../../../web/relay/protocol/frame";
import type { Watcher } from "../../../web/relay/protocol/messages";
import type { PushCommand } from "../../../web/relay/protocol/push";
import { waitUntil, whileSet } from "../platform/scoped";
import type { Connection } from "./connection";
import { ControlledTab } from "./controlled-tab";
import { offerFileChoosers } from "./file-offers";
import type { Outcome } from "./input-injector";
import type { Preferences } from "./preferences";
import type { RemoteFiles } from "./remote-files";
import { RemoteNavigation } from "./remote-navigation";
import { CAPTURE_WAIT_MS, type TabCapture } from "./tab-capture";
import type { Tabs } from "./tabs";

/** How long a controller must be idle before another can take over, so a forgotten device blocks nobody. */
const IDLE_MS = 60_000;
/** How long control is kept for a device whose connection dropped, as when its user fetches a code. */
const RESUME_MS = 120_000;

const isSameDevice = (a: Watcher, b: Watcher): boolean => a.grantId !== null && a.grantId === b.grantId;

export class RemoteControl {
  readonly #controller = signal<Watcher | undefined>();
  /** The viewer in control, until it leaves, or the owner stops sharing or ends control. */
  readonly controller: ReadonlySignal<Watcher | undefined> = this.#controller;
  /** Its current name, which the owner may change while it has control. */
  readonly controllerName: ReadonlySignal<string | null>;
  readonly #dropped = signal<Watcher | undefined>();
  /** The controller whose connection dropped. It gets control back if it returns before another takes it. */
  readonly dropped: ReadonlySignal<Watcher | undefined> = this.#dropped;
  onSupervise: (sender: Watcher, command: SupervisionCommand) => Promise<Outcome> = async () => "invalid";
  /** Called when the controller gives control back of their own accord, just before it ends. */
  onHandBack: (sender: Watcher) => void = () => undefined;
  onTask: (sender: Watcher, command: TaskCommand) => Promise<Outcome> = async () => "task-failed";
  onPush: (sender: Watcher, command: PushCommand) => Promise<Outcome> = async () => "invalid";
  onPhoneLayout: (command: PhoneLayoutCommand) => Promise<Outcome> = async () => "phone-layout-failed";
  #controlled: ControlledTab | undefined;
  readonly #navigation: RemoteNavigation;
  readonly #files: ReadonlySignal<RemoteFiles | undefined>;
  #lastActiveAt = 0;
  /** The controller, once it has said that it is closing. */
  #leaving: Watcher | undefined;

  constructor(
    private readonly preferences: Preferences,
    connection: Connection,
    private readonly tabs: Tabs,
    private readonly capture: ReadonlySignal<TabCapture | undefined>,
  ) {
    this.#navigation = new RemoteNavigation(preferences, tabs);
    this.controllerName = computed(() =>
      this.controller.value ? connection.nameOf(this.controller.value) : null,
    );
    connection.onControl = (sender, command) => this.#run(sender, command);
    effect(() => {
      const controller = this.controller.value;
      if (preferences.paused.value || preferences.controlBlocked.value) this.release();
      else if (controller && !connection.watchers.value.some(({ peer }) => peer === controller.peer)) {
        const mayReturn = controller.dialect === "native" && controller !== this.#leaving;
        if (mayReturn) this.drop();
        else this.release();
      }
    });
    whileSet(this.dropped, (_, ended) => {
      const timer = setTimeout(() => this.release(), RESUME_MS);
      ended.addEventListener("abort", () => clearTimeout(timer));
    });
    const isHeld = computed(() => Boolean(this.controller.value ?? this.dropped.value));
    whileSet(isHeld, (_, ended) => ended.addEventListener("abort", () => tabs.pin(undefined)));

    const tabId = computed(() => {
      const target = this.controller.value && tabs.target.value;
      return target && target.kind === "shareable" && target.tabId;
    });
    this.#files = offerFileChoosers({
      connection,
      controller: this.controller,
      dropped: this.dropped,
      tabId,
    });
    const interceptChoosers = () => this.#files.value?.intercept();
    whileSet(tabId, (id, ended) => {
      this.#controlled = new ControlledTab(
        id,
        { preferences, connection, capture, controller: this.controller, interceptChoosers },
        ended,
      );
      ended.addEventListener("abort", () => {
        this.#controlled = undefined;
      });
    });
    effect(() => capture.value?.showController(this.controllerName.value));

    const tabListJson = computed(() => this.controller.value && JSON.stringify(this.#navigation.tabList()));
    effect(() => {
      const { peer, dialect, scope } = this.controller.value ?? {};
      if (tabListJson.value && dialect === "native" && scope === "control")
        connection.publisher.peek()?.link.send(Kind.Reply, JSON.parse(tabListJson.value), peer);
    });
  }

  /** Whether the controller has been idle for so long that another may take over. */
  get isControllerIdle(): boolean {
    return Date.now() - this.#lastActiveAt >= IDLE_MS;
  }

  /** Whether control is being kept for a device that dropped. An effect that reads it follows it. */
  get isReserved(): boolean {
    return this.dropped.value !== undefined;
  }

  release(): void {
    this.#setHolder(undefined);
  }

  /** Ends control as a dropped connection does, which keeps it for that device. */
  drop(): void {
    this.#setHolder(undefined, this.controller.peek());
  }

  #setHolder(controller: Watcher | undefined, dropped?: Watcher): void {
    batch(() => {
      this.#controller.value = controller;
      this.#dropped.value = dropped;
    });
  }

  async #run(sender: Watcher, command: Control): Promise<Outcome> {
    const controller = this.controller.value;
    const isController = controller?.peer === sender.peer;
    if (command.type === "help-hello") return "invalid";
    if (command.type === "release") {
      if (isController) this.onHandBack(sender);
      if (isController) this.release();
      return undefined;
    }
    if (command.type === "push-subscribe" || command.type === "push-test")
      return this.onPush(sender, command);
    if (command.type === "leave") {
      if (isController) this.#leaving = controller;
      return undefined;
    }
    if (command.type === "resume") {
      // The relay may not have noticed the drop yet. Only the last holder resumes, so two tabs cannot fight.
      const holder = controller ?? this.dropped.value;
      if (holder?.peer === command.peer && isSameDevice(holder, sender)) await this.#take(sender);
      return undefined;
    }
    if (this.preferences.controlBlocked.value) return "barred";
    if (this.preferences.paused.value) return "no-tab";
    if (isController) this.#lastActiveAt = Date.now();
    if (command.type === "pause-agents" || command.type === "decide" || command.type === "show-question")
      return this.onSupervise(sender, command);
    if (command.type === "start-task" || command.type === "stop-task") return this.onTask(sender, command);
    if (command.type === "chat-message" || command.type === "new-chat") return this.onTask(sender, command);
    const isTaken = controller && !isController;
    if (command.type === "take")
      return isTaken && !isSameDevice(controller, sender) && !this.isControllerIdle
        ? "busy"
        : this.#take(sender);
    // Stock dashboards navigate without taking control.
    if (command.type === "navigate" || command.type === "history")
      return isTaken ? "busy" : this.#navigation.navigate(command, isController);
    if (!isController) return "inactive";
    if (command.type === "phone-layout") return this.onPhoneLayout(command);
    if (command.type === "show-tab" || command.type === "pin") return this.#navigation.switchTab(command);
    if (command.type === "new-tab") return this.#navigation.openTab(command.url);
    if (command.type === "file-part" || command.type === "file-done")
      return this.#files.value ? this.#files.value.perform(command) : "no-chooser";
    return this.#controlled ? this.#controlled.perform(command) : "no-tab";
  }

  /** Gives control to `sender`, and waits until the tab can take input. */
  async #take(sender: Watcher): Promise<Outcome> {
    this.#lastActiveAt = Date.now();
    // Whoever takes over from an agent stays in its tab.
    const agentTab = this.tabs.agentTab.value;
    if (agentTab !== undefined && sender.scope !== "help") this.tabs.pin(agentTab);
    if (this.controller.value?.peer !== sender.peer) this.#setHolder(sender);
    // A stock viewer sends input as soon as it is answered, and input needs the capture.
    const isSettled = () =>
      this.capture.value || (this.tabs.target.value?.kind ?? "shareable") !== "shareable";
    await waitUntil(isSettled, AbortSignal.timeout(CAPTURE_WAIT_MS));
    // The viewer keeps control even if the debugger is blocked, since another tab may allow it.
    return this.#controlled?.attach();
  }
}
