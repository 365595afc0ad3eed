// Both languages have every message, the code and the messages agree, and no screen holds its own text.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { FluentResource } from "@fluent/bundle";
import { parseSync, Visitor } from "oxc-parser";
import { expect, test } from "vitest";
import { REFUSAL_TEXTS } from "../../web/dashboard/describe-refusal";
import { languageOf } from "../../web/i18n/language";
import { createTranslator } from "../../web/i18n/translator";
import { REFUSALS } from "../../web/relay/protocol/control";

/** The folders whose text must come from messages. */
const TRANSLATED = [
  "extension/ui/",
  "web/dashboard/",
  "web/recording/",
  "web/site/",
  "web/tasks/",
  "web/ui/",
];
/** Files in those folders whose text is English, as docs/limits.md says. */
const ENGLISH_FILES = [
  "web/dashboard/push/service-worker.ts",
  "web/recording/format.ts",
  "web/tasks/chart-spec.ts",
  "web/tasks/workers/markdown.ts",
];
/** Strings that look like prose, and that no person reads as such. */
const NOT_TEXT =
  /^(FSB|Sphere|Bearer _|<iframe .*|noopener noreferrer|p br hr .*|pre, table|The page has no #app element|_ min)$/;

const read = (path: string) => readFileSync(path, "utf8");
const FILES = ["web", "extension"].flatMap((root) =>
  readdirSync(root, { recursive: true, encoding: "utf8" }).map((path) => join(root, path)),
);
const SCRIPTS = FILES.filter((path) => /(?<!\.d)\.tsx?$/.test(path));

/** Lists the variables that a parsed message uses. */
function variablesOf(node): string[] {
  if (node?.type === "var") return [node.name];
  return node && typeof node === "object" ? Object.values(node).flatMap(variablesOf) : [];
}

/** Lists a file's messages, each with its variables. */
const messagesIn = (path: string): [id: string, variables: string[]][] =>
  new FluentResource(read(path)).body.map(({ id, value }) => [id, [...new Set(variablesOf(value))].sort()]);

/** Finds the messages that a script asks for, with the values that it gives, and its literal prose. */
function scan(path: string): { calls: [id: string, values: string[]][]; prose: string[] } {
  const [calls, prose, ignored]: [[string, string[]][], string[], { start: number; end: number }[]] = [
    [],
    [],
    [],
  ];
  const check = (node, text: string, pattern = /^\W*[A-Z][a-z]+\b|[a-z,_] [a-z]{2,}(?![\w-]*[:=(])/) => {
    const isIgnored = ignored.some(({ start, end }) => start <= node.start && node.end <= end);
    if (!isIgnored && pattern.test(text) && !NOT_TEXT.test(text)) prose.push(text);
  };
  new Visitor({
    CallExpression(node) {
      const [id, values] = node.arguments;
      if (node.callee.object?.name === "console") ignored.push(node);
      // Their first argument is the key of what they keep.
      if (["useEdits", "useKeptState"].includes(node.callee.name)) ignored.push(id);
      if (["t", "rich"].includes(node.callee.name))
        calls.push([id.value, (values?.properties ?? []).map(({ key }) => key.name).sort()]);
    },
    BinaryExpression: (node) => /==$|^in$/.test(node.operator) && ignored.push(node),
    TSLiteralType: (node) => ignored.push(node),
    JSXAttribute: (node) => ["class", "variant"].includes(node.name.name) && ignored.push(node),
    Property: (node) => ignored.push(["class", "className"].includes(node.key.name) ? node : node.key),
    JSXElement: (node) => node.openingElement.name.name === "code" && ignored.push(node),
    JSXText: (node) => check(node, node.value.trim(), /\p{L}{2}/u),
    Literal: (node) => typeof node.value === "string" && check(node, node.value),
    TemplateLiteral: (node) => check(node, node.quasis.map(({ value }) => value.cooked).join("_")),
  }).visit(parseSync(path, read(path)).program);
  return { calls, prose };
}

test("the Spanish files have the messages and variables of the English ones", () => {
  const english = FILES.filter((path) => /\/i18n\/en\/.*\.ftl$/.test(path));
  expect(english).not.toEqual([]);
  for (const path of english)
    expect(messagesIn(path.replace("/en/", "/es/")), path).toEqual(messagesIn(path));
});

test.each(SCRIPTS.filter((path) => /\/i18n\/.*messages\.ts$/.test(path)))(
  "%s has each message that its importers ask for, with the variables that they give",
  (module) => {
    const filesOf = (path: string, language: string) =>
      [...read(path).matchAll(new RegExp(`"(\\S*/${language}/\\S+\\.ftl)"`, "g"))].map(([, to]) =>
        join(path, "..", to),
      );
    const [english, spanish] = ["en", "es"].map((language) => filesOf(module, language).flatMap(messagesIn));
    expect(spanish).toEqual(english);
    const defined = new Map(english);
    expect(defined.size, "no id is defined twice").toBe(english.length);
    const importers = SCRIPTS.filter((path) =>
      [...read(path).matchAll(/from "(\S*messages)"/g)].some(
        ([, to]) => `${join(path, "..", to)}.ts` === module,
      ),
    );
    expect(importers).not.toEqual([]);
    for (const path of importers)
      for (const [id, values] of scan(path).calls)
        expect(defined.get(id), `${id} in ${path}`).toEqual(values);
  },
);

test("every message is used", () => {
  const callers = SCRIPTS.filter((path) => /i18n\/\S*messages"/.test(read(path)));
  const used = new Set(callers.flatMap((path) => scan(path).calls.map(([id]) => id)));
  const defined = FILES.filter((path) => /\/i18n\/en\/.*\.ftl$/.test(path)).flatMap(messagesIn);
  expect(defined.map(([id]) => id).filter((id) => !used.has(id))).toEqual([]);
});

test("no translated folder holds literal text", () => {
  const paths = SCRIPTS.filter(
    (path) => TRANSLATED.some((folder) => path.startsWith(folder)) && !ENGLISH_FILES.includes(path),
  );
  expect(paths.flatMap((path) => scan(path).prose.map((text) => `${path}: ${text}`))).toEqual([]);
  for (const path of ENGLISH_FILES) expect(scan(path).prose, path).not.toEqual([]);
});

test("the dashboard words a refusal as the protocol does for stock clients", () => {
  expect(REFUSAL_TEXTS).toEqual(REFUSALS);
});

test("a regional tag gets its language, and any other language gets English", () => {
  expect(["es", "es-419", "es_MX", "ES", "en-GB", "est", "de", ""].map(languageOf)).toEqual([
    ...["es", "es", "es", "es"],
    ...["en", "en", "en", "en"],
  ]);
});

test("values stay as they are, and numbers choose the plural", () => {
  const file = `found =
    { $count ->
        [one] { $name } vio { $count } enlace: { $link }
       *[other] { $name } vio { $count } enlaces: { $link }
    }`;
  const { t, rich } = createTranslator("es", { en: [], es: [file] });
  const [name, link] = ["<b>{ $link }</b>\0link\0", { type: "a" }];
  expect(t("found", { count: 1, name, link: "x" })).toBe(`${name} vio 1 enlace: x`);
  expect(rich("found", { count: 12345, name, link })).toEqual(["", name, " vio 12345 enlaces: ", link, ""]);
  expect(() => t("lost")).toThrow("lost");
});

test("Chrome's own message files agree, and hold what the manifest and the banner ask for", () => {
  const shapeOf = (language: string) =>
    Object.entries<{ message: string }>(
      JSON.parse(read(`extension/static/_locales/${language}/messages.json`)),
    ).map(([name, { message }]) => [name, message.match(/\$\w+\$/g)]);
  expect(shapeOf("es")).toEqual(shapeOf("en"));
  const asked = [...SCRIPTS, "extension/static/manifest.json"].flatMap((path) =>
    [...read(path).matchAll(/(?:i18n\.getMessage\("|__MSG_)([a-z]+)/gi)].map(([, name]) => name),
  );
  expect(new Set(asked)).toEqual(new Set(shapeOf("en").map(([name]) => name)));
});
