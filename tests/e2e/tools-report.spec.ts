// What the reply to an action says about the page, through a real MCP client.
import { expect } from "./harness";
import { test } from "./harness/shared-agent";

/** Replaces each ref's number, which depends on what was read before. */
const plain = (value: unknown) => JSON.parse(JSON.stringify(value).replace(/\be\d+\b/g, "e"));
const textsOf = (entries: { text: string; lines?: string }[]): string[] =>
  plain(entries.map(({ text, lines }) => lines ?? text));

test("a report has the lines that appeared, however they were revealed", async ({ agent, site }) => {
  site.page(
    "/inner",
    `<script>onmessage = () => note.hidden = false</script><a id=note hidden href=/n>Framed</a>`,
  );
  site.page("/late", "<button>Late frame</button>");
  const url = site.page(
    "/",
    `<style>#tip:not(:hover) a, #find:not(:focus) + a { display: none } #fade { opacity: 0; transition: opacity .2s .1s }
    #drawer { position: fixed; left: -200px; top: 400px; width: 200px }</style>
    <div id=tip>Tip <a href=/h>Hovered</a></div><div><input id=find><a href=/f>Focused</a></div>
    <p><button id=a onclick="fade.style.opacity = 1; drawer.style.left = 0">A</button>
    <button id=b onclick="host.shadowRoot.firstChild.hidden = false; frames[0].postMessage(1, '*')">B</button>
    <button id=c onclick="document.body.insertAdjacentHTML('beforeend', '<iframe src=/late></iframe>')">C</button>
    <button id=d popovertarget=pop>D</button>
    <button id=many onclick="list.innerHTML = '<li>A row of some length'.repeat(300); problem.hidden = false">Many</button>
    <p id=fade>Faded in<hr><p>Fixed<div id=drawer>Drawer</div><div id=pop popover><button>Popped</button></div>
    <details><summary>More</summary>Folded</details>
    <div id=host><template shadowrootmode=open><button hidden>Shadowed</button></template></div>
    <iframe src=/inner></iframe><ul id=list></ul><p id=problem role=alert hidden>Disk full`,
  );
  await agent.call("navigate", { url });
  const act = async (selector: string, tool = "click") =>
    (await agent.call(tool, { selector })).change_report;
  const added = async (selector: string, tool?: string) => textsOf((await act(selector, tool)).nodes_added);

  expect(await added("#tip", "hover")).toEqual(['Tip `e: link "Hovered" href="/h"`']);
  expect(await added("#find")).toEqual(['`e: link "Focused" href="/f"`']);
  expect(await added("#a")).toEqual(["Faded in", "Drawer"]);
  expect(await added("#b")).toEqual(['`e: button "Shadowed"`', '`e: link "Framed" href="/n"`']);
  const [{ lines: late }] = (await act("#c")).nodes_added;
  expect(await agent.call("get_text", { selector: late.match(/e\d+/)[0] })).toMatchObject({
    text: "Late frame",
  });
  expect(plain(await act("#d"))).toMatchObject({
    dialogs_opened: [{ selector: "#pop", text: "Popped", lines: '`e: button "Popped"`' }],
    nodes_added: [],
  });
  expect(await act("summary")).toMatchObject({
    nodes_added: [{ text: "Folded" }],
    nodes_removed: [{ text: "Popped" }],
    attrs_changed: [{ label: "More", attr: "open", before: null, after: "" }],
  });
  const many = await act("#many");
  expect(many).toMatchObject({
    truncated: true,
    nodes_added: [{ text: "Disk full" }, { selector: "#list" }],
  });
  expect(JSON.stringify(many).length).toBeLessThan(2600);
});

test("a report leaves out what does not show, and what changes by itself", async ({ agent, site }) => {
  const url = site.page(
    "/",
    `<p>Ticks: <b id=clock></b></p><p id=same>Same</p><ol id=rows><li>One<li>Two</ol>
    <textarea id=long>${"word ".repeat(60)}</textarea>
    <button id=idle onclick="same.textContent = 'Same'; same.append(document.createElement('hr')); same.lastChild.remove();
      same.insertAdjacentHTML('beforeend', '<i hidden>Unseen</i>')">Idle</button>
    <button id=tab onclick="this.className = 'on'; this.ariaExpanded = true; this.ariaSelected = false; long.value += 'end'">Tab</button>
    <button id=sort onclick="rows.append(rows.firstChild)">Sort</button>
    <button id=reset onclick="clock.textContent = ticks = 0">Reset</button>
    <button id=build onclick="(function add() { rows.append(document.createElement('li')); setTimeout(add) })()">Build</button>
    <script>let ticks = 0; setInterval(() => clock.textContent = ++ticks, 100)</script>`,
  );
  await agent.call("navigate", { url });
  await agent.call("execute_js", { code: "return 0" });
  const seen = Number((await agent.call("get_text", { selector: "#clock" })).text);
  await expect
    .poll(async () => Number((await agent.call("get_text", { selector: "#clock" })).text))
    .toBeGreaterThan(seen + 8);
  const click = (selector: string) => agent.call("click", { selector });

  expect(await click("#idle")).toMatchObject({
    hadEffect: false,
    change_report: { nodes_added: [], nodes_removed: [], attrs_changed: [] },
  });
  const { attrs_changed, inputs_changed } = (await click("#tab")).change_report;
  expect(attrs_changed).toEqual([
    { selector: "#tab", label: "Tab", attr: "aria-expanded", before: null, after: "true" },
  ]);
  expect(inputs_changed["#long"].after).toMatch(/^….* word end$/);
  expect((await click("#sort")).change_report.nodes_added).toMatchObject([{ lines: "- Two\n- One" }]);
  expect(await click("#reset")).toMatchObject({ hadEffect: true });
  expect(await click("#build")).toMatchObject({ stillChanging: true });
});

