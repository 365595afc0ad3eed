// Notices that another browser has removed this one from its tenant.
//
// The server says only which tenant a browser is in. A removal moves it to a new one, whereas a restore
// moves it back to one that it has been in, and another key makes it another browser.
import * as z from "zod/mini";
import { loadStored, type Stored, withDefault } from "../../platform/stored";

const MAX_TENANTS = 20;

const Member = z.object({
  browser: z.string(),
  /** The tenants that it has been in, the present one last. */
  tenants: z.array(z.string()),
  /** Set from when this browser asks to move until its tenant is next seen, as the reply may be lost. */
  isMoving: z.optional(z.boolean()),
  /** When a removal was noticed. It is set until the owner has dealt with it. */
  removedAt: z.optional(z.number()),
});
type Member = z.infer<typeof Member>;

export class Membership {
  static async load(): Promise<Membership> {
    return new Membership(
      await loadStored("local", "membership", withDefault(z.record(z.string(), Member), {})),
    );
  }

  private constructor(private readonly byServer: Stored<Record<string, Member>>) {}

  removedAt(server: string): number | undefined {
    return this.byServer.peek()[server]?.removedAt;
  }

  /** Records where the server has this browser, and returns whether that shows a removal. */
  async observe(server: string, browser: string, tenant: string): Promise<boolean> {
    const last = this.byServer.peek()[server];
    const { tenants = [], isMoving = false } = last?.browser === browser ? last : {};
    if (tenants.at(-1) === tenant && !isMoving) return false;
    const isRemoved = tenants.length > 0 && !tenants.includes(tenant) && !isMoving;
    const hasMoved = tenants.at(-1) !== tenant;
    await this.#save(server, {
      browser,
      tenants: [...tenants.filter((one) => one !== tenant), tenant].slice(-MAX_TENANTS),
      removedAt: isRemoved ? Date.now() : hasMoved ? undefined : last?.removedAt,
    });
    return isRemoved;
  }

  /** Call it before this browser itself joins, leaves or recovers a tenant. */
  expectMove(server: string): Promise<void> {
    return this.#update(server, { isMoving: true });
  }

  dismissRemoval(server: string): Promise<void> {
    return this.#update(server, { removedAt: undefined });
  }

  async #update(server: string, change: Partial<Member>): Promise<void> {
    const member = this.byServer.peek()[server];
    if (member) await this.#save(server, { ...member, ...change });
  }

  #save(server: string, member: Member): Promise<void> {
    return this.byServer.save({ ...this.byServer.peek(), [server]: member });
  }
}
