// Takes secrets out of addresses and data before they are shown, logged or stored.
import { passesLuhn, Secrets } from "../../web/mirror/capture/secret-text";

export const REDACTED = "[redacted]";

/** What the vault has filled into pages since the browser started. Only the worker's copy has any. */
export const filled = new Secrets();

/** The origin stays as it is, since it decides who may be told of a page. */
export const hideFilledInUrl = (url: string): string =>
  url.replace(/^([^/]*\/\/[^/?#]*)(.*)$/s, (_, origin: string, rest: string) => origin + filled.hide(rest));

const SECRET_WORD =
  /\b(pass(word|wd|phrase|code)?|pwd|pin|secret|token|jwt|t?otp|cv[vc]|ssn|signature|sig|credentials?|auth(orization)?|cookie|[cx]srf|(api|access|private) ?key|card ?number)\b/i;

export const isSecretName = (name: string): boolean =>
  SECRET_WORD.test(name.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[\W_]+/g, " "));

/** Drops a login, and the values of parameters that are named like secrets, in the query or the fragment. */
export function redactUrl(url: string): string {
  return hideFilledInUrl(url)
    .replace(/^(\w+:\/\/)[^/?#]*@/, "$1")
    .replace(/([?&#;])([^=&#?;]+)=([^&#;]+)/g, (whole, mark: string, name: string) =>
      isSecretName(name) || /^(key|code|session(_?id)?|sid)$/i.test(name)
        ? `${mark}${name}=${REDACTED}`
        : whole,
    );
}

const NAMED_SECRET =
  /(?<![a-z])(pass(?:word|wd|phrase|code)|pwd|pin|secret|token|t?otp|cv[vc]|ssn|(?:api|access|private)[ _-]?key|(?:verification|security|2fa|one-time) code|passwort|contraseña|mot de passe|senha|пароль|密码|パスワード|비밀번호)(["']?\s{0,3}[:=：]\s{0,3}|\s{1,3}(?:is|ist|es|est)\s{1,3}|\s{1,3}(?=["'“]|\S{0,100}[\d!@#$%*_]))("[^"\n]{1,200}"|'[^'\n]{1,200}'|“[^”\n]{1,200}”|(?!\[redacted\])[^\s&]+|)/giu;
const TOKEN =
  /\b(?:(?:sk|pk|xai|gh[pousr]|github_pat|glpat|xox[a-z])[-_][\w-]{16,}|AKIA[A-Z\d]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]*|(?<=Bearer )[\w.~+/=-]{12,})|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[^-]*/g;
const CARD = /(?<![\w.-])[2-6](?:[ -]?\d){12,18}(?!\w)/g;

/** Takes out what can be told to be a secret by its shape, or by the word before it. */
export function redactText(text: string): string {
  return text
    .replace(/\bhttps?:\/\/[^\s"'<>]+/g, redactUrl)
    .replace(TOKEN, REDACTED)
    .replace(CARD, (number) => (passesLuhn(number.replace(/\D/g, "")) ? REDACTED : number))
    .replace(NAMED_SECRET, (whole, name: string, link: string, value: string) =>
      value ? name + link + REDACTED : whole,
    );
}

/** Rewrites every string in a JSON value. `name` is the key that the string is under. */
export function mapStrings<T>(value: T, change: (text: string, name: string) => string, name = ""): T {
  if (typeof value === "string") return change(value, name) as T;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change, name)) as T;
  if (typeof value !== "object" || value === null) return value;
  const fields = Object.entries(value).map(([key, field]) => [key, mapStrings(field, change, key)]);
  return Object.fromEntries(fields);
}

/** Replaces the vault's filled secrets in every string of a value, except in a screenshot's data. */
export function hideFilledInResult<T>(value: T): T {
  if (filled.list.length === 0) return value;
  return mapStrings(value, (text, name) => (name === "image_data" ? text : filled.hide(text)));
}
