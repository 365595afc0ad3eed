// Serves those who open help links: admits one device to each link, decides whose tab is shown, tells each
// how things stand, and passes on only the commands that a link allows.
import { batch, computed, effect, type ReadonlySignal, signal, untracked } from "@preact/signals-core";
import type { Control, Refusal } from "../../../web/relay/protocol/control";
import { Kind } from "../../../web/relay/protocol/frame";
import type { HelpState, HelpStatus } from "../../../web/relay/protocol/help";
import type { Watcher } from "../../../web/relay/protocol/messages";
import type { Approvals, PendingQuestion } from "../dispatch/approvals";
import type { GrantSites } from "../dispatch/grant-sites";
import { SitePolicy } from "../dispatch/site-policy";
import { whileSet } from "../platform/scoped";
import type { Connection, LinkHolder } from "../sharing/connection";
import type { Preferences } from "../sharing/preferences";
import type { RemoteControl } from "../sharing/remote-control";
import type { Tabs } from "../sharing/tabs";
import type { HelpLink, HelpLinks } from "./help-links";
import type { Supervisor } from "./supervisor";
import { questionForViewers } from "./viewer-privacy";

/** A holder keeps its tab on show for this long after its last input, whoever else arrives. */
const ACTIVE_MS = 30_000;

/** The commands that a hand-over's holder may give in its tab, and whether each shows that a person is there. */
const TAB_COMMANDS: Partial<Record<Control["type"], boolean>> = {
  "phone-layout": false,
  pointer: true,
  key: true,
  text: true,
  compose: true,
  choose: true,
  paste: true,
  "set-value": true,
  "file-part": true,
  "file-done": true,
  leave: false,
  answer: true,
  history: true,
};

/** A socket that has said which device it is. */
interface Visitor {
  peer: number;
  grantId: string | null;
  device: string;
}

/** The visitor that a link admits. */
interface Holder extends Visitor {
  link: HelpLink;
  request: PendingQuestion;
}

interface Dependencies {
  approvals: Approvals;
  connection: Connection;
  grantSites: GrantSites;
  helpLinks: HelpLinks;
  preferences: Preferences;
  remote: RemoteControl;
  shownHolder: ReadonlySignal<LinkHolder | undefined>;
  supervisor: Pick<Supervisor, "showQuestion">;
  tabs: Tabs;
}

