// Finds and hides the tokens in addresses, absolute or relative. It uses no DOM.
import { attempt } from "../../util/attempt";
import { hideCardNumbers, isCardNumber } from "./secret-cards";
import { isSecretName, secretNamePattern, secretWordsPattern, wordsOf } from "./secret-names";

/** Stands for a secret in an address, a log or the history. */
export const REDACTED = "[redacted]";

/** Tokens that are known by their shape alone. */
export const TOKEN =
  /\b(?:(?:sk|pk|xai|gh[pousr]|github_pat|glpat|xox[a-z])[-_](?![a-z]+-[a-z]+-)[\w-]{16,}|AKIA[A-Z\d]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,2000}(?:\.[\w-]*){2,4}|bot\d{6,12}:[\w-]{30,}|(?<=Bearer )[\w.~+/=-]{12,})|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[^-]*/g;

/** An address inside more addresses than this is hidden whole. */
const MAX_NESTING = 4;
/** The shortest token that is hidden where a word such as "reset" announces it, and where nothing does. */
const MIN_ANNOUNCED_CHARS = 8;
const MIN_UNANNOUNCED_CHARS = 24;
/** How many segments after such a word may hold the token, as in `/reset/<user>/<token>`. */
const ANNOUNCED_SEGMENTS = 3;

const SECRET_PARAMETER = new RegExp(`^${secretNamePattern("parameter")}$`, "i");
const SECRET_PATH = secretWordsPattern("path");
/** Names of values that look random but only identify something. */
const IDENTIFIER =
  /(?:ids?|\b(?:sha\d*|commits?|blob|tree|compare|ref|rev|base|head|since|until|order(?: no| number)?|invoice|booking|tracking|sku|v|version|list|q|query|search|text|term|keywords?|cursor|after|before|page|file|path|utm \w+))$/;
