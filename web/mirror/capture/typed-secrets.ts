// Remembers the values that a page's secret fields have held, and finds them in other text. It uses no DOM.
import { LABEL, SECRET_PLACEHOLDER, spellingsPattern } from "./secret-text";

/** Past this, the value that was seen longest ago is forgotten. */
const MAX_VALUES = 100;
/** A longer value is recognised by its start. */
const MAX_VALUE_CHARS = 4096;
/** How long a page's copy may lag behind its field. A value that was typed over is remembered for this long. */
const LAG_MS = 1500;
/** What pages put between and after the characters of a value that they repeat. */
const FILLER = /[\s.·•●∙*#_/–-]/g;
const DIGIT_GAP = "(?:[\\s.·–+-]|%20){0,3}";
const AFTER_LABEL = new RegExp(`${LABEL}(?:is )?$`, "i");

export interface TypedSecret {
  /** The value without its fillers. */
  compact: string;
  /** Whether it is unlikely to occur by chance. Other values count only on their own or after a label. */
  isDistinct: boolean;
  /** False for a number that is hidden only while it may become a card's. */
  isCertain: boolean;
  owner: unknown;
  typedAt: number;
  expiresAt: number;
  pattern: RegExp;
}

/** Removes the fillers from a text. Among digits, an X is one too. */
export function compact(text: string): string {
  const rest = text.replace(FILLER, "");
  return /^\d[\dXx]*$/.test(rest) ? rest.replace(/x/gi, "") : rest;
}

function patternFor(value: string, compacted: string): RegExp {
  // A preview may pad a number with zeros.
  if (/^\d+$/.test(compacted) && compacted.length >= 6)
    return new RegExp(`(?<!\\d)${[...compacted].join(DIGIT_GAP)}(?![1-9])`, "g");
  const spelt = spellingsPattern(value);
  const isWord = /^[\p{L}\d]{0,7}$|^\p{L}+$/u.test(value);
  return new RegExp(isWord ? `(?<![a-zA-Z\\d])${spelt}(?![a-zA-Z\\d])` : spelt, "g");
}

export class TypedSecrets {
  readonly #all = new Map<string, TypedSecret>();

  /** The values that are remembered now, the longest first. */
  get list(): TypedSecret[] {
    const now = Date.now();
    for (const [value, { expiresAt }] of this.#all) if (expiresAt < now) this.#all.delete(value);
    return [...this.#all.values()].sort((a, b) => b.compact.length - a.compact.length);
  }

  /** Remembers a value of `owner`. One that is not certain is forgotten unless it is added again soon. */
  add(owner: unknown, text: string, isCertain: boolean): void {
    const value = text.trim().slice(0, MAX_VALUE_CHARS);
    const compacted = compact(value);
    if (!compacted) return;
    const now = Date.now();
    for (const [other, one] of this.#all) {
      // Keeping every prefix would let a viewer guess a secret one character at a time, by what gets hidden.
      const isStep = compacted.startsWith(one.compact) || one.compact.startsWith(compacted);
      if (one.owner === owner && other !== value && isStep)
        one.expiresAt = Math.min(one.expiresAt, now + LAG_MS);
    }
    const known = this.#all.get(value);
    const isDistinct =
      compacted.length >= (/^\p{L}+$/u.test(value) ? 8 : 6) && !/^(password|passwort)$/i.test(value);
    const secret = known ?? {
      compact: compacted,
      isDistinct,
      isCertain,
      owner,
      typedAt: now,
      expiresAt: 0,
      pattern: patternFor(value, compacted),
    };
    secret.isCertain ||= isCertain;
    secret.expiresAt = isCertain ? Number.POSITIVE_INFINITY : Math.max(secret.expiresAt, now + LAG_MS);
    this.#all.delete(value);
    this.#all.set(value, secret);
    const [oldest = ""] = this.#all.keys();
    if (this.#all.size > MAX_VALUES) this.#all.delete(oldest);
  }

  /** Forgets the values of `owner` that `text` begins with, once it has turned out to be no secret. */
  retract(owner: unknown, text: string): void {
    for (const [value, one] of this.#all)
      if (one.owner === owner && compact(text).startsWith(one.compact)) this.#all.delete(value);
  }
}

/** Whether a text that is just this value may be a copy. One or two characters count only right after typing. */
export const countsAlone = ({ compact, typedAt }: TypedSecret): boolean =>
  compact.length > 2 || Date.now() - typedAt < LAG_MS;

/** Hides the distinct secrets wherever they are in a text, and the others after a label or in quotes. */
export function hideTypedSecrets(text: string, secrets: TypedSecret[]): string {
  return secrets.reduce((rest, secret) => {
    if (rest.length < secret.compact.length || !countsAlone(secret)) return rest;
    return rest.replace(secret.pattern, (found, at: number) => {
      const before = rest.slice(Math.max(0, at - 30), at);
      const isQuoted = before.endsWith('"') && rest[at + found.length] === '"' && found.length > 2;
      return secret.isDistinct || isQuoted || AFTER_LABEL.test(before) ? SECRET_PLACEHOLDER : found;
    });
  }, text);
}
