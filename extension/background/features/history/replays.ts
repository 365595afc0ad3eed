// Starts and stops replays, one at a time, and holds each to the manifest that was approved.

import { errorMessage } from "../../../../web/util/errors";
import type { Caller } from "../../../shared/caller";
import { isRemote } from "../../../shared/caller";
import { type ErrorCode, hasCode, ToolError } from "../../../shared/errors";
import type { Approvals } from "../../dispatch/approvals";
import { hideOverlays } from "../../dispatch/overlay";
import { keepWorkerAlive } from "../../platform/alarms";
import { oneLine, SYNCED_WARNING, stepInWords } from "./describe-step";
import { type Ending, inTurn, type Journal } from "./journal";
import type { Manifest } from "./manifest";
import { Player, type PlayerDependencies } from "./player";

/** Every step that would act, in full. */
function inWords({ task, steps, provenance, manifestHash }: Manifest): string {
  const end = steps.findIndex(({ replay }) => replay.availability === "needs-input");
  const lines = steps.slice(0, end < 0 ? undefined : end + 1).flatMap((step) => {
    const { index, tool, target, replay, opensTab } = step;
    if (replay.availability === "needs-input") return `${index + 1}. Stops at ${tool}. ${replay.reason}`;
    if (replay.availability === "unsupported" || (replay.risk === "read" && !opensTab)) return [];
    const again = replay.availability === "approval-per-step" ? ", after asking again" : "";
    const place = target.origin && (opensTab ? target.url : new URL(target.origin).host);
    return `${index + 1}. ${stepInWords(tool, step.arguments, target.elements)}${place && ` on ${place}`}${again}`;
  });
  return [
    `“${oneLine(task).slice(0, 200)}”`,
    provenance === "synced" && SYNCED_WARNING,
    lines.map(oneLine).join("\n"),
    `Manifest ${manifestHash.slice(0, 12)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export interface ReplayDependencies extends PlayerDependencies {
  approvals: Approvals;
}

export class Replays {
  #stop: AbortController | undefined;

  constructor(
    private readonly deps: ReplayDependencies,
    private readonly journal: Journal,
    private readonly manifestOf: (sessionId: string) => Promise<Manifest | undefined>,
  ) {
    // A replay that was cut off when Chrome stopped the worker never goes on.
    const { agents } = deps;
    for (const { id, kind } of agents.list.peek()) if (kind === "replay") agents.release(id);
  }

  /**
   * Returns the id of the replay's own session, and does not wait for its end. With a `client`, the
   * owner is asked first, and the client's limits on sites hold for every step.
   */
  async start(sessionId: string, hash: string, client?: Caller): Promise<string> {
    const manifest = await this.#checked(sessionId, hash);
    if (this.#stop)
      throw new ToolError("REPLAY_RUNNING", "Another replay is running or waiting for approval.", {
        next: "Try again when it has ended.",
      });
    const [id, stop] = [`session_${crypto.randomUUID()}`, new AbortController()];
    this.#stop = stop;
    const caller: Caller = {
      ...{ id, name: "Replay", kind: "replay" },
      ...(client && { sites: client.sites, actsForRemote: isRemote(client) }),
    };
    const { task, origins } = manifest;
    const starting = inTurn(() =>
      this.journal.start(caller, { id, task, origins, source: "replay", startTime: Date.now() }),
    );
    void this.#drive(caller, stop, async () => {
      await starting;
      if (client) {
        const title = `Let ${client.name.slice(0, 100)} replay these steps?`;
        await this.deps.approvals.require({ title, detail: inWords(manifest) }, stop.signal);
        await this.#checked(sessionId, hash);
      }
      return new Player(this.deps, caller, stop.signal).play(manifest);
    }).catch(console.warn);
    await starting;
    return id;
  }

  stop(): void {
    this.#stop?.abort(new ToolError("CANCELLED", "The replay was stopped."));
  }

  async #checked(sessionId: string, hash: string): Promise<Manifest> {
    const manifest = await this.manifestOf(sessionId);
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

  async #drive({ id }: Caller, stop: AbortController, play: () => Promise<Ending>): Promise<void> {
    const { agents } = this.deps;
    keepWorkerAlive(stop.signal);
    const ending = await play().catch((error: unknown): Ending => {
      const isRefused = hasCode(error, "APPROVAL_DENIED", "CANCELLED");
      return { status: isRefused ? "stopped" : "failed", result: errorMessage(error) };
    });
    hideOverlays(agents.get(id)?.tabs);
    agents.release(id);
    this.#stop = undefined;
    await inTurn(async () => {
      const session = await this.journal.open.get(id);
      if (session) await this.journal.close(session, ending);
    }).finally(() => stop.abort());
  }
}
