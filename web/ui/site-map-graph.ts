// Turns a site map into a graph of its pages and the links between them.
import type { GraphData } from "./graph";

/** Beyond these, a graph shows the first ones. */
const MAX_NODES = 150;
const MAX_LINKS = 600;

interface SiteLinks {
  pages: Record<string, { title?: string; discovered?: boolean }>;
  navigation: { path: string }[];
  pageLinks: { from: string; to: string }[];
}

/** Builds the graph. A page that nothing links to is joined to the home page, which has the shortest path. */
export function siteMapGraph({ pages, navigation, pageLinks }: SiteLinks): GraphData {
  const paths = Object.keys(pages).sort((a, b) => a.length - b.length);
  const inMenu = new Set(navigation.map(({ path }) => path));
  // A menu links every page to every other, which would hide the rest, so its links are left out.
  const links = new Map<string, [string, string]>();
  const add = (from: string, to: string) => links.set([from, to].sort().join("\n"), [from, to]);
  for (const { from, to } of pageLinks) if (!inMenu.has(to) && to !== paths[0]) add(from, to);
  const linked = new Set([...links.values()].map(([, to]) => to));
  for (const path of paths.slice(1)) if (!linked.has(path)) add(paths[0] ?? "", path);
  return {
    nodes: paths.slice(0, MAX_NODES).map((path) => {
      const { title = "", discovered } = pages[path] ?? {};
      return { id: path, label: path, detail: title, faint: discovered };
    }),
    links: [...links.values()].slice(0, MAX_LINKS),
  };
}
