// Pauses and resumes agents, makes viewers follow their tab, and sends their activity to viewers.

import { batch, computed, effect, type ReadonlySignal, signal } from "@preact/signals-core";
import * as z from "zod/mini";
import type { Refusal, SupervisionCommand } from "../../../web/relay/protocol/control";
import { Kind } from "../../../web/relay/protocol/frame";
import type { Watcher } from "../../../web/relay/protocol/messages";
import {
  type Activity,
  MAX_STEPS,
  NO_AGENTS,
  type Pause,
  type Question,
} from "../../../web/relay/protocol/supervision";
import { coalesce } from "../../../web/util/async";
import type { PendingQuestion } from "../dispatch/approvals";
import type { DebuggerSessions } from "../dispatch/debugger-sessions";
import type { DispatchParts } from "../dispatch/dispatcher";
import type { Autopilot } from "../features/autopilot/autopilot";
import { whileSet } from "../platform/scoped";
import { loadStored, type Stored, withDefault } from "../platform/stored";
import type { Connection } from "../sharing/connection";
import type { Preferences } from "../sharing/preferences";
import type { RemoteControl } from "../sharing/remote-control";
import type { Tabs } from "../sharing/tabs";
import { ShownQuestion } from "./shown-question";
import { trackTakeovers } from "./takeovers";
import {
  fittingQuestions,
  isRunHidden,
  questionForDashboards,
  questionsMessage,
  type StepPrivacy,
  shorten,
  stepForViewers,
} from "./viewer-privacy";

/** A device's pause outlasts its socket by this much, which covers a reload or a reconnection. */
const RECONNECT_GRACE_MS = 5000;
/** Changes within this time reach viewers as one message. */
const SEND_DELAY_MS = 50;

export interface SupervisorDependencies extends DispatchParts<"agents" | "approvals" | "queue" | "stepLog"> {
  preferences: Preferences;
  connection: Connection;
  tabs: Tabs;
  remote: RemoteControl;
  sessions: DebuggerSessions;
  autopilot: Autopilot;
}

