// Recognises secrets in free text by their shape. A keyword alone never marks the word after it.
import { isCardNumber } from "../../web/mirror/capture/secret-cards";
import { isSecretKey, secretNamePattern } from "../../web/mirror/capture/secret-names";
import { isRealToken, REDACTED, TOKEN } from "../../web/mirror/capture/secret-urls";

/** A whole private key, with the headers that an encrypted one has. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----.{40,10000}?-----END [A-Z ]{0,40}-----/gs;
/** Providers' keys besides those of `TOKEN`. */
const PROVIDER_KEY =
  /\b(?:(?:hf|npm|gsk|whsec|shpat|shpss|dop_v1|rk_live|rk_test|lin_api|r8|pplx|nvapi)[_-][A-Za-z\d]{24,}|ASIA[A-Z\d]{16}\b|(?:ya29\.|pypi-AgE|GOCSPX-)[\w-]{20,}|SG\.[\w-]{16,}\.[\w-]{16,})/g;
/** The password in an address of any scheme, such as a database's. A port or a later email address is none. */
const URL_PASSWORD = /(?<=:\/\/[^\s/:@?#"',;|)\]]{0,100}:)(?!\d{2,5}[?"',;|)\]])[^\s/"]{1,200}(?=@[\w[])/g;
/** Digits in the layouts that cards are printed in, and no part of a word, a decimal or an id with dashes. */
const CARD_NUMBER =
  /(?<![\w+]|\w[.-])(?:\d{4}([ \u00a0-]?)\d{4}\1\d{4}\1\d{4}|3\d{3}([ \u00a0-]?)\d{6}\2\d{4,5}|\d{4}(?:[ -]\d{4}){3}[ -]\d{3})(?!\w|[.-]\w)/g;
const HEADER =
  /(?<=\b(?:authorization: (?:basic|token) |(?:set-)?cookie: (?=[\w.-]{1,60}=)|x-[\w-]{0,40}(?:token|key|secret|auth|csrf): ))[^\s"'][^\n"']{3,}/gi;

/** A field of JSON, also inside a JSON string, whose value is a string or a number of 3 digits or more. */
const JSON_FIELD =
  /((\\?["'])([\w .-]{1,60})\2\s?:\s?)(?:(\2)((?:(?!\2)(?:[^\\\n]|\\.)){1,4000})\2|(\d{3,}\b))/g;
/** A variable of the environment, a command's option, or a parameter of a query. */
const ASSIGNMENT =
  /(?<![\w-])([A-Z][A-Z\d_]{2,60}|--[a-z-]{3,40})=("[^"\n]+"|'[^'\n]+'|[^\s&;"']+)|(?<=[?&])([\w.-]{1,60})=([^\s&"']+)/g;
/** A name, what joins it to a value, and that value. */
const LABELLED_VALUE = new RegExp(
  `(?<![a-z])(${secretNamePattern("prose")})(\\s{0,3}[:=：]\\s{0,3}|\\s(?:is|ist|es|est)\\s|\\s)(?=(["'“\`]?([^\\s"'“”\`]{3,200}?)(?=[.,;)]{0,2}(?:[\\s"'”\`]|$)|[,;&]\\w+[:=])))`,
  "giu",
);
/** Where a value is filled in later or has been removed, and values that are no secret: a switch, a version. */
const PLACEHOLDER =
  /^["']?(?:\$[A-Z_]+["']?$|\$?[<{([]|[~^]\d+\.|[*•x.…]+["']?$|(?:true|false|null|none|\d\d?)["']?$)/i;
/** Values with digits that describe a secret or are code: `12-character`, `SHA-256`, `v2`, `args[0]`, a date. */
const DESCRIPTION =
  /^\d+\+?-?[a-z]{2,}(?:-[a-z]+)*$|^(?:sha|aes|rsa|md|base|utf|argon|pbkdf|bcrypt|oauth|fido|erc|iso|rfc|v)-?\d+[a-z]{0,2}(?:[.-]\w+)*$|[([{<]|:\/\/|^[a-z_]\w*(?:\.[a-z_]\w*)+$|^\d{4}-\d\d-\d\d/i;

/** Whether a value has the shape of the secret that `name` names. No word, price or small number has. */
function fitsName(name: string, value: string, hasSeparator: boolean): boolean {
  if (/^cv[vc]$/i.test(name)) return /^\d{3,4}$/.test(value);
  if (/^pin$/i.test(name)) return hasSeparator && /^\d{4}$/.test(value);
  if (/^ssn$/i.test(name)) return /^\d{3}-?\d\d-?\d{4}$/.test(value);
  if (/otp|code$/i.test(name) && /^\d{6,8}$/.test(value)) return true;
  if (!/\p{L}/u.test(value) || !/^[!-~]+$/.test(value) || DESCRIPTION.test(value)) return false;
  if (/secret|token|key/i.test(name))
    return value.length >= 16 && /\d/.test(value) && !/^0x/.test(value) && isRealToken(value);
  return value.length >= 6 && /\d|\w[!@#$%^&*]+\w/.test(value) && !/@[\w-]+\.\w/.test(value);
}

/** Redacts the fields of JSON that are named like secrets, and those of JSON inside its strings. */
const redactFields = (text: string): string =>
  text.replace(JSON_FIELD, (_, start: string, __, name: string, quote = "", string = "", number = "") => {
    const value: string = string + number;
    const isSecret = isSecretKey(name) && !PLACEHOLDER.test(value);
    return start + quote + (isSecret ? REDACTED : redactFields(value)) + quote;
  });

function redactLabelled(text: string): string {
  let [redacted, end] = ["", 0];
  for (const match of text.matchAll(LABELLED_VALUE)) {
    const [label, name = "", separator = "", quoted = "", value = ""] = match;
    if (match.index < end || !fitsName(name, value, separator.trim() !== "")) continue;
    const valueEnd = match.index + label.length + quoted.length;
    redacted += text.slice(end, valueEnd - value.length) + REDACTED;
    end = valueEnd;
  }
  return redacted + text.slice(end);
}

/** Redacts keys, tokens, card numbers, and the values of fields and variables that are named like secrets. */
export function redactShapes(text: string): string {
  const redacted = text
    .replace(PRIVATE_KEY, REDACTED)
    .replace(TOKEN, (found) => (isRealToken(found) ? REDACTED : found))
    .replace(PROVIDER_KEY, REDACTED)
    .replace(URL_PASSWORD, (found) => (PLACEHOLDER.test(found) ? found : REDACTED))
    .replace(CARD_NUMBER, (number) => (isCardNumber(number) ? REDACTED : number))
    .replace(HEADER, (found) => (PLACEHOLDER.test(found) ? found : REDACTED))
    .replace(ASSIGNMENT, (whole) => {
      const name = whole.slice(0, whole.indexOf("="));
      const isSecret = isSecretKey(name) && !PLACEHOLDER.test(whole.slice(name.length + 1));
      return isSecret ? `${name}=${REDACTED}` : whole;
    });
  return redactLabelled(redactFields(redacted));
}
