// Starts and stops replays, one at a time, and holds each to the manifest that was approved.

import { errorMessage } from "../../../../web/util/errors";
import { toLine } from "../../../../web/util/text";
import { type Caller, isRemote } from "../../../shared/caller";
import { type ErrorCode, hasCode, ToolError } from "../../../shared/errors";
import type { DispatchParts } from "../../dispatch/dispatcher";
import { hideOverlays } from "../../dispatch/overlay";
import type { ToolRegistry } from "../../dispatch/tool";
import { keepWorkerAlive } from "../../platform/alarms";
import { SYNCED_WARNING, withoutLineBreaks } from "./describe-step";
import { type Journal, type SessionOutcome, withHistoryLock } from "./journal";
import type { Manifest } from "./manifest";
import { ReplayPlayer } from "./player";
import { describeManifestStep } from "./replay-outcome";

/** Writes the text of a replay's approval request: every step that would act, in full. */
function describeManifest({ task, steps, provenance, manifestHash }: Manifest, tools: ToolRegistry): string {
  const end = steps.findIndex(({ replay }) => replay.availability === "needs-input");
  const lines = steps.slice(0, end < 0 ? undefined : end + 1).flatMap((step) => {
    const { index, tool, target, replay, opensTab } = step;
    if (replay.availability === "needs-input") return `${index + 1}. Stops at ${tool}. ${replay.reason}`;
    if (replay.availability === "unsupported" || (replay.risk === "read" && !opensTab)) return [];
    const again = replay.availability === "approval-per-step" ? ", after asking again" : "";
    const place = target.origin && (opensTab ? target.url : new URL(target.origin).host);
    return `${index + 1}. ${describeManifestStep(step, tools)}${place && ` on ${place}`}${again}`;
  });
  const warning = provenance === "synced" && SYNCED_WARNING;
  const list = lines.map(withoutLineBreaks).join("\n");
  const paragraphs = [`“${toLine(task, 200)}”`, warning, list, `Manifest ${manifestHash.slice(0, 12)}`];
  return paragraphs.filter(Boolean).join("\n\n");
}

export type ReplayDependencies = DispatchParts<"agents" | "approvals" | "dispatcher" | "tools">;

export class Replays {
  /** Stops the replay that is running or waiting for approval, if there is one. */
  #controller: AbortController | undefined;

  constructor(
    private readonly deps: ReplayDependencies,
    private readonly journal: Journal,
    private readonly loadManifest: (sessionId: string) => Promise<Manifest | undefined>,
  ) {
    // A replay that was cut off when Chrome stopped the worker never goes on.
    const { agents } = deps;
    for (const { id, kind } of agents.list.peek()) if (kind === "replay") agents.release(id);
  }

  /**
   * Starts a replay and returns the id of its own session, without waiting for its end. With a `client`,
   * the owner is asked first, and the client's limits on sites hold for every step.
   */
  async start(sessionId: string, hash: string, client?: Caller): Promise<string> {
    const manifest = await this.#requireRunnable(sessionId, hash);
    if (this.#controller)
      throw new ToolError("REPLAY_RUNNING", "Another replay is running or waiting for approval.", {
        next: "Try again when it has ended.",
      });
    const id = `session_${crypto.randomUUID()}`;
    const controller = new AbortController();
    this.#controller = controller;
    const caller: Caller = {
      id,
      name: "Replay",
      kind: "replay",
      ...(client && { sites: client.sites, grantId: client.grantId, actsForRemote: isRemote(client) }),
    };
    const { task, origins } = manifest;
    const starting = withHistoryLock(() =>
      this.journal.start(caller, { id, task, origins, source: "replay", startTime: Date.now() }),
    );
    void this.#runToEnd(caller, controller, async () => {
      await starting;
      if (client) {
        const title = `Let ${toLine(client.name, 100)} replay these steps?`;
        const detail = describeManifest(manifest, this.deps.tools);
        await this.deps.approvals.require({ title, detail }, controller.signal);
        await this.#requireRunnable(sessionId, hash);
      }
      return new ReplayPlayer(this.deps, caller, controller.signal).play(manifest);
    }).catch(console.warn);
    await starting;
    return id;
  }

  stop(): void {
    this.#controller?.abort(new ToolError("CANCELLED", "The replay was stopped."));
  }

  /** Returns the manifest, or throws if it is not the one with `hash`, or cannot be trusted or run. */
  async #requireRunnable(sessionId: string, hash: string): Promise<Manifest> {
    const manifest = await this.loadManifest(sessionId);
    const refuse = (code: ErrorCode, message: string, next = "Record the task again.") =>
      new ToolError(code, message, { next });
    if (!manifest) throw refuse("session_not_found", "The session has been deleted.");
    if (manifest.outcome === "running")
      throw refuse(
        "SESSION_RUNNING",
        "The session has not ended.",
        "Call complete_task, or wait for its end.",
      );
    if (manifest.manifestHash !== hash)
      throw refuse("MANIFEST_CHANGED", "The steps have changed since they were shown. Nothing was run.");
    if (!manifest.verified && manifest.provenance === "local")
      throw refuse(
        "MANIFEST_INVALID",
        "The steps are not those that this browser recorded. Nothing was run.",
      );
    if (!manifest.isRunnable)
      throw refuse("NOTHING_TO_REPLAY", "The session has no step that can be replayed.");
    return manifest;
  }

  /** Runs `play`, then releases the replay's tabs and closes its session, however it ended. */
  async #runToEnd(
    { id }: Caller,
    controller: AbortController,
    play: () => Promise<SessionOutcome>,
  ): Promise<void> {
    const { agents } = this.deps;
    keepWorkerAlive(controller.signal);
    const outcome = await play().catch((error: unknown): SessionOutcome => {
      const isRefused = hasCode(error, "APPROVAL_DENIED", "NO_ANSWER", "CANCELLED");
      return { status: isRefused ? "stopped" : "failed", result: errorMessage(error) };
    });
    hideOverlays(agents.get(id)?.tabs);
    agents.release(id);
    this.#controller = undefined;
    await withHistoryLock(async () => {
      const session = this.journal.sessions.get(id);
      if (session) await this.journal.close(session, outcome);
    }).finally(() => controller.abort());
  }
}