test("on a very large page, a report has what appeared in view, and a far change is an effect", async ({
  agent,
  site,
}) => {
  const url = site.page(
    "/",
    `<button id=open onclick="popup.hidden = false">Open</button><button id=far onclick="end.textContent = 'New'">Far</button>
    ${`<p>Row${"<i></i>".repeat(50)}`.repeat(220)}<footer><p id=end>Old</p><div id=popup hidden style="position:fixed;top:0;right:0">Popup</div></footer>`,
  );
  await agent.call("open_tab", { url });
  expect(await agent.call("click", { selector: "#far" })).toMatchObject({
    hadEffect: true,
    change_report: { nodes_added: [] },
  });
  expect((await agent.call("click", { selector: "#open" })).change_report.nodes_added).toMatchObject([
    { text: "Popup" },
  ]);
});

test("a navigation's reply has the start of the page, and the right title_changed", async ({
  agent,
  site,
}) => {
  const menu = `<nav>${"<p><a href=/x>Site menu</a>".repeat(80)}</nav>`;
  site.route("/data", (_, response) => void setTimeout(() => response.end("Fetched"), 200));
  site.page(
    "/next",
    `<title>Next</title>${menu.replace("<nav", "<nav style=float:left")}<main><h1>Orders</h1><p id=out></main><p role=alert>Saved
    <script>fetch("/data").then(async (reply) => out.textContent = await reply.text())</script>`,
  );
  const url = site.page(
    "/",
    `<title>First</title><main><a href=/next>Go on</a>
    <button onclick="history.pushState(0, '', '/app'); document.title = 'App'; this.outerHTML = '<h1>Routed</h1>'">Route</button></main>${menu}`,
  );
  const call = async (tool: string, args = {}) => plain((await agent.call(tool, args)).change_report);
  const first = { title_changed: true, new_page: '`e: link "Go on" href="/next"` `e: button "Route"`' };
  const next = { title_changed: true, new_page: "### Orders\nFetched\nSaved" };
  expect(await call("open_tab", { url })).toMatchObject(first);
  expect(await call("click", { text: "Go on" })).toMatchObject(next);
  expect(await call("refresh")).toMatchObject({ ...next, title_changed: false });
  expect(await call("go_back")).toMatchObject(first);
  expect(await call("click", { text: "Route" })).toMatchObject({
    title_changed: true,
    url: { changed: true },
    nodes_added: [{ text: "Routed" }],
  });
  await call("navigate", { url: site.page("/untitled", "<p>One") });
  expect(await call("navigate", { url: site.page("/nameless", "<p>Two") })).toMatchObject({
    title_changed: false,
    new_page: "Two",
  });
});

test("a refused form names each field and its reason", async ({ agent, site }) => {
  site.page("/inner", "<form><input required aria-label=Framed><button id=framed>Send</button></form>");
  site.page(
    "/posted",
    `<label>User <input aria-invalid=true aria-describedby="help user-error"></label><p id=help>Letters only<p id=user-error>Taken`,
  );
  const url = site.page(
    "/",
    `<form id=form oninput="this.checkValidity()"><input id=mail type=email aria-label=Mail><input required name=code hidden>
    <label><input type=radio name=size required>Small</label><label><input type=radio name=size>Large</label><button>Send</button></form>
    <div><template shadowrootmode=closed><form><input required aria-label=Shadowed>
    <button id=shadowed type=button onclick="this.form.requestSubmit()">Send</button></form></template></div>
    <form onsubmit="age.ariaInvalid = true; why.hidden = false; return false"><div><input id=age aria-label=Age>
    <p id=why class=field-error hidden>Too young</div><button id=own>Send</button></form>
    <form action=/posted><button id=post>Send</button></form><iframe src=/inner></iframe>`,
  );
  await agent.call("open_tab", { url });
  const invalid = async (selector: string, tool = "click") =>
    plain((await agent.call(tool, { selector })).invalid_fields);
  const field = (label: string, reason: RegExp) => ({
    ref: "e",
    label,
    reason: expect.stringMatching(reason),
  });

  expect(await agent.call("type_text", { selector: "#mail", text: "ada" })).not.toHaveProperty(
    "invalid_fields",
  );
  expect(await invalid("#mail", "press_enter")).toEqual([
    field("Mail", /'@'/),
    field("code", /fill out.*hidden/),
    field("Small", /select one/),
  ]);
  expect(await invalid("#shadowed")).toEqual([field("Shadowed", /fill out/)]);
  expect(await invalid("#framed")).toEqual([field("Framed", /fill out/)]);
  expect(await agent.call("click", { selector: "#own" })).toMatchObject({
    invalid_fields: [{ label: "Age", reason: "Too young" }],
    change_report: { nodes_added: [] },
  });
  expect(await invalid("#own")).toEqual([field("Age", /^Too young$/)]);
  expect(await invalid("#post")).toEqual([field("User", /^Taken$/)]);
});
