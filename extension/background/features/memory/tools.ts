// The tools that read memories and guides, and what each caller may see of them.
import * as z from "zod/mini";
import { ToolError } from "../../../shared/errors";
import { parseSite } from "../../../shared/sites";
import { isRemote } from "../../dispatch/site-policy";
import { about, type Context, defineTool, type Result, type Tool, text } from "../../dispatch/tool";
import { guideTo } from "./guide";
import { recall } from "./recall";
import { bytesOf, type Entry, hostsIn, successRate, TYPES, urlOf } from "./record";

const RESULTS = { usual: 5, most: 25 };
const domain = about(text(), "A host or a URL.");

function siteIn(typed = ""): string {
  const site = typed.trim() && parseSite(typed);
  if (site === undefined)
    throw new ToolError("INVALID_ARGUMENTS", "domain: expected a host, such as example.com, or a URL.");
  return site;
}

async function visibleTo({ app, caller }: Context): Promise<Entry[]> {
  const gate = app.dispatcher.policyFor(caller);
  // A selector such as a.next looks like a host, so a caller's own list cannot judge names in the text.
  const owners = app.dispatcher.policyFor({ ...caller, sites: undefined });
  return (await app.memory.list()).filter(
    ({ domain, sites, text }) =>
      (domain ? gate.allows(urlOf(domain)) : !caller.sites?.length) &&
      sites.every((site) => gate.allows(urlOf(site))) &&
      (!isRemote(caller) || hostsIn(text).every((site) => owners.allows(urlOf(site)))),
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

export const MEMORY: Tool[] = [
  defineTool({
    name: "get_site_guide",
    group: "read",
    description: "Advice for a kind of site, and the site's own map if this browser has one.",
    effect: "read",
    input: { domain, task: z.optional(about(text(100_000), "Picks the advice if the domain does not.")) },
    async run({ domain, task = "" }, { app, caller }) {
      const [site, gate] = [siteIn(domain), app.dispatcher.policyFor(caller)];
      const kept = site ? await app.services.maps.of(urlOf(site)) : undefined;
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
        about(z.int().check(z.positive()), `${RESULTS.usual} by default, at most ${RESULTS.most}.`),
      ),
    },
    async run({ query, domain, type, topN = RESULTS.usual }, context) {
      const wanted = { query, site: siteIn(domain), type: type === "episodic" ? "task" : type } as const;
      const found = recall(await visibleTo(context), wanted, Date.now()).slice(
        0,
        Math.min(topN, RESULTS.most),
      );
      await context.app.memory.markUsed(found.map(({ id }) => id));
      return { results: found.map(resultOf) };
    },
  }),
  defineTool({
    name: "get_memory_stats",
    group: "observability",
    description: "How many memories there are, by type, and their size.",
    effect: "read",
    input: {},
    async run(_, context) {
      const entries = await visibleTo(context);
      const counts = TYPES.map((type) => [type, entries.filter((entry) => entry.type === type).length]);
      const storageUsageBytes = entries.reduce((sum, entry) => sum + bytesOf(entry), 0);
      return { stats: { total: entries.length, byType: Object.fromEntries(counts), storageUsageBytes } };
    },
  }),
];
