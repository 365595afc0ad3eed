// What a memory is, its bounds, and the file that holds memories.
import * as z from "zod/mini";
import { mentionsSite, parseSite } from "../../../shared/sites";

export const MAX_MEMORIES = 500;
export const MAX_BYTES = 8 << 20;
export const MAX_MEMORY_CHARS = 4000;
/** An export is indented, so it is larger than what it holds. */
export const MAX_FILE_BYTES = 2 * MAX_BYTES;
export const DAY_MS = 86_400_000;
export const TYPES = ["task", "semantic", "procedural"] as const;
export type MemoryType = (typeof TYPES)[number];
export const TYPE_NAMES: Record<MemoryType, string> = {
  task: "Task",
  semantic: "Fact",
  procedural: "Procedure",
};

const LATEST_DATE = 8.64e15;
const count = z._default(z.int().check(z.gte(0), z.lte(LATEST_DATE)), 0);
const name = z.string().check(z.maxLength(300));

/** The synced value. How often it is read is kept apart, as a `Use`. */
export const Memo = z.object({
  type: z.enum(TYPES),
  /** The first line says what it is about. */
  text: z.string().check(z.trim(), z.minLength(1), z.maxLength(MAX_MEMORY_CHARS)),
  /** Empty if it holds for every site. */
  domain: z._default(name, ""),
  /** Every site of the run that it came from. */
  sites: z.prefault(z.array(name), []),
  /** Written or edited by the user. */
  isOwn: z._default(z.boolean(), false),
  selector: z.optional(name),
  /** How the latest run or try ended. */
  outcome: z.optional(name),
  runs: count,
  successes: count,
  sourceSessionId: z.optional(name),
  createdAt: count,
  updatedAt: count,
});
export type Memo = z.infer<typeof Memo>;

export const Use = z.object({ count: z.number(), at: z.number() });
export type Entry = Memo & { id: string; use?: z.infer<typeof Use> };

export const titleOf = ({ text }: Memo): string => text.split("\n", 1)[0] ?? "";
export const urlOf = (site: string): string => `https://${site}/`;
export const bytesOf = (value: unknown): number => new TextEncoder().encode(JSON.stringify(value)).length;
export const successRate = ({ runs, successes }: Memo): number | undefined =>
  runs > 0 ? Math.min(1, successes / runs) : undefined;
export const usesOf = ({ use, runs }: Entry): number => (use?.count ?? 0) + Math.max(0, runs - 1);
export const idleDays = ({ use, updatedAt }: Entry, now: number): number =>
  Math.max(0, now - Math.max(use?.at ?? 0, updatedAt)) / DAY_MS;

/** Whether it came from one of `listed`, or names one in its text. */
export const tellsOf = ({ domain, sites, text }: Memo, listed: readonly string[]): boolean =>
  mentionsSite([domain, ...sites, text].join(" "), listed);

/** A site as typed, or "" for none. */
export function readSite(typed: string): string {
  const site = typed.trim() && parseSite(typed);
  if (site === undefined) throw new Error(`“${typed.slice(0, 80)}” is not a site, such as example.com.`);
  return site;
}
