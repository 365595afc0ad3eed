// Reads which of the crate's files a Rust file names, in `use` trees and in inline paths.

const ROOT = "server/";
/** What `main.rs` calls the library. */
const CRATE_NAME = "fsb";

const NOT_CODE = new RegExp(
  [
    /\/\/.*/,
    /\/\*[\s\S]*?\*\//,
    /\b[bc]?r(#*)"[\s\S]*?"\1/,
    /"(?:\\[\s\S]|[^"\\])*"/,
    /'(?:\\.|[^'\\])'/,
    /\bpub\(in [^)]*\)/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "g",
);
/** A string that is a path, as in `#[serde(with = "crate::time")]`. */
const QUOTED_PATH = /^"(crate|super|self)(::\w+)+"$/;
const ITEM = /\bmod\s+(?<module>\w+)\s*\{|\buse\s+(?<tree>[^;<]+);|(?<path>\b\w+(?:::\w+)+)|[{}]/g;

/** Replaces comments and literals with spaces, so that offsets stay the same. */
const codeOf = (text) =>
  text.replace(NOT_CODE, (found) => (QUOTED_PATH.test(found) ? found : " ".repeat(found.length)));

/** Flattens a `use` tree into its paths, each with the name that it binds. */
function flatten(tree) {
  const leaves = [];
  const prefixes = [[]];
  for (const { groups, index } of tree.matchAll(
    /(?<path>[\w*][\w:*]*)(?:\s+as\s+(?<alias>\w+))?(?<opens>\{)?|(?<bare>\{)|\}/g,
  )) {
    const path = [...prefixes.at(-1), ...(groups.path ?? "").split("::").filter(Boolean)];
    if (groups.opens || groups.bare) prefixes.push(path);
    else if (!groups.path) prefixes.pop();
    else {
      if (path.length > 1 && path.at(-1) === "self") path.pop();
      leaves.push({ path, name: groups.alias ?? path.at(-1), index });
    }
  }
  return leaves;
}

/** Lists the paths in a file, each with the module that it is written in. */
function pathsIn(file, text) {
  const fileModule = file.slice(ROOT.length).replace(/(^(lib|main)|\/mod)?\.rs$/, "");
  const scopes = [fileModule.split("/").filter(Boolean)];
  const paths = [];
  for (const { 0: token, groups, index } of codeOf(text).matchAll(ITEM)) {
    const scope = scopes.at(-1);
    if (groups.module) scopes.push([...scope, groups.module]);
    else if (groups.path) paths.push({ path: groups.path.split("::"), scope, offset: index });
    else if (groups.tree)
      for (const leaf of flatten(groups.tree))
        paths.push({ ...leaf, scope, offset: index + token.indexOf(groups.tree) + leaf.index });
    else if (token === "{") scopes.push(scope);
    else scopes.pop();
  }
  return paths;
}

/**
 * Lists a file's imports. Each goes to the deepest file on its path: a name taken through a re-export
 * counts against the file that re-exports it, whose own `pub use` is an import too.
 */
export function readRust(file, files) {
  const fileOf = (module) =>
    [`${ROOT}${module.join("/")}.rs`, `${ROOT}${module.join("/")}/mod.rs`].find((path) => files.has(path));
  const deepestFile = (path) =>
    path.length === 0 ? `${ROOT}lib.rs` : (fileOf(path) ?? deepestFile(path.slice(0, -1)));

  const importedModules = new Map();
  /** Gives a path from the crate's root, or nothing if it leads to another crate or a local item. */
  const absolute = ([first, ...rest], scope) => {
    if (first === "crate" || first === CRATE_NAME) return rest;
    if (first === "self") return [...scope, ...rest];
    if (first === "super")
      return absolute(rest[0] === "super" ? rest : ["self", ...rest], scope.slice(0, -1));
    if (importedModules.has(first)) return [...importedModules.get(first), ...rest];
    return fileOf([...scope, first]) && [...scope, first, ...rest];
  };

  const imports = [];
  for (const { path, scope, name, offset } of pathsIn(file, files.get(file))) {
    const full = absolute(path, scope);
    if (!full) continue;
    if (name && fileOf(full)) importedModules.set(name, full);
    imports.push({ to: deepestFile(full), offset });
  }
  return { imports };
}
