// Draws an interactive graph in SVG. Nodes can be dragged, or focused and moved with the arrow keys.
import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from "d3-force";
import { truncate } from "../util/text";

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const LAYOUT_TICKS = 300;
const MARGIN = { x: 56, y: 28 };
const MAX_LABEL_CHARS = 22;
/** A larger graph is laid out on a grid, and so is one in which a label would cover another. */
const MAX_FREE_NODES = 30;
/** `share` is how many of the grid's cells hold a node. The empty ones let linked nodes stay close. */
const GRID = { cellWidth: 150, cellHeight: 50, minColumns: 3, share: 0.7, bend: 0.15 };
const LABEL_CHAR_WIDTH = 7.5;
const LABEL_HEIGHT = 18;
const KEY_STEPS: Record<string, [number, number]> = {
  ArrowLeft: [-16, 0],
  ArrowRight: [16, 0],
  ArrowUp: [0, -16],
  ArrowDown: [0, 16],
};

export interface GraphData {
  nodes: { id: string; label: string; detail: string; faint?: boolean }[];
  links: [from: string, to: string][];
}

type Point = { x: number; y: number };
type Attributes = Record<string, string | number>;

function setAttributes(element: SVGElement, attributes: Attributes): SVGElement {
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  return element;
}

export const appendSvg = (parent: Element, name: string, attributes: Attributes = {}): SVGElement =>
  setAttributes(parent.appendChild(document.createElementNS(SVG_NAMESPACE, name)), attributes);

/** Positions the nodes with a force simulation, then scales them to fit. */
function layOut({ nodes, links }: GraphData, width: number, height: number) {
  const dots = nodes.map((node) => ({ ...node, x: Number.NaN, y: Number.NaN }));
  const byId = new Map(dots.map((dot) => [dot.id, dot]));
  const edges = links.flatMap(([from, to]) => {
    const [source, target] = [byId.get(from), byId.get(to)];
    return source && target && source !== target ? [{ source, target }] : [];
  });
  forceSimulation(dots)
    .force("links", forceLink(edges).distance(90))
    .force("repel", forceManyBody().strength(-420))
    .force("collide", forceCollide(52))
    .force("x", forceX().strength(width > height ? 0.04 : 0.14))
    .force("y", forceY().strength(width > height ? 0.14 : 0.04))
    .stop()
    .tick(LAYOUT_TICKS);
  for (const axis of ["x", "y"] as const) {
    const size = axis === "x" ? width : height;
    const values = dots.map((dot) => dot[axis]);
    const [min, max] = [Math.min(...values), Math.max(...values)];
    const extent = Math.min(size - 2 * MARGIN[axis], (max - min) * 2.2);
    for (const dot of dots) dot[axis] = size / 2 + ((dot[axis] - min) / (max - min || 1) - 0.5) * extent;
  }
  return { dots, edges };
}

/** Moves each node to the nearest free cell of a grid, the outermost first. */
function snapToGrid(dots: Point[], columns: number, width: number, height: number): void {
  const cells = Array.from({ length: (columns * height) / GRID.cellHeight }, (_, index) => ({
    x: ((index % columns) + 0.5) * (width / columns),
    y: Math.floor(index / columns) * GRID.cellHeight + 14,
  }));
  const distance = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y);
  const centre = { x: width / 2, y: height / 2 };
  for (const dot of dots.toSorted((a, b) => distance(b, centre) - distance(a, centre))) {
    const distances = cells.map((cell) => distance(cell, dot));
    Object.assign(dot, ...cells.splice(distances.indexOf(Math.min(...distances)), 1));
  }
}

/** Draws a link, bent by a share of its length. On a grid, a straight one would run through other nodes. */
function linkPath(from: Point, to: Point, bend: number): string {
  const x = (from.x + to.x) / 2 + (to.y - from.y) * bend;
  const y = (from.y + to.y) / 2 - (to.x - from.x) * bend;
  return `M${from.x} ${from.y}Q${x} ${y} ${to.x} ${to.y}`;
}

/** Shortens a label. A path loses its folders first, since many pages share those. */
function shorten(label: string, maxChars: number): string {
  const name = label.length > maxChars && label.match(/^\/.+(\/[^/]+\/?)$/)?.[1];
  return truncate(name ? `…${name}` : label, maxChars);
}

