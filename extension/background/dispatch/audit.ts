// The audit log of uploads and capability calls. It holds no arguments, paths or bodies.
import * as z from "zod/mini";
import { Collection } from "../platform/collection";

const MAX_ENTRIES = 200;

const AuditRecord = z.object({
  ts: z.number(),
  origin: z.string(),
  slug: z.string(),
  method: z.optional(z.string()),
  sideEffectClass: z.optional(z.string()),
  consentDecision: z.optional(z.string()),
  outcome: z.enum(["ok", "error", "blocked"]),
  /** A code, never a message. */
  error: z.optional(z.string()),
});
export type AuditEntry = z.infer<typeof AuditRecord>;

export class AuditLog {
  readonly #entries = new Collection("audit", AuditRecord);

  /** Newest first. */
  async list(): Promise<(AuditEntry & { id: string })[]> {
    return (await this.#entries.list()).sort((a, b) => b.ts - a.ts);
  }

  async record(entry: Omit<AuditEntry, "ts">): Promise<void> {
    await this.#entries.put(crypto.randomUUID(), AuditRecord.parse({ ...entry, ts: Date.now() }));
    for (const { id } of (await this.list()).slice(MAX_ENTRIES)) await this.#entries.put(id, null);
  }
}
