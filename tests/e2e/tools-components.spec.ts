// Forms and lists as component libraries build them: a result must be what the app holds.
import { expect, test } from "./harness";
import { evaluate } from "./harness/agent";
import { bundleScript } from "./harness/bundle";

const fieldsOf = (values: Record<string, string>) => ({
  fields: Object.entries(values).map(([selector, value]) => ({ selector, value })),
});

async function openReactApp(agent, site, source: string) {
  const script = bundleScript(source);
  site.route("/form.js", (_, response) => response.end(script));
  await agent.call("navigate", { url: site.page("/", "<div id=app></div><script src=/form.js></script>") });
}

const ANT_FORM = `import { DatePicker, Form, InputNumber, Rate, Select, Slider, TimePicker } from "antd";
  import { createRoot } from "react-dom/client";
  const options = (labels) => labels.map((label) => ({ label, value: "id " + label }));
  const fields = {
    plan: <Select options={options(["Free", "Pro", "Pro Plus"])} />,
    owner: <Select showSearch={{ optionFilterProp: "label" }} options={options(["Ann Lee", "Anna Berg"])} />,
    tags: <Select mode="multiple" options={options(["Legal", "Sales", "Support"])} />,
    room: <Select options={options(Array.from({ length: 40 }, (_, n) => "Room " + n))} />,
    day: <DatePicker />,
    time: <TimePicker />,
    seats: <InputNumber max={500} />,
    discount: <Slider />,
    stars: <Rate />,
  };
  function App() {
    [window.form] = Form.useForm();
    return <Form form={form} initialValues={{ tags: ["id Sales"], room: "id Room 39", stars: 4 }} onFinish={() => (document.title = "Sent")}>
      {Object.entries(fields).map(([name, field]) => <Form.Item key={name} name={name}>{field}</Form.Item>)}
      <button>Send</button>
    </Form>;
  }
  createRoot(document.querySelector("#app")).render(<App />);`;

test("an Ant Design form holds what was filled in and chosen", async ({ agent, site }) => {
  await openReactApp(agent, site, ANT_FORM);
  const wanted = {
    ...{ "#plan": "Pro", "#room": "Room 12", "#day": "2027-03-01", "#seats": "900" },
    ...{ "[role=slider]": "35", '[aria-posinset="2"][role=radio]': "true", "#time": "14:30:00" },
  };
  const { filled } = await agent.call("fill_form", fieldsOf(wanted));
  expect(filled.map(({ value }) => value)).toEqual([
    "Pro",
    "Room 12",
    "2027-03-01",
    "500",
    "35",
    true,
    "14:30:00",
  ]);
  expect(filled.filter(({ note }) => note)).toMatchObject([{ selector: "#seats" }]);
  expect(await evaluate(agent, "document.activeElement.id")).toBe("time");
  expect(await agent.call("fill_form", fieldsOf({ "#owner": "Anna Berg" }))).toMatchObject({
    filled: [{ value: "Anna Berg" }],
  });
  expect(
    await agent.call("select_option", { selector: "#tags", values: ["Support", "Legal"] }),
  ).toMatchObject({
    selected: "Support, Legal",
  });
  const state = `{ ...form.getFieldsValue(), title: document.title,
    day: form.getFieldValue("day").format("D MMM YYYY"), time: form.getFieldValue("time").format("H:mm") }`;
  expect(await evaluate(agent, state)).toEqual({
    ...{ plan: "id Pro", owner: "id Anna Berg", tags: ["id Support", "id Legal"], room: "id Room 12" },
    ...{ day: "1 Mar 2027", time: "14:30", seats: 500, discount: 35, stars: 2 },
    title: expect.not.stringContaining("Sent"),
  });
});

