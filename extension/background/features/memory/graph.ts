// Builds the graph of a site's memories and its map's pages, which the options page draws.
import type { SiteMap } from "../../../../web/api/site-map";
import type { GraphData } from "../../../../web/ui/graph";
import { siteMapGraph } from "../../../../web/ui/site-map-graph";
import { toLine } from "../../../../web/util/text";
import { MEMORY_TYPE_LABELS, MEMORY_TYPES, type MemoryEntry, titleOf } from "./entry";

const MAX_NODES_PER_TYPE = 30;
const MAX_LABEL_CHARS = 300;

export function siteGraph(site: string, entries: MemoryEntry[], map: SiteMap | undefined): GraphData {
  const graph: GraphData = { nodes: [{ id: "site", label: site, detail: "The site" }], links: [] };
  for (const type of MEMORY_TYPES) {
    const ofType = entries.filter((entry) => entry.type === type);
    if (ofType.length === 0) continue;
    graph.nodes.push({
      id: type,
      label: `${MEMORY_TYPE_LABELS[type]}s`,
      detail: `${ofType.length} remembered`,
    });
    graph.links.push(["site", type]);
    for (const entry of ofType.slice(0, MAX_NODES_PER_TYPE)) {
      const id = `memory ${entry.id}`;
      const title = titleOf(entry);
      graph.nodes.push({
        id,
        label: toLine(title, MAX_LABEL_CHARS),
        detail: toLine(entry.text.slice(title.length), MAX_LABEL_CHARS) || MEMORY_TYPE_LABELS[type],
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
