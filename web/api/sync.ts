// The typed client for sync, recordings and the tenant.
import * as z from "zod/mini";
import type { Api } from "./client";

export const SYNC_KINDS = ["settings", "maps", "recordings", "history", "memory"] as const;
export type SyncKind = (typeof SYNC_KINDS)[number];
/** Under the server's default limit on a body. */
export const PART_BYTES = 512 * 1024;

const Pulled = z.object({
  tenant: z.string(),
  browser: z.string(),
  items: z.array(z.object({ id: z.string(), version: z.number(), writer: z.string(), value: z.unknown() })),
  cursor: z.number(),
  hasMore: z.boolean(),
  head: z.number(),
});
export type Pulled = z.infer<typeof Pulled>;

const Pushed = z.object({
  results: z.array(z.object({ status: z.enum(["applied", "conflict"]), version: z.number() })),
});
export type Outcome = z.infer<typeof Pushed>["results"][number];

const Tenant = z.object({
  browsers: z.array(z.object({ id: z.string(), name: z.string(), isThis: z.boolean() })),
  usedBytes: z.number(),
  quotaBytes: z.number(),
});
const Invitation = z.object({ code: z.string(), expiresAt: z.string() });

export interface Change {
  id: string;
  base: number;
  /** Null deletes. */
  value: unknown;
  expiresAt?: number;
}

export class SyncApi {
  /** `key` is a device key, or for reading a grant. */
  constructor(
    readonly api: Api,
    readonly key: string,
  ) {}

  pull(kind: SyncKind, cursor: number): Promise<Pulled> {
    return this.api.call("GET", `/api/sync?kind=${kind}&cursor=${cursor}`, Pulled, { key: this.key });
  }

  async push(kind: SyncKind, changes: Change[]): Promise<Outcome[]> {
    const body = { changes: changes.map((change) => ({ kind, ...change })) };
    return (await this.api.call("POST", "/api/sync", Pushed, { key: this.key, body })).results;
  }

  async upload(id: string, content: Blob): Promise<void> {
    for (let part = 0; part * PART_BYTES < content.size; part++)
      await this.#do(
        "PUT",
        `${recording(id)}/${part}`,
        content.slice(part * PART_BYTES, (part + 1) * PART_BYTES),
      );
  }

  async download(id: string, parts: number): Promise<Blob> {
    const blobs: Blob[] = [];
    for (let part = 0; part < parts; part++)
      blobs.push(await (await this.#do("GET", `${recording(id)}/${part}`)).blob());
    return new Blob(blobs);
  }

  async deleteRecording(id: string): Promise<void> {
    await this.#do("DELETE", recording(id));
  }

  tenant(): Promise<z.infer<typeof Tenant>> {
    return this.api.call("GET", "/api/tenant", Tenant, { key: this.key });
  }

  invite(): Promise<z.infer<typeof Invitation>> {
    return this.api.call("POST", "/api/tenant/invite", Invitation, { key: this.key, countdown: true });
  }

  async join(code: string): Promise<void> {
    await this.#do("POST", "/api/tenant/join", { code });
  }

  async removeBrowser(id: string): Promise<void> {
    await this.#do("DELETE", `/api/tenant/browsers/${encodeURIComponent(id)}`);
  }

  async export(): Promise<Blob> {
    return (await this.#do("GET", "/api/tenant/export")).blob();
  }

  #do(method: string, path: string, body?: object): Promise<Response> {
    return this.api.send(method, path, { key: this.key, body, isLong: true });
  }
}

const recording = (id: string): string => `/api/sync/recordings/${encodeURIComponent(id)}`;
