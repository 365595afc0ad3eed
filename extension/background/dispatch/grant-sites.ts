// The sites of each agent grant. They are kept in this browser, where the server cannot widen them.
import { type Signal, signal } from "@preact/signals-core";
import * as z from "zod/mini";
import { Collection } from "../platform/collection";

/** `expiresAt` only says when the sites may be forgotten. The record of issued grants says when the access ends. */
const AccessLimits = z.object({ sites: z.array(z.string()), expiresAt: z.string() });
type AccessLimits = z.infer<typeof AccessLimits>;

export class GrantSites {
  static async load(): Promise<GrantSites> {
    const stored = new Collection("agent-access", AccessLimits);
    return new GrantSites(stored, signal(await stored.all()));
  }

  private constructor(
    private readonly stored: Collection<AccessLimits>,
    private readonly limits: Signal<ReadonlyMap<string, AccessLimits>>,
  ) {}

  /** A grant's sites: empty for every site, and undefined if the owner has not set them here. */
  get(grantId: string): string[] | undefined {
    return this.limits.value.get(grantId)?.sites;
  }

  all(): Record<string, string[]> {
    return Object.fromEntries([...this.limits.value].map(([id, { sites }]) => [id, sites]));
  }

  /** Sets a grant's sites, which hold at once, and forgets those of expired grants. */
  async set(grantId: string, limits: AccessLimits): Promise<void> {
    const before = [...this.limits.peek()];
    const expired = before.filter(
      ([id, { expiresAt }]) => id !== grantId && Date.parse(expiresAt) < Date.now(),
    );
    this.limits.value = new Map(before.filter((entry) => !expired.includes(entry))).set(grantId, limits);
    await Promise.all([
      this.stored.put(grantId, limits),
      ...expired.map(([id]) => this.stored.put(id, null)),
    ]);
  }
}
