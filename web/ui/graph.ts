// An interactive graph in SVG. Dots can be dragged, or focused and moved by the arrow keys.
import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from "d3-force";

const SVG = "http://www.w3.org/2000/svg";
const LAYOUT_TICKS = 300;
const MARGIN = { x: 56, y: 28 };
const LABEL_CHARS = 22;
/** In a larger graph, only the chosen dot and its neighbours are labelled. */
const MOST_LABELS = 30;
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

export function svg(
  parent: Element,
  name: string,
  attributes: Record<string, string | number> = {},
): SVGElement {
  const element = parent.appendChild(document.createElementNS(SVG, name));
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  return element;
}

function layOut({ nodes, links }: GraphData, width: number, height: number) {
  const dots = nodes.map((node) => ({ ...node, x: Number.NaN, y: Number.NaN }));
  const byId = new Map(dots.map((dot) => [dot.id, dot]));
  const edges = links.flatMap(([from, to]) => {
    const [source, target] = [byId.get(from), byId.get(to)];
    return source && target && source !== target ? [{ source, target }] : [];
  });
  forceSimulation(dots)
    .force("links", forceLink(edges).distance(90))
    .force("apart", forceManyBody().strength(-420))
    .force("room", forceCollide(52))
    .force("x", forceX().strength(width > height ? 0.04 : 0.14))
    .force("y", forceY().strength(width > height ? 0.14 : 0.04))
    .stop()
    .tick(LAYOUT_TICKS);
  for (const [axis, size] of [
    ["x", width],
    ["y", height],
  ] as const) {
    const values = dots.map((dot) => dot[axis]);
    const [least, most] = [Math.min(...values), Math.max(...values)];
    const room = Math.min(size - 2 * MARGIN[axis], (most - least) * 2.2);
    for (const dot of dots) dot[axis] = size / 2 + ((dot[axis] - least) / (most - least || 1) - 0.5) * room;
  }
  return { dots, edges };
}

const observers = new WeakMap<Element, ResizeObserver>();

/** Draws it again whenever the container's width changes. */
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

function draw(container: HTMLElement, data: GraphData, words: { label: string; hint: string }): void {
  const [width, height] = [container.clientWidth || 640, Math.min(560, 200 + data.nodes.length * 28)];
  const { dots, edges } = layOut(data, width, height);
  container.replaceChildren();
  const picture = svg(container, "svg", {
    class: dots.length > MOST_LABELS ? "graph dense" : "graph",
    viewBox: `0 0 ${width} ${height}`,
    role: "group",
    "aria-label": words.label,
  }) as SVGSVGElement;
  const caption = container.appendChild(document.createElement("p"));
  Object.assign(caption, { className: "graph-caption muted", textContent: words.hint });
  const lines = edges.map((edge) => ({ ...edge, line: svg(picture, "line") }));

  const groups = dots.map((dot) => {
    const own = lines.filter(({ source, target }) => source === dot || target === dot);
    const group = svg(picture, "g", {
      tabindex: 0,
      role: "img",
      "aria-label": `${dot.label}: ${dot.detail}`,
    });
    group.classList.toggle("faint", dot.faint === true);
    svg(group, "circle", { r: 6 + Math.min(6, own.length) });
    const label = dot.label.length > LABEL_CHARS ? `${dot.label.slice(0, LABEL_CHARS - 1)}…` : dot.label;
    svg(group, "text", { y: 25 }).textContent = label;
    const move = (x: number, y: number) => {
      [dot.x, dot.y] = [Math.min(width - 12, Math.max(12, x)), Math.min(height - 12, Math.max(12, y))];
      group.setAttribute("transform", `translate(${dot.x} ${dot.y})`);
      for (const { line, source, target } of own) {
        const ends = { x1: source.x, y1: source.y, x2: target.x, y2: target.y };
        for (const [key, value] of Object.entries(ends)) line.setAttribute(key, String(value));
      }
    };
    move(dot.x, dot.y);
    group.onfocus = () => {
      caption.textContent = group.getAttribute("aria-label");
      for (const one of lines) one.line.classList.toggle("near", own.includes(one));
      const near = new Set(own.flatMap(({ source, target }) => [source, target])).add(dot);
      for (const other of groups) other.group.classList.toggle("near", near.has(other.dot));
    };
    group.onpointerdown = (event) => group.setPointerCapture(event.pointerId);
    group.onpointermove = ({ pointerId, clientX, clientY }) => {
      if (!group.hasPointerCapture(pointerId)) return;
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(picture.getScreenCTM()?.inverse());
      move(x, y);
    };
    group.onkeydown = (event) => {
      const step = KEY_STEPS[event.key];
      if (!step) return;
      event.preventDefault();
      move(dot.x + step[0], dot.y + step[1]);
    };
    return { dot, group };
  });
}
