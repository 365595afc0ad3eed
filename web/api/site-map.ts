// A site map as browser code reads it. The server owns the format: see /api/hub/schema.json.
import * as z from "zod/mini";
import type { GraphData } from "../ui/graph";

/** Beyond these, a graph shows the first ones. */
const MOST_NODES = 150;
const MOST_LINKS = 600;

const text = z._default(z.string(), "");
const list = <T extends z.ZodMiniType>(item: T) => z.prefault(z.array(item), []);
const byPath = <T extends z.ZodMiniType>(item: T) => z._default(z.record(z.string(), item), {});

export const SiteMap = z.looseObject({
  domain: text,
  category: text,
  description: text,
  pages: byPath(z.looseObject({ title: text, discovered: z.optional(z.boolean()) })),
  navigation: list(z.object({ label: text, path: text })),
  pageLinks: list(z.object({ from: text, to: text, label: text })),
  forms: list(z.object({ page: text, fields: list(z.string()), action: text })),
  keySelectors: byPath(z.array(z.looseObject({ selector: z.string() }))),
  workflows: list(z.string()),
  tips: list(z.string()),
});
export type SiteMap = z.infer<typeof SiteMap>;

export const MapSummary = z.object({
  id: z.string(),
  domain: z.string(),
  description: z.string(),
  author: z.nullable(z.string()),
  revision: z.number(),
  pageCount: z.number(),
  checks: z.number(),
  matchingPercent: z.nullable(z.number()),
  stale: z.boolean(),
  hidden: z.boolean(),
});
export type MapSummary = z.infer<typeof MapSummary>;

export function graphOf({ pages, navigation, pageLinks }: SiteMap): GraphData {
  const paths = Object.keys(pages).sort((a, b) => a.length - b.length);
  const inMenu = new Set(navigation.map(({ path }) => path));
  // A menu links every page to every other, which would hide the rest.
  const links = new Map<string, [string, string]>();
  const add = (from: string, to: string) => links.set([from, to].sort().join("\n"), [from, to]);
  for (const { from, to } of pageLinks) if (!inMenu.has(to) && to !== paths[0]) add(from, to);
  const linked = new Set([...links.values()].map(([, to]) => to));
  for (const path of paths.slice(1)) if (!linked.has(path)) add(paths[0] ?? "", path);
  return {
    nodes: paths.slice(0, MOST_NODES).map((path) => {
      const { title = "", discovered } = pages[path] ?? {};
      return { id: path, label: path, detail: title, faint: discovered };
    }),
    links: [...links.values()].slice(0, MOST_LINKS),
  };
}
