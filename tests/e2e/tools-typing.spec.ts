// Exact typing, in real editors and in fields that react to keys.
import { readFileSync } from "node:fs";
import { expect, test } from "./harness";
import { evaluate } from "./harness/agent";
import { bundleScript } from "./harness/bundle";

const CODE = 'function f(a) {\n  if (a) {\n\treturn ["(", `x`];\n  }\n\n// é 👋 <b>\n}\n';

test("code editors take exact text, and the clipboard is not used", async ({ agent, site }) => {
  const contents = `import { EditorView, basicSetup } from "codemirror";
    window.cm = new EditorView({ doc: "old\\n".repeat(500), extensions: basicSetup, parent: document.querySelector("#cm") })`;
  const script = bundleScript(contents);
  site.route("/cm.js", (_, response) => response.end(script));
  site.route("*", ({ url }, response) =>
    url.startsWith("/vs/")
      ? response.end(readFileSync(`node_modules/monaco-editor/min${url}`))
      : response.end(),
  );
  const url = site.page(
    "/",
    `<style>body > div { height: 150px; overflow: auto }</style><div id=modern></div><div id=legacy></div><div id=locked></div><div id=cm></div>
    <script src=/cm.js></script><script src=/vs/loader.js></script>
    <script>clipboardUses = 0;
    for (const name of ["read", "readText", "write", "writeText"]) navigator.clipboard[name] = async () => { clipboardUses++; return [] };
    require.config({ paths: { vs: "/vs" } });
    require(["vs/editor/editor.main"], () => {
      const create = (id, options) => monaco.editor.create(document.getElementById(id), { value: "old\\n".repeat(500), language: "java", formatOnPaste: true, ...options });
      editors = { modern: create("modern"), legacy: create("legacy", { editContext: false }), locked: create("locked", { readOnly: true }), cm: { getValue: () => String(cm.state.doc) } };
      document.body.append("Loaded");
    })</script>`,
  );
  await agent.call("navigate", { url });
  await agent.call("wait_for", { text: "Loaded", timeout_ms: 30_000 });
  for (const [id, selector] of Object.entries({
    modern: "#modern .native-edit-context",
    legacy: "#legacy",
    cm: "#cm",
  })) {
    const long = CODE.repeat(20);
    expect(await agent.call("type_text", { selector, text: long })).not.toHaveProperty("note");
    await agent.call("press_key", { key: "ArrowLeft" });
    await agent.call("insert_text", { text: CODE.replaceAll("\n", "\r\n") });
    await agent.call("insert_text", { text: "(" });
    expect(await evaluate(agent, `editors.${id}.getValue()`), id).toBe(`${long.slice(0, -1)}${CODE}(\n`);
    const startOffset = CODE.length * 12 + CODE.indexOf("if (a)");
    const endOffset = CODE.length * 12 + CODE.indexOf("<b>");
    expect(await agent.call("select_text_range", { selector, startOffset, endOffset })).toMatchObject({
      selectedText: long.slice(startOffset, endOffset),
    });
    await agent.call("insert_text", { text: "new" });
    expect(await evaluate(agent, `editors.${id}.getValue()`), id).toBe(
      `${long.slice(0, startOffset)}new${long.slice(endOffset, -1)}${CODE}(\n`,
    );
    expect(await agent.call("clear_input", { selector })).toMatchObject({ cleared: true });
    expect(await evaluate(agent, `editors.${id}.getValue()`), id).toBe("");
  }
  expect(await agent.fail("type_text", { selector: "#locked", text: "new" })).toMatch(
    /TEXT_MISMATCH.*line 1, column 1|read-only/s,
  );
  expect(await evaluate(agent, "clipboardUses")).toBe(0);
});

