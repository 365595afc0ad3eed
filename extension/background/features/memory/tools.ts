// The tools that read memories and guides, and what each caller may see of them.

import * as z from "zod/mini";
import { ToolError } from "../../../shared/errors";
import { mentionsSite, parseSite } from "../../../shared/sites";
import { type Context, defineTool, described, type Result, type Tool, text } from "../../dispatch/tool";
import type { Maps } from "../site-maps/maps";
import { guideTo } from "./guide";
import type { Memory } from "./memory";
import { recall } from "./recall";
import { bytesOf, type Entry, successRate, TYPES, urlOf } from "./record";

const RESULTS = { usual: 5, most: 25 };
const domain = described(text(), "A host or a URL.");

function siteIn(typed = ""): string {
  const site = typed.trim() && parseSite(typed);
  if (site === undefined)
    throw new ToolError("INVALID_ARGUMENTS", "domain: expected a host, such as example.com, or a URL.");
  return site;
}

async function visibleTo(memory: Memory, { caller, policy }: Context): Promise<Entry[]> {
  const gate = policy();
  return (await memory.list()).filter(
    ({ domain, sites, text }) =>
      (domain ? gate.allows(urlOf(domain)) : !caller.sites?.length) &&
      sites.every((site) => gate.allows(urlOf(site))) &&
      !mentionsSite(text, gate.neverShare),
  );
}

export function resultOf(entry: Entry): Result {
  const { id, type, text, domain, isOwn, outcome, runs, updatedAt } = entry;
  const rate = successRate(entry);
  const metadata = {
    domain: domain || undefined,
    source: isOwn ? "user" : "run",
    outcome,
    totalRuns: runs || undefined,
    successRate: rate && Number(rate.toFixed(2)),
    updatedAt,
  };
  return { id, type, text, metadata };
}

export const memoryTools = (memory: Memory, maps: Maps): Tool[] => [
  defineTool({
    name: "get_site_guide",
    group: "read",
    description: "Advice for a kind of site, and the site's own map if this browser has one.",
    effect: "read",
    input: { domain, task: z.optional(described(text(100_000), "Picks the advice if the domain does not.")) },
    async run({ domain, task = "" }, { policy }) {
      const [site, gate] = [siteIn(domain), policy()];
      const kept = site ? await maps.of(urlOf(site)) : undefined;
      const isOpen = kept && [site, kept.map.domain].every((one) => gate.allows(urlOf(one)));
      return { guide: guideTo(site, task, isOpen ? kept : undefined) };
    },
  }),
  defineTool({
    name: "search_memory",
    group: "observability",
    description: "Search earlier tasks, the steps and selectors that worked, and the user's notes.",
    effect: "read",
    input: {
      query: text(100_000),
      domain: z.optional(domain),
      type: z.optional(z.enum([...TYPES, "episodic"])),
      topN: z.optional(
        described(z.int().check(z.positive()), `${RESULTS.usual} by default, at most ${RESULTS.most}.`),
      ),
    },
    async run({ query, domain, type, topN = RESULTS.usual }, context) {
      const wanted = { query, site: siteIn(domain), type: type === "episodic" ? "task" : type } as const;
      const found = recall(await visibleTo(memory, context), wanted, Date.now()).slice(
        0,
        Math.min(topN, RESULTS.most),
      );
      await memory.markUsed(found.map(({ id }) => id));
      return { results: found.map(resultOf) };
    },
  }),
  defineTool({
    name: "get_memory_stats",
    audience: "clients",
    group: "observability",
    description: "How many memories there are, by type, and their size.",
    effect: "read",
    input: {},
    async run(_, context) {
      const entries = await visibleTo(memory, context);
      const counts = TYPES.map((type) => [type, entries.filter((entry) => entry.type === type).length]);
      const storageUsageBytes = entries.reduce((sum, entry) => sum + bytesOf(entry), 0);
      return { stats: { total: entries.length, byType: Object.fromEntries(counts), storageUsageBytes } };
    },
  }),
];
