// The sheet tools, on a grid of our own with Google Sheets' name box, sheet tabs and clipboard format.
import { expect, test } from "./harness";

const GRID = String.raw`<input id=t-name-box><b class=docs-sheet-tab-name>One</b> <b class=docs-sheet-tab-name>Costs</b>
<div id=waffle-grid-container><div id=editor contenteditable>.</div></div><script>
  var cells = {}, sheet = "One", from, to;
  onclick = ({ target }) => { if (target.matches("b")) sheet = target.textContent };
  document.querySelector("input").onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    [from, to = from] = event.target.value.split(":").map((name) => [name.charCodeAt(0), +name.slice(1)]);
    editor.focus();
  };
  const key = (x, y) => sheet + "!" + String.fromCharCode(x) + y;
  editor.onpaste = (event) => {
    let [x, y] = from;
    for (const [, quoted, plain, end] of event.clipboardData.getData("text/plain").matchAll(/(?:"((?:""|[^"])*)"|([^\t\n]*))(\t|\n|$)/g)) {
      if (x < 90) cells[key(x, y)] = quoted?.replaceAll('""', '"') ?? plain;
      if (!end) break;
      [x, y] = end === "\t" ? [x + 1, y] : [from[0], y + 1];
    }
  };
  editor.oncopy = (event) => {
    const span = (axis) => Array.from({ length: to[axis] - from[axis] + 1 }, (_, i) => from[axis] + i);
    const quote = (text = "") => /["\t\n]/.test(text) ? '"' + text.replaceAll('"', '""') + '"' : text;
    event.clipboardData.setData("text/plain", span(1).map((y) => span(0).map((x) => quote(cells[key(x, y)])).join("\t")).join("\n"));
    event.preventDefault();
  };
</script>`;

test("CSV goes into a sheet and comes back, and cells that it refuses are named", async ({ agent, site }) => {
  await agent.call("navigate", { url: site.page("/", GRID) });
  const csvData = '\ufeffItem,Note\r\n"Tea, green","a ""b""\nc"\r\n,7\r\n';
  const filled = await agent.call("fill_sheet", { startCell: " b2 ", csvData, sheetName: "costs" });
  expect(filled).toMatchObject({ rows: 3, cols: 2, cellsFilled: 5, errors: [] });
  expect((await agent.call("execute_js", { code: "return cells['Costs!C3']" })).result).toBe('a "b"\nc');
  expect((await agent.call("read_sheet", { range: "B2:C4" })).data).toBe(
    'Item,Note\n"Tea, green","a ""b""\nc"\n,7',
  );
  expect((await agent.call("read_sheet", { range: "'One'!$B$2:C2" })).data).toBe(",");
  // The grid's column Z is protected.
  expect((await agent.call("fill_sheet", { startCell: "Y1", csvData: "a,b" })).errors).toEqual([
    "Z1 is still empty",
  ]);
  expect(await agent.fail("read_sheet", { range: "totals" })).toContain("not a cell or range");
  expect(await agent.fail("read_sheet", { range: "Two!A1" })).toContain("no sheet “Two”");
});
