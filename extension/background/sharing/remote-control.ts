// Decides which viewer controls this browser, and passes on the commands that their sender may give.
import { computed, effect, type ReadonlySignal, signal } from "@preact/signals-core";
import type { Control, SupervisionCommand, TaskCommand } from "../../../web/relay/protocol/control";
import { Kind } from "../../../web/relay/protocol/frame";
import type { Watcher } from "../../../web/relay/protocol/messages";
import type { PushCommand } from "../../../web/relay/protocol/push";
import { waitUntil, whileSet } from "../platform/scoped";
import type { Connection } from "./connection";
import { ControlledTab } from "./controlled-tab";
import type { Outcome } from "./input-injector";
import type { Preferences } from "./preferences";
import { RemoteNavigation } from "./remote-navigation";
import type { TabCapture } from "./tab-capture";
import type { Tabs } from "./tabs";

/** How long a controller must be idle before another can take over, so a forgotten device blocks nobody. */
const IDLE_MS = 60_000;
const CAPTURE_WAIT_MS = 3000;

export class RemoteControl {
  readonly #controller = signal<Watcher | undefined>();
  /** The viewer in control, until it leaves, or the owner stops sharing or ends control. */
  readonly controller: ReadonlySignal<Watcher | undefined> = this.#controller;
  /** Its current name, which the owner may change while it has control. */
  readonly controllerName: ReadonlySignal<string | null>;
  onSupervise: (sender: Watcher, command: SupervisionCommand) => Promise<Outcome> = async () => "invalid";
  /** Called when the controller gives control back of their own accord, just before it ends. */
  onHandBack: (sender: Watcher) => void = () => undefined;
  onTask: (sender: Watcher, command: TaskCommand) => Promise<Outcome> = async () => "task-failed";
  onPush: (sender: Watcher, command: PushCommand) => Promise<Outcome> = async () => "invalid";
  #controlled: ControlledTab | undefined;
  readonly #navigation: RemoteNavigation;
  #lastActiveAt = 0;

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
      const isPresent = connection.watchers.value.some(({ peer }) => peer === this.#controller.value?.peer);
      if (!isPresent || preferences.paused.value || preferences.controlBlocked.value)
        this.#controller.value = undefined;
    });
    whileSet(this.controller, (_, ended) => ended.addEventListener("abort", () => tabs.pin(undefined)));

    const tabId = computed(
      () => this.controller.value && tabs.target.value?.kind === "shareable" && tabs.target.value.tabId,
    );
    whileSet(tabId, (id, ended) => {
      this.#controlled = new ControlledTab(
        id,
        { preferences, connection, capture, controller: this.controller },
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

  release(): void {
    this.#controller.value = undefined;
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
    if (this.preferences.controlBlocked.value) return "barred";
    if (this.preferences.paused.value) return "no-tab";
    if (isController) this.#lastActiveAt = Date.now();
    if (command.type === "pause-agents" || command.type === "decide" || command.type === "show-question")
      return this.onSupervise(sender, command);
    if (command.type === "start-task" || command.type === "stop-task") return this.onTask(sender, command);
    const isTaken = controller && !isController;
    if (command.type === "take") return isTaken && !this.isControllerIdle ? "busy" : this.#take(sender);
    // Stock dashboards navigate without taking control.
    if (command.type === "navigate" || command.type === "history")
      return isTaken ? "busy" : this.#navigation.navigate(command);
    if (!isController) return "inactive";
    if (command.type === "show-tab" || command.type === "pin") return this.#navigation.switchTab(command);
    return this.#controlled ? this.#controlled.perform(command) : "no-tab";
  }

  /** Gives control to `sender`, and waits until the tab can take input. */
  async #take(sender: Watcher): Promise<Outcome> {
    this.#lastActiveAt = Date.now();
    // Whoever takes over from an agent stays in its tab.
    const agentTab = this.tabs.agentTab.value;
    if (agentTab !== undefined && sender.scope !== "help") this.tabs.pin(agentTab);
    if (this.controller.value?.peer !== sender.peer) this.#controller.value = sender;
    // A stock viewer sends input as soon as it is answered, and input needs the capture.
    const isSettled = () =>
      this.capture.value || (this.tabs.target.value?.kind ?? "shareable") !== "shareable";
    await waitUntil(isSettled, AbortSignal.timeout(CAPTURE_WAIT_MS));
    // The viewer keeps control even if the debugger is blocked, since another tab may allow it.
    return this.#controlled?.attach();
  }
}
