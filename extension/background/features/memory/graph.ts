// A site's memories and its map's pages, as a graph.
import type { SiteMap } from "../../../../web/api/site-map";
import type { GraphData } from "../../../../web/ui/graph";
import { siteMapGraph } from "../../../../web/ui/site-map-graph";
import { type Entry, TYPE_NAMES, TYPES, titleOf } from "./record";
import { clip } from "./tokenize";

const MOST_OF_A_TYPE = 30;
const DETAIL_CHARS = 300;

export function siteGraph(site: string, entries: Entry[], map: SiteMap | undefined): GraphData {
  const graph: GraphData = { nodes: [{ id: "site", label: site, detail: "The site" }], links: [] };
  for (const type of TYPES) {
    const ofType = entries.filter((entry) => entry.type === type);
    if (ofType.length === 0) continue;
    graph.nodes.push({ id: type, label: `${TYPE_NAMES[type]}s`, detail: `${ofType.length} remembered` });
    graph.links.push(["site", type]);
    for (const entry of ofType.slice(0, MOST_OF_A_TYPE)) {
      const id = `memory ${entry.id}`;
      const [label, rest] = [titleOf(entry), entry.text.slice(titleOf(entry).length)];
      graph.nodes.push({
        id,
        label: clip(label, DETAIL_CHARS),
        detail: clip(rest, DETAIL_CHARS) || TYPE_NAMES[type],
      });
      graph.links.push([type, id]);
    }
  }
  if (!map) return graph;
  const { nodes, links } = siteMapGraph(map);
  graph.nodes.push(...nodes.map((node) => ({ ...node, faint: true })));
  graph.links.push(["site", nodes[0]?.id ?? ""], ...links);
  return graph;
}
