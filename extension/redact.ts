// Takes secrets out of addresses and data before they are shown, logged or stored.

export const REDACTED = "[redacted]";

const SECRET_WORD =
  /\b(pass(word|wd|phrase|code)?|pwd|pin|secret|token|jwt|t?otp|cv[vc]|ssn|signature|sig|credentials?|auth(orization)?|cookie|[cx]srf|(api|access|private) ?key|card ?number)\b/i;

export const isSecretName = (name: string): boolean =>
  SECRET_WORD.test(name.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[\W_]+/g, " "));

/** Drops a login, and the values of parameters that are named like secrets, in the query or the fragment. */
export function redactUrl(url: string): string {
  return url
    .replace(/^(\w+:\/\/)[^/?#]*@/, "$1")
    .replace(/([?&#;])([^=&#?;]+)=([^&#;]+)/g, (whole, mark: string, name: string) =>
      isSecretName(name) || /^(key|code|session(_?id)?|sid)$/i.test(name)
        ? `${mark}${name}=${REDACTED}`
        : whole,
    );
}