test("a field that reacts to keys ends with the text, or the call says what differs", async ({
  agent,
  site,
}) => {
  site.route("/quill.js", (_, response) => response.end(readFileSync("node_modules/quill/dist/quill.js")));
  const url = site.page(
    "/",
    `<style>.ql-editor { white-space: pre-wrap }</style><script src=/quill.js></script><div id=rich><p>Old</p></div><div id=bare contenteditable>Old</div>
    <textarea id=pairs oninput="if (event.inputType == 'insertText' && event.data == '(') this.setRangeText(')')"></textarea>
    <input id=phone oninput="this.value = this.value.replace(/\\D/g, '').replace(/^(...)(...)(.+)/, '($1) $2-$3')">
    <input id=short maxlength=3><input id=pin type=password maxlength=4><input id=fixed readonly value=Kept>
    <input id=warning onclick="alert('Careful')">
    <p id=boxes oninput="event.target.nextSibling?.focus()"><input maxlength=1><input maxlength=1><input maxlength=1></p>
    <script>quill = new Quill("#rich")</script>`,
  );
  await agent.call("navigate", { url });
  const type = (selector: string, text: string) => agent.call("type_text", { selector, text });
  const refuse = (selector: string, text: string) => agent.fail("type_text", { selector, text });

  await type("#rich", "1. Not a list");
  expect(await evaluate(agent, "quill.getContents().ops")).toEqual([{ insert: "1. Not a list\n" }]);
  await type("#rich", CODE);
  await agent.call("insert_text", { text: "a\n  b" });
  expect(await evaluate(agent, "quill.getText()")).toBe(`${CODE}a\n  b\n`);
  expect(await type("#bare", "a\n\n  b")).toMatchObject({ value: "a\n\n  b" });
  expect(await type("#pairs", "f(x")).toMatchObject({ value: "f(x", method: "paste" });
  await agent.call("insert_text", { text: "(" });
  expect(await evaluate(agent, "pairs.value")).toBe("f(x(");
  expect(await type("#phone", "555-123-4567")).toMatchObject({
    value: "(555) 123-4567",
    note: expect.stringContaining("separators"),
  });
  await type("#boxes input", "123");
  expect(await evaluate(agent, "[...boxes.children].map((box) => box.value)")).toEqual(["1", "2", "3"]);
  expect(await refuse("#short", "abcdef")).toMatch(
    /TEXT_MISMATCH.*holds \\?"abc\\?".*at most 3.*"mayHaveExecuted":true/s,
  );
  const secret = await refuse("#pin", "opal-7");
  expect(secret).toContain("TEXT_MISMATCH");
  expect(secret).not.toContain("opal");
  expect(await refuse("#fixed", "x")).toContain("read-only");
  expect(await refuse("#warning", "x")).toMatch(/TEXT_MISMATCH.*opened a dialog.*Careful/s);
  await agent.call("handle_dialog");
});

test("select_option drives native and drawn lists, and replaces a multiple choice", async ({
  agent,
  site,
}) => {
  await agent.call("navigate", { url: site.page("/", readFileSync("tests/fixtures/lists.html", "utf8")) });
  const picks: [selector: string, wanted: string | string[], selected: string][] = [
    ["#native", "b", "A, B"],
    ["#native", ["C", "B"], "B, C"],
    ["#tools", "drill", "Saw, Drill"],
    ["#tools", ["Drill", "Plum"], "Drill, Plum"],
    ["#fruit", "Plum", "Plum"],
    ["#city", "berlin", "Berlin"],
    ["#year", "2021", "2021"],
    ["#size", "l", "Large"],
    ["#tags", ["green", "blue"], "green, blue"],
  ];
  for (const [selector, wanted, selected] of picks) {
    const reply = await agent.call("select_option", {
      selector,
      [Array.isArray(wanted) ? "values" : "value"]: wanted,
    });
    expect([selector, reply.selected, reply.note]).toEqual([selector, selected, undefined]);
  }
  expect(await agent.fail("select_option", { selector: "#fruit", value: "Pear" })).toMatch(
    /"choices":\["Plum jam","Plum in season"\].*"mayHaveExecuted":false/,
  );
  expect(await agent.fail("select_option", { selector: "#fruit", value: "Fig" })).toContain(
    "ELEMENT_DISABLED",
  );
  expect(
    await evaluate(
      agent,
      "[city.value, size.value, drawn.textContent, chips.textContent, 'popup' in window]",
    ),
  ).toEqual(["Berlin", "l", "Large", "greenblue", false]);
  await evaluate(agent, "chips.querySelector('button').onclick = null");
  expect(await agent.fail("select_option", { selector: "#tags", values: ["blue"] })).toMatch(
    /STATE_MISMATCH.*keeps a choice/s,
  );
});
