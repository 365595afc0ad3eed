// Acting on pages through a real MCP client, in a background tab of a browser that throttles as usual.
import { readFileSync } from "node:fs";
import { Agent, test as base, expect, Owner } from "./harness";
import { evaluate } from "./harness/agent";

const test = base.extend<object, { natural: Owner }>({
  natural: [
    async ({ server }, use) => {
      const owner = await new Owner(server, { natural: true }).start();
      await use(owner);
      await owner.close();
    },
    { scope: "worker" },
  ],
  agent: async ({ natural }, use) => {
    const agent = await Agent.overStdio(natural);
    await use(agent);
    await agent.close();
  },
});

test("a click waits until its element is there, enabled, still and uncovered", async ({ agent, site }) => {
  site.route("/slow", (_, response) => void setTimeout(() => response.end("Saved at last"), 500));
  const url = site.page(
    "/",
    `<button id=start onclick="begin()">Start</button><p id=out></p>
    <script>function begin() {
      setTimeout(() => document.body.insertAdjacentHTML("beforeend", '<button id=go disabled>Save</button><div id=cover style="position:fixed;inset:0" onclick="hit = this">'), 400);
      setTimeout(() => { go.disabled = false; go.animate({ translate: ["0", "300px"] }, { duration: 600, fill: "forwards" }) }, 600);
      setTimeout(() => cover.remove(), 800);
      addEventListener("click", async (event) => {
        if (event.target.id === "go") out.textContent = [await (await fetch("/slow")).text(), event.isTrusted, event.x > 300, "hit" in window];
      });
    }</script>`,
  );
  await agent.call("navigate", { url });
  await agent.call("click", { text: "start" });
  const saved = await agent.call("click", {
    selector: "#go",
    visual_reason: "Saving",
    client: "Any name at all",
  });
  expect(saved).toMatchObject({
    hadEffect: true,
    elementInfo: { text: "Save" },
    change_report: { nodes_added: [{ selector: "#out", text: "Saved at last,true,true,false" }] },
  });
});

test("each mouse action reports what it changed, or that it changed nothing", async ({ agent, site }) => {
  const url = site.page(
    "/",
    `<p id=out></p><button id=idle>Idle</button>
    <div id=menu oncontextmenu="out.textContent = 'menu'" ondblclick="out.textContent = 'twice'" onmouseenter="out.textContent = 'over'">Target</div>`,
  );
  await agent.call("navigate", { url });
  expect(await agent.call("click", { selector: "#idle" })).toMatchObject({
    hadEffect: false,
    verification: { verified: false },
  });
  for (const [tool, text] of [
    ["hover", "over"],
    ["right_click", "menu"],
    ["double_click", "twice"],
  ])
    expect((await agent.call(tool, { selector: "#menu" })).change_report.nodes_added).toMatchObject([
      { text },
    ]);
});

