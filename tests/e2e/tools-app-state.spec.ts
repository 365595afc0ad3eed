// Widgets that keep their state apart from the DOM: a tool's result must be what the app holds.
import { expect, test } from "./harness";
import { evaluate } from "./harness/agent";
import { bundleScript } from "./harness/bundle";

test("Draft.js holds the text that replaced its paragraphs, or a part of them", async ({ agent, site }) => {
  const contents = `import { ContentState, Editor, EditorState } from "draft-js";
    import { createElement, useState } from "react";
    import { createRoot } from "react-dom/client";
    function App() {
      const [editorState, onChange] = useState(() => EditorState.createWithContent(ContentState.createFromText("Old one\\nOld two")));
      window.blocks = editorState.getCurrentContent().getBlocksAsArray().map((block) => block.getText());
      return createElement(Editor, { editorState, onChange });
    }
    createRoot(document.querySelector("#app")).render(createElement(App));`;
  const script = bundleScript(contents);
  site.route("/draft.js", (_, response) => response.end(script));
  await agent.call("navigate", { url: site.page("/", "<div id=app></div><script src=/draft.js></script>") });
  const selector = "[contenteditable]";
  for (const text of ["One\n\nTwo", "Short", "1. Item", "Long. ".repeat(50), "First part\nSecond part"]) {
    await agent.call("type_text", { selector, text });
    expect(await evaluate(agent, "blocks")).toEqual(text.split("\n"));
    expect(await agent.call("get_text", { selector })).toMatchObject({ value: text.trimEnd() });
  }
  await agent.call("select_text_range", { selector, text: "Second" });
  await agent.call("insert_text", { text: "Last" });
  expect(await evaluate(agent, "blocks")).toEqual(["First part", "Last part"]);
  await agent.call("select_text_range", { selector, text: "part\nLast" });
  await agent.call("insert_text", { text: "and only" });
  expect(await evaluate(agent, "blocks")).toEqual(["First and only part"]);
  await agent.call("clear_input", { selector });
  expect(await evaluate(agent, "blocks")).toEqual([""]);
});

test("text is selected by its words, unless it is private", async ({ agent, owner, site }) => {
  await owner.change({ maskSelectors: ["#masked"] });
  const html = `<div id=prose>\n  <p>Red\n   fish</p><p>Blue <b>fish</b></p></div>
    <p id=masked>Salary 900</p><input id=pin type=password value=opal-7>`;
  await agent.call("navigate", { url: site.page("/", html) });
  const select = (text: string) => agent.call("select_text_range", { selector: "#prose", text });
  expect(await select("fish")).toMatchObject({ selectedText: "fish", matchCount: 2 });
  await select("Red fish\nBlue");
  expect(await evaluate(agent, "String(getSelection())")).toBe("Red fish\n\nBlue");
  expect(await agent.fail("select_text_range", { selector: "#prose", text: "cod" })).toContain(
    "does not hold",
  );
  expect(await agent.fail("select_text_range", { selector: "#prose" })).toContain("Give text");
  for (const [selector, text] of Object.entries({ "#masked": "900", "#pin": "opal" }))
    expect(await agent.fail("select_text_range", { selector, text })).toContain("private text");
});

test("a slider that saves after a key gets one, and one that refuses says so", async ({ agent, site }) => {
  const html = `<input id=saved type=range min=0 max=2 step=0.1 value=1 onkeyup="this.title = this.value">
    <input id=coarse type=range onkeydown="event.preventDefault(); this.value -= 10">
    <input id=capped type=range oninput="this.value = Math.min(this.value, 60)">`;
  await agent.call("navigate", { url: site.page("/", html) });
  for (const text of ["1.1", "2", "0.3", "0"]) {
    expect(await agent.call("type_text", { selector: "#saved", text })).toMatchObject({ value: text });
    expect(await evaluate(agent, "saved.title")).toBe(text);
  }
  expect(await agent.call("type_text", { selector: "#coarse", text: "73" })).toMatchObject({ value: "73" });
  expect(await agent.fail("type_text", { selector: "#capped", text: "90" })).toMatch(/STATE_MISMATCH.*"60"/s);
});

