// Whether what tools read is what the screen shows: tables, grids, widgets, code and clipping. Also searching it.
import { readFileSync } from "node:fs";
import { type Agent, expect, type Site, test } from "./harness";

const withoutRefs = (text: string) => text.replace(/`e\d+: /g, "`");

async function mainLines(agent: Agent): Promise<string[]> {
  return withoutRefs(await agent.snapshot())
    .split("## Main Content\n")[1]
    .split("\n");
}

function servePackages(site: Site): void {
  site.route("*", ({ url }, response) => {
    if (!/^\/(ag-grid-community|monaco-editor)\/[\w/.-]+\.(js|css)$/.test(url))
      return void response.writeHead(404).end();
    const type = url.endsWith(".css") ? "text/css" : "text/javascript";
    response
      .writeHead(200, { "Content-Type": `${type}; charset=utf-8` })
      .end(readFileSync(`node_modules${url}`));
  });
}

test("cells keep their columns, and widgets show their values", async ({ agent, owner, site }) => {
  await owner.change({ maskSelectors: [".private"], blockSelectors: [".blocked"] });
  const row = (index: number, top: number, cells: Record<number, string>) =>
    `<div role=row aria-rowindex=${index} style="position:absolute;top:${top}px;display:flex">${Object.entries(
      cells,
    )
      .map(
        ([column, text]) =>
          `<div role=${index === 1 ? "columnheader" : "gridcell"} aria-colindex=${column}>${text}</div>`,
      )
      .join("")}</div>`;
  const url = site.page(
    "/",
    `<table><tfoot><tr><td colspan=2>Total<td>9<td></tfoot>
      <thead><tr><th>Team<th>Name<th>Due<th>Paid</thead>
      <tr><td rowspan=2>Red<td><p>Ann<p>a|b<td class=blocked>4<td><svg role=img aria-label=Yes width=9 height=9></svg>
      <tr><td><td><input aria-label=Due value=5><td><i style="position:absolute;clip:rect(0,0,0,0)">No</i>
      <tr><td><td><td><td><img class=private alt=Secret width=9 height=9></table>
    <div role=treegrid aria-rowcount=900 style="position:relative;height:60px">
      <div>${row(1, 0, { 1: "Id" })}${row(41, 40, { 1: "b" })}${row(40, 20, { 1: "a" })}</div>
      <div>${row(1, 0, { 2: "In", 3: "Out" })}${row(41, 40, { 3: "7" })}${row(40, 20, { 2: "1", 3: "" })}</div></div>
    <p><span role=slider aria-label=Heat aria-valuenow=3 aria-valuemax=5>o</span><progress aria-label=Sent value=2 max=8></progress>
    <p><span role=meter aria-label=Disk aria-valuenow=9 aria-valuetext=Full></span><span role=spinbutton aria-label=Day>12</span>
    <p><button role=combobox aria-label=Size aria-expanded=false>Large</button><span role=checkbox aria-checked=mixed>All</span>
    <p><span role=textbox aria-label=Code class=private>1234</span><span role=treeitem aria-level=2 aria-current=true>Leaf</span>
    <p role=listbox aria-label=Fruit><span role=option>Fig</span><span role=option aria-selected=true>Plum</span>
    <p><label><span id=note>Email</span> <input oninput="note.append(' is taken')"></label>`,
  );
  await agent.call("navigate", { url });
  expect(await mainLines(agent)).toEqual([
    "Team | Name | Due | Paid",
    "Red | Ann a\\|b | | ![Yes]",
    '| | `textbox "Due" = "5"` | No',
    "| | | ![******]",
    "Total | | 9 |",
    "`treegrid`",
    "[900 rows, including 1 header row. Only rows 1, 40-41 are drawn: scroll for more]",
    '`columnheader "Id"` | `columnheader "In"` | `columnheader "Out"`',
    '`gridcell "a"` | `gridcell "1"` | `gridcell`',
    '`gridcell "b"` | | `gridcell "7"`',
    '`slider "Heat" = "3" range=0..5` `progressbar "Sent" = "2" range=0..8`',
    '`meter "Disk" = "Full" range=0..100` `spinbutton "Day" = "12"`',
    '`combobox "Size" [collapsed] = "Large"` `checkbox "All" [mixed]`',
    '`textbox "****" = "****"` `treeitem "Leaf" [current] [level=2]`',
    '`listbox "Fruit" = "Plum"` `option "Fig"` `option "Plum" [selected]`',
    '`textbox "Email"`',
  ]);
  const typed = await agent.call("type_text", { selector: "label input", text: "a" });
  expect(JSON.stringify(typed.change_report)).toContain("Email is taken");
  const { text } = await agent.call("read_page");
  expect(text).toContain("Red | Ann a\\|b | | ![Yes]\n| | 5 | No\n");
  expect(text).toContain("Id | In | Out\na | 1 |\nb | | 7\n");
});

test("what is drawn is read, and what is clipped away is not", async ({ agent, site }) => {
  const url = site.page(
    "/",
    `<style>.shut { overflow: hidden; height: 0 } .abs { position: absolute; top: 300px } .fix { position: fixed; top: 400px }</style>
    <div class=shut>no1<div class=abs>yes1</div><div class=fix>yes2</div></div>
    <div class=shut style="position:relative"><div class=abs>no2</div><div class=fix>yes3</div></div>
    <div class=shut style="transform:scale(1)"><div class=fix>no3 <button>no4</button></div><div id=tip popover=manual>yes4</div></div>
    <div style="display:contents;overflow:hidden">yes5</div><div style="width:0;height:0">yes6</div>
    <div style="overflow:hidden;width:0">no5</div><div style="contain:strict">no6</div><div hidden=until-found>no7</div>
    <div style="overflow:auto;height:20px"><p style="margin-top:900px">yes7</div>
    <div id=more style="overflow:hidden;height:20px">yes8<p style="margin-top:90px">no8</div>
    <div class=fix style="left:100%">no9</div><a href=/ class=abs style="left:-999px">no10</a>
    <div style="clip-path:inset(50%)"><div class=fix>no11</div></div>
    <div style="overflow:hidden;width:50px;white-space:nowrap"><b>yes9 ${"wide ".repeat(9)}</b><b>yes10</b></div>
    <label><input type=checkbox class=abs style="clip:rect(0,0,0,0)">yes11</label>
    <div style="visibility:hidden">no12<b style="visibility:visible">yes12</b></div><script>tip.showPopover()</script>
    ${"<span>".repeat(410)}Too deep`,
  );
  await agent.call("navigate", { url });
  const drawn = Array.from({ length: 12 }, (_, at) => `yes${at + 1}`);
  const snapshot = await agent.snapshot();
  expect(snapshot.match(/(yes|no)\d+/g)).toEqual(drawn);
  expect(snapshot).toContain("too deeply nested to be read whole");
  expect((await agent.call("read_page", { full: true })).text.match(/(yes|no)\d+/g)).toEqual(drawn);
  expect((await agent.call("get_text", { selector: await agent.ref("clipped") })).text).toBe("yes8\nno8");
});

test("code keeps its white space, in Monaco too, and ag-grid reads as rows", async ({ agent, site }) => {
  servePackages(site);
  const code = "if a:\n\n    b = `x  y`";
  const url = site.page(
    "/",
    `<pre><b>if</b> a:\n\n<i>    </i>b = \`x  y\`</pre><hr>Field<textarea>  ${code}</textarea>
    <div contenteditable style="white-space:pre"><div>  one</div><div><br></div><div>\ttwo</div></div>
    <table><tr><td>7<td style="white-space:pre">    go()</table>
    <div id=editor style="height:100px"></div><div id=grid style="height:250px"></div>
    <script src=/ag-grid-community/dist/ag-grid-community.min.js></script><script src=/monaco-editor/min/vs/loader.js></script><script>
    agGrid.createGrid(grid, {
      columnDefs: [{ field: "cut" }, { field: "price", sort: "desc" }, { field: "sku", pinned: "left" }],
      defaultColDef: { editable: true },
      rowData: Array.from({ length: 500 }, (_, price) => ({ sku: "S" + price, price })),
    });
    require.config({ paths: { vs: "/monaco-editor/min/vs" } });
    require(["vs/editor/editor.main"], () => monaco.editor.create(editor, { value: ${JSON.stringify(code)} }));</script>`,
  );
  await agent.call("navigate", { url });
  await agent.call("wait_for", { selector: ".view-line:nth-child(3)", timeout_ms: 60_000 });
  const snapshot = withoutRefs(await agent.snapshot());
  expect(snapshot).toContain(`\n${code}\n`);
  expect(snapshot).toContain('= "  one\\n\\n\\ttwo"');
  expect(snapshot).toContain("7 |     go()");
  expect(snapshot).toContain(
    '"Editor content" [multiline] = "if a:\\n\\n    b = \\u0060x  y\\u0060"`\n`grid',
  );
  expect(snapshot).toMatch(/\[501 rows, including 1 header row. Only rows 1-\d\d are drawn/);
  expect(
    snapshot,
  ).toContain(`\`columnheader "Sku"\` | \`columnheader "Cut"\` | \`columnheader "Price" [descending]\`
\`gridcell "S499"\` | \`gridcell\` | \`gridcell "499"\``);
  expect((await agent.call("read_page")).text).toContain(`Field\n  ${code}\n`);
  expect((await agent.call("get_text", { selector: ".monaco-editor" })).text).toBe(code);
  await agent.call("double_click", { selector: await agent.ref('gridcell "S498"') });
  expect(await agent.snapshot()).toMatch(/textbox[^`]* = "S498"` \| `e\d+: gridcell` \|/);
});

test("a search by words gives lines with refs and their context, from any frame", async ({
  agent,
  owner,
  site,
}) => {
  await owner.change({ maskSelectors: [".private"], blockSelectors: [".blocked"] });
  const rows = Array.from(
    { length: 400 },
    (_, at) => `<tr><td>User ${at}<td><button onclick="document.title = ${at}">Delete</button>`,
  );
  const frame = site.page("/frame", "<h2>Billing</h2><button>Télécharger invoice</button>", "other.test");
  const url = site.page(
    "/",
    `<h1>People</h1><table><tr style="position:sticky;top:0"><th>Name<th>Action${rows.join("")}</table><p>Page 1 of 9
    <h2>Plans</h2><div><p>Gold plan<p><button>Choose</button></div><div><p>Iron plan<p><button>Choose</button></div>
    <p class=private>swordfish<p class=blocked>marlin</p><iframe src="${frame}"></iframe>`,
  );
  await agent.call("navigate", { url });
  const find = async (words: string, rest = {}) =>
    withoutRefs(await agent.snapshot({ find: words, ...rest }));
  const whole = await agent.snapshot();
  expect(whole).toMatch(/User 20 .*\[…\]\nPage 1 of 9/s);
  expect(whole.length).toBeLessThan(7000);

  const found = await agent.snapshot({ find: " DELETE user 317" });
  expect(withoutRefs(found)).toBe(
    '[1 match]\n## Main Content › People\nName | Action\nUser 317 | `button "Delete"`',
  );
  await agent.call("click", { selector: /e\d+(?=: button)/.exec(found)[0] });
  expect(await agent.snapshot()).toMatch(/^# 317\n.*Name \| Action\n\[…\]\nUser 2\d\d .*User 317 /s);
  expect(await find("choose iron")).toBe('[1 match]\n## Main Content › Plans\nIron plan\n`button "Choose"`');
  expect(await find("telecharger")).toMatch(
    /^\[1 match\]\n## \[frame\] Main Content › Billing\n.*button "Télécharger/s,
  );
  expect(await find("gold zebra")).toContain("[1 match for only some of the words]");
  const many = await agent.snapshot({ find: "delete", max_chars: 1000 });
  expect(many).toMatch(/^\[400 matches. These are the best \d+/);
  expect(many.length).toBeLessThanOrEqual(1000);
  for (const hidden of ["swordfish", "marlin", "(["]) expect(await find(hidden)).toContain("No line has");
  expect(await find("delete", { selector: "div" })).toContain("No line has");
});

test("a page's field and picture names do not shadow DOM properties", async ({ agent, site }) => {
  const url = site.page(
    "/",
    `<title>Booking</title><form id=booking style="overflow:auto;height:90px"><label>Guests <input></label>
    <button type=button onclick="this.after('Booked')">Book</button><p style="height:300px">Terms</form><script>{
    const form = document.querySelector("form");
    const named = (tag, name) => Object.assign(document.createElement(tag), { name, hidden: true });
    const names = ["labels", "value", "type", "control", "contentWindow"];
    for (const name in form) names.push(name);
    const pictures = [];
    for (const name in document) pictures.push(named("img", name));
    form.append(...names.map((name) => named("input", name)), ...pictures);
    }</script>`,
  );
  await agent.call("navigate", { url });
  expect(await mainLines(agent)).toEqual(['`scrollable` `textbox "Guests"` `button "Book"`', "Terms"]);
  await agent.call("type_text", { selector: await agent.ref("textbox"), text: "2" });
  expect(JSON.stringify(await agent.call("click", { selector: "text=Book" }))).toContain("Booked");
  expect((await agent.call("get_text", { selector: "form" })).text).toBe("Guests BookBooked\nTerms");
  expect((await agent.call("get_attribute", { selector: "form", attribute: "id" })).value).toBe("booking");
  const { structuredDOM } = await agent.call("get_dom_snapshot");
  expect(structuredDOM).toMatchObject({ title: "Booking", htmlContext: { forms: ["#booking"] } });
  expect(await agent.call("scroll", { direction: "down", selector: "form" })).toMatchObject({
    hadEffect: true,
  });
  await agent.call("hover", { selector: "form" });
});
