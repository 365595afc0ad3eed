// Draws the graph of a site map's page, or of the About page, from what that page already holds.
import { SiteMap } from "../api/site-map";
import { drawGraph, type GraphData } from "../ui/graph";
import { siteMapGraph } from "../ui/site-map-graph";

/** Builds the About page's graph from its list of the product's parts. */
function architectureGraph(card: HTMLElement): GraphData {
  const parts = [...card.querySelectorAll<HTMLElement>("[data-part]")];
  const text = (part: Element, tag: string) => part.querySelector(tag)?.textContent ?? "";
  return {
    nodes: parts.map((part) => ({
      id: part.dataset.part ?? "",
      label: text(part, "dt"),
      detail: text(part, "dd"),
    })),
    links: parts.flatMap(({ dataset: { part = "", links = "" } }) =>
      links.split(" ").map((to): [string, string] => [part, to]),
    ),
  };
}

for (const card of document.querySelectorAll<HTMLElement>("#outline, #parts")) {
  const { outline, label = "", hint = "" } = card.dataset;
  const data = outline ? siteMapGraph(SiteMap.parse(JSON.parse(outline))) : architectureGraph(card);
  const container = document.createElement("div");
  card.hidden = false;
  card.replaceChildren(container);
  drawGraph(container, data, { label, hint });
}