test("a slider that the page draws is moved by keys, and never clicked", async ({ agent, site }) => {
  const slider = (id: string, data = "", now = "10") =>
    `<div id=${id} role=slider tabindex=0 aria-valuemin=0 aria-valuemax=1000 aria-valuenow=${now} ${data}>${id}</div>`;
  const html = `${slider("plain")}${slider("flipped", "data-step=-5")}${slider("upright", "data-keys=Up,Down")}
    ${slider("echoed")}${slider("pair", "", "1|9")}<script>
    for (const one of document.querySelectorAll("[role=slider]")) {
      const { step = 1, keys = "Right,Left" } = one.dataset;
      const [rise, fall] = keys.split(",").map((name) => "Arrow" + name);
      one.onmousedown = () => (one.ariaValueNow = 500);
      one.onkeydown = ({ key }) => {
        one.ariaValueNow = +one.ariaValueNow + ({ [rise]: +step, [fall]: -step, PageUp: 50, PageDown: -50 }[key] ?? 0);
      };
    }
    // The first answer of a server puts the slider back, and a closing popup takes the focus.
    echoed.onkeyup = () => {
      if (echoed.ariaValueNow !== "14") return;
      [echoed.ariaValueNow, echoed.onkeyup] = [11, null];
      plain.focus();
    };</script>`;
  await agent.call("navigate", { url: site.page("/", html) });
  const wanted = { plain: "837", flipped: "25", upright: "7", echoed: "15" };
  const fields = Object.entries(wanted).map(([id, value]) => ({ selector: `#${id}`, value }));
  expect(await agent.call("fill_form", { fields })).toMatchObject({ filled: fields });
  for (const [id, text, error] of [
    ["flipped", "31", /STATE_MISMATCH.*"30"/s],
    ["plain", "1001", /a number in its range.*"mayHaveExecuted":false/s],
    ["plain", "", /a number in its range/],
    ["pair", "5", /no single value.*"mayHaveExecuted":false/s],
  ] as const)
    expect(await agent.fail("type_text", { selector: `#${id}`, text })).toMatch(error);
  const values = "[plain, flipped, upright, echoed, pair].map((one) => one.ariaValueNow)";
  expect(await evaluate(agent, values)).toEqual(["837", "30", "7", "15", "1|9"]);
});

test("a selection is made after an editor has restored its caret, and one that is undone fails", async ({
  agent,
  site,
}) => {
  const html = `<div id=notes contenteditable>Fix it soon.</div><input id=sum value=1,200><p id=locked>No copying</p><script>
    notes.addEventListener("focusin", () => getSelection().collapse(notes, 1));
    sum.onfocus = () => requestAnimationFrame(() => ((sum.value = "1200"), sum.select()));
    document.onselectionchange = () => locked.contains(getSelection().anchorNode) && getSelection().empty();</script>`;
  await agent.call("navigate", { url: site.page("/", html) });
  for (const [selector, text, other] of [
    ["#notes", "soon", "now"],
    ["#sum", "2", "5"],
  ]) {
    await agent.call("select_text_range", { selector, text });
    await agent.call("insert_text", { text: other });
  }
  expect(await evaluate(agent, "[notes.textContent, sum.value]")).toEqual(["Fix it now.", "1500"]);
  expect(await agent.fail("select_text_range", { selector: "#locked", text: "copying" })).toContain(
    "The page changed the selection",
  );
});

test("a click on an item spares its checkbox, and a refusal says what has happened", async ({
  agent,
  site,
}) => {
  const html = `<div id=branch role=treeitem style="display:inline-flex" onclick="this.ariaExpanded = true">
    <span style="width:40px">▸</span><input id=tick type=checkbox><span style="width:40px">Web</span></div>
    <button id=more onclick="this.title = 'Pressed'">More</button><input id=first>
    <input id=tags onkeydown="if (event.key === ',') { event.preventDefault(); this.before(this.value); this.value = '' }">
    <canvas><table><tr><td>Bolt</table></canvas>`;
  await agent.call("navigate", { url: site.page("/", html) });
  await agent.call("click", { selector: "#branch" });
  expect(await evaluate(agent, "[branch.ariaExpanded, tick.checked]")).toEqual(["true", false]);
  expect(await agent.fail("type_text", { selector: "#more", text: "x" })).toMatch(
    /It was clicked.*"mayHaveExecuted":true/s,
  );
  expect(await evaluate(agent, "more.title")).toBe("Pressed");
  const fields = Object.entries({ "#first": "a", "#tags": "sea, sky" }).map(([selector, value]) => ({
    selector,
    value,
  }));
  expect(await agent.fail("fill_form", { fields })).toMatch(/as for a tag.*Fill the remaining/);
  expect(await agent.fail("click", { selector: "canvas td" })).toContain("act at its coordinates");
});

test("a dialog that shows once its backdrop has faded in is in the click's report", async ({
  agent,
  site,
}) => {
  const html = `<button id=choose>Choose</button><div id=shade style="position:fixed;inset:0;background:#000" hidden></div>
    <div id=chooser role=dialog style="position:fixed" hidden><button>First page</button></div><script>
    choose.onclick = () => {
      shade.hidden = false;
      shade.animate({ opacity: [0, 0.5] }, 200).onfinish = () => (chooser.hidden = false);
    };</script>`;
  await agent.call("navigate", { url: site.page("/", html) });
  const { change_report } = await agent.call("click", { selector: "#choose" });
  expect(JSON.stringify(change_report.dialogs_opened)).toContain("First page");
});

