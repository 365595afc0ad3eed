// Posts notifications to an address that the owner gives, in the form that ntfy shows.
//
// The address is a secret, so it is kept encrypted outside the settings, and pages learn only its host.
import * as z from "zod/mini";
import { Delivery, dashboardFragment } from "../../../web/relay/protocol/push";
import { toBase64 } from "../../../web/util/bytes";
import { parseAddress } from "../../shared/sites";
import { loadSecret, saveSecret } from "../platform/key-store";
import { loadStored, type Stored, withDefault } from "../platform/stored";
import { notifyUi } from "../platform/ui-revision";
import type { Account } from "../sharing/account";
import { type Message, testMessage } from "./content";
import { describeStatus, post, RateLimit, TOO_MANY } from "./post";

const SECRET_NAME = "webhook";
const MAX_ADDRESS_CHARS = 2000;

export interface WebhookState {
  /** Empty if no webhook is set. */
  host: string;
  last: Delivery | null;
}

const base64 = (text: string): string => toBase64(new TextEncoder().encode(text));

/** Parses a webhook's address as typed, or throws with the reason. */
export function parseWebhook(typed: string): URL {
  if (typed.length > MAX_ADDRESS_CHARS)
    throw new Error(`An address has at most ${MAX_ADDRESS_CHARS} characters.`);
  const url = parseAddress(typed);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Error("That is not a web address. It should look like https://ntfy.sh/your-topic.");
  return url;
}

/** Builds the post. A login in the address becomes a header, since `fetch` refuses one. */
export function webhookRequest(
  address: string,
  { kind, content: { title, body } }: Message,
  link: string | undefined,
): Parameters<typeof post> {
  const url = new URL(address);
  const headers: Record<string, string> = {
    // A header holds only ASCII. Anything else is an RFC 2047 word, as is text that looks like one.
    "x-title": /^[ -~]*$/.test(title) && !title.includes("=?") ? title : `=?UTF-8?B?${base64(title)}?=`,
    // Plain `Priority` is also a header of HTTP itself, which browsers and proxies set.
    "x-priority": kind === "request" ? "high" : "default",
  };
  if (link) headers["x-click"] = link;
  if (url.username || url.password) {
    const bytes = `${url.username}:${url.password}`.replace(/%([\da-f]{2})/gi, (_, hex: string) =>
      String.fromCharCode(Number.parseInt(hex, 16)),
    );
    headers.authorization = `Basic ${btoa(bytes)}`;
  }
  url.username = url.password = "";
  return [url.href, headers, body || title];
}

export class Webhook {
  readonly #rate = new RateLimit();

  static async load(account: Account): Promise<Webhook> {
    const last = await loadStored("local", "webhookDelivery", withDefault(z.nullable(Delivery), null));
    return new Webhook(account, last);
  }

  private constructor(
    private readonly account: Account,
    private readonly last: Stored<Delivery | null>,
  ) {}

  async state(): Promise<WebhookState> {
    const address = await loadSecret(SECRET_NAME);
    return { host: address && new URL(address).host, last: this.last.value };
  }

  async save(typed: string): Promise<void> {
    await saveSecret(SECRET_NAME, parseWebhook(typed).href);
    await this.#record(null);
  }

  async remove(): Promise<void> {
    await saveSecret(SECRET_NAME, "");
    await this.#record(null);
  }

  test(): Promise<void> {
    return this.send(testMessage(this.account.registration.value?.name ?? ""));
  }

  async send(message: Message): Promise<void> {
    const address = await loadSecret(SECRET_NAME);
    if (!address) return;
    if (!this.#rate.take("webhook", message)) return this.#record({ at: Date.now(), error: TOO_MANY });
    const status = await post(...webhookRequest(address, message, await this.#link(message)));
    if (address === (await loadSecret(SECRET_NAME)))
      await this.#record({ at: Date.now(), error: describeStatus("The webhook", status) });
  }

  /**
   * The dashboard's address for a message, which only a paired device can open. It is never a hand-over
   * link: the webhook's service, and anyone who guesses an ntfy topic, reads what is posted.
   */
  async #link({ content }: Message): Promise<string | undefined> {
    const registration = this.account.registration.value;
    if (!registration || !this.account.isShared.value) return undefined;
    const [api, key] = await this.account.credentials();
    const tenant = await api.call((http) => http.GET("/api/tenant"), { key }).catch(() => undefined);
    const id = tenant?.browsers.find(({ isThis }) => isThis)?.id;
    return `${registration.publicOrigin}/dashboard${id ? dashboardFragment(id, content.requestId) : ""}`;
  }

  async #record(delivery: Delivery | null): Promise<void> {
    await this.last.save(delivery);
    notifyUi();
  }
}
