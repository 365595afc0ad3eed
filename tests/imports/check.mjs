// Checks that imports follow the layers: `node tests/imports/check.mjs [folder]`.
// Given a folder, it reports only the problems in which that folder's files take part.
import { readdirSync, readFileSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { LAYERS } from "./layers.mjs";
import { findProblems, isSource } from "./rules.mjs";

const root = fileURLToPath(new URL("../..", import.meta.url));
const fromRoot = (path) => relative(root, resolve(path)).replaceAll(sep, "/");

const files = new Map(
  Object.keys(LAYERS)
    .flatMap((table) => readdirSync(join(root, table), { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .sort()
    .map((path) => [fromRoot(path), isSource(path) ? readFileSync(path, "utf8") : ""]),
);

const folder = fromRoot(process.argv[2] ?? root);
const isChosen = (file) => folder === "" || `${file}/`.startsWith(`${folder}/`);
const chosen = [...files.keys()].filter(isSource).filter(isChosen);
if (chosen.length === 0 || process.argv.length > 3) {
  console.error(`usage: node tests/imports/check.mjs [a folder in ${Object.keys(LAYERS).join(", ")}]`);
  process.exit(2);
}

const describe = ({ from, line, to }) => `${from}:${line}${to ? ` imports ${to}` : ""}`;
const problems = new Set(
  findProblems(files, LAYERS)
    .filter(({ places }) => places.some(({ from }) => isChosen(from)))
    .map(({ rule, places }) =>
      places.length === 1 ? `${describe(places[0])}: ${rule}` : [rule, ...places.map(describe)].join("\n  "),
    ),
);
for (const problem of problems) console.log(problem);
console.log(`Checked the imports of ${chosen.length} files. Problems: ${problems.size}.`);
if (problems.size > 0) console.log("The rules are in docs/architecture.md#layers.");
process.exitCode = problems.size > 0 ? 1 : 0;