test("a click reports the dialog, tab or page that it opens", async ({ agent, site }) => {
  site.page("/next", "<title>Next</title>");
  const url = site.page(
    "/",
    `<button id=idle>Idle</button><a href=/next>Go on</a><a href=/next target=_blank>Aside</a>
    <dialog id=ask>Sure?<button onclick="ask.close()">Close</button></dialog><button onclick="ask.showModal()">Open</button>`,
  );
  await agent.call("navigate", { url });
  expect((await agent.call("click", { text: "Open" })).change_report.dialogs_opened).toMatchObject([
    { selector: "#ask" },
  ]);
  expect(await agent.snapshot()).toMatch(/\n\n## Dialog\nSure\?/);
  expect(await agent.fail("click", { selector: "#idle" })).toMatch(
    /ELEMENT_COVERED.*"mayHaveExecuted":false/s,
  );
  await agent.call("press_key", { key: "esc" });
  const { newTabId, newTabUrl } = await agent.call("click", { text: "Aside" });
  expect(newTabUrl).toBe(site.url("/next"));
  await agent.call("close_tab", { tab_id: newTabId, allow_active: true });
  expect((await agent.call("click", { text: "Go on" })).change_report.url).toEqual({
    before: url,
    after: site.url("/next"),
    changed: true,
  });
  expect(await agent.snapshot()).toContain("# Next");
});

/** Opens a page with a React form, a rich editor and plain forms. */
async function openFields(agent: Agent, site): Promise<void> {
  for (const [path, file] of Object.entries({
    "/react.js": "react/umd/react.production.min.js",
    "/dom.js": "react-dom/umd/react-dom.production.min.js",
    "/quill.js": "quill/dist/quill.js",
  }))
    site.route(path, (_, response) => response.end(readFileSync(`node_modules/${file}`)));
  site.page("/found", "<title>Found</title>");
  const url = site.page(
    "/",
    `<script src=/react.js></script><script src=/dom.js></script><script src=/quill.js></script><div id=app></div><div id=editor><p>Old</p></div>
    <form action=/found><input type=search name=q></form><p id=prose>Alpha <b>beta</b> gamma</p>
    <form onsubmit="event.preventDefault(); sent = true"><input id=mute onkeydown="event.key == 'Enter' && event.preventDefault()"><button>Send</button></form>
    <script>quill = new Quill("#editor"); const h = React.createElement;
    function Form() {
      const [state, set] = React.useState({ name: "old", size: "s", day: "", agree: false, note: "" });
      window.state = state;
      const bind = (id, key = "value") => ({ id, [key]: state[id], onChange: (event) => set({ ...state, [id]: event.target[key] }) });
      return [h("input", bind("name")), h("textarea", bind("note")), h("input", { type: "date", ...bind("day") }),
        h("select", bind("size"), ["Small", "Medium", "Large"].map((label) => h("option", { value: label[0].toLowerCase() }, label))),
        h("label", null, h("input", { type: "checkbox", hidden: true, ...bind("agree", "checked") }), "I agree")];
    }
    ReactDOM.createRoot(app).render(h(Form))</script>`,
  );
  await agent.call("navigate", { url });
}

test("fields of every kind take input in a React form", async ({ agent, site }) => {
  await openFields(agent, site);
  const fields = {
    "#name": "Zoë O'Neil 👋",
    "#note": "One\r\nTwo",
    "#day": "2026-02-03",
    "#size": " large ",
    "#agree": true,
  };
  const filled = await agent.call("fill_form", {
    fields: Object.entries(fields).map(([selector, value]) => ({ selector, value })),
  });
  expect(await evaluate(agent, "state")).toEqual({
    name: "Zoë O'Neil 👋",
    note: "One\nTwo",
    day: "2026-02-03",
    size: "l",
    agree: true,
  });
  expect(filled.change_report.inputs_changed["#size"]).toEqual({ before: "Small", after: "Large" });
  expect(
    await agent.fail("fill_form", {
      fields: [
        { selector: "#name", value: "kept" },
        { selector: "#day", value: "soon" },
      ],
    }),
  ).toMatch(/Filled 1 of 2.*2026-01-31/);
  expect(await agent.fail("select_option", { selector: "#size", value: "Huge" })).toContain(
    '"choices":["Small","Medium","Large"]',
  );
  expect(await agent.call("select_option", { selector: "#size", value: "s" })).toMatchObject({
    selected: "Small",
    hadEffect: true,
  });
  expect(
    await agent.call("check_box", { selector: await agent.ref('checkbox "I agree" [checked]') }),
  ).toMatchObject({ checked: false });
  expect(await agent.call("clear_input", { selector: "#note" })).toMatchObject({ cleared: true });
  expect(await agent.call("focus", { selector: "#name" })).toMatchObject({ focused: true });
  await agent.call("press_key", { key: "Ctrl+A" });
  await agent.call("insert_text", { text: "inserted" });
  expect(await evaluate(agent, "state")).toMatchObject({
    name: "inserted",
    note: "",
    size: "s",
    agree: false,
  });
});

test("text is typed and selected in a rich editor, and selected in prose", async ({ agent, site }) => {
  await openFields(agent, site);
  await agent.call("type_text", { selector: "#editor", text: "Rich words" });
  expect(
    await agent.call("select_text_range", { selector: ".ql-editor", startOffset: 0, endOffset: 4 }),
  ).toMatchObject({ selectedText: "Rich" });
  await agent.call("press_key", { key: "b", ctrl: true });
  expect(await evaluate(agent, "quill.getContents().ops")).toEqual([
    { insert: "Rich", attributes: { bold: true } },
    { insert: " words\n" },
  ]);
  await agent.call("select_text_range", { selector: "#prose", startOffset: 4, endOffset: 12 });
  expect(await evaluate(agent, "String(getSelection())")).toBe("a beta g");
});

test("Enter submits a form that swallows the key, and search finds the site's own field", async ({
  agent,
  site,
}) => {
  await openFields(agent, site);
  expect(await agent.call("press_enter", { selector: "#mute" })).toMatchObject({ usedSubmitFallback: true });
  expect(await evaluate(agent, "sent")).toBe(true);
  expect(await agent.call("search", { query: "tea & cups" })).toMatchObject({
    method: "site-search",
    url: site.url("/found?q=tea+%26+cups"),
  });
});

test("drags and points use real mouse input, and dialogs wait for an answer", async ({ agent, site }) => {
  const url = site.page(
    "/",
    `<body style="margin:0"><canvas id=pad width=300 height=200 style="display:block"></canvas>
    <div id=card draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</div>
    <button onclick="this.textContent = prompt('Name?', 'Ann')">Ask</button><div style="height:1500px"></div>
    <div id=bin style="height:80px" ondragover="event.preventDefault()" ondrop="this.textContent = event.dataTransfer.getData('text')">Bin</div>
    <script>log = []; for (const type of ["mousedown", "mouseup", "dblclick"]) pad.addEventListener(type, (event) => log.push([type, event.x, event.y, event.shiftKey || ""].join(" ").trim()))</script>`,
  );
  await agent.call("navigate", { url });
  await agent.call("click_at", { x: 10, y: 20, shift: true });
  await agent.call("click_and_hold", { x: 50, y: 50, holdMs: 50 });
  await agent.call("drag", { startX: 1, startY: 2, endX: 200, endY: 100 });
  await agent.call("drag_variable_speed", { startX: 3, startY: 4, endX: 90, endY: 90, steps: 4 });
  await agent.call("double_click_at", { x: 7, y: 7 });
  expect(await evaluate(agent, "log")).toEqual(
    [
      "down 10 20 true",
      "up 10 20 true",
      "down 50 50",
      "up 50 50",
      "down 1 2",
      "up 200 100",
      "down 3 4",
      "up 90 90",
      "down 7 7",
      "up 7 7",
      "down 7 7",
      "up 7 7",
    ]
      .map((event) => `mouse${event}`)
      .concat("dblclick 7 7"),
  );
  expect(await agent.fail("click_at", { x: 9000, y: 1 })).toContain("outside the viewport");
  expect(await agent.call("drag_drop", { sourceSelector: "#card", targetSelector: "#bin" })).toMatchObject({
    method: "html5",
    change_report: { nodes_added: [{ text: "card" }] },
  });

  expect((await agent.call("click", { text: "Ask" })).dialog).toEqual({
    type: "prompt",
    message: "Name?",
    defaultPrompt: "Ann",
  });
  expect(await agent.fail("read_page")).toContain("DIALOG_OPEN");
  await agent.call("handle_dialog", { text: "Bo" });
  expect((await agent.call("get_text", { selector: "button" })).text).toBe("Bo");
  expect(await agent.fail("handle_dialog")).toContain("NO_DIALOG");
  expect(await agent.fail("execute_js", { code: "nope()" })).toContain("ReferenceError: nope is not defined");
  await agent.call("execute_js", { code: "onbeforeunload = (event) => event.preventDefault()" });
  expect((await agent.call("navigate", { url: site.page("/left", "<title>Left</title>") })).title).toBe(
    "Left",
  );
});
