// Clicking, dragging and scrolling in layouts that have no plain box to aim at, through a real MCP client.
import { expect, test } from "./harness";
import { evaluate } from "./harness/agent";

/** Shows the id around each trusted click in the title, with its modifier keys. */
const SHOW_CLICKS = `<script>let count = 0; addEventListener("click", (event) => {
  event.preventDefault();
  const keys = ["shift", "ctrl", "alt", "meta"].filter((key) => event[key + "Key"]);
  if (event.isTrusted) document.title = [++count, event.target.closest("[id]").id, ...keys].join(" ");
})</script>`;
const BLANK = `data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>`;

test("a click reaches whatever a person could click, by selector or by its printed name", async ({
  agent,
  site,
}) => {
  const long = "Export every invoice of the last financial year as one spreadsheet with all columns";
  const url = site.page(
    "/",
    `<!doctype html><meta charset=utf-8><style>.over { position: absolute; inset: 0 } .stretch::after { content: ""; position: absolute; inset: 0 }</style>
    <header id=bar style="position:sticky;top:0;height:60vh;background:#eee;z-index:1"></header>
    <a id=contents href=# style="display:contents">No box</a>
    <svg width=300 height=100 fill=none stroke=black><circle id=ring cx=50 cy=50 r=40><title>Ring</title></circle><path id=wire d="M100 90C100 0 200 0 290 40" /></svg>
    <img src="${BLANK}" width=100 height=100 usemap=#m><map name=m><area id=corner alt=North href=# shape=poly coords="0,0,60,0,0,20"></map>
    <button id=long aria-label="${long}">⤓</button>
    <button id=mixed><img alt=Starred src="${BLANK}" width=9><span hidden>secret</span><div>Inbox</div><div>4</div></button>
    <div style="position:relative;width:200px"><h3>Card title</h3><a id=card class=stretch href=#>More</a></div>
    <div id=strip style="position:relative;width:200px;height:100px"><button id=peek class=over>Peek</button><div class=over style="background:red;right:4px"></div></div>
    <div id=row role=treeitem style="width:200px;text-align:center">a <button id=trash style="width:160px;height:30px">Delete</button></div>
    <x-button id=slotted>Slotted</x-button><script>slotted.attachShadow({ mode: "closed" }).innerHTML = "<button style=all:unset><slot></slot></button>"</script>
    <div style="height:2000px"></div>${SHOW_CLICKS}`,
  );
  await agent.call("navigate", { url });
  const printed = JSON.parse(/button ("Export.*?")/.exec(await agent.snapshot())[1]);
  const clicks: [object, string][] = [
    [{ selector: "#contents" }, "contents"],
    [{ text: "Ring" }, "ring"],
    [{ selector: "#wire", shift: true, ctrl: true }, "wire shift ctrl"],
    [{ text: "North" }, "corner"],
    [{ text: printed }, "long"],
    [{ text: "Starred Inbox 4" }, "mixed"],
    [{ text: "Card title" }, "card"],
    [{ selector: "#peek" }, "peek"],
    [{ selector: "#row" }, "row"],
    [{ selector: "#slotted >>> button" }, "slotted"],
  ];
  for (const [index, [args, expected]] of clicks.entries()) {
    await agent.call("click", args);
    expect(await evaluate(agent, "document.title")).toBe(`${index + 1} ${expected}`);
  }
});

test("several matches are listed with refs, and the one in an open pop-up is used", async ({
  agent,
  site,
}) => {
  const url = site.page(
    "/",
    `<table><tr><td>Tea<td><button id=tea>Edit</button><tr><td>Jam<td><button id=jam>Edit</button></table>
    <button id=page>Save</button><a id=profile href=#>pat</a>
    <div class="dropdown-menu" style="position:absolute;z-index:9;left:300px"><div id=entry style="width:99px">pat<br><small>Maintainer</small></div></div>
    <dialog id=ask><p>Save this?</p><button id=confirm>Save changes</button></dialog>${SHOW_CLICKS}`,
  );
  await agent.call("navigate", { url });
  const { matchCount, matches } = await agent.call("click", { text: "Edit" });
  expect(matchCount).toBe(2);
  expect(matches.join("\n")).toMatch(
    /^e\d+: button "Edit" in "Tea Edit"\ne\d+: button "Edit" in "Jam Edit"$/,
  );
  expect(await agent.call("click", { selector: matches[1].split(":")[0] })).not.toHaveProperty("matches");
  expect(await evaluate(agent, "document.title")).toBe("2 jam");
  await agent.call("click", { text: "pat" });
  expect(await evaluate(agent, "document.title, ask.showModal()")).toBe("3 entry");
  await agent.call("click", { text: "Save" });
  expect(await evaluate(agent, "document.title")).toBe("4 confirm");
});

