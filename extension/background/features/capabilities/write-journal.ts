// Remembers the writes that were sent to a site and never answered, so that none is repeated unknowingly.
import * as z from "zod/mini";
import { ToolError } from "../../../shared/errors";
import type { AuditEntry, AuditLog } from "../../dispatch/audit";
import { loadStored, type Stored, withDefault } from "../../platform/stored";

const MAX_WRITES = 300;

const UnansweredWrite = z.object({
  /** The hash of the request. */
  key: z.string(),
  /** `sent` is under way, `lost` was cut off, and `told` is lost and has been reported to a caller. */
  state: z.enum(["sent", "lost", "told"]),
  entry: z.custom<Omit<AuditEntry, "ts" | "outcome">>(),
});
export type UnansweredWrite = z.infer<typeof UnansweredWrite>;

export class WriteJournal {
  static async load(audit: AuditLog): Promise<WriteJournal> {
    const writes = await loadStored("session", "capabilityWrites", withDefault(z.array(UnansweredWrite), []));
    const journal = new WriteJournal(writes);
    journal.#recover(audit).catch(console.warn);
    return journal;
  }

  private constructor(private readonly writes: Stored<UnansweredWrite[]>) {}

  /** Whether the same request was cut off before. The first repeat throws `RECOVERY_AMBIGUOUS` instead. */
  async checkRepeat(key: string): Promise<boolean> {
    const earlier = this.writes.peek().find((write) => write.key === key && write.state !== "sent");
    if (earlier?.state !== "lost") return earlier !== undefined;
    await this.set({ ...earlier, state: "told" });
    const message = "This write was cut off earlier, and may have run. It was not sent again.";
    const next = "Do not repeat it. Read the site to see whether it happened.";
    throw new ToolError("RECOVERY_AMBIGUOUS", message, { outcome: "unknown", mayHaveExecuted: true, next });
  }

  /** Adds or replaces a write. Past `MAX_WRITES`, the oldest is forgotten. */
  set(write: UnansweredWrite): Promise<void> {
    return this.writes.save([...this.#without(write.key), write].slice(-MAX_WRITES));
  }

  delete(key: string): Promise<void> {
    return this.writes.save(this.#without(key));
  }

  #without(key: string): UnansweredWrite[] {
    return this.writes.peek().filter((write) => write.key !== key);
  }

  /** Marks as lost the writes that were under way when Chrome stopped the worker, and audits them. */
  async #recover(audit: AuditLog): Promise<void> {
    const lost = this.writes.peek().filter(({ state }) => state === "sent");
    await Promise.all(lost.map((write) => this.set({ ...write, state: "lost" })));
    for (const { entry } of lost)
      await audit.record({ ...entry, outcome: "error", error: "RECOVERY_AMBIGUOUS" });
  }
}