export class HelpVisitors {
  /** In order of arrival. */
  readonly #visitors = signal<Visitor[]>([]);
  /** One for each open link that is visited: the newest socket of its device, or else of the first to come. */
  readonly #holders = computed((): Holder[] =>
    this.deps.helpLinks.list.value.flatMap((link) => {
      const request = this.deps.approvals.pending.value.find(({ id }) => id === link.requestId);
      const visitors = this.#visitors.value.filter(({ grantId }) => grantId === link.grantId);
      const visitor = visitors.findLast(({ device }) => device === (link.device ?? visitors[0]?.device));
      return visitor && request ? { ...visitor, link, request } : [];
    }),
  );
  /** The link that last got its turn to be shown. */
  readonly #preferredGrant = signal<string | null>(null);
  /** The holder whose turn it is. A browser shares one tab at a time. */
  readonly #current = computed(() => {
    const holders = this.#holders.value.filter((one) => one.link.tabIds.length > 0 && this.#question(one));
    return holders.find(({ grantId }) => grantId === this.#preferredGrant.value) ?? holders[0];
  });
  #lastInput = { grantId: null as string | null, at: 0 };
  /** How the sockets that ended their own request did so. */
  readonly #outcomes = signal<Record<number, HelpState>>({});

  constructor(private readonly deps: Dependencies) {
    const { connection, remote, shownHolder } = deps;
    connection.onHelpControl = (sender, command) => this.#run(sender, command);
    effect(() => {
      const peers = connection.watchers.value.map(({ peer }) => peer);
      const outcomes = Object.entries(this.#outcomes.peek()).filter(([peer]) => peers.includes(Number(peer)));
      this.#visitors.value = this.#visitors.peek().filter(({ peer }) => peers.includes(peer));
      this.#outcomes.value = Object.fromEntries(outcomes);
    });
    this.#showCurrentTab();
    // Ending control also drops the input that is still queued.
    effect(() => {
      const controller = remote.controller.value;
      if (controller?.scope !== "help" || controller.peer === shownHolder.value?.peer) return;
      const holder = this.#holders.peek().find(({ grantId }) => grantId === controller.grantId);
      // Its device has come back on a new socket before the old one was missed.
      if (holder && holder.peer !== controller.peer) remote.drop();
      else remote.release();
    });
    // Kept control holds agents back, so it is not kept for a preview or for a request that has ended.
    effect(() => {
      const { scope, grantId } = remote.dropped.value ?? {};
      const link = deps.helpLinks.list.value.find((one) => one.grantId === grantId);
      if (scope === "help" && link?.device === undefined) remote.release();
    });
    this.#sendStatuses();
  }

  /** Shares the current holder's tab, and lets it see what the agent that asks may. */
  #showCurrentTab(): void {
    const { connection, grantSites, remote, supervisor, tabs } = this.deps;
    // Each is computed apart, since any change of the holder restarts the capture.
    const peer = computed(() => this.#current.value?.peer);
    const tabId = computed(() => this.#current.value?.link.tabIds.at(-1));
    const caller = computed(() => this.#current.value?.request.caller);
    const sites = computed(() => grantSites.get(caller.value?.grantId ?? "") ?? caller.value?.sites);
    effect(() => {
      const policy =
        caller.value && new SitePolicy({ ...caller.value, sites: sites.value }, tabs.rules.value);
      const allows = (url: string) => Boolean(policy?.allows(url)) && !url.startsWith("file:");
      connection.linkHolder.value =
        peer.value === undefined || tabId.value === undefined
          ? undefined
          : { peer: peer.value, tabId: tabId.value, allows };
    });
    effect(() => tabs.setHelpTab(remote.controller.value?.scope === "control" ? undefined : tabId.value));
    const requestId = computed(() => this.#current.value?.request.id);
    whileSet(requestId, (id) => supervisor.showQuestion(id));
  }

  /** The request as its holder sees it. Undefined while the owner lets nobody elsewhere answer it. */
  #question({ request }: Holder): HelpStatus["request"] {
    const { preferences, tabs } = this.deps;
    if (preferences.paused.value || preferences.controlBlocked.value) return undefined;
    return questionForViewers(request, tabs.rules.value);
  }

  #statusOf({ peer, grantId }: Watcher): Omit<HelpStatus, "type"> {
    const link = this.deps.helpLinks.list.value.find((one) => one.grantId === grantId);
    const visitor = this.#visitors.value.find((one) => one.peer === peer);
    const holder = this.#holders.value.find((one) => one.peer === peer);
    if (!link || this.#outcomes.value[peer]) return { state: this.#outcomes.value[peer] ?? "ended" };
    if (!visitor) return { state: "identify" };
    if (!holder) return { state: mayUse(link, visitor) ? "open-elsewhere" : "claimed" };
    const request = this.#question(holder);
    return request ? { state: this.#pageState(holder), request } : { state: "stopped" };
  }

  #pageState({ peer, link }: Holder): HelpState {
    const { preferences, shownHolder, tabs } = this.deps;
    const tabId = link.tabIds.at(-1);
    if (tabId === undefined) return "no-tab";
    if (shownHolder.value?.peer === peer) return "shown";
    if (preferences.locked.value && preferences.lockedTab.value !== tabId) return "locked";
    if (this.#current.value?.peer !== peer) return "busy";
    const target = tabs.target.value;
    if (target?.tabId === tabId) return target.kind === "restricted" ? "blank" : "off-site";
    return this.#isHeldByPairedDevice() ? "busy" : "blank";
  }

  /** Whether a paired device has control, or has it kept for it after a dropped connection. */
  #isHeldByPairedDevice(): boolean {
    const { controller, dropped } = this.deps.remote;
    return (controller.value ?? dropped.value)?.scope === "control";
  }

  #sendStatuses(): void {
    const { connection } = this.deps;
    let sent = new Map<number, string>();
    effect(() => {
      const watchers = connection.watchers.value.filter(({ scope }) => scope === "help");
      const statuses = new Map(watchers.map((one) => [one.peer, JSON.stringify(this.#statusOf(one))]));
      for (const [peer, json] of statuses) {
        const body = { type: "help", ...JSON.parse(json) };
        if (sent.get(peer) !== json)
          untracked(() => connection.publisher.value?.link.send(Kind.Reply, body, peer));
      }
      sent = statuses;
    });
  }

  async #run(sender: Watcher, command: Control): Promise<Refusal | undefined> {
    const { connection, shownHolder } = this.deps;
    if (command.type === "help-hello") return this.#arrive(sender, command.device);
    // A link's page takes control whenever its tab is shown.
    if (command.type === "resume") return undefined;
    const holder = this.#holders.value.find(({ peer }) => peer === sender.peer);
    const isShown = shownHolder.value?.peer === sender.peer;
    if (command.type === "take" && !isShown) return this.#askForTurn(sender);
    if (!holder) return "not-asked";
    if (!this.#question(holder)) return "barred";
    if (command.type === "decide") return this.#decide(holder, command.id, command.answer);
    if (holder.request.kind !== "turn") return "help-only";
    if (command.type === "take") return connection.onControl(sender, command);
    const isByPerson = TAB_COMMANDS[command.type];
    if (isByPerson === undefined) return "help-only";
    if (isByPerson && !(command.type === "pointer" && command.action === "move")) this.#noteInput(holder);
    if (command.type === "history" && command.direction === "back") return this.#goBack(holder);
    // Input that was on its way when the page went out of view is dropped.
    return isShown ? connection.onControl(sender, command) : undefined;
  }

  #arrive({ peer, grantId }: Watcher, device: string): undefined {
    if (this.#visitors.value.some((one) => one.peer === peer)) return;
    batch(() => {
      this.#visitors.value = [...this.#visitors.value, { peer, grantId, device }];
      if (this.#holders.value.some((one) => one.peer === peer)) this.#takeTurn(grantId);
    });
  }

  /** Moves a link to the socket that asks, unless another device has claimed it, and tries to show its tab. */
  #askForTurn({ peer, grantId }: Watcher): Refusal | undefined {
    const { helpLinks, remote } = this.deps;
    const link = helpLinks.list.value.find((one) => one.grantId === grantId);
    const visitor = this.#visitors.value.find((one) => one.peer === peer);
    if (!link || !visitor || !mayUse(link, visitor)) return "not-asked";
    return batch(() => {
      if (!this.#holders.value.some((one) => one.peer === peer)) {
        helpLinks.claim(link.grantId, visitor.device);
        this.#visitors.value = [...this.#visitors.value.filter((one) => one !== visitor), visitor];
      }
      if (this.#isHeldByPairedDevice()) {
        if (remote.controller.value && !remote.isControllerIdle) return "busy";
        remote.release();
      }
      return this.#takeTurn(grantId) ? undefined : "busy";
    });
  }

  /** Makes it a link's turn, unless the holder of another is at work. */
  #takeTurn(grantId: string | null): boolean {
    const { grantId: lastId, at } = this.#lastInput;
    const isOtherActive =
      lastId !== grantId &&
      Date.now() - at < ACTIVE_MS &&
      this.#holders.value.some((one) => one.grantId === lastId);
    this.#preferredGrant.value = isOtherActive ? lastId : grantId;
    return !isOtherActive;
  }

  #noteInput({ link, grantId, device, peer }: Holder): void {
    if (link.device === undefined) this.deps.helpLinks.claim(link.grantId, device);
    if (this.#current.value?.peer === peer) this.#lastInput = { grantId, at: Date.now() };
  }

  /** Goes back, also from a page that the holder may not see. A pop-up with no page before is closed. */
  async #goBack({ peer, link: { tabIds } }: Holder): Promise<Refusal | undefined> {
    const { remote, tabs } = this.deps;
    const [tabId, controller] = [tabIds.at(-1), remote.controller.value];
    if (tabId === undefined || tabs.target.value?.tabId !== tabId) return "no-tab";
    if (this.#current.value?.peer !== peer || (controller && controller.peer !== peer)) return "busy";
    try {
      await chrome.tabs.goBack(tabId);
    } catch {
      if (tabIds.length === 1) return "navigate-failed";
      await chrome.tabs.remove(tabId).catch(console.warn);
    }
    return undefined;
  }

  async #decide(
    { peer, request }: Holder,
    id: string,
    answer: boolean | string,
  ): Promise<Refusal | undefined> {
    if (id !== request.id) return "not-asked";
    if (answer !== false && (typeof answer === "string") !== (request.kind === "question")) return "invalid";
    const outcome = typeof answer === "string" ? "answered" : answer ? "done" : "skipped";
    await batch(() => {
      this.#outcomes.value = { ...this.#outcomes.value, [peer]: outcome };
      return this.deps.approvals.answer(id, answer);
    });
    return undefined;
  }
}

const mayUse = (link: HelpLink, { device }: Visitor): boolean => (link.device ?? device) === device;
