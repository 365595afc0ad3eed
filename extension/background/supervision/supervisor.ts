// People's hold over agents: who has paused them, which tab viewers follow, and what viewers are told.

import { batch, computed, effect, type ReadonlySignal, signal } from "@preact/signals-core";
import * as z from "zod/mini";
import type { Refusal, SupervisionCommand } from "../../../web/relay/protocol/control";
import { Kind } from "../../../web/relay/protocol/frame";
import type { Watcher } from "../../../web/relay/protocol/messages";
import {
  type Activity,
  MAX_QUESTIONS,
  MAX_STEPS,
  NO_AGENTS,
  type Pause,
  type Question,
} from "../../../web/relay/protocol/supervision";
import type { Approvals } from "../dispatch/approvals";
import type { DebuggerSessions } from "../dispatch/debugger-sessions";
import type { StepLog } from "../dispatch/step-log";
import type { WriteQueue } from "../dispatch/write-queue";
import type { Autopilot } from "../features/autopilot/autopilot";
import { whileSet } from "../platform/scoped";
import { loadStored, type Stored, withDefault } from "../platform/stored";
import type { Connection } from "../sharing/connection";
import type { Preferences } from "../sharing/preferences";
import type { RemoteControl } from "../sharing/remote-control";
import type { Tabs } from "../sharing/tabs";
import { cut, involvesPrivateSite, questionForViewers, stepForViewers } from "./viewer-privacy";

/** A device's pause outlasts its socket by this much, which covers a reload or a redial. */
const ABSENCE_MS = 5000;
/** Changes within this time reach viewers as one message. */
const TELL_GAP_MS = 50;

interface Parts {
  preferences: Preferences;
  connection: Connection;
  tabs: Tabs;
  remote: RemoteControl;
  queue: WriteQueue;
  sessions: DebuggerSessions;
  stepLog: StepLog;
  approvals: Approvals;
  autopilot: Autopilot;
}

