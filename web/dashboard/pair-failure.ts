// Says why a pairing failed, and what to do about it.
import { ApiError } from "../api/client";
import { errorMessage } from "../util/errors";

const NEW_CODE = "Choose “Pair a dashboard” in the extension for a new one.";

function formatWait(seconds: number | undefined): string {
  if (seconds === undefined) return "in a minute";
  const format = new Intl.RelativeTimeFormat("en");
  return seconds < 90 ? format.format(seconds, "second") : format.format(Math.ceil(seconds / 60), "minute");
}

export interface PairFailure {
  message: string;
  /** True if the server did not check the code, so that the same one may still work. */
  retry: boolean;
}

export function pairFailure(error: unknown, kind: "code" | "link"): PairFailure {
  if (!(error instanceof ApiError)) return { message: errorMessage(error), retry: true };
  if (error.status === 429) {
    return { message: `Too many attempts. Try again ${formatWait(error.retryAfterSeconds)}.`, retry: true };
  }
  const messages: Record<string, string> = {
    pair_token_invalid_or_expired:
      kind === "code"
        ? "That code is not right. Check it against the eight letters in the extension."
        : `That link is not right. ${NEW_CODE}`,
    pair_token_expired: `That ${kind} has expired. ${NEW_CODE}`,
    pair_token_already_used: `That ${kind} was already used or replaced. ${NEW_CODE}`,
  };
  const message = messages[error.code];
  return { message: message ?? error.message, retry: !message };
}
