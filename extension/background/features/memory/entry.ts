// A memory: its schema, its limits, and the figures derived from it.
import * as z from "zod/mini";
import { DAY_MS, MAX_TIMESTAMP } from "../../../../web/util/time";
import { mentionsSite, parseSite } from "../../../shared/sites";

export const MAX_MEMORIES = 500;
export const MAX_TOTAL_BYTES = 8 << 20;
export const MAX_MEMORY_CHARS = 4000;
/** The largest file to import. An export is indented, so it is larger than what it holds. */
export const MAX_FILE_BYTES = 2 * MAX_TOTAL_BYTES;
export const MEMORY_TYPES = ["task", "semantic", "procedural"] as const;
export type MemoryType = (typeof MEMORY_TYPES)[number];
export const MEMORY_TYPE_LABELS: Record<MemoryType, string> = {
  task: "Task",
  semantic: "Fact",
  procedural: "Procedure",
};

const wholeNumber = z._default(z.int().check(z.gte(0), z.lte(MAX_TIMESTAMP)), 0);
const shortText = z.string().check(z.maxLength(300));

/** A memory as it is stored and synced. */
export const StoredMemory = z.object({
  type: z.enum(MEMORY_TYPES),
  /** The first line says what it is about. */
  text: z.string().check(z.trim(), z.minLength(1), z.maxLength(MAX_MEMORY_CHARS)),
  /** The site that it is about, or empty if it holds for every site. */
  domain: z._default(shortText, ""),
  /** The port at which it was learned, or empty for the default one. Older memories lack it, and hold for any. */
  port: z.optional(shortText),
  /** Every site of the run that it came from. */
  sites: z.prefault(z.array(shortText), []),
  /** Whether the user wrote or edited it. */
  isOwn: z._default(z.boolean(), false),
  /** Whether the user made it an instruction. Read it with `isNote`, since older memories lack it. */
  isNote: z.optional(z.boolean()),
  selector: z.optional(shortText),
  /** How the latest run or try ended. */
  outcome: z.optional(shortText),
  runs: wholeNumber,
  successes: wholeNumber,
  sourceSessionId: z.optional(shortText),
  createdAt: wholeNumber,
  updatedAt: wholeNumber,
});
export type StoredMemory = z.infer<typeof StoredMemory>;

/** How often a memory was recalled, and when last. */
export const MemoryUse = z.object({ count: z.number(), at: z.number() });
/** A memory as the rest of the extension sees it. */
export type MemoryEntry = StoredMemory & {
  id: string;
  use?: z.infer<typeof MemoryUse>;
  /** Set for a note that came by sync, and that the owner has not accepted in this browser. */
  isUnconfirmed?: boolean;
};

export const titleOf = ({ text }: StoredMemory): string => text.split("\n", 1)[0] ?? "";
export const siteUrl = (site: string): string => `https://${site}/`;
export const portOf = (url = ""): string | undefined => (URL.canParse(url) ? new URL(url).port : undefined);
export const successRate = ({ runs, successes }: StoredMemory): number | undefined =>
  runs > 0 ? Math.min(1, successes / runs) : undefined;
/** How often it was recalled or learned again. */
export const useCount = ({ use, runs }: MemoryEntry): number => (use?.count ?? 0) + Math.max(0, runs - 1);
/** The days since it was last recalled or changed. */
export const idleDays = ({ use, updatedAt }: MemoryEntry, now: number): number =>
  Math.max(0, now - Math.max(use?.at ?? 0, updatedAt)) / DAY_MS;

/** Whether a memory came from one of `hiddenSites`, or names one in its text. */
export const memoryInvolves = (
  { domain, sites, text }: StoredMemory,
  hiddenSites: readonly string[],
): boolean => mentionsSite([domain, ...sites, text].join(" "), hiddenSites);

/** Parses a memory's site as typed. Blank text gives "", which means every site. Throws if it is not a site. */
export function parseOptionalSite(typed: string): string {
  const site = typed.trim() && parseSite(typed);
  if (site === undefined) throw new Error(`“${typed.slice(0, 80)}” is not a site, such as example.com.`);
  return site;
}
