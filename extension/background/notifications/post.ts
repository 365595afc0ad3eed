// Posts a notification to a push service or a webhook, within a rate and a time limit.
import { sleep } from "../../../web/util/async";
import type { Message } from "./content";

const TIMEOUT_MS = 10_000;
const RETRY_DELAY_MS = 2000;
const WINDOW_MS = 60_000;
/** For each destination and each kind of message, so that ended tasks cannot crowd out a request. */
export const MAX_PER_MINUTE = 10;
export const TOO_MANY = `More than ${MAX_PER_MINUTE} were due in a minute, so one was not sent.`;

export class RateLimit {
  #sent: { key: string; at: number }[] = [];

  /** Counts a message, unless its destination has had its share of that kind. */
  take(destination: string, { kind }: Message): boolean {
    const [key, at] = [`${kind} ${destination}`, Date.now()];
    this.#sent = this.#sent.filter((one) => at - one.at < WINDOW_MS);
    if (this.#sent.filter((one) => one.key === key).length >= MAX_PER_MINUTE) return false;
    this.#sent.push({ key, at });
    return true;
  }
}

async function postOnce(url: string, headers: HeadersInit, body: BodyInit): Promise<number> {
  const response = await fetch(url, {
    ...{ method: "POST", headers, body, signal: AbortSignal.timeout(TIMEOUT_MS) },
    // The owner's cookies stay here, and a redirect could lead into their network.
    credentials: "omit",
    redirect: "error",
  }).catch(() => undefined);
  void response?.body?.cancel();
  return response?.status ?? 0;
}

/** Returns the answer's status, or 0 if there was none. It tries once more if the fault may be a passing one. */
export async function post(url: string, headers: HeadersInit, body: BodyInit): Promise<number> {
  const status = await postOnce(url, headers, body);
  if (status > 0 && status < 500) return status;
  await sleep(RETRY_DELAY_MS);
  return postOnce(url, headers, body);
}

/** Says why a post failed, without its address, which is a secret. Null if it did not. */
export function describeStatus(service: string, status: number): string | null {
  if (status === 0) return `${service} could not be reached, or answered with a redirect.`;
  return status < 300 ? null : `${service} answered with status ${status}.`;
}