export class Supervisor {
  readonly #parts: Parts;
  readonly #ownerPause: Stored<boolean>;
  readonly #pauser = signal<Watcher | undefined>();
  readonly pause: ReadonlySignal<Pause | null> = computed(() => {
    const name = this.#pauser.value?.name;
    if (this.#ownerPause.value) return { name: "", byOwner: true };
    return name === undefined ? null : { name, byOwner: false };
  });
  /** The name of the agent that is at work. */
  readonly working: ReadonlySignal<string | null> = computed(() => {
    const { steps, activeTab } = this.#parts.stepLog;
    const running = steps.value.findLast(({ state }) => state === "running");
    const last = activeTab.value === undefined ? undefined : steps.value.at(-1);
    // Other agents do not say when they have finished, so they count as at work for a while.
    const { autopilot } = this.#parts;
    const { entry, endedAt = 0 } = autopilot.current.value ?? {};
    const isOver = entry !== "mcp" && last?.agent === autopilot.caller?.name && (last?.at ?? 0) <= endedAt;
    return (running ?? (isOver ? undefined : last))?.agent ?? null;
  });
  readonly #questions: ReadonlySignal<Question[]> = computed(() => {
    const { approvals, autopilot, preferences, tabs } = this.#parts;
    if (preferences.paused.value || preferences.controlBlocked.value) return [];
    // A question about a never-shared site need not name it.
    const run = autopilot.isRunning.value && autopilot.current.value;
    if (run && involvesPrivateSite(run.urls, [run.task], tabs.rules.value)) return [];
    const seen = approvals.pending.value.flatMap((one) => questionForViewers(one, tabs.rules.value) ?? []);
    return seen.slice(0, MAX_QUESTIONS);
  });

  static async start(parts: Parts): Promise<Supervisor> {
    return new Supervisor(parts, await loadStored("local", "agentsPaused", withDefault(z.boolean(), false)));
  }

  private constructor(parts: Parts, ownerPause: Stored<boolean>) {
    this.#parts = parts;
    this.#ownerPause = ownerPause;
    parts.remote.onSupervise = (sender, command) => this.#run(sender, command);
    parts.sessions.onCancelled = () => void this.setPaused(true);
    this.#keepPause();
    this.#followAgent();
    this.#keepTelling();
  }

  /** The owner's word. Resuming also lifts a device's pause, and ends its control. */
  async setPaused(paused: boolean): Promise<void> {
    await batch(() => {
      if (!paused && !this.#ownerPause.value) {
        this.#parts.remote.release();
        this.#pauser.value = undefined;
      }
      return this.#ownerPause.save(paused);
    });
  }

  async #run(sender: Watcher, command: SupervisionCommand): Promise<Refusal | undefined> {
    const { remote, approvals } = this.#parts;
    if (command.type === "decide") {
      const { kind } = this.#questions.value.find(({ id }) => id === command.id) ?? {};
      if (!kind) return "not-asked";
      const fits = command.answer === false || (typeof command.answer === "string") === (kind === "question");
      if (!fits) return "invalid";
      // Whoever took control for their turn would otherwise go on holding the agent back.
      if (kind === "turn" && remote.controller.value?.peer === sender.peer) remote.release();
      await approvals.answer(command.id, command.answer);
      return undefined;
    }
    const holder = remote.controller.value;
    if (holder && holder.peer !== sender.peer) return "busy";
    if (!command.paused && this.#ownerPause.value) return "owner-paused";
    if (!command.paused) remote.release();
    this.#pauser.value = command.paused ? sender : undefined;
    return undefined;
  }

  #keepPause(): void {
    const { preferences, connection, remote, queue } = this.#parts;
    whileSet(remote.controller, (holder, life) => {
      this.#pauser.value = holder;
      life.addEventListener("abort", () => {
        const hasHandedBack = connection.watchers.peek().some(({ peer }) => peer === holder.peer);
        if (hasHandedBack) this.#pauser.value = undefined;
      });
    });
    const isAway = computed(() => {
      const pauser = this.#pauser.value;
      return pauser && !connection.watchers.value.some(({ grantId }) => grantId === pauser.grantId);
    });
    whileSet(isAway, (_, life) => {
      const timer = setTimeout(() => {
        this.#pauser.value = undefined;
      }, ABSENCE_MS);
      life.addEventListener("abort", () => clearTimeout(timer));
    });
    // A device that can no longer resume must not go on holding agents back.
    effect(() => {
      if (preferences.paused.value || preferences.controlBlocked.value) this.#pauser.value = undefined;
    });
    effect(() => {
      queue.paused.value = this.pause.value !== null;
    });
  }

  #followAgent(): void {
    const { tabs, remote, stepLog } = this.#parts;
    let tabId: number | undefined;
    effect(() => {
      // Whoever has paused an agent is still looking at its tab, however long that takes.
      tabId = stepLog.activeTab.value ?? (this.#pauser.value && tabId);
      tabs.setAgentTab(remote.controller.value ? undefined : tabId);
    });
  }

  #keepTelling(): void {
    const { preferences, connection, tabs, stepLog } = this.#parts;
    // What was done while sharing was stopped stays unshared.
    let resumedAt = 0;
    whileSet(preferences.paused, (_, life) =>
      life.addEventListener("abort", () => {
        resumedAt = Date.now();
      }),
    );
    const activity = (): Activity => {
      const { questions: _, ...nothing } = NO_AGENTS;
      if (preferences.paused.value || !tabs.target.value) return { type: "activity", ...nothing };
      const discretion = {
        rules: tabs.rules.value,
        lock: preferences.locked.value ? preferences.lockedTab.value : undefined,
        isPrivateTab: (tabId: number) => tabs.describe(tabId)?.kind === "private",
      };
      const steps = stepLog.steps.value.filter(({ at }) => at >= resumedAt).slice(-MAX_STEPS);
      return {
        type: "activity",
        working: this.working.value && cut(this.working.value),
        pause: this.pause.value,
        steps: steps.map((step) => stepForViewers(step, discretion)),
      };
    };
    const audience = computed(() => connection.watchers.value.filter(({ dialect }) => dialect === "native"));
    const told = computed(() => audience.value.length > 0 && JSON.stringify(activity()));

    let isDue = false;
    const tell = () => {
      isDue = false;
      const link = connection.publisher.value?.link;
      if (told.value) link?.send(Kind.Reply, JSON.parse(told.value));
    };
    effect(() => {
      // Reading the audience makes a new viewer a reason to tell again.
      if (audience.value.length === 0 || !told.value || isDue) return;
      isDue = true;
      setTimeout(tell, TELL_GAP_MS);
    });

    const asked = computed(() => JSON.stringify(this.#questions.value));
    effect(() => {
      const body = { type: "questions", questions: JSON.parse(asked.value) };
      for (const { peer, scope } of audience.value)
        if (scope === "control") connection.publisher.peek()?.link.send(Kind.Reply, body, peer);
    });
  }
}