export class Supervisor {
  readonly #pausedBy = signal<Watcher | undefined>();
  readonly pause: ReadonlySignal<Pause | null> = computed(() => {
    const name = this.#pausedBy.value && this.deps.connection.nameOf(this.#pausedBy.value);
    if (this.ownerPause.value) return { name: "", byOwner: true };
    return name === undefined ? null : { name, byOwner: false };
  });
  /** The name of the agent that is at work. */
  readonly working: ReadonlySignal<string | null> = computed(() => {
    const { agents, autopilot, stepLog } = this.deps;
    const { steps, activeTab } = stepLog;
    const running = steps.value.findLast(({ state }) => state === "running");
    const last =
      activeTab.value === undefined || agents.list.value.length === 0 ? undefined : steps.value.at(-1);
    // Other agents do not say when they have finished, so they count as at work for a while.
    const { entry, endedAt = 0 } = autopilot.current.value ?? {};
    const isOver = entry !== "mcp" && last?.agent === autopilot.caller?.name && (last?.at ?? 0) <= endedAt;
    return (running ?? (isOver ? undefined : last))?.agent ?? null;
  });
  readonly #privacy: ReadonlySignal<StepPrivacy> = computed(() => {
    const { preferences, tabs } = this.deps;
    return {
      rules: tabs.rules.value,
      lock: preferences.locked.value ? preferences.lockedTab.value : undefined,
      isPrivateTab: (tabId) => tabs.describe(tabId)?.kind === "private",
    };
  });
  /** The open questions that viewers with control may see and answer. */
  readonly questions: ReadonlySignal<PendingQuestion[]> = computed(() => {
    const { approvals, autopilot, preferences, tabs } = this.deps;
    if (preferences.paused.value || preferences.controlBlocked.value) return [];
    // A question about a never-shared site need not name it.
    const run = autopilot.isRunning.value && autopilot.current.value;
    const isRunPrivate = run && isRunHidden(run, tabs.rules.value);
    return fittingQuestions(
      approvals.pending.value.filter(
        (one) => !(one.runId && isRunPrivate) && questionForDashboards(one, this.#privacy.value),
      ),
    );
  });
  readonly #sharedTabId = computed(() => this.deps.tabs.target.value?.tabId);
  /** The tabs that the controller has been in since they took control. */
  readonly #controlledTabIds: ReadonlySet<number | undefined>;
  readonly #shown: ShownQuestion;

  /** How many requests a viewer with control would find. */
  readonly waitingCount: ReadonlySignal<number> = computed(() => this.questions.value.length);

  static async start(deps: SupervisorDependencies): Promise<Supervisor> {
    return new Supervisor(deps, await loadStored("local", "agentsPaused", withDefault(z.boolean(), false)));
  }

  private constructor(
    private readonly deps: SupervisorDependencies,
    private readonly ownerPause: Stored<boolean>,
  ) {
    deps.remote.onSupervise = (sender, command) => this.#handleCommand(sender, command);
    deps.remote.onHandBack = () => this.#finishTurns();
    this.#shown = new ShownQuestion(deps.approvals, this.questions, this.#sharedTabId);
    deps.sessions.onCancelled = () => void this.setPaused(true);
    this.#trackPause();
    this.#controlledTabIds = trackTakeovers(deps, this.#sharedTabId);
    this.#followAgent();
    this.#sendActivity();
  }

  /**
   * Pauses or resumes from the popup. Viewers cannot undo this pause. Resuming when the owner had not
   * paused lifts a viewer's pause, and ends their control.
   */
  async setPaused(paused: boolean): Promise<void> {
    await batch(() => {
      if (!paused && !this.ownerPause.value) {
        this.deps.remote.release();
        this.#pausedBy.value = undefined;
      }
      return this.ownerPause.save(paused);
    });
  }

  /** Prefers a question's tab and control to those of other questions. */
  showQuestion(id: string): void {
    this.#shown.chosenId.value = id;
  }

  async #handleCommand(sender: Watcher, command: SupervisionCommand): Promise<Refusal | undefined> {
    const { remote, approvals } = this.deps;
    if (command.type === "decide") {
      const { kind } = this.questions.value.find(({ id }) => id === command.id) ?? {};
      if (!kind) return "not-asked";
      const fits = command.answer === false || (typeof command.answer === "string") === (kind === "question");
      if (!fits) return "invalid";
      // Whoever took control for their turn would otherwise go on holding the agent back.
      if (kind === "turn" && remote.controller.value?.peer === sender.peer) remote.release();
      else if (kind === "turn" && remote.isReserved) {
        remote.release();
        this.#pausedBy.value = undefined;
      }
      await approvals.answer(command.id, command.answer);
      return undefined;
    }
    const holder = remote.controller.value;
    if (holder && holder.peer !== sender.peer) return "busy";
    if (command.type === "show-question") {
      const question = this.questions.value.find(({ id }) => id === command.id);
      if (!question) return "not-asked";
      this.showQuestion(question.id);
      if (holder && question.tabId !== undefined) this.deps.tabs.pin(question.tabId);
      return undefined;
    }
    if (!command.paused && this.ownerPause.value) return "owner-paused";
    if (!command.paused) remote.release();
    this.#pausedBy.value = command.paused ? sender : undefined;
    return undefined;
  }

  /** Handing a tab back is the same as pressing Done on its hand-over. */
  #finishTurns(): void {
    for (const { id, kind, tabId } of this.questions.value)
      if (kind === "turn" && this.#controlledTabIds.has(tabId)) void this.deps.approvals.answer(id, true);
  }

  /** Pauses while a viewer has control, and lifts the pause of a viewer who has left. */
  #trackPause(): void {
    const { preferences, connection, remote, queue } = this.deps;
    whileSet(remote.controller, (holder, ended) => {
      this.#pausedBy.value = holder;
      ended.addEventListener("abort", () => {
        const hasHandedBack = connection.watchers.peek().some(({ peer }) => peer === holder.peer);
        if (hasHandedBack && !remote.isReserved) this.#pausedBy.value = undefined;
      });
    });
    const isAway = computed(() => {
      const pausedBy = this.#pausedBy.value;
      if (remote.isReserved) return false;
      return pausedBy && !connection.watchers.value.some(({ grantId }) => grantId === pausedBy.grantId);
    });
    whileSet(isAway, (_, ended) => {
      const timer = setTimeout(() => {
        this.#pausedBy.value = undefined;
      }, RECONNECT_GRACE_MS);
      ended.addEventListener("abort", () => clearTimeout(timer));
    });
    // A device that can no longer resume must not go on holding agents back.
    effect(() => {
      if (preferences.paused.value || preferences.controlBlocked.value) this.#pausedBy.value = undefined;
    });
    effect(() => {
      queue.paused.value = this.pause.value !== null;
    });
  }

  #followAgent(): void {
    const { tabs, remote, stepLog } = this.deps;
    let tabId: number | undefined;
    effect(() => {
      // Whoever has paused an agent is still looking at its tab, however long that takes.
      tabId = this.#shown.current.value?.tabId ?? stepLog.activeTab.value ?? (this.#pausedBy.value && tabId);
      tabs.setAgentTab(remote.controller.value ? undefined : tabId);
    });
  }

  #forViewers(pending: PendingQuestion): Question | undefined {
    const question = questionForDashboards(pending, this.#privacy.value);
    const isShown = pending === this.#shown.current.value && pending.tabId === this.#sharedTabId.value;
    return question?.page === undefined ? question : { ...question, isShown };
  }

  #sendActivity(): void {
    const { approvals, preferences, connection, tabs, stepLog } = this.deps;
    // What was done while sharing was stopped stays unshared.
    let resumedAt = 0;
    whileSet(preferences.paused, (_, ended) =>
      ended.addEventListener("abort", () => {
        resumedAt = Date.now();
      }),
    );
    const activity = (): Activity => {
      const { questions: _, ...nothing } = NO_AGENTS;
      if (preferences.paused.value || !tabs.target.value) return { type: "activity", ...nothing };
      const openCount = approvals.pending.value.length;
      const steps = stepLog.steps.value.filter(({ at }) => at >= resumedAt).slice(-MAX_STEPS);
      return {
        type: "activity",
        working: this.working.value && shorten(this.working.value),
        pause: this.pause.value,
        waitingFor: openCount === 0 ? null : openCount > this.questions.value.length ? "owner" : "controller",
        steps: steps.map((step) => stepForViewers(step, stepLog.steps.value, this.#privacy.value)),
      };
    };
    const viewers = computed(() => connection.watchers.value.filter(({ dialect }) => dialect === "native"));
    const activityJson = computed(() => viewers.value.length > 0 && JSON.stringify(activity()));

    const send = coalesce(() => {
      if (activityJson.value)
        connection.publisher.value?.link.send(Kind.Reply, JSON.parse(activityJson.value));
    }, SEND_DELAY_MS);
    effect(() => {
      // Reading the viewers makes a new one a reason to send again.
      if (viewers.value.length > 0 && activityJson.value) send();
    });

    const questionsJson = computed(() =>
      JSON.stringify(this.questions.value.map((one) => this.#forViewers(one))),
    );
    effect(() => {
      const body = questionsMessage(JSON.parse(questionsJson.value));
      for (const { peer, scope } of viewers.value)
        if (scope === "control") connection.publisher.peek()?.link.send(Kind.Reply, body, peer);
    });
  }
}
