// The tools that read memories and guides, and what each caller may see of them.

import * as z from "zod/mini";
import { jsonBytes } from "../../../../web/util/bytes";
import { ToolError } from "../../../shared/errors";
import { mentionsSite, parseSite, siteOf } from "../../../shared/sites";
import { type Context, defineTool, described, type Result, type Tool, text } from "../../dispatch/tool";
import type { Installations } from "../site-maps/installations";
import type { MapFinder } from "../site-maps/map-finder";
import { MEMORY_TYPES, type MemoryEntry, portOf, siteUrl, successRate } from "./entry";
import { buildGuide } from "./guide";
import type { Memory } from "./memory";
import { isConfirmedNote, notesFor, notesSection } from "./notes";
import { recall } from "./recall";

const DEFAULT_RESULTS = 5;
const MAX_RESULTS = 25;
const domain = described(text(), "A host or a URL.");

function parseDomainArgument(typed = ""): string {
  const site = typed.trim() && parseSite(typed);
  if (site === undefined)
    throw new ToolError("INVALID_ARGUMENTS", "domain: expected a host, such as example.com, or a URL.");
  return site;
}

/** Whether a memory quotes a task that the dashboard for which the caller works may not see. */
const isOfHiddenTask = (entry: MemoryEntry, { hiddenTasks }: Context["caller"]): boolean =>
  hiddenTasks !== undefined &&
  entry.sourceSessionId !== undefined &&
  entry.type !== "semantic" &&
  (entry.createdAt < hiddenTasks.before || hiddenTasks.ids.includes(entry.sourceSessionId));

/** Lists the memories that the caller may read: those that involve only sites it may use. */
async function readableMemories(memory: Memory, { caller, policy }: Context): Promise<MemoryEntry[]> {
  const sitePolicy = policy();
  return (await memory.list())
    .filter((entry) => !isOfHiddenTask(entry, caller))
    .filter(
      ({ domain, sites, text }) =>
        (domain ? sitePolicy.allows(siteUrl(domain)) : !sitePolicy.isLimited) &&
        sites.every((site) => sitePolicy.allows(siteUrl(site))) &&
        !mentionsSite(text, sitePolicy.neverShare),
    );
}

/** Returns a memory in the form that tools and resources give. */
export function toMemoryResult(entry: MemoryEntry): Result {
  const { id, type, text, domain, isOwn, outcome, runs, updatedAt } = entry;
  const rate = successRate(entry);
  const metadata = {
    domain: domain || undefined,
    source: isConfirmedNote(entry) ? "user" : isOwn ? "saved" : "run",
    outcome,
    totalRuns: runs || undefined,
    successRate: rate && Number(rate.toFixed(2)),
    updatedAt,
  };
  return { id, type, text, metadata };
}

/** Recognises the app on `site` in one of the caller's own tabs, the selected one first. */
async function recogniseInOwnTab(
  installations: Installations,
  site: string,
  { agents, caller, policy }: Context,
) {
  for (const tabId of new Set(
    [agents.selectedTab(caller.id) ?? [], agents.get(caller.id)?.tabs ?? []].flat(),
  )) {
    const { url = "" } = (await chrome.tabs.get(tabId).catch(() => undefined)) ?? {};
    if (siteOf(url) === site && policy().allows(url)) return installations.inTab(tabId, site);
  }
  return undefined;
}

export interface MemoryToolDependencies {
  installations: Installations;
  mapFinder: MapFinder;
  memory: Memory;
}

export const memoryTools = ({ installations, mapFinder, memory }: MemoryToolDependencies): Tool[] => [
  defineTool({
    name: "get_site_guide",
    group: "read",
    description:
      "Advice for a kind of site, and a map of the site or its app, from this browser or, if the user opted in, the hub. Open the site first, so that its app is recognised.",
    effect: "read",
    input: {
      domain,
      task: z.optional(described(text(100_000), "Ranks the map. Picks the advice if domain is empty.")),
    },
    async run({ domain, task = "" }, context) {
      const site = parseDomainArgument(domain);
      const allows = (one: string) => context.policy().allows(siteUrl(one));
      if (!site || !allows(site)) return { guide: buildGuide(site, task, undefined) };
      const recognise = () => recogniseInOwnTab(installations, site, context);
      const { found, isHubUnavailable } = await mapFinder.find(site, recognise);
      const isAllowed = found && allows(found.installation ? site : found.map.domain);
      return {
        guide: buildGuide(site, task, isAllowed ? found : undefined),
        hubUnavailable: isHubUnavailable,
      };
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
      type: z.optional(z.enum([...MEMORY_TYPES, "episodic"])),
      topN: z.optional(
        described(z.int().check(z.positive()), `${DEFAULT_RESULTS} by default, at most ${MAX_RESULTS}.`),
      ),
    },
    async run({ query, domain, type, topN = DEFAULT_RESULTS }, context) {
      const site = parseDomainArgument(domain);
      const isForPrompt = Boolean(context.isQuiet && context.caller.runId);
      const narrowed = isForPrompt && { port: portOf(domain), isStrict: true };
      const wanted = { query, site, type: type === "episodic" ? "task" : type, ...narrowed } as const;
      const readable = await readableMemories(memory, context);
      // The autopilot's own read for its prompt also gets the notes, whatever the query, apart from the results.
      const siteNotes = isForPrompt ? notesFor(readable, site) : undefined;
      const notes = new Set(siteNotes?.flatMap(({ notes }) => notes));
      const matches = recall(readable, wanted, Date.now()).filter((entry) => !notes.has(entry));
      const found = matches.slice(0, Math.min(topN, MAX_RESULTS));
      await memory.markUsed([...found, ...(query ? notes : [])].map(({ id }) => id));
      return { results: found.map(toMemoryResult), noteSections: siteNotes?.map(notesSection) };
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
      const entries = await readableMemories(memory, context);
      const countOf = (type: string) => entries.filter((entry) => entry.type === type).length;
      const byType = Object.fromEntries(MEMORY_TYPES.map((type) => [type, countOf(type)]));
      const storageUsageBytes = entries.reduce((sum, entry) => sum + jsonBytes(entry), 0);
      return { stats: { total: entries.length, byType, storageUsageBytes } };
    },
  }),
];
