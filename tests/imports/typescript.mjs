// Reads what a TypeScript or CSS file imports, and whether it uses the browser's stateful APIs.
import { posix } from "node:path";
import { parseSync, Visitor } from "oxc-parser";

const ENDINGS = ["", ".ts", ".tsx", ".d.ts", "/index.ts", "/index.tsx"];

/** Finds the file that a relative specifier names. For a file that is missing, gives the path as written. */
function resolve(file, specifier, files) {
  const path = posix.join(posix.dirname(file), specifier);
  const stem = path.replace(/\.jsx?$/, "");
  return ENDINGS.map((ending) => stem + ending).find((candidate) => files.has(candidate)) ?? path;
}

/** Lists a script's imports of project files, and says if it uses `chrome.*` or IndexedDB. */
export function readScript(file, files) {
  const { program, errors } = parseSync(file, files.get(file));
  if (errors.length > 0) throw new Error(`${file} cannot be parsed: ${errors[0].message}`);
  const imports = [];
  let usesPlatform = false;
  const add = (source, typeOnly) => {
    const specifier = source?.value ?? source?.quasis?.[0].value.cooked;
    if (specifier === "idb-keyval" && !typeOnly) usesPlatform = true;
    if (specifier?.startsWith("."))
      imports.push({ to: resolve(file, specifier, files), offset: source.start, typeOnly });
  };
  new Visitor({
    // `import { type A }` is not type-only: it still loads the module.
    ImportDeclaration: (node) => add(node.source, node.importKind === "type"),
    ExportNamedDeclaration: (node) => add(node.source, node.exportKind === "type"),
    ExportAllDeclaration: (node) => add(node.source, node.exportKind === "type"),
    ImportExpression: (node) => add(node.source, false),
    TSImportType: (node) => add(node.source, true),
    MemberExpression({ object }) {
      if (["chrome", "indexedDB"].includes(object.name ?? object.property?.name)) usesPlatform = true;
    },
  }).visit(program);
  return { imports, usesPlatform };
}

/** Lists a style sheet's imports of project files. */
export function readStyles(file, files) {
  const rules = files.get(file).matchAll(/\/\*.*?\*\/|@import\s+(?:url\()?["']?(\.[^"');]+)/gs);
  const imports = [...rules].filter((rule) => rule[1]);
  return { imports: imports.map((rule) => ({ to: resolve(file, rule[1], files), offset: rule.index })) };
}
