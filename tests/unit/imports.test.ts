// The import check, on small made-up trees: each rule can fail, and what is allowed passes.
import { describe, expect, test } from "vitest";
import { LAYERS } from "../imports/layers.mjs";
import { findProblems } from "../imports/rules.mjs";

const layers = {
  ...LAYERS,
  "server/": [["lib.rs"], ["api/", "site/"], ["state.rs"], ["store/"], ["config.rs"]],
};

/** Each problem as `file:line rule`. */
const check = (tree) =>
  findProblems(new Map(Object.entries(tree)), layers).map(
    ({ rule, places }) => `${places[0].from}:${places[0].line} ${rule}`,
  );
const only = (text) => [expect.stringContaining(text)];

describe("TypeScript and CSS", () => {
  test.each([
    'import { a } from "../site/a";',
    'import type { A } from "../site/a";',
    'export { a } from "../site/a";',
    'export type * from "../site/a";',
    'import "../site/a";',
    'import "../site/a.css";',
    'const load = () => import("../site/a");',
    'type A = import("../site/a").A;',
  ])("%s counts as an import", (line) => {
    const tree = { "web/site/a.tsx": "", "web/site/a.css": "" };
    expect(
      check({ ...tree, "web/ui/b.ts": `// Café ☕☕☕☕☕☕☕☕☕☕☕☕☕☕☕☕\n${line}\n\n` }),
    ).toEqual(["web/ui/b.ts:2 upward import: web/ui/ is below web/site/"]);
    expect(check({ ...tree, "web/entries/b.ts": line })).toEqual([]);
  });

  test("a style sheet's import counts, and comments and strings do not", () => {
    const tree = {
      "web/site/a.css": "",
      "web/ui/b.ts": `// import "../site/a.css"\n'import("../site/a.css")'`,
    };
    expect(check({ ...tree, "web/ui/b.css": '/* @import "../site/a.css"; */' })).toEqual([]);
    expect(check({ ...tree, "web/ui/b.css": '@import "../site/a.css";' })).toEqual(only("upward"));
  });

  test("entries of one row are independent", () => {
    expect(check({ "web/site/a.ts": 'import "../dashboard/b"', "web/dashboard/b.ts": "" })).toEqual(
      only("web/site/a.ts:1 sideways"),
    );
  });

  test.each([
    ["features/vault", "features/history"],
    ["mcp", "supervision"],
  ])("%s may import %s, but not in a circle", (first, second) => {
    const [a, b] = [first, second].map((folder) => `extension/background/${folder}`);
    const sibling = (folder) => `import "../${folder.split("/").at(-1)}/leaf"`;
    const tree = { [`${a}/leaf.ts`]: "", [`${b}/leaf.ts`]: "", [`${a}/user.ts`]: sibling(b) };
    expect(check(tree)).toEqual([]);
    expect(check({ ...tree, [`${b}/user.ts`]: sibling(a) })).toEqual(only("circle between folders"));
  });

  test("a folder and its subfolder form no circle", () => {
    const tree = { "web/ui/a.ts": 'import "./x/y/b"', "web/ui/x/y/b.ts": "", "web/ui/c.ts": "" };
    expect(check(tree)).toEqual([]);
    expect(check({ ...tree, "web/ui/x/d.ts": 'import "../c"' })).toEqual(
      only("circle between folders: web/ui/x/ -> web/ui/* -> web/ui/x/"),
    );
  });

  test("files form no circle, even of types", () => {
    const tree = { "web/ui/a.ts": 'import "./b"', "web/ui/b.ts": 'import "./c"' };
    expect(check({ ...tree, "web/ui/c.ts": 'import type { A } from "./a"' })).toEqual(
      only("circle between files"),
    );
  });

  test("every source file is in a layer, and every import leads somewhere", () => {
    expect(check({ "extension/background/new/a.ts": "" })).toEqual(only("in no layer"));
    expect(check({ "web/ui/a.ts": 'import "./gone"' })).toEqual(only("no such file"));
  });
});

