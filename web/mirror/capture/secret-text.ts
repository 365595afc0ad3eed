// Recognises secrets in text. It touches no DOM, so a worker can use it too.

/** Shown for any secret that is not empty, so that its length stays secret too. */
export const SECRET_PLACEHOLDER = "••••••••";

/** A shorter secret, or a number as short as a security code, occurs by chance all over a page. */
const MIN_DISTINCT_CHARS = 4;
const BLANK = "\\s|\\+|%20|%C2%A0|&nbsp;";
const ENTITIES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos" };
const LABEL = "(?:[Cc][Vv][VvCcNn]2?|[Cc][Ss][Cc]|[Cc]ode|[Pp]ass(?:word)?|pwd|PIN|pin)\\W{1,6}";

export function passesLuhn(digits: string): boolean {
  const sum = [...digits].reverse().reduce((sum, char, i) => {
    const digit = Number(char) * (1 + (i % 2));
    return sum + (digit > 9 ? digit - 9 : digit);
  }, 0);
  return sum % 10 === 0;
}

const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** One character or run of blanks, as it may stand in text, a URL, JSON or HTML. */
function spellings(char: string): string {
  if (/^[a-z\d]$/i.test(char)) return char;
  if (!char.trim()) return `(?:${BLANK})+`;
  const bytes = [...new TextEncoder().encode(char)];
  const percent = bytes.map((byte) => `%${byte.toString(16).padStart(2, "0")}`).join("");
  const escaped = char.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const entities = [ENTITIES[char] ?? [], `#${char.codePointAt(0)}`].flat().map((name) => `&${name};`);
  const all = [percent.toUpperCase(), percent, escaped, ...entities, `\\${char}`, char];
  return `(?:${[...new Set(all)].map(literal).join("|")})`;
}

function sourceOf(secret: string): string {
  if (/^\d{12,19}$/.test(secret)) return [...secret].join(`(?:${BLANK}|[-.–]){0,3}`);
  const spelt = ((secret.trim() || secret).match(/\s+|./gsu) ?? []).map(spellings).join("");
  if (secret.trim().length >= MIN_DISTINCT_CHARS && !/^\d{4}$/.test(secret)) return spelt;
  return `(?<=^|")${spelt}(?=$|")|(?<=${LABEL})${spelt}(?!\\w)`;
}

/** Gives a function that replaces each of `secrets` in a text. */
export function hiderOf(secrets: readonly string[]): (text: string) => string {
  // The longest first, as one secret may begin with another.
  const sources = secrets
    .filter(Boolean)
    .sort((a, b) => b.length - a.length)
    .map(sourceOf);
  const pattern = new RegExp(sources.join("|"), "g");
  return sources.length ? (text) => text.replace(pattern, SECRET_PLACEHOLDER) : (text) => text;
}
