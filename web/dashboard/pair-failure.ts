// Says why a pairing failed, and what to do about it.

import { ApiError } from "../api/client";
import { language } from "../i18n/language";
import { t } from "../i18n/messages";
import { errorMessage } from "../util/errors";

const withAdvice = (problem: string): string => `${problem} ${t("get-new-code-advice")}`;

function formatWait(seconds: number | undefined): string {
  if (seconds === undefined) return t("in-a-minute");
  const format = new Intl.RelativeTimeFormat(language);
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
    return { message: t("too-many-attempts", { time: formatWait(error.retryAfterSeconds) }), retry: true };
  }
  const messages: Record<string, string> = {
    pair_token_invalid_or_expired: kind === "code" ? t("code-wrong") : withAdvice(t("link-wrong")),
    pair_token_expired: withAdvice(kind === "code" ? t("code-expired") : t("link-expired")),
    pair_token_already_used: withAdvice(kind === "code" ? t("code-used") : t("link-used")),
  };
  const message = messages[error.code];
  return { message: message ?? error.message, retry: !message };
}