describe("runtimes", () => {
  test("web/ never imports extension/", () => {
    const tree = { "web/entries/a.ts": 'import "../../extension/shared/b"', "extension/shared/b.ts": "" };
    expect(check(tree)).toEqual(only("web/ never imports extension/"));
  });

  test.each([
    ["web/mirror", []],
    ["web/util", []],
    ["extension/shared", []],
    ["extension/content/dom", []],
    ["web/relay", only("code in a page imports only")],
  ])("content/ importing %s", (folder, problems) => {
    const tree = { "extension/content/mirror/a.ts": `import "../../../${folder}/b"`, [`${folder}/b.ts`]: "" };
    expect(check(tree)).toEqual(problems);
  });

  test("background/ takes only types from content/", () => {
    const taking = (what) =>
      check({
        "extension/background/a.ts": `import ${what} from "../content/dom/b"`,
        "extension/content/dom/b.ts": "",
      });
    expect(taking("type { B }")).toEqual([]);
    expect(taking("{ b }")).toEqual(only("takes only types from content/"));
  });

  test.each([
    ["chrome.tabs.query({})", false],
    ['indexedDB.open("a")', false],
    ['import { get } from "idb-keyval"', false],
    ['import "./platform/d"', false],
    ['import type { D } from "./platform/d"', true],
    ["let tab: chrome.tabs.Tab; // chrome.tabs", true],
  ])("ui/ reaching `%s` through background/", (code, isPure) => {
    const taking = (what) =>
      check({
        "extension/ui/a.ts": `import ${what} from "../background/b"`,
        "extension/background/b.ts": 'import "./c"',
        "extension/background/c.ts": code,
        "extension/background/platform/d.ts": "",
      });
    expect(taking("{ b }")).toEqual(isPure ? [] : only("extension/ui/a.ts:1 ui/ takes only types and pure"));
    expect(taking("type { B }")).toEqual([]);
  });
});

describe("Rust", () => {
  const crate = {
    "server/lib.rs": "mod api; mod store; pub use api::Route;",
    "server/api/mod.rs": "mod keys; use crate::state::State;",
    "server/api/keys.rs": "",
    "server/state.rs": "use crate::store::Store;",
    "server/store/mod.rs": "mod rows; use crate::config::Config;",
    "server/config.rs": "",
  };
  const withRows = (code) => check({ ...crate, "server/store/rows.rs": `\n${code}` });

  test.each([
    "use crate::api::Route;",
    "pub use crate::api::keys::*;",
    "use crate::{config::{self, Config}, api::{keys::Key as K}};",
    "use {std::io, crate::api};",
    "use super::super::api::Route;",
    "fn f() { crate::api::keys::list(); }",
    "fn f<'a>(_: &'a str) { let _ = ('\"', \"//\"); crate::api::f(); }",
    '#[serde(with = "crate::api::keys")] struct A;',
    "mod tests { use super::super::super::api; }",
    "use crate::Route;",
  ])("%s is an upward import", (code) => {
    expect(withRows(code)).toEqual(only("server/store/rows.rs:2 upward import"));
  });

  test.each([
    "// use crate::api::Route;",
    "/* crate::api::f() */",
    'const A: &str = r#"a " crate::api::f()"#;',
    "use other::api::Route;",
    "mod tests { use super::super::Store; } use super::Store;",
  ])("%s is not", (code) => {
    expect(withRows(code)).toEqual([]);
  });

  test("a re-export does not hide an upward import", () => {
    const tree = { "server/config.rs": "pub use crate::api::Route;", "server/store/rows.rs": "" };
    expect(check({ ...crate, ...tree })).toEqual(only("server/config.rs:1 upward import"));
  });

  test.each([
    ["mod sql;", []],
    ["mod sql; use self::sql::Query;", only("circle between folders")],
    ["mod sql; fn f() { sql::run() }", only("circle between folders")],
    ["use crate::store as s; fn f() { s::sql::run() }", only("circle between folders")],
  ])("a subfolder that uses its parent, which says %s", (code, problems) => {
    const tree = { "server/store/mod.rs": code, "server/store/sql/mod.rs": "use super::Store;" };
    expect(check({ ...crate, ...tree })).toEqual(problems);
  });
});
