// Decides which viewer controls this browser, and checks and runs viewers' control commands.
import { computed, effect, type ReadonlySignal, signal } from "@preact/signals-core";
import { Op, TOP_STREAM } from "../../../web/mirror/protocol/ops";
import {
  type Control,
  MAX_LISTED_TABS,
  type SupervisionCommand,
  type TabList,
  type TaskCommand,
} from "../../../web/relay/protocol/control";
import { Kind } from "../../../web/relay/protocol/frame";
import type { Watcher } from "../../../web/relay/protocol/messages";
import { isRedactedUrl } from "../../shared/redact";
import { parseAddress } from "../../shared/sites";
import { isUrlShareable } from "../../shared/tab-policy";
import { Debuggee } from "../platform/debuggee";
import { waitUntil, whileSet } from "../platform/scoped";
import type { Connection } from "./connection";
import { InputInjector, type Outcome } from "./input-injector";
import type { Preferences } from "./preferences";
import type { TabCapture } from "./tab-capture";
import type { Tabs } from "./tabs";

/** How long a controller must be idle before another can take over, so a forgotten device blocks nobody. */
const IDLE_MS = 60_000;
const CAPTURE_WAIT_MS = 3000;
const MAX_LABEL_CHARS = 300;

export class RemoteControl {
  readonly #controller = signal<Watcher | undefined>();
  /** The viewer in control, until it leaves, or the owner stops sharing or ends control. */
  readonly controller: ReadonlySignal<Watcher | undefined> = this.#controller;
  onSupervise: (sender: Watcher, command: SupervisionCommand) => Promise<Outcome> = async () => "invalid";
  onTask: (sender: Watcher, command: TaskCommand) => Promise<Outcome> = async () => "task-failed";
  /** The debugger connection and input injector of the tab under control. */
  #controlled: { tab: Debuggee; input: InputInjector } | undefined;
  #lastActiveAt = 0;

