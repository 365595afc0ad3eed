// The HTTP routes with which the extension and the authorization page complete an OAuth client's consent.
import * as z from "zod/mini";
import type { Api, Grant, Schemas } from "./client";

export type ConsentRequest = Schemas["ConsentRequest"];
export type ConsentOutcome = Schemas["ConsentOutcome"];
export const ConsentCode = z.object({
  code: z.string(),
  url: z.string(),
  expiresAt: z.string(),
}) satisfies z.ZodMiniType<Schemas["ConsentCode"]>;
export type ConsentCode = Schemas["ConsentCode"];

export class OAuthApi {
  /** `key` is the device key. The authorization page has none. */
  constructor(
    private readonly api: Api,
    private readonly key?: string,
  ) {}

  async createCode(): Promise<ConsentCode> {
    const options = { key: this.key, countdown: true };
    return this.api.parse(ConsentCode, await this.api.call((http) => http.POST("/api/oauth/code"), options));
  }

  /** Ends the open code, and denies the request that waits. */
  async cancel(): Promise<void> {
    await this.api.call((http) => http.DELETE("/api/oauth/code"), { key: this.key });
  }

  async pending(): Promise<ConsentRequest | null> {
    return (await this.api.call((http) => http.GET("/api/oauth/pending"), { key: this.key })).request;
  }

  allow(id: string, body: Schemas["AllowConsent"]): Promise<Grant> {
    const init = { params: { path: { id } }, body };
    return this.api.call((http) => http.POST("/api/oauth/requests/{id}/allow", init), { key: this.key });
  }

  async deny(id: string): Promise<void> {
    const init = { params: { path: { id } } };
    await this.api.call((http) => http.POST("/api/oauth/requests/{id}/deny", init), { key: this.key });
  }

  /** Sends the page's request to the browser that made `code`, and returns the ticket for `outcome`. */
  async submit(query: string, code: string): Promise<string> {
    return (await this.api.call((http) => http.POST("/api/oauth/requests", { body: { query, code } })))
      .ticket;
  }

  outcome(ticket: string): Promise<ConsentOutcome> {
    return this.api.call((http) => http.POST("/api/oauth/outcome", { body: { ticket } }));
  }
}
