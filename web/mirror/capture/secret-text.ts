// Finds and hides known secrets in text. It uses no DOM, so a service worker can use it too.
import { escapeRegExp } from "../../util/text";
import { secretNamePattern } from "./secret-names";

/** Shown for any secret that is not empty, so that its length stays secret too. */
export const SECRET_PLACEHOLDER = "••••••••";

/** A shorter secret, or a number as short as a security code, occurs by chance all over a page. */
const MIN_DISTINCT_CHARS = 4;
/** Past this, the secret that was added longest ago is forgotten. */
const MAX_SECRETS = 200;
/** The longest gap between two digits of a card number. Markup can put a line's indent there. */
const MAX_GAP_CHARS = 80;
const BLANK = "\\s|\\+|%20|%C2%A0|&nbsp;";
const ENTITIES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos" };
/** What must come before a short secret for it to be hidden in the middle of a text. */
export const LABEL = `${secretNamePattern("label")}\\W{1,6}`;

/** Returns a pattern for one character or run of blanks, however text, a URL, JSON or HTML encodes it. */
function encodingsPattern(char: string): string {
  if (/^[a-z\d]$/i.test(char)) return char;
  if (!char.trim()) return `(?:${[BLANK, ...[...char].map(encodeURIComponent)].join("|")})+`;
  const bytes = [...new TextEncoder().encode(char)];
  const percent = bytes.map((byte) => `%${byte.toString(16).padStart(2, "0")}`).join("");
  const escaped = char.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const entities = [ENTITIES[char] ?? [], `#${char.codePointAt(0)}`].flat().map((name) => `&${name};`);
  const all = [percent, escaped, ...entities, `\\${char}`, char];
  return `(?:${[...new Set(all)].map(escapeRegExp).join("|")})`;
}

/** Returns a pattern for a text in each encoding that `encodingsPattern` knows. */
export const spellingsPattern = (text: string): string =>
  (text.trim().match(/\s+|./gsu) ?? []).map(encodingsPattern).join("");

const isShort = (secret: string): boolean =>
  secret.trim().length < MIN_DISTINCT_CHARS || /^\d{4}$/.test(secret);

/**
 * Returns the pattern for a secret. It never matches only a part: whoever sees what is hidden could then
 * guess the secret a character at a time.
 */
function secretPattern(secret: string): string {
  if (/^\d{12,19}$/.test(secret)) return [...secret].join(`(?:${BLANK}|[-.–]){0,${MAX_GAP_CHARS}}`);
  const spelt = spellingsPattern(secret);
  if (!isShort(secret)) return spelt;
  return `${spelt}(?<=(?:^\\s*|")${spelt})(?=\\s*$|")|${spelt}(?<=${LABEL}${spelt})(?!\\w)`;
}

/** Finds and hides a bounded list of known secrets in text, however the text encodes them. */
export class SecretRedactor {
  #list: string[] = [];
  #pattern: RegExp | undefined;

  get list(): readonly string[] {
    return this.#list;
  }

  add(secrets: readonly string[]): void {
    const added = new Set(secrets.filter((one) => one.trim()));
    this.#list = [...this.#list.filter((one) => !added.has(one)), ...added].slice(-MAX_SECRETS);
    // The longest first, as one secret may begin with another.
    const sources = this.#list.toSorted((a, b) => b.length - a.length).map(secretPattern);
    // In any case, since a style can draw text in capitals.
    this.#pattern = sources.length > 0 ? new RegExp(sources.join("|"), "gim") : undefined;
  }

  hide(text: string): string {
    return this.#pattern ? text.replace(this.#pattern, SECRET_PLACEHOLDER) : text;
  }

  /**
   * Returns the secrets as they are spelt in `pieces`, within one or across several. Short ones are left out,
   * because a page could guess them.
   */
  foundIn(pieces: string[]): string[] {
    const pattern = this.#pattern;
    const found = pattern ? [...pieces, pieces.join("")].flatMap((text) => text.match(pattern) ?? []) : [];
    return [...new Set(found)].filter((one) => !isShort(one));
  }

  /** Hides secrets in texts that read as one, such as the groups of a card number, each in its own node. */
  hideAcross(pieces: string[]): string[] {
    if (!this.#pattern) return pieces;
    const hidden = pieces.map((piece) => this.hide(piece));
    const rest = hidden.join("").replace(this.#pattern, (found) => found.replace(/\S/g, "•"));
    let end = 0;
    return hidden.map(({ length }) => {
      end += length;
      return rest.slice(end - length, end);
    });
  }
}