function hasOverlappingLabels(dots: (Point & { label: string })[]): boolean {
  const halfWidth = (label: string) => (shorten(label, MAX_LABEL_CHARS).length * LABEL_CHAR_WIDTH) / 2;
  return dots.some((a) =>
    dots.some(
      (b) =>
        a !== b &&
        Math.abs(a.y - b.y) < LABEL_HEIGHT &&
        Math.abs(a.x - b.x) < halfWidth(a.label) + halfWidth(b.label),
    ),
  );
}

/** Lays the graph out freely if its labels fit, and otherwise on a grid. */
function arrange(data: GraphData, width: number) {
  const count = data.nodes.length;
  if (count <= MAX_FREE_NODES) {
    const height = Math.min(560, 200 + count * 28);
    const free = layOut(data, width, height);
    if (!hasOverlappingLabels(free.dots)) return { ...free, height, labelChars: MAX_LABEL_CHARS, bend: 0 };
  }
  const columns = Math.max(GRID.minColumns, Math.floor(width / GRID.cellWidth));
  const height = Math.ceil(count / GRID.share / columns) * GRID.cellHeight;
  const grid = layOut(data, width, height);
  snapToGrid(grid.dots, columns, width, height);
  return { ...grid, height, labelChars: Math.floor(width / columns / LABEL_CHAR_WIDTH), bend: GRID.bend };
}

const observers = new WeakMap<Element, ResizeObserver>();

/** Draws the graph in `container`, and again whenever the container's width changes. */
export function drawGraph(...[container, ...rest]: Parameters<typeof draw>): void {
  let width: number | undefined;
  const observer = new ResizeObserver(() => {
    if (width !== container.clientWidth) requestAnimationFrame(() => draw(container, ...rest));
    width = container.clientWidth;
  });
  observers.get(container)?.disconnect();
  observers.set(container, observer);
  observer.observe(container);
}

function draw(container: HTMLElement, data: GraphData, texts: { label: string; hint: string }): void {
  const width = container.clientWidth || 640;
  const { dots, edges, height, labelChars, bend } = arrange(data, width);
  container.replaceChildren();
  const root = appendSvg(container, "svg", {
    class: "graph",
    viewBox: `0 0 ${width} ${height}`,
    role: "group",
    "aria-label": texts.label,
  }) as SVGSVGElement;
  const caption = container.appendChild(document.createElement("p"));
  Object.assign(caption, { className: "graph-caption muted", textContent: texts.hint });
  const lines = edges.map((edge) => ({ ...edge, line: appendSvg(root, "path") }));

  for (const dot of dots) {
    const connected = lines.filter(({ source, target }) => source === dot || target === dot);
    const description = `${dot.label}: ${dot.detail}`;
    const group = appendSvg(root, "g", { tabindex: 0, role: "img", "aria-label": description });
    group.classList.toggle("faint", dot.faint === true);
    appendSvg(group, "circle", { r: 6 + Math.min(6, connected.length) });
    appendSvg(group, "text", { y: 25 }).textContent = shorten(dot.label, labelChars);
    const move = (x: number, y: number) => {
      [dot.x, dot.y] = [Math.min(width - 12, Math.max(12, x)), Math.min(height - 12, Math.max(12, y))];
      group.setAttribute("transform", `translate(${dot.x} ${dot.y})`);
      for (const { line, source, target } of connected)
        line.setAttribute("d", linkPath(source, target, bend));
    };
    move(dot.x, dot.y);
    group.onfocus = () => {
      caption.textContent = description;
      for (const one of lines) one.line.classList.toggle("highlighted", connected.includes(one));
    };
    group.onpointerdown = (event) => group.setPointerCapture(event.pointerId);
    group.onpointermove = ({ pointerId, clientX, clientY }) => {
      if (!group.hasPointerCapture(pointerId)) return;
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(root.getScreenCTM()?.inverse());
      move(x, y);
    };
    group.onkeydown = (event) => {
      const step = KEY_STEPS[event.key];
      if (!step) return;
      event.preventDefault();
      move(dot.x + step[0], dot.y + step[1]);
    };
  }
}
