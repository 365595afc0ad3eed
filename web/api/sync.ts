// The HTTP routes for sync, recordings and the tenant.
import { type Api, type ApiRequest, rawBody, type Schemas } from "./client";

export type SyncKind = Schemas["SyncKind"];
export type PullResponse = Schemas["PullResponse"];
export type SyncItem = Schemas["SyncItem"];
export type PushResponse = Schemas["PushResponse"];
/** The last receipt that a restored database gave this browser, and the tenant's newest version at that time. */
export type Restored = Schemas["SyncReceipt"];
/** A write to one item, based on its version `base`. A null `value` deletes it. */
export type SyncChange = Omit<Schemas["SyncChange"], "kind"> & { base: number };

export const SYNC_KINDS: readonly SyncKind[] = ["settings", "maps", "recordings", "history", "memory"];
/** A recording is uploaded in parts of this size, which is under the server's default limit on a body. */
export const PART_BYTES = 512 * 1024;

export class SyncApi {
  /** `key` is a device key, or the token of a grant that may read synced data. */
  constructor(
    readonly api: Api,
    readonly key: string,
  ) {}

  /** Fetches one page of the items that changed after `cursor`. Only a device key may send a `receipt`. */
  pull(kind: SyncKind, cursor: number, receipt?: number): Promise<PullResponse> {
    return this.#call((http) => http.GET("/api/sync", { params: { query: { kind, cursor, receipt } } }));
  }

  /** Writes items. The reply has an outcome for each, in order. */
  push(kind: SyncKind, changes: SyncChange[], receipt?: number): Promise<PushResponse> {
    const body = { changes: changes.map((change) => ({ kind, ...change })), receipt };
    return this.#call((http) => http.POST("/api/sync", { body }));
  }

  /** Uploads a recording's file. */
  async upload(id: string, content: Blob): Promise<void> {
    for (let part = 0; part * PART_BYTES < content.size; part++) {
      await this.#callLong((http) =>
        http.PUT("/api/sync/recordings/{id}/{part}", {
          params: { path: { id, part } },
          headers: { "Content-Type": "application/octet-stream" },
          ...rawBody(content.slice(part * PART_BYTES, (part + 1) * PART_BYTES)),
        }),
      );
    }
  }

  /** Downloads a recording's file. */
  async download(id: string, parts: number): Promise<Blob> {
    const blobs: Blob[] = [];
    for (let part = 0; part < parts; part++) {
      const options = { params: { path: { id, part } }, parseAs: "blob" } as const;
      blobs.push(await this.#callLong((http) => http.GET("/api/sync/recordings/{id}/{part}", options)));
    }
    return new Blob(blobs);
  }

  async deleteRecording(id: string): Promise<void> {
    await this.#callLong((http) => http.DELETE("/api/sync/recordings/{id}", { params: { path: { id } } }));
  }

  tenant(): Promise<Schemas["TenantInfo"]> {
    return this.#call((http) => http.GET("/api/tenant"));
  }

  /** Creates a code with which another browser can join this tenant. */
  invite(): Promise<Schemas["JoinCode"]> {
    return this.api.call((http) => http.POST("/api/tenant/invite"), { key: this.key, countdown: true });
  }

  /** Moves this browser to the tenant that made `code`. */
  async join(code: string): Promise<void> {
    await this.#callLong((http) => http.POST("/api/tenant/join", { body: { code } }));
  }

  /** Creates the tenant's recovery code, which replaces any earlier one. */
  async createRecoveryCode(): Promise<string> {
    return (await this.#call((http) => http.POST("/api/tenant/recovery"))).code;
  }

  /** Moves this browser to the tenant whose recovery code is `code`. */
  async recover(code: string): Promise<void> {
    await this.#callLong((http) => http.POST("/api/tenant/recover", { body: { code } }));
  }

  async removeBrowser(id: string): Promise<void> {
    await this.#callLong((http) => http.DELETE("/api/tenant/browsers/{id}", { params: { path: { id } } }));
  }

  /** Downloads all that the server holds for this tenant. */
  export(): Promise<Blob> {
    return this.#callLong((http) => http.GET("/api/tenant/export", { parseAs: "blob" }));
  }

  #call<T>(request: ApiRequest<T>): Promise<T> {
    return this.api.call(request, { key: this.key });
  }

  #callLong<T>(request: ApiRequest<T>): Promise<T> {
    return this.api.call(request, { key: this.key, isLong: true });
  }
}