test("a form says which texts the page dropped when their fields were left", async ({ agent, site }) => {
  const html = `<p><input id=strict value=Old onblur="this.value = 'Old'"><p><input id=cleared onblur="this.value = ''">
    <p><input id=tags onblur="this.before(this.value); this.value = ''"><p><input id=twice>
    <p><input id=city role=combobox><p aria-haspopup=dialog><input id=due onkeydown="if (event.key === 'Tab') this.title = this.value">`;
  await agent.call("navigate", { url: site.page("/", html) });
  const error = await agent.fail(
    "fill_form",
    fieldsOf({ "#strict": "New", "#cleared": "Text", "#tags": "sea", "#twice": "One" }),
  );
  expect(error).toContain("dropped the text of “#strict”, “#cleared” when");
  expect(error).toContain(
    '"filled":[{"selector":"#tags","value":"sea"},{"selector":"#twice","value":"One"}]',
  );
  const long = await agent.call("fill_form", fieldsOf({ "#twice": "Long. ".repeat(50), "#city": "" }));
  expect(long.filled[0]).not.toHaveProperty("note");
  const again = ["Two", "One"].map((value) => ({ selector: "#twice", value }));
  expect((await agent.call("fill_form", { fields: again })).filled).toEqual(again);
  expect((await agent.call("fill_form", fieldsOf({ "#city": "Ber" }))).filled[0].note).toContain(
    "No suggestion",
  );
  expect((await agent.call("type_text", { selector: "#due", text: "1/2/27" })).note).toContain(
    "not confirmed",
  );
  await agent.call("fill_form", fieldsOf({ "#due": "3/4/27" }));
  expect(await evaluate(agent, "[due.title, document.activeElement.id]")).toEqual(["3/4/27", "due"]);
});

test("only a list's search box may say new-password and still be read", async ({ agent, site }) => {
  const html = `<input role=combobox autocomplete=new-password value=Bern><input autocomplete=new-password value=opal-71>
    <input role=combobox type=password autocomplete=new-password value=opal-72>
    <input role=combobox autocomplete=current-password value=opal-73>`;
  await agent.call("navigate", { url: site.page("/", html) });
  expect((await agent.snapshot()).match(/Bern|opal/g)).toEqual(["Bern"]);
});

test("options and branches that are given to slots are listed and chosen", async ({ agent, site }) => {
  const html = `<x-select id=plan><template shadowrootmode=open>
      <input role=combobox readonly aria-controls=list value=Free onclick="this.nextSibling.hidden = false"><div id=list role=listbox hidden><slot></slot></div>
    </template><div role=option>Free</div><div role=option>Pro</div></x-select>
    <x-item role=treeitem aria-expanded=false><template shadowrootmode=open><slot></slot><div hidden><slot name=in></slot></div></template>Asia<x-item slot=in role=treeitem>Japan</x-item></x-item>
    <x-item role=treeitem aria-expanded=true><template shadowrootmode=open><div style="cursor:pointer"><slot></slot><slot name=in></slot></div></template>Europe<x-item slot=in role=treeitem>France</x-item></x-item>
    <script>
      const [input, list] = plan.shadowRoot.children;
      list.onclick = ({ target }) => ([input.value, list.hidden] = [target.textContent, true]);
    </script>`;
  await agent.call("navigate", { url: site.page("/", html) });
  expect((await agent.call("fill_form", fieldsOf({ "#plan": "Pro" }))).filled).toEqual([
    { selector: "#plan", value: "Pro" },
  ]);
  await agent.call("click", { selector: "#plan >>> input" });
  expect(await agent.snapshot()).toMatch(
    /option "Free".*option "Pro".*treeitem "Asia" .*Europe.*treeitem "France"/s,
  );
});

test("a list is opened under the label of its choice, and read beside its empty input", async ({
  agent,
  site,
}) => {
  const html = `<div style="position:relative;width:300px" onmousedown="states.hidden = false">
      <div><input id=state role=combobox readonly style="width:5px"></div>
      <div id=shown role=option style="position:absolute;inset:0">open</div></div>
    <div id=states role=listbox hidden onclick="shown.textContent = event.target.textContent; this.hidden = true">
      <div role=option>open</div><div role=option>paid</div></div>`;
  await agent.call("navigate", { url: site.page("/", html) });
  const result = await agent.call("select_option", { selector: "#state", value: "paid" });
  expect([result.selected, result.note]).toEqual(["paid", undefined]);
});

test("a table that reuses its rows reports the items that moved or went", async ({ agent, site }) => {
  const html = `<button onclick="draw(shown.toReversed())">Sort</button><button onclick="draw([21, 22])">Filter</button>
    <table id=orders><tr><th><th>Order</table><script>
    function draw(numbers) {
      window.shown = numbers;
      while (orders.rows.length > numbers.length + 1) orders.deleteRow(-1);
      numbers.forEach((number, at) => {
        const row = orders.rows[at + 1] ?? Object.assign(orders.insertRow(), { innerHTML: "<td><button>×</button><td>." });
        row.cells[0].onclick = () => draw(shown.toSpliced(at, 1));
        row.cells[1].firstChild.data = "A" + number;
      });
    }
    draw([1, 2, 3, 4, 5]);</script>`;
  await agent.call("navigate", { url: site.page("/", html) });
  const refOf = (text: string, name: string) =>
    text.match(new RegExp(`(e\\d+): button "×"\` \\| ${name}`))[1];
  const click = async (args) => {
    const { nodes_added, nodes_removed } = (await agent.call("click", args)).change_report;
    return [nodes_added.map(({ lines }) => lines).join("\n"), nodes_removed.map(({ text }) => text).join()];
  };
  const [shifted, deleted] = await click({ selector: refOf(await agent.snapshot(), "A3") });
  expect([shifted.match(/A\d/g), deleted.match(/A\d/g)]).toEqual([["A4", "A5"], ["A3"]]);
  const [sorted, none] = await click({ text: "Sort" });
  expect([sorted.match(/A\d/g), none]).toEqual([["A5", "A4", "A2", "A1"], ""]);
  await click({ text: "Sort" });
  const second = refOf(await agent.snapshot(), "A2");
  await click({ text: "Filter" });
  expect(await agent.fail("click", { selector: second })).toContain("STALE_REF");
});

