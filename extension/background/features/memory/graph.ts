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
  const addNode = (parent: string, node: GraphData["nodes"][number]) => {
    graph.nodes.push(node);
    graph.links.push([parent, node.id]);
  };
  for (const type of MEMORY_TYPES) {
    const ofType = entries.filter((entry) => entry.type === type);
    if (ofType.length === 0) continue;
    const typeLabel = MEMORY_TYPE_LABELS[type];
    addNode("site", { id: type, label: `${typeLabel}s`, detail: `${ofType.length} remembered` });
    for (const entry of ofType.slice(0, MAX_NODES_PER_TYPE)) {
      const title = titleOf(entry);
      const detail = toLine(entry.text.slice(title.length), MAX_LABEL_CHARS) || typeLabel;
      addNode(type, { id: `memory ${entry.id}`, label: toLine(title, MAX_LABEL_CHARS), detail });
    }
  }
  if (!map) return graph;
  const { nodes, links } = siteMapGraph(map);
  graph.nodes.push(...nodes.map((node) => ({ ...node, faint: true })));
  graph.links.push(["site", nodes[0]?.id ?? ""], ...links);
  return graph;
}