  constructor(
    private readonly preferences: Preferences,
    connection: Connection,
    private readonly tabs: Tabs,
    private readonly capture: ReadonlySignal<TabCapture | undefined>,
  ) {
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
      const tab = new Debuggee(
        id,
        {
          onCancelled: () => void preferences.controlBlocked.save(true),
          onLeaveDialog: (dialog) => capture.value?.feed.send([TOP_STREAM, [Op.Dialog, dialog]]),
        },
        ended,
      );
      void tab.attach();
      const input = new InputInjector(tab, () => (ended.aborted ? undefined : capture.value));
      this.#controlled = { tab, input };
      ended.addEventListener("abort", () => {
        this.#controlled = undefined;
      });
    });
    effect(() => capture.value?.showController(this.controller.value?.name ?? null));

    const tabListJson = computed(() => this.controller.value && JSON.stringify(this.#tabList()));
    effect(() => {
      const { peer, dialect } = this.controller.value ?? {};
      if (tabListJson.value && dialect === "native")
        connection.publisher.peek()?.link.send(Kind.Reply, JSON.parse(tabListJson.value), peer);
    });
  }

  release(): void {
    this.#controller.value = undefined;
  }

  #tabList(): TabList {
    const { shareable, target, pinned } = this.tabs;
    const isLocked = this.preferences.locked.value;
    const tabs = shareable.value.map(({ tabId, title, url }) => ({
      id: tabId as number,
      title: title.slice(0, MAX_LABEL_CHARS),
      url: url.slice(0, MAX_LABEL_CHARS),
      shown: tabId === target.value?.tabId,
    }));
    return {
      type: "tabs",
      tabs: tabs.filter(({ shown }) => shown || !isLocked).slice(0, MAX_LISTED_TABS),
      mode: isLocked ? "locked" : pinned.value === undefined ? "follow" : "pinned",
    };
  }

  async #run(sender: Watcher, command: Control): Promise<Outcome> {
    const controller = this.controller.value;
    const isController = controller?.peer === sender.peer;
    if (command.type === "release") {
      if (isController) this.release();
      return undefined;
    }
    if (this.preferences.controlBlocked.value) return "barred";
    if (this.preferences.paused.value) return "no-tab";
    if (isController) this.#lastActiveAt = Date.now();
    if (command.type === "pause-agents" || command.type === "decide")
      return this.onSupervise(sender, command);
    if (command.type === "start-task" || command.type === "stop-task") return this.onTask(sender, command);
    const isTaken = controller && !isController;
    if (command.type === "take")
      return isTaken && Date.now() - this.#lastActiveAt < IDLE_MS ? "busy" : this.#take(sender);
    // Stock dashboards navigate without taking control.
    if (command.type === "navigate" || command.type === "history")
      return isTaken ? "busy" : this.#navigate(command);
    if (!isController) return "inactive";
    if (command.type === "show-tab" || command.type === "pin") return this.#switchTab(command);
    if (!this.#controlled) return "no-tab";
    if (command.type !== "answer") return this.#controlled.input.perform(command);
    const answer = { accept: command.accept, promptText: command.text };
    return this.#controlled.tab.send("Page.handleJavaScriptDialog", answer).then(
      () => undefined,
      () => "no-dialog",
    );
  }

  /** Gives control to `sender`, and waits until the tab can take input. */
  async #take(sender: Watcher): Promise<Outcome> {
    this.#lastActiveAt = Date.now();
    // Whoever takes over from an agent stays in its tab.
    const agentTab = this.tabs.agentTab.value;
    if (agentTab !== undefined) this.tabs.pin(agentTab);
    if (this.controller.value?.peer !== sender.peer) this.#controller.value = sender;
    // A stock viewer sends input as soon as it is answered, and input needs the capture.
    const isSettled = () =>
      this.capture.value || (this.tabs.target.value?.kind ?? "shareable") !== "shareable";
    await waitUntil(isSettled, AbortSignal.timeout(CAPTURE_WAIT_MS));
    // The viewer keeps control even if the debugger is blocked, since another tab may allow it.
    return (await this.#controlled?.tab.attach()) === false ? "debugger-blocked" : undefined;
  }

  async #navigate(command: Extract<Control, { type: "navigate" | "history" }>): Promise<Outcome> {
    const { kind, tabId = null, url: shownUrl } = this.tabs.target.value ?? {};
    if (kind === "private") return "private";
    if (tabId === null) return "no-tab";
    let navigation: Promise<unknown>;
    if (command.type === "history") {
      const step = ({ back: "goBack", forward: "goForward", reload: "reload" } as const)[command.direction];
      navigation = step === "reload" ? chrome.tabs.reload(tabId) : chrome.tabs[step](tabId);
    } else if (isRedactedUrl(command.url)) {
      // Enter in an address bar that was not edited reloads, as in a browser.
      if (command.url !== shownUrl) return "redacted-url";
      navigation = chrome.tabs.reload(tabId);
    } else {
      const url = parseAddress(command.url);
      if (!url) return "invalid-url";
      if (!/^https?:$/.test(url.protocol)) return "unsafe-scheme";
      if (!isUrlShareable(url.href, this.tabs.rules.value)) return "private";
      navigation = chrome.tabs.update(tabId, { url: url.href });
    }
    return navigation.then(
      () => undefined,
      () => "navigate-failed",
    );
  }

  async #switchTab(command: Extract<Control, { type: "show-tab" | "pin" }>): Promise<Outcome> {
    const tabs = this.tabs;
    if (this.preferences.locked.value) return "locked";
    const requestedId = command.type === "show-tab" ? command.tabId : tabs.target.value?.tabId;
    const tabId = tabs.shareable.value.find((tab) => tab.tabId === requestedId)?.tabId ?? undefined;
    if (command.type === "pin" && !command.pinned) tabs.pin(undefined);
    else if (tabId === undefined) return "no-tab";
    else if (command.type === "pin" || tabs.pinned.value !== undefined) tabs.pin(tabId);
    else {
      const tab = await chrome.tabs.update(tabId, { active: true }).catch(() => undefined);
      if (tab) await chrome.windows.update(tab.windowId, { focused: true });
    }
    return undefined;
  }
}