test("a list that takes no typing is scrolled, not typed in", async ({ agent, site }) => {
  const html = `<input id=land role=combobox inputmode=none aria-controls=lands onclick="lands.hidden = false" onkeypress="this.title = 'Typed'">
    <div id=lands role=listbox hidden style="height:40px;overflow:auto"><div style="height:200px"><div id=only role=option style="position:sticky;top:0">Chad</div></div></div>
    <script>
      lands.onscroll = () => (only.textContent = lands.scrollTop > 150 ? "Peru" : "Chad");
      only.onclick = () => ([land.value, lands.hidden] = [only.textContent, true]);
    </script>`;
  await agent.call("navigate", { url: site.page("/", html) });
  await agent.call("fill_form", fieldsOf({ "#land": "Peru" }));
  expect(await evaluate(agent, "[land.value, land.title]")).toEqual(["Peru", ""]);
});

test("a selection in an editor's frame takes the focus", async ({ agent, site }) => {
  const html = `<input id=other><iframe srcdoc="<body id=story contenteditable>An old text"></iframe>`;
  await agent.call("navigate", { url: site.page("/", html) });
  for (const [text, other] of [
    ["old", "odd"],
    ["text", "tale"],
  ]) {
    await agent.call("click", { selector: "#other" });
    await agent.call("select_text_range", { selector: "#story", text });
    await agent.call("insert_text", { text: other });
  }
  expect(await agent.call("get_text", { selector: "#story" })).toMatchObject({ text: "An odd tale" });
});

test("a tab's panel that fades in after a pause is in the click's report", async ({ agent, site }) => {
  const html = `<button onclick="billing.hidden = false; setTimeout(() => (billing.style.opacity = 1), 155)">Billing</button>
    <div id=billing role=tabpanel hidden style="opacity:0">Next invoice</div>`;
  await agent.call("navigate", { url: site.page("/", html) });
  const { change_report } = await agent.call("click", { selector: "button" });
  expect(change_report.nodes_added).toMatchObject([{ text: "Next invoice" }]);
});

const PREFIXED_ANT = `import { ConfigProvider, Select } from "antd";
  import { createRoot } from "react-dom/client";
  const names = ["acc", "depth", "rmse"];
  window.state = {};
  createRoot(document.querySelector("#app")).render(<ConfigProvider prefixCls="own-light">
    <Select id="metrics" mode="multiple" style={{ width: 300 }} defaultValue={["rmse"]}
      options={names.map((value) => ({ value }))} onChange={(values) => (state.metrics = values)} />
  </ConfigProvider>);`;

test("an Ant Design list is found under an app's own class prefix", async ({ agent, site }) => {
  await openReactApp(agent, site, PREFIXED_ANT);
  const chosen = await agent.call("select_option", { selector: "#metrics", values: ["acc", "depth"] });
  expect([chosen.selected, await evaluate(agent, "state.metrics")]).toEqual(["acc, depth", ["acc", "depth"]]);
});