test("check_box finds the checkbox that a text or a drawn box stands for", async ({ agent, site }) => {
  const url = site.page(
    "/",
    `<label><input id=terms type=checkbox checked hidden><span>Terms</span></label>
    <div style="position:relative"><input id=news type=checkbox><i style="position:absolute;left:0;width:24px;height:24px;background:red" onclick="news.click()"></i> <b>News</b></div>`,
  );
  await agent.call("navigate", { url });
  for (const selector of ["text=Terms", "text=News"])
    expect(await agent.call("check_box", { selector, checked: true })).toMatchObject({ checked: true });
  expect(await evaluate(agent, "[terms.checked, news.checked]")).toEqual([true, true]);
});

test("a covered element fails, names its cover, and leaves every box unscrolled", async ({ agent, site }) => {
  site.page(
    "/inner",
    `<div style="height:900px"></div><div style="position:relative;width:99px"><button>Buy</button><div style="position:absolute;inset:0;background:#fff">Sold out</div></div>
    <script>onmessage = ({ data, source }) => data === "where" && source.postMessage(scrollY, "*")</script>`,
  );
  const url = site.page(
    "/",
    `<!doctype html><div style="height:2000px"></div><div id=pane style="height:300px;overflow:auto"><div style="height:900px"></div>
    <iframe src="${site.url("/inner", "other.test")}"></iframe></div><script>scrollTo(0, 40); pane.scrollTop = 30</script>`,
  );
  await agent.call("navigate", { url });
  expect(await agent.fail("click", { text: "Buy" })).toContain("covered by div “Sold out”");
  const inFrame = `await new Promise((resolve) => { onmessage = ({ data }) => resolve(data); frames[0].postMessage("where", "*") })`;
  expect(await evaluate(agent, `[scrollY, pane.scrollTop, ${inFrame}]`)).toEqual([40, 30, 0]);
});

test("drag_drop starts and ends at the given offsets", async ({ agent, site }) => {
  const url = site.page(
    "/",
    `<body style="margin:0"><div id=piece style="width:100px;height:40px"></div><div id=board style="height:400px"></div>
    <script>log = []; onmousedown = onmouseup = ({ x, y }) => log.push([x, y])</script>`,
  );
  await agent.call("navigate", { url });
  const ends = { sourceSelector: "#piece", targetSelector: "#board", steps: 2, holdMs: 0 };
  await agent.call("drag_drop", { ...ends, sourceX: 95, targetX: 300, targetY: 10 });
  expect(await agent.fail("drag_drop", { ...ends, sourceX: 500 })).toContain("which is 100 by 40 pixels");
  expect(await evaluate(agent, "log")).toEqual([
    [95, 20],
    [300, 50],
  ]);
});

test("scrolling moves an app's main pane or a given box, and the snapshot agrees", async ({
  agent,
  site,
}) => {
  site.page("/inner", `<!doctype html><body style="margin:0;height:3000px">`);
  const url = site.page(
    "/",
    `<!doctype html><style>body { margin: 0; height: 100vh; display: flex; overflow: hidden } body > div { width: 120px; height: 200px; overflow: auto; scroll-behavior: smooth } p { margin: 0; flex: none; height: 1000px }</style>
    <div id=chat style="display:flex;flex-direction:column-reverse"><p></p></div>
    <div id=rtl dir=rtl><p style="width:900px;height:9px"></p></div>
    <div id=zoomed style="zoom:0.67;height:201.3px"><p style="height:777.7px"></p></div>
    <div id=editor style="overflow:hidden"><p id=lines></p></div>
    <iframe style="flex:1;border:0" src="${site.url("/inner", "other.test")}"></iframe>
    <script>let at = 0; editor.onwheel = (event) => { at = Math.max(0, Math.min(800, at - event.wheelDeltaY / 2)); lines.style.translate = "0 " + -at + "px" }</script>`,
  );
  await agent.call("navigate", { url });
  const scroll = (direction: string, selector?: string, amount = 100) =>
    agent.call("scroll", { direction, selector, amount });
  expect(await scroll("down")).toMatchObject({ scrollY: 100, pageHeight: 3000, atTop: false, moved: true });
  expect(await agent.snapshot()).toMatch(/Scroll: \d% \| Above: \d+% content above \| Below/);
  expect(await agent.call("scroll_to_bottom")).toMatchObject({ atBottom: true });
  expect(await agent.snapshot()).toMatch(/Scroll: 100% \| Above: .* \| atBottom/);

  expect(await scroll("down", "#chat")).toMatchObject({
    scrollY: 800,
    atTop: false,
    atBottom: true,
    moved: false,
  });
  expect(await scroll("up", "#chat", 900)).toMatchObject({ scrollY: 0, atTop: true, atBottom: false });
  expect(await scroll("left", "#rtl")).toMatchObject({ scrollX: 680, atLeft: false, atRight: false });
  expect(await agent.call("scroll_to_bottom", { selector: "#zoomed" })).toMatchObject({ atBottom: true });
  expect(await scroll("down", "#lines")).toMatchObject({ scrollY: 100, pageHeight: 1000, atBottom: false });
  expect(await agent.call("scroll_to_bottom", { selector: "#editor" })).toMatchObject({
    scrollY: 800,
    atBottom: true,
  });
  expect(await scroll("right")).toMatchObject({ moved: false, note: "Nothing here scrolls that way." });
});
