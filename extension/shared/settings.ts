// Defines every setting: its type, bounds and default, and how typed text is parsed into its value.
import * as z from "zod/mini";
import { mergeValues } from "./merge-values";
import { parseServerUrl, parseSite } from "./sites";

export const DEFAULT_SERVER_URL = "http://127.0.0.1:3847";
export const MAX_NAME_LENGTH = 60;
export const MAX_LIST_LINES = 1000;
const MAX_LINE_LENGTH = 1000;

/** A text setting that `parse` normalises. If that gives undefined, the error says what was `expected`. */
const parsedText = (parse: (text: string) => string | undefined, expected: string) =>
  z.pipe(
    z.string().check(
      z.maxLength(MAX_LINE_LENGTH, {
        error: `The text is longer than ${MAX_LINE_LENGTH} characters`,
        abort: true,
      }),
      z.refine((text) => parse(text) !== undefined, {
        error: ({ input }) => `“${input}” is not ${expected}`,
      }),
    ),
    z.transform((text) => parse(text) ?? text),
  );

/** A list with one entry a line, without repeats or blanks. Blank lines count in an error's line number. */
const parsedLines = (parse: (text: string) => string | undefined, expected: string) =>
  z.pipe(
    z
      .array(parsedText((line) => line.trim() && parse(line.trim()), expected))
      .check(z.maxLength(MAX_LIST_LINES, `The list is longer than ${MAX_LIST_LINES} lines`)),
    z.transform((entries) => [...new Set(entries.filter(Boolean))]),
  );

/**
 * Returns `text` if it is a valid CSS selector. The worker has no CSS parser and accepts any text, relying
 * on the options page to check before it saves.
 */
function parseSelector(text: string): string | undefined {
  if (typeof CSSStyleSheet === "undefined") return text;
  // Unlike querySelector, a rule refuses an unclosed bracket, which would swallow the selectors after it.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`${text} {}`);
  const isRule = sheet.cssRules.length === 1 && sheet.cssRules[0] instanceof CSSStyleRule;
  return isRule && !/[{}]/.test(text.replace(/\\.|"[^"]*"|'[^']*'/g, "")) ? text : undefined;
}

/** Turns typed text into a number, after `normalize`. Anything else passes through. */
const typedNumber = (normalize: (text: string) => string) =>
  z.transform((value: unknown) =>
    typeof value === "string" && value.trim() ? Number(normalize(value)) : value,
  );

/** An integer in a range, given as a number or as typed text. */
const wholeNumber = (min: number, max: number) => {
  const error = `Give a whole number from ${min} to ${max}`;
  const toNumber = typedNumber((text) => text.normalize("NFKC"));
  return z.pipe(toNumber, z.int({ error }).check(z.gte(min, error), z.lte(max, error)));
};

/** Rewrites a typed amount, such as `$2` or `0,50`, in the form that `Number` reads. */
export const normalizeAmount = (text: string): string =>
  text.normalize("NFKC").replace("$", "").replace(",", ".").trim();

/** A decimal number in a range, given as a number or as typed text. */
const amount = (min: number, max: number) => {
  const error = `Give a number from ${min} to ${max}`;
  return z.pipe(
    typedNumber(normalizeAmount),
    z.number({ error }).check(z.gte(min, error), z.lte(max, error)),
  );
};

export const Settings = z.object({
  serverUrl: parsedText(parseServerUrl, "a server address such as https://fsb.example.com"),
  browserName: z
    .string()
    .check(z.trim(), z.maxLength(MAX_NAME_LENGTH, `The name is longer than ${MAX_NAME_LENGTH} characters`)),
  inviteCode: parsedText((text) => text.trim(), "an invite code"),
  neverShare: parsedLines(parseSite, "one site, such as bank.example"),
  maskSelectors: parsedLines(parseSelector, "a CSS selector"),
  blockSelectors: parsedLines(parseSelector, "a CSS selector"),
  /** Whether only verified, encrypted devices are admitted. It is never synced. */
  onlyVerified: z.boolean(),
  recordingDays: wholeNumber(1, 3650),
  /** Whether agents may ask the hub for a map, which tells the server the site. It is never synced. */
  fetchHubMaps: z.boolean(),
  /** Whether to look for an MCP server on this machine. */
  bridge: z.boolean(),
  bridgePort: wholeNumber(1, 65_535),
  maxAgents: wholeNumber(1, 64),
  maxTriggers: wholeNumber(1, 64),
  changeReports: z.boolean(),
  maxIterations: wholeNumber(1, 1000),
  maxMinutes: amount(0.01, 600),
  maxCostUsd: amount(0.0001, 1000),
  /** Whether the autopilot asks before it pays, sends or deletes. */
  confirmRisky: z.boolean(),
  /** Whether the autopilot's model gets only the slim tool profile, which small models need. */
  fewerTools: z.boolean(),
});
export type Settings = z.infer<typeof Settings>;

export function defaultSettings(serverUrl: string): Settings {
  return {
    serverUrl,
    browserName: "",
    inviteCode: "",
    neverShare: [],
    maskSelectors: [],
    blockSelectors: [],
    onlyVerified: false,
    recordingDays: 30,
    fetchHubMaps: false,
    bridge: true,
    bridgePort: 7225,
    maxAgents: 8,
    maxTriggers: 8,
    changeReports: true,
    maxIterations: 100,
    maxMinutes: 10,
    maxCostUsd: 2,
    confirmRisky: true,
    fewerTools: false,
  };
}

/** Makes the changes from `base` to `edited` in `current`. Of a list, those are the lines added and removed. */
export function withEdits(current: Settings, edited: Partial<Settings>, base: Partial<Settings>): Settings {
  const [before, after] = [base, edited].map((fields) => Settings.parse({ ...current, ...fields }));
  return Settings.parse(mergeValues(before, after, current, "mine"));
}

export type FieldErrors = Partial<Record<keyof Settings, string>>;

/** The first problem of each field, as a sentence that names its line. */
export function errorsByField(error: z.core.$ZodError): FieldErrors {
  const sentences = error.issues.map(({ path: [field, line], message }) => [
    field,
    typeof line === "number" ? `Line ${line + 1}: ${message}.` : `${message}.`,
  ]);
  return Object.fromEntries(sentences.reverse());
}
