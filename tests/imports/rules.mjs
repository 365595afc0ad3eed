// The rules that imports must keep: the layers, the borders between runtimes, and no circles.
import { posix } from "node:path";
import { readRust } from "./rust.mjs";
import { readScript, readStyles } from "./typescript.mjs";

const READERS = { ".ts": readScript, ".tsx": readScript, ".css": readStyles, ".rs": readRust };
const CONTENT_MAY_IMPORT = ["extension/content/", "extension/shared/", "web/mirror/", "web/util/"];

export const isSource = (file) => posix.extname(file) in READERS;

function matches(file, pattern) {
  if (pattern.endsWith("/*")) return `${posix.dirname(file)}/*` === pattern;
  return pattern.endsWith("/") ? file.startsWith(pattern) : file === pattern;
}

/** Finds the table, row and entry that a file belongs to. */
function layerOf(file, layers) {
  for (const [table, rows] of Object.entries(layers))
    for (const [row, entries] of rows.entries())
      for (const entry of entries) {
        const name = [entry].flat().find((pattern) => matches(file, table + pattern));
        if (name) return { table, row, entry, name: table + name };
      }
}

/** Names the rule that one import breaks, if any. */
function brokenRule({ from, to, typeOnly }, files, layers) {
  const crosses = (a, b) => from.startsWith(a) && to.startsWith(b);
  if (!files.has(to)) return "no such file";
  if (crosses("web/", "extension/")) return "web/ never imports extension/";
  if (from.startsWith("extension/content/") && !CONTENT_MAY_IMPORT.some((folder) => to.startsWith(folder)))
    return `code in a page imports only ${CONTENT_MAY_IMPORT.join(", ")}`;
  if (crosses("extension/background/", "extension/content/") && !typeOnly)
    return "background/ takes only types from content/";

  const [source, target] = [layerOf(from, layers), layerOf(to, layers)];
  if (!source || source.table !== target?.table) return undefined;
  if (target.row < source.row) return `upward import: ${source.name} is below ${target.name}`;
  if (target.row === source.row && target.entry !== source.entry)
    return `sideways import: ${source.name} and ${target.name} share a row`;
}

/** Finds the shortest chain of edges from `start` to a node that `isGoal` accepts. */
function shortestPath(edgesByStart, start, isGoal) {
  const paths = new Map([[start, []]]);
  for (const [node, path] of paths) {
    if (isGoal(node)) return path;
    for (const edge of edgesByStart.get(node) ?? [])
      if (!paths.has(edge.end)) paths.set(edge.end, [...path, edge]);
  }
}

/** Makes a graph with one edge for each pair of nodes, where `endsOf` gives the two nodes of an import. */
function graphOf(imports, endsOf = ({ from, to }) => [from, to]) {
  const graph = new Map();
  for (const imported of imports) {
    const [start, end] = endsOf(imported);
    if (!graph.has(start)) graph.set(start, []);
    const edges = graph.get(start);
    if (start !== end && !edges.some((edge) => edge.end === end)) edges.push({ start, end, imported });
  }
  return graph;
}

/** Reports the shortest circle through each edge, once. */
function circles(kind, graph) {
  const found = new Map();
  for (const edge of [...graph.values()].flat()) {
    const back = shortestPath(graph, edge.end, (node) => node === edge.start);
    if (!back) continue;
    const circle = [edge, ...back];
    const nodes = circle.map(({ start }) => start);
    const rule = `circle between ${kind}: ${[...nodes, edge.start].join(" -> ")}`;
    found.set(nodes.sort().join(), { rule, places: circle.map(({ imported }) => imported) });
  }
  return [...found.values()];
}

/**
 * Gives the two folders that an import joins, just below the deepest one that holds both files. That
 * folder's own files count as one more (`relay/*`), apart from those that a layer names singly.
 */
function foldersOf({ from, to }, layers) {
  const [a, b] = [from.split("/"), to.split("/")];
  const depth = a.findIndex((part, index) => part !== b[index]);
  return [a, b].map((parts) => {
    if (depth < parts.length - 1) return `${parts.slice(0, depth + 1).join("/")}/`;
    const file = parts.join("/");
    return layerOf(file, layers)?.name === file ? file : `${posix.dirname(file)}/*`;
  });
}

/** Reports each value that ui/ takes from background/ and that leads to `chrome.*` or IndexedDB. */
function impureUiImports(imports, modules) {
  const values = imports.filter(({ typeOnly }) => !typeOnly);
  const graph = graphOf(values);
  const isImpure = (file) =>
    file.startsWith("extension/background/platform/") || modules.get(file)?.usesPlatform;
  return values
    .filter(({ from, to }) => from.startsWith("extension/ui/") && to.startsWith("extension/background/"))
    .flatMap((first) => {
      const rest = shortestPath(graph, first.to, isImpure);
      if (!rest) return [];
      const places = [first, ...rest.map(({ imported }) => imported)];
      const cause = `${places.at(-1).to} uses chrome.* or IndexedDB`;
      return { rule: `ui/ takes only types and pure functions from background/, but ${cause}`, places };
    });
}

/**
 * Checks a tree, given as a map from each file's path to its text. Each problem has the `rule` that is
 * broken and the `places` that break it: `{ from, line, to }`.
 */
export function findProblems(files, layers) {
  const sources = [...files.keys()].filter(isSource);
  const modules = new Map(sources.map((file) => [file, READERS[posix.extname(file)](file, files)]));
  const imports = sources.flatMap((from) =>
    modules
      .get(from)
      .imports.filter(({ to }) => to !== from)
      .map(({ to, offset, typeOnly }) => {
        const line = files.get(from).slice(0, offset).split("\n").length;
        const imported = { from, line, to, typeOnly };
        return { ...imported, broken: brokenRule(imported, files, layers) };
      }),
  );
  // An import that is already refused is left out of the circles, which would only repeat it.
  const allowed = imports.filter(({ broken }) => !broken);
  return [
    ...sources
      .filter((file) => !layerOf(file, layers))
      .map((from) => ({ rule: "in no layer of tests/imports/layers.mjs", places: [{ from, line: 1 }] })),
    ...imports.filter(({ broken }) => broken).map((place) => ({ rule: place.broken, places: [place] })),
    ...impureUiImports(allowed, modules),
    ...circles(
      "folders",
      graphOf(allowed, (imported) => foldersOf(imported, layers)),
    ),
    // Rust's modules of one folder commonly share a type's `impl` blocks.
    ...circles("files", graphOf(allowed.filter(({ from }) => !from.endsWith(".rs")))),
  ];
}