/** Where a shop shows an order. What follows is its number, although "confirm" would announce a token. */
const ORDER_PAGE = /(?:order|booking|checkout|purchase)s?[/_-]?confirm(?:ation|ed)\b/i;
/** The segments of a path after which a UUID names a record. */
const COLLECTION = /^(?:user|account|group|role|org|organization|project|team|client|app)s?$/i;
const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|cs|cpp|php|md|json|ya?ml)$/;
const PLAIN_VALUE = /^(?:.{1,3}|[A-Z]?[a-z]{1,12}(?:[_+-][a-z]{1,12}){0,2}|[A-Z]{2,10}-\d{1,5})$/;
/** A switch, or the gap in a template, as documentation and source code have. */
const NO_VALUE = /^(?:true|false|\$?\{[\w.{} ]*\}?)$/;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
/** A word, a name in camel case, or a number, as the parts of a readable address are. */
const WORD = /^(?:(?:[A-Z]?[a-z]{2,15}(?:[A-Z][a-z]{1,15})*|[A-Z]{1,6})\d{0,4}|\d{0,10}|[a-z\d]{1,3})$/;
const PARAMETER = /(^|[?&#;])([^=&#?;/]+)=((?<=;\w{1,20}=)[^&#;?]+|[^&#;]+)/g;
const SIGNATURE = /^(?:x-(?:amz|goog)-.*|signature|sig|hmac|hdnt[sl])$/i;

const URL_ATTRIBUTE = /(?:^|[:-])(?:href|src|action|formaction|cite)$/;
/** Attributes that hold no address. Those in a style have been replaced by resources. */
const DRAWING_ATTRIBUTE = /^(?:id|class|style|d|points|transform|viewBox|values)$/;

interface Search {
  /** Is told each token that is hidden, with its parameter's name if a name gave it away. */
  report(token: string, name?: string): unknown;
  isStrict?: boolean;
}

const decode = (text: string): string => attempt(() => decodeURIComponent(text)) ?? text;

/** Whether a value is made of the characters of tokens, and does not read as words. */
const isOpaque = (value: string, minChars: number): boolean =>
  value.length >= minChars &&
  /^[\w.~+/=:-]+$/.test(value) &&
  !value.split(/[\W_]/).every((part) => WORD.test(part));

/** Whether a value is long, and changes between digits, small letters and capitals as often as random text does. */
const isRandom = (value: string): boolean =>
  isOpaque(value, MIN_UNANNOUNCED_CHARS) &&
  !UUID.test(value) &&
  !/\.[a-z]{2,4}\d?$/.test(value) &&
  (value.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g)?.length ?? 0) > value.length / 4;

/** Hides the tokens in a path. `announced` is how many of its first segments may hold one. */
function redactPath(path: string, announced: number, search: Search): string {
  const segments = path.split("/").map((segment, at, all) => {
    const value = decode(segment);
    const isCode = announced === ANNOUNCED_SEGMENTS && /^\d{6,8}$/.test(value);
    const isName = SOURCE_FILE.test(value) || (UUID.test(value) && COLLECTION.test(all[at - 1] ?? ""));
    if (isCode || (announced > 0 && !isName && isOpaque(value, MIN_ANNOUNCED_CHARS))) {
      search.report(value);
      return REDACTED;
    }
    const words = wordsOf(value);
    // A longer segment is the title of an article.
    const isOrder = ORDER_PAGE.test(`${all[at - 1]}/${segment}`);
    if (SECRET_PATH.test(words) && words.split(" ").length <= 3 && !isOrder) announced = ANNOUNCED_SEGMENTS;
    else announced = IDENTIFIER.test(words) ? 0 : announced - 1;
    return segment;
  });
  return segments.join("/");
}

function redactValue(name: string, raw: string, isAnnounced: boolean, search: Search, depth: number): string {
  const value = decode(raw);
  if (value === REDACTED || NO_VALUE.test(value)) return raw;
  if (
    isSecretName(name) ||
    isCardNumber(value) ||
    (SECRET_PARAMETER.test(name) && (search.isStrict || !PLAIN_VALUE.test(value)))
  ) {
    search.report(value, name);
    return REDACTED;
  }
  const isAddress = /^(?:\w+:\/)?\/|[?#]|=[^=]|%(?:2F|3[DF])/i.test(value);
  const words = wordsOf(name);
  const isToken =
    isAnnounced || SECRET_PATH.test(words) ? isOpaque(value, MIN_ANNOUNCED_CHARS) : isRandom(value);
  if (isAddress ? depth >= MAX_NESTING : isToken && !IDENTIFIER.test(words)) {
    search.report(value);
    return REDACTED;
  }
  if (!isAddress) return raw;
  // An address that was encoded twice is read as the value of a parameter once more.
  const inner = /^[^/?=]*%/.test(value)
    ? redactValue(name, value, false, search, depth + 1)
    : redact(value, search, depth + 1);
  if (inner === value) return raw;
  return value === raw
    ? inner
    : encodeURIComponent(inner.toWellFormed()).replaceAll("%5Bredacted%5D", REDACTED);
}

function redact(url: string, search: Search, depth: number): string {
  const [, scheme = "", login, host = "", rest = ""] =
    /^(?:((?:[a-z][\w+.:-]*:)?\/\/)([^/?#]+@)?([^/?#]*))?(.*)$/is.exec(url) ?? [];
  if (login) search.report(decode(login.slice(login.indexOf(":") + 1, -1)), "password");
  // Some services take the secret of a webhook as its path.
  const announced = host.startsWith("hooks.") ? Number.POSITIVE_INFINITY : 0;
  const isAnnounced = rest.split(/[?#]/).some((part) => {
    const last = part.includes("=") ? "" : (part.split("/").findLast(Boolean) ?? "");
    return last.length <= 40 && SECRET_PATH.test(wordsOf(last)) && !ORDER_PAGE.test(part);
  });
  const redacted = rest
    .replace(/(?<=^|#)[^?#;&]*\/[^?#;&]*/g, (path) => redactPath(path, announced, search))
    .replace(
      PARAMETER,
      (_, mark: string, name: string, value: string) =>
        `${mark}${name}=${redactValue(decode(name), value, isAnnounced, search, depth)}`,
    )
    // A query or fragment that is one bare token. One in a single case is likelier to be an element's id.
    .replace(/(?<=.[?#])[\w-]+(?=$|#)/g, (value) => {
      const isMixed = /[A-Z]/.test(value) && /[a-z]/.test(value);
      if (!(isAnnounced ? isOpaque(value, MIN_ANNOUNCED_CHARS) : isMixed && isRandom(value))) return value;
      search.report(value);
      return REDACTED;
    })
    .replace(TOKEN, (token) => {
      search.report(token, "token");
      return REDACTED;
    });
  // A viewer is shown that a login was there. A bare name, as in `ssh://git@`, is no secret.
  const isName = !login || /^[a-z._-]{1,20}@$/i.test(login);
  return scheme + (search.isStrict ? "" : isName ? (login ?? "") : `${REDACTED}@`) + host + redacted;
}

/**
 * Hides an address's login, and the tokens in its path, query and fragment, and in addresses inside it.
 * A plain word under a name that is only sometimes secret, as in `?code=US`, goes too if `isStrict` is set.
 */
export const hideUrlTokens = (url: string, isStrict = false): string =>
  redact(url, { report: () => undefined, isStrict }, 0);

/** Returns the tokens of an address that are distinct enough to be recognised elsewhere. */
export function tokensInUrl(url: string): string[] {
  const tokens: string[] = [];
  redact(url, { report: (token) => isOpaque(token, MIN_ANNOUNCED_CHARS) && tokens.push(token) }, 0);
  return tokens;
}

/**
 * Whether a viewer may be given an address to load a file from. A signature is allowed, since it opens only the
 * file that the viewer is being shown. A login, a session or a key may open the owner's account.
 */
export function isSafeToLoad(url: string): boolean {
  let isSafe = true;
  redact(url, { report: (_, name) => (isSafe &&= name === undefined || SIGNATURE.test(name)) }, 0);
  return isSafe;
}

/** Whether a match of `TOKEN` is one, and not a readable name or the mere mention of a private key. */
export const isRealToken = (found: string): boolean =>
  found.startsWith("-----") ? /[\w+/]{40}/.test(found) : isOpaque(found, 0);

/** Hides the tokens in a text: those known by their shape, and those in addresses, with or without a scheme. */
export function hideTokensInText(original: string): string {
  const text = original.replace(TOKEN, (found) => (isRealToken(found) ? REDACTED : found));
  if (!/[/?#]\S/.test(text)) return text;
  // JSON in an attribute may escape an address's slashes and ampersands.
  return text.replace(/[^\s"'<>`]{8,}/g, (word) => {
    const [, before = "", address = "", after = ""] =
      /^([([]?(?:\w+=(?=\w+:))?)(.*?)([).,;\\]{0,3})$/s.exec(word) ?? [];
    if (!/\/|[?#][\w-]+=/.test(address) || address.startsWith("data:")) return word;
    const plain = address.replaceAll("\\/", "/").replaceAll("\\u0026", "&");
    const redacted = hideUrlTokens(plain);
    return redacted === plain ? word : before + redacted + after;
  });
}

/** Hides what a page's text gives away by its shape: tokens, and whole card numbers. */
export const hideSecretsByShape = (text: string): string => hideTokensInText(hideCardNumbers(text));

/** Hides tokens in an attribute. Any attribute may hold an address, or JSON with addresses and tokens in it. */
export function hideTokensInAttribute(name: string, value: string): string {
  if (value.length < MIN_ANNOUNCED_CHARS || DRAWING_ATTRIBUTE.test(name) || /^(?:data|fsb):/.test(value))
    return value;
  if (URL_ATTRIBUTE.test(name)) return hideUrlTokens(value.trim());
  const isNamedToken = (key: string, text: string) =>
    isSecretName(key) && isOpaque(text, MIN_ANNOUNCED_CHARS);
  if (name.startsWith("data-") && isNamedToken(name, value)) return REDACTED;
  return hideSecretsByShape(value).replace(
    /("[\w-]{1,60}"\s?:\s?")([^"]+)/g,
    (whole, key: string, text: string) => (isNamedToken(key, text) ? key + REDACTED : whole),
  );
}

/** Hides secrets in a page's title. A page with no title of its own has its address there. */
export const hideTitleTokens = (title: string, url: string): string =>
  tokensInUrl(url).reduce((rest, token) => rest.replaceAll(token, REDACTED), hideSecretsByShape(title));
