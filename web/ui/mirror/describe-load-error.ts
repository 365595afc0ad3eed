// Explains why a tab shows Chrome's error page in place of a site.
import { t } from "../../i18n/messages";

const SIGN_IN = /^ERR_(INVALID_AUTH_CREDENTIALS|MISSING_AUTH_CREDENTIALS|PROXY_AUTH_\w+)$/;
const CAUSES: [code: RegExp, cause: string][] = [
  [/NAME_NOT_RESOLVED|NAME_RESOLUTION/, t("load-error-name")],
  [/CONNECTION_REFUSED/, t("load-error-refused")],
  [/TIMED_OUT/, t("load-error-timeout")],
  [/INTERNET_DISCONNECTED/, t("load-error-offline")],
  [/^ERR_(CERT|SSL)_/, t("load-error-certificate")],
  [/HTTP_RESPONSE_CODE_FAILURE/, t("load-error-status")],
  [/BLOCKED/, t("load-error-blocked")],
];

/** `code` is Chrome's, such as `ERR_TIMED_OUT`, or "" if it is not known. */
export function describeLoadError(code: string): { label: string; title: string; detail: string } {
  if (SIGN_IN.test(code)) {
    return {
      label: t("sign-in-badge"),
      title: t("sign-in-title"),
      detail: t("sign-in-detail"),
    };
  }
  if (!code) {
    const detail = t("not-loaded-detail");
    return { label: t("not-loaded"), title: t("not-loaded-title"), detail };
  }
  const cause = CAUSES.find(([pattern]) => pattern.test(code))?.[1] ?? t("load-error-other");
  return {
    label: t("unreachable"),
    title: t("unreachable-title"),
    detail: t("unreachable-detail", { cause, code }),
  };
}
