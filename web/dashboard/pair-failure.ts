// Says why a pairing failed, and what to do about it.
import { ApiError } from "../api/client";
import { errorMessage } from "../util/errors";

const NEW_CODE = "Choose “Pair a dashboard” in the extension for a new one.";

function wait(seconds: number | undefined): string {
  if (seconds === undefined) return "in a minute";
  const format = new Intl.RelativeTimeFormat("en");
  return seconds < 90 ? format.format(seconds, "second") : format.format(Math.ceil(seconds / 60), "minute");
}

export interface PairFailure {
  message: string;
  /** The server did not judge the code, so the same one may still work. */
  retry: boolean;
}

export function pairFailure(error: unknown, what: "code" | "link"): PairFailure {
  if (!(error instanceof ApiError)) return { message: errorMessage(error), retry: true };
  if (error.status === 429) {
    return { message: `Too many attempts. Try again ${wait(error.retryAfterSeconds)}.`, retry: true };
  }
  const verdicts: Record<string, string> = {
    pair_token_invalid_or_expired:
      what === "code"
        ? "That code is not right. Check it against the eight letters in the extension."
        : `That link is not right. ${NEW_CODE}`,
    pair_token_expired: `That ${what} has expired. ${NEW_CODE}`,
    pair_token_already_used: `That ${what} was already used or replaced. ${NEW_CODE}`,
  };
  const verdict = verdicts[error.code];
  return { message: verdict ?? error.message, retry: !verdict };
}