test("a drawn box or button reports a state only if a class gives it", async ({ agent, site }) => {
  const box = (id: string, classes: string, mark: string) =>
    `<p><span id=${id} class="${classes}" style="cursor:pointer" onclick="this.classList.toggle('${mark}')">${id}</span>`;
  const html = `${box("on", "box box-checked", "box-checked")}${box("off", "box not-checked", "box-checked")}
    ${box("mute", "box", "lit")}<button class="button selected">Left</button><button class="not-selected hover:bg-selected">Right</button>
    <button class="label_selected">Person</button>`;
  await agent.call("navigate", { url: site.page("/", html) });
  const marked = (await agent.snapshot()).match(/"\w+" \[(checked|selected)\]/g);
  expect(marked).toEqual(['"on" [checked]', '"Left" [selected]', '"Person" [selected]']);
  const set = async (selector: string, wanted: boolean) => {
    const { checked, note, hadEffect } = await agent.call("check_box", { selector, checked: wanted });
    return [checked, hadEffect, note];
  };
  expect(await set("#on", true)).toEqual([true, false, undefined]);
  expect(await set("#on", false)).toEqual([false, true, undefined]);
  expect(await set("#off", true)).toEqual([true, true, undefined]);
  expect(await set("#mute", true)).toEqual([undefined, true, expect.stringContaining("was clicked")]);
  expect(await set("#mute", false)).toEqual([undefined, false, expect.stringContaining("was not clicked")]);
});

test("a virtual grid whose one row holds every cell reads as rows", async ({ agent, site }) => {
  const cells = ["1", "2", "3", "4"].map(
    (text, at) =>
      `<div style="position:absolute;left:${(at % 2) * 100}px;top:${(at >> 1) * 20}px;width:100px;height:20px">${text}</div>`,
  );
  const grid = (
    width: number,
    height: number,
  ) => `<div role=grid style="width:150px;height:40px;overflow:auto">
    <div role=row style="position:relative;width:${width}px;height:${height}px">${cells.join("")}</div></div>`;
  await agent.call("navigate", { url: site.page("/", grid(200, 40) + grid(900, 900)) });
  const snapshot = await agent.snapshot();
  expect(snapshot).toContain("[2 rows]\n1 | 2\n3 | 4");
  expect(snapshot).toContain(
    "[an unknown number of rows. Only 2 rows and some columns are drawn: scroll for more]\n1 | 2",
  );
});

test("an icon link wins over prose that names it, though its tooltip ends with its key", async ({
  agent,
  site,
}) => {
  const html = `<p>Click on <strong>Create this page</strong>.</p>
    <a href="#edit" accesskey=e title="Create this page [e]"><svg width=20 height=20></svg></a>`;
  await agent.call("navigate", { url: site.page("/", html) });
  await agent.call("click", { text: "Create this page" });
  expect(await evaluate(agent, "location.hash")).toBe("#edit");
});

const RENDERING_SELECTS = `import { useState } from "react";
  import { createRoot } from "react-dom/client";
  window.changes = [];
  function Sizes({ id, event, isKept = true }) {
    const [[size, setSize], [, render]] = [useState("50"), useState()];
    const onChange = ({ target, nativeEvent }) => {
      changes.push([id, target.value, nativeEvent.isTrusted]);
      if (isKept) setSize(target.value);
    };
    return <select id={id} value={size} onChange={onChange} {...{ [event]: () => render({}) }}>
      {["5", "10", "50", "100"].map((one) => <option key={one}>{one}</option>)}
    </select>;
  }
  createRoot(document.querySelector("#app")).render(<>
    <Sizes id="focused" event="onFocus" /><Sizes id="pressed" event="onKeyDown" /><Sizes id="reset" event="onFocus" isKept={false} />
  </>);`;

test("a native list that React renders again gets only the wanted option", async ({ agent, site }) => {
  await openReactApp(agent, site, RENDERING_SELECTS);
  const choose = async (selector: string, value: string) => {
    const { selected, note } = await agent.call("select_option", { selector, value });
    return [selected, note];
  };
  expect(await choose("#focused", "5")).toEqual(["5", undefined]);
  expect(await choose("#pressed", "10")).toEqual(["10", undefined]);
  expect(await choose("#reset", "10")).toEqual(["50", expect.stringContaining("now has another")]);
  expect(await evaluate(agent, "changes")).toEqual([
    ["focused", "5", true],
    ["pressed", "10", true],
    ["reset", "10", true],
  ]);
});

test("an item keeps its breadcrumb title, and icon buttons get the names in their markup", async ({
  agent,
  site,
}) => {
  const icon = (attributes = "") => `<svg width=20 height=20 ${attributes}></svg>`;
  const html = `<main><ul><li><nav><a href=/run>Nightly</a></nav>Failed</ul>
    <button data-title="Download plot">${icon()}</button><button class=css-x1>${icon("data-testid=FilterIcon")}</button></main>`;
  await agent.call("navigate", { url: site.page("/", html) });
  const snapshot = await agent.snapshot();
  expect(snapshot).not.toContain("## Navigation");
  expect(snapshot).toMatch(/"Nightly".*\sFailed\s.*button "Download plot".*button \[hint:FilterIcon\]/s);
});