test("a list shows its choice although its hidden select has no labels", async ({ agent, site }) => {
  const html = `<div><input id=owner role=combobox readonly value=Ann onclick="people.hidden = false">
    <select hidden><option value=0 selected></select></div>
    <div id=people role=listbox hidden onclick="owner.value = event.target.textContent; this.hidden = true">
    <div role=option>Ann</div><div role=option>Bo</div></div>`;
  await agent.call("navigate", { url: site.page("/", html) });
  const result = await agent.call("select_option", { selector: "#owner", value: "Bo" });
  expect([result.selected, result.note]).toEqual(["Bo", undefined]);
});

test("a list whose options toggle keeps a choice that it had", async ({ agent, site }) => {
  const options = ["Red", "Green", "Blue"].map((name) => `<div role=option>${name}</div>`).join("");
  const list = (id: string) =>
    `<button id=${id} role=combobox aria-controls=${id}-list>None</button><div id=${id}-list role=listbox hidden>${options}</div>`;
  const html = `${list("many")}${list("one")}<script>
    for (const button of [many, one]) {
      const popup = button.nextSibling;
      button.onclick = () => (popup.hidden = false);
      addEventListener("keydown", ({ key }) => key === "Escape" && (popup.hidden = true));
      popup.onclick = ({ target }) => {
        for (const option of popup.children)
          if (option === target) option.ariaSelected = option.ariaSelected !== "true";
          else if (button === one) option.ariaSelected = false;
        button.textContent = [...popup.querySelectorAll("[aria-selected=true]")].map((one) => one.textContent).join() || "None";
        popup.hidden = button === one;
      };
    }</script>`;
  await agent.call("navigate", { url: site.page("/", html) });
  for (const [id, args, shown] of [
    ["one", { value: "Red" }, "Red"],
    ["one", { value: "Red" }, "Red"],
    ["many", { value: "Red" }, "Red"],
    ["many", { value: "Red" }, "Red"],
    ["many", { values: ["Green", "Blue"] }, "Green,Blue"],
    ["many", { value: "Blue" }, "Green,Blue"],
    ["many", { values: ["Red"] }, "Red"],
  ] as const) {
    expect(await agent.call("select_option", { selector: `#${id}`, ...args })).not.toHaveProperty("note");
    expect(await evaluate(agent, `[${id}.textContent, ${id}.nextSibling.hidden].join(" ")`)).toBe(
      `${shown} true`,
    );
  }
  expect(await agent.fail("select_option", { selector: "#one", values: ["Blue", "Green"] })).toContain(
    "takes one value, and now has “Blue”",
  );
});

test("typing in a cell counts when the first key opens an editor over it", async ({ agent, site }) => {
  const html = `<div id=cell contenteditable onkeydown="editor.hidden = false; editor.focus()">Old</div>
    <textarea id=editor hidden></textarea>`;
  await agent.call("navigate", { url: site.page("/", html) });
  expect(await agent.call("type_text", { selector: "#cell", text: "42" })).toMatchObject({ value: "42" });
  expect(await evaluate(agent, "editor.value")).toBe("42");
});

test("labelled list buttons, fields in one-pixel wrappers and a canvas's table are read", async ({
  agent,
  owner,
  site,
}) => {
  await owner.change({ maskSelectors: [".salary"] });
  const hidden = "position:absolute;width:1px;height:1px;overflow:hidden;clip-path:inset(50%)";
  const html = `<p><label for=size>Size</label><button id=size aria-haspopup=listbox>Large</button></p>
    <div style="width:20px;height:20px"><div style="${hidden}"><input type=range aria-label=Heat value=30></div></div>
    <label><span style="${hidden}"><input type=checkbox checked></span>Gift wrap</label>
    <div style="height:0;overflow:hidden"><p>Closed</p><div><div style="${hidden}"><input type=checkbox aria-label=Folded></div></div></div>
    <canvas><table role=grid aria-rowcount=90><thead><tr aria-rowindex=1><th>Name<th>Debit<th>Credit
    <tbody><tr aria-rowindex=2><td>Rent<td><td>50<tr aria-rowindex=3><td>Pay<td class=salary>7391<td></table></canvas>
    <p id=notes contenteditable></p><script>notes.innerHTML = "<p>One</p><p><br></p><ul><li>Two</li></ul>"</script>`;
  await agent.call("navigate", { url: site.page("/", html) });
  const { snapshot } = await agent.call("get_page_snapshot");
  expect(snapshot).toContain('button "Size" = "Large"');
  expect(snapshot).toContain('slider "Heat" = "30"');
  expect(snapshot).toContain('checkbox "Gift wrap" [checked]');
  expect(snapshot).toContain('= "One\\n\\nTwo"');
  expect(snapshot).not.toMatch(/Folded|7391/);
  const table = /\[90 rows.*Only rows 1.3 are drawn.*\nName \| Debit \| Credit\nRent \| \| 50\n/;
  expect(snapshot).toMatch(table);
  expect((await agent.call("get_text", { selector: "canvas" })).text).toMatch(table);
});
