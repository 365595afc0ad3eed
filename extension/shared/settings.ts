// Every setting: its shape, its bounds, its default, and how typed text becomes its value.
import * as z from "zod/mini";
import { parseServerUrl, parseSite } from "./sites";

export const DEFAULT_SERVER_URL = "http://127.0.0.1:3847";
export const MAX_NAME_LENGTH = 60;
export const MAX_LIST_LINES = 1000;
const MAX_LINE_LENGTH = 1000;

/** Text that `parse` turns into its plain form, or refuses. */
const typed = (parse: (text: string) => string | undefined, expected: string) =>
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

/** One entry a line. Blank lines count when an error names a line, and are then dropped. */
const lines = (parse: (text: string) => string | undefined, expected: string) =>
  z.pipe(
    z
      .array(typed((line) => line.trim() && parse(line.trim()), expected))
      .check(z.maxLength(MAX_LIST_LINES, `The list is longer than ${MAX_LIST_LINES} lines`)),
    z.transform((entries) => [...new Set(entries.filter(Boolean))]),
  );

/** The worker has no CSS parser, so it relies on the options page, which checks before it saves. */
function parseSelector(text: string): string | undefined {
  if (typeof CSSStyleSheet === "undefined") return text;
  // Unlike querySelector, a rule refuses an unclosed bracket, which would swallow the selectors after it.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`${text} {}`);
  const isRule = sheet.cssRules.length === 1 && sheet.cssRules[0] instanceof CSSStyleRule;
  return isRule && !/[{}]/.test(text.replace(/\\.|"[^"]*"|'[^']*'/g, "")) ? text : undefined;
}

/** A number, or one as typed. */
const whole = (least: number, most: number) => {
  const error = `Give a whole number from ${least} to ${most}`;
  const typed = z.transform((value: unknown) =>
    typeof value === "string" && value.trim() ? Number(value.normalize("NFKC")) : value,
  );
  return z.pipe(typed, z.int({ error }).check(z.gte(least, error), z.lte(most, error)));
};

/** A number that may have a fraction, as typed: `$2`, `0,50`. */
const amount = (least: number, most: number) => {
  const error = `Give a number from ${least} to ${most}`;
  const typed = z.transform((value: unknown) =>
    typeof value === "string" && value.trim()
      ? Number(value.normalize("NFKC").replace("$", "").replace(",", "."))
      : value,
  );
  return z.pipe(typed, z.number({ error }).check(z.gte(least, error), z.lte(most, error)));
};

export const Settings = z.object({
  serverUrl: typed(parseServerUrl, "a server address such as https://fsb.example.com"),
  browserName: z
    .string()
    .check(z.trim(), z.maxLength(MAX_NAME_LENGTH, `The name is longer than ${MAX_NAME_LENGTH} characters`)),
  inviteCode: typed((text) => text.trim(), "an invite code"),
  neverShare: lines(parseSite, "one site, such as bank.example"),
  maskSelectors: lines(parseSelector, "a CSS selector"),
  blockSelectors: lines(parseSelector, "a CSS selector"),
  recordingDays: whole(1, 3650),
  /** Whether to look for an MCP server on this machine. */
  bridge: z.boolean(),
  bridgePort: whole(1, 65_535),
  maxAgents: whole(1, 64),
  maxTriggers: whole(1, 64),
  changeReports: z.boolean(),
  maxIterations: whole(1, 1000),
  maxMinutes: amount(0.01, 600),
  maxCostUsd: amount(0.0001, 1000),
  /** Whether the autopilot asks before it pays, sends or deletes. */
  confirmRisky: z.boolean(),
  /** Offers the autopilot's model the slim profile, which small models need. */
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
    recordingDays: 30,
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

export type Problems = Partial<Record<keyof Settings, string>>;

/** The first problem of each field, as a sentence that names its line. */
export function problemsOf(error: z.core.$ZodError): Problems {
  const sentences = error.issues.map(({ path: [field, line], message }) => [
    field,
    typeof line === "number" ? `Line ${line + 1}: ${message}.` : `${message}.`,
  ]);
  return Object.fromEntries(sentences.reverse());
}
