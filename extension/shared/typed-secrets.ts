// The secrets that agents have typed into password, code and card fields, and their removal from text.
import { computed, signal } from "@preact/signals-core";
import { secretNamePattern } from "../../web/mirror/capture/secret-names";
import { spellingsPattern } from "../../web/mirror/capture/secret-text";
import { escapeRegExp } from "../../web/util/text";
import { mapStrings, REDACTED } from "./redact";

export interface TypedSecret {
  value: string;
  /** The words before and after it in the texts that gave it. A common word is removed between those too. */
  contexts?: [before: string, after: string][];
  /** It is one key of a secret, so it is removed only in its `contexts`. */
  isKey?: boolean;
}

/** A longer secret is looked for only as it was typed, since its pattern would be too large to compile. */
const MAX_PATTERN_CHARS = 200;
/** From this length a secret that is no plain word or number is removed even inside a longer word. */
const MIN_UNIQUE_CHARS = 8;
const MAX_CONTEXTS = 10;
/** Secrets that occur by chance in ordinary text: short ones, words and small numbers. */
const COMMON =
  /^(?:.{1,3}|[a-zà-ÿ]{1,7}|[\d/.-]{1,5}|password|passwort|contraseña|administrator|postgres|database|internet|computer|security|business|football|baseball|sunshine|princess|whatever)$/i;
/** Fields whose values are ids and enums, which a secret must not change by being equal to one. */
const STRUCTURAL_KEY = /^(?:id|\w+Id|type|kind|status|state|phase|tool|entry|role|source|origins?|domain)$/;

const WORD_START = "(?<![a-zà-ÿ\\d](?<!%[\\da-f]{2}))";
const WORD_END = "(?![a-zà-ÿ\\d])";
const NAME = `(?<![a-z])(?:${secretNamePattern("prose")}|${secretNamePattern("label")}|pw|clave|c[oó]digo)`;
const QUOTES = "[\"'`“”‘’«»*]{0,3}";
/** What announces a secret: its name, a verb of typing, or the user name in `ann/secret`. */
const CUE_BEFORE = `(?:${[
  `${NAME}${QUOTES}[\\s:=：(-]{1,4}`,
  `${NAME}[^.\\n]{0,40}(?:\\b(?:is|was|es|ist|est|both)\\s|[:：是は]\\s?)`,
  `${NAME}(?: field)? (?:to|with|of) `,
  "\\b(?:typ(?:e|ed|ing)|enter(?:ed|ing)?) (?=\\S{1,30}(?:$|[.,;\\n]| in))",
  "(?:^|[\\s(\"'`])[\\w.@+-]{1,60}(?:[/:]| / )(?![^\\s/]{1,30}/)",
].join("|")})${QUOTES}`;
const CUE_AFTER = `${QUOTES} (?:as|is|for|in|into) (?:(?:the|my|your|both) )?${NAME}`;

const wordPattern = (value: string): string => WORD_START + spellingsPattern(value) + WORD_END;

/** Matches a common word only where the text around it says that it is the secret. */
function announcedPattern(value: string): string {
  const word = wordPattern(value);
  return `${word}(?:(?<=${CUE_BEFORE}${word})|(?=${CUE_AFTER}))`;
}

function patternOf({ value, contexts = [], isKey }: TypedSecret, hidesLoneWord: boolean): string {
  const digits = value.replace(/[ -]/g, "");
  if (/^\d{6,19}$/.test(digits)) return `(?<!\\d(?<!%\\d\\d))${[...digits].join("(?:[ +-]|%20)?")}(?!\\d)`;
  const word = wordPattern(value);
  if (!COMMON.test(value))
    return value.length < MIN_UNIQUE_CHARS || /^[a-z]+$/i.test(value) ? word : spellingsPattern(value);
  const given = contexts.map(
    ([before, after]) => `${word}(?<=${escapeRegExp(before) || "^"}${word})(?=${escapeRegExp(after) || "$"})`,
  );
  if (isKey) return given.join("|");
  const lone = hidesLoneWord ? [`^${QUOTES}${word}${QUOTES}(?=[.!]?\\s*$)`] : [];
  return [announcedPattern(value), ...given, ...lone].join("|");
}

/**
 * Describes a secret that was typed. `givenTexts` are those in which it may have been given, such as the task.
 * If none announces it, the words around each of its occurrences are kept.
 */
export function describeSecret(typed: string, givenTexts: string[], isKey = false): TypedSecret {
  const value = typed.trim();
  if (!COMMON.test(value)) return { value };
  const [announced, word] = [new RegExp(announcedPattern(value), "i"), new RegExp(wordPattern(value), "gi")];
  const contexts = givenTexts
    .filter((text) => isKey || (!announced.test(text) && text.trim() !== value))
    .flatMap((text) =>
      [...text.matchAll(word)].map(({ 0: found, index }): [string, string] => [
        /\S*\s*$/.exec(text.slice(Math.max(0, index - 20), index))?.[0] ?? "",
        /^\s*\S*/.exec(text.slice(index + found.length, index + found.length + 20))?.[0] ?? "",
      ]),
    );
  return { value, contexts: contexts.slice(0, MAX_CONTEXTS), isKey };
}

/**
 * Returns a function that removes secrets from every string of a JSON value. Without `hidesLoneWord`, a string
 * that is just a common word stays, as the user name "admin" must when the password is the same.
 */
export function secretRemover(secrets: readonly TypedSecret[], hidesLoneWord = true): <T>(value: T) => T {
  const patterns = secrets
    .filter(({ value, contexts, isKey }) => value && (!isKey || contexts?.length))
    // The longest first, as one secret may contain another.
    .toSorted((a, b) => b.value.length - a.value.length)
    .map((secret) =>
      secret.value.length > MAX_PATTERN_CHARS
        ? secret.value
        : // A placeholder matches as a whole, so that no secret matches a part of it.
          new RegExp(`${escapeRegExp(REDACTED)}|${patternOf(secret, hidesLoneWord)}`, "gi"),
    );
  const remove = (text: string, key: string) =>
    STRUCTURAL_KEY.test(key)
      ? text
      : patterns.reduce<string>((rest, pattern) => rest.replaceAll(pattern, REDACTED), text);
  return (value) => (patterns.length > 0 ? mapStrings(value, remove) : value);
}

/** What agents have typed into secret fields since the browser started. Only the worker's copy has any. */
export const typedSecrets = signal<readonly TypedSecret[]>([]);
/** The secret that is being typed key by key. It may be only the start of one, so stored text waits for the rest. */
export const unfinishedSecret = signal<TypedSecret | undefined>();

export const allTypedSecrets = computed(() => [typedSecrets.value, unfinishedSecret.value ?? []].flat());
const remover = computed(() => secretRemover(allTypedSecrets.value));

/**
 * Removes the typed secrets from every string of a JSON value. Call it on whatever is sent to viewers, before
 * any text is shortened. An effect that calls it runs again when another secret is typed.
 */
export const hideTypedSecrets = <T>(value: T): T => remover.value(value);

/** Removes the typed secrets from an address. The origin stays, since it decides who may be told of a page. */
export const hideTypedSecretsInUrl = (url: string): string =>
  url.replace(/(?<=^[^/]*\/\/[^/?#]*)[/?#].*/s, hideTypedSecrets);
