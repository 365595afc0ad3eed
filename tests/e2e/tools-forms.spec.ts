// Form tools report the state in which a field ends, and choose where typing alone would be lost.
import { expect, test } from "./harness";

test("a checkbox that the page refuses, delays or takes back is reported as it ends", async ({
  agent,
  site,
}) => {
  site.route("/save", (_, response) => response.writeHead(403).end());
  const url = site.page(
    "/",
    `<input type=checkbox id=refused onclick="return false"><input id=name>
    <input type=checkbox id=undone onchange="fetch('/save', { method: 'POST' }).then(() => this.checked = false)">
    <button role=switch id=late aria-checked=false onclick="setTimeout(() => this.ariaChecked = true, 150)">Late</button>
    <input type=checkbox id=mixed><input type=radio id=radio checked><script>mixed.indeterminate = true</script>
    <p id=plain>Tick</p><input type=date id=day disabled onchange="this.dataset.wasEnabled = !this.disabled">
    <input id=unlock oninput="setTimeout(() => day.disabled = false, 400)">`,
  );
  await agent.call("navigate", { url });
  expect(await agent.fail("check_box", { selector: "#undone" })).toMatch(/STATE_MISMATCH.*still unchecked/s);
  const fields = [
    { selector: "#refused", value: "true" },
    { selector: "#name", value: "Sam" },
  ];
  expect(await agent.fail("fill_form", { fields })).toMatch(
    /STATE_MISMATCH.*“#refused” failed, so no later field/s,
  );
  expect(await agent.call("check_box", { selector: "#late", checked: true })).toMatchObject({
    checked: true,
  });
  expect(await agent.call("check_box", { selector: "#mixed", checked: false })).toMatchObject({
    checked: false,
  });
  expect((await agent.call("get_page_snapshot")).snapshot).not.toContain("[mixed]");
  expect(await agent.fail("check_box", { selector: "#radio", checked: false })).toContain("checking another");
  expect((await agent.call("check_box", { selector: "#plain", checked: false })).note).toContain(
    "does not say",
  );
  await agent.call("fill_form", {
    fields: [
      { selector: "#unlock", value: "a" },
      { selector: "#day", value: "2026-01-31" },
    ],
  });
  const enabled = await agent.call("get_attribute", { selector: "#day", attribute: "data-was-enabled" });
  expect(enabled.value).toBe("true");
});

test("menus, suggestions, list boxes and filters read and fill as they are drawn", async ({
  agent,
  site,
}) => {
  const url = site.page(
    "/",
    `<style>.dropdown:not(.open) .menu { display: none } b::before { content: "Files"; display: block; height: 0; visibility: hidden }</style>
    <button role=menu aria-expanded=false>Add File</button><a href=/files><b>Files</b> 3</a>
    <div id=owner class="ui dropdown" role=combobox data-selection-mode=single onclick="this.classList.toggle('open')">Owner
      <div class=menu><input><div class=item onclick="this.classList.add('checked')">Sam</div></div></div>
    <input id=city role=combobox aria-controls=cities oninput="cities.hidden = false">
    <ul id=cities role=listbox hidden onclick="chosen.textContent = event.target.textContent; this.hidden = true">
      <li role=option>Bern West<li role=option>Bern</ul><p id=chosen></p>
    <select id=rights multiple><option>user | Can view<option>user | Can add<option>group | Can add</select>
    <input aria-label=Filter id=filter oninput="clearTimeout(window.timer); timer = setTimeout(() => rows.textContent = 'Order A-17', 500)">
    <p id=rows>Order A-16</p>${"<section>".repeat(9)}<button onclick="modal.hidden = false">Remove</button>
    <div id=modal class="ui modal" hidden>Sure?</div>`,
  );
  await agent.call("navigate", { url });
  const { snapshot } = await agent.call("get_page_snapshot");
  for (const control of ['menu "Add File" [collapsed]`', 'combobox "Owner"`', 'link "Files 3"'])
    expect(snapshot).toContain(control);
  const fields = Object.entries({ "#owner": "sam", "#city": "bern", "#rights": "can view" });
  const { filled } = await agent.call("fill_form", {
    fields: fields.map(([selector, value]) => ({ selector, value })),
  });
  expect(filled).toEqual([
    { selector: "#owner", value: "Sam" },
    { selector: "#city", value: "Bern" },
    { selector: "#rights", value: "user | Can view" },
  ]);
  expect(await agent.call("get_text", { selector: "#chosen" })).toMatchObject({ text: "Bern" });
  expect(await agent.fail("select_option", { selector: "#rights", value: "Can add" })).toContain(
    "OPTION_NOT_FOUND",
  );
  expect((await agent.call("get_text", { selector: "#rights" })).text.split("\n")).toHaveLength(3);

  const find = async (words: string) => (await agent.call("get_page_snapshot", { find: words })).snapshot;
  expect(await find("A-17")).toContain("No line has these words");
  expect(await find("add file, order, nowhere")).toMatch(
    /menu "Add File".*Order A-16.*“nowhere”: \[No line/s,
  );
  const { change_report } = await agent.call("type_text", { selector: "#filter", text: "17" });
  expect(JSON.stringify(change_report.nodes_added)).toContain("Order A-17");
  const selector = await agent.ref('button "Remove"');
  expect(await agent.call("click", { selector })).toMatchObject({
    elementInfo: { selector },
    change_report: { dialogs_opened: [{ text: "Sure?" }] },
  });
});

test("a sticky header's column is dragged from the end of its rows, and the report has the new order", async ({
  agent,
  site,
}) => {
  const url = site.page(
    "/",
    `<div id=box style="height: 150vh; width: 500px; overflow: auto"><div style="height: 9000px; width: 1200px">
    <p style="position: sticky; top: 0; margin: 0" onpointerdown="held = event.target" onpointerup="event.target.before(held)">
    <button id=a style="width: 400px">A</button><button style="width: 400px">B</button><button id=c style="width: 300px">C</button></p></div></div>
    <script>box.scrollTop = 9000; scrollTo(0, 9000)</script>`,
  );
  await agent.call("navigate", { url });
  const { change_report } = await agent.call("drag_drop", {
    sourceSelector: "#c",
    targetSelector: "#a",
    targetX: 200,
  });
  expect(change_report.nodes_added[0].lines).toMatch(/"C".*"A".*"B"/);
  const { result } = await agent.call("execute_js", {
    code: "return box.scrollTop + box.clientHeight >= 8999",
  });
  expect(result).toBe("true");
});
