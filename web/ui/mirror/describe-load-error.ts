// Explains why a tab shows Chrome's error page in place of a site.

const SIGN_IN = /^ERR_(INVALID_AUTH_CREDENTIALS|MISSING_AUTH_CREDENTIALS|PROXY_AUTH_\w+)$/;
const CAUSES: [code: RegExp, cause: string][] = [
  [/NAME_NOT_RESOLVED|NAME_RESOLUTION/, "No site has that name. Check the address."],
  [/CONNECTION_REFUSED/, "The site refused the connection."],
  [/TIMED_OUT/, "The site took too long to answer."],
  [/INTERNET_DISCONNECTED/, "The shared browser has no internet connection."],
  [/^ERR_(CERT|SSL)_/, "Chrome could not make a secure connection to the site."],
  [/HTTP_RESPONSE_CODE_FAILURE/, "The site answered with an error and no page."],
  [/BLOCKED/, "The shared browser blocks this address."],
];

/** `code` is Chrome's, such as `ERR_TIMED_OUT`, or "" if it is not known. */
export function describeLoadError(code: string): { label: string; title: string; detail: string } {
  if (SIGN_IN.test(code)) {
    return {
      label: "Sign-in",
      title: "This site asks for a user name and password",
      detail: "It uses basic authentication. Chrome asks outside the page, so only the owner can sign in.",
    };
  }
  if (!code) {
    const detail =
      "The site may be unreachable, or Chrome may be asking its owner to sign in. Reload to see which.";
    return { label: "Not loaded", title: "This page did not load", detail };
  }
  const cause = CAUSES.find(([pattern]) => pattern.test(code))?.[1] ?? "The page did not load.";
  return {
    label: "Unreachable",
    title: "This address cannot be reached",
    detail: `${cause} Chrome reports ${code}.`,
  };
}
