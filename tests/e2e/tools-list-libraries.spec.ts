// Lists that libraries draw over a native select: a result must be what the library holds.
import { readFileSync } from "node:fs";
import { expect, test } from "./harness";
import { evaluate } from "./harness/agent";

const OPTIONS = ["Design", "Finance", "Legal", "Sales"]
  .map((name) => `<option ${name === "Sales" ? "selected" : ""}>${name}</option>`)
  .join("");

/** Serves files of npm packages, and returns the tags that load them. */
const include = (site, files: string[]) =>
  files
    .map((file) => {
      site.route(`/${file}`, (_, response) => {
        response.setHeader(
          "Content-Type",
          file.endsWith(".css") ? "text/css" : "text/javascript; charset=utf-8",
        );
        response.end(readFileSync(`node_modules/${file}`));
      });
      return file.endsWith(".css") ? `<link rel=stylesheet href=/${file}>` : `<script src=/${file}></script>`;
    })
    .join("");

const LIBRARIES = {
  "Tom Select": {
    files: ["tom-select/dist/js/tom-select.base.js", "tom-select/dist/css/tom-select.css"],
    make: "new TomSelect(select)",
    read: "list.getValue()",
    drawn: ".ts-control",
  },
  "Choices.js": {
    files: ["choices.js/public/assets/scripts/choices.js", "choices.js/public/assets/styles/choices.css"],
    make: "new Choices(select, { removeItemButton: select.multiple })",
    read: "list.getValue(true)",
    drawn: ".choices",
  },
  "select2 3": {
    files: ["startbootstrap-sb-admin-2/vendor/jquery/jquery.js", "select2/select2.js", "select2/select2.css"],
    make: "$(select).select2({ width: 300 })",
    read: "list.select2('val')",
    drawn: ".select2-container > :is(a, ul)",
  },
};

for (const [name, { files, make, read, drawn }] of Object.entries(LIBRARIES))
  test(`${name} holds what was chosen`, async ({ agent, site }) => {
    const html = `${include(site, files)}
      <section id=many><select multiple>${OPTIONS}</select></section><section id=one><select>${OPTIONS}</select></section>
      <script>const lists = [...document.querySelectorAll("select")].map((select) => ${make});
      window.held = () => lists.map((list) => ${read});</script>`;
    await agent.call("navigate", { url: site.page("/", html) });
    const fields = [{ selector: `#one ${drawn}`, value: "Finance" }];
    expect((await agent.call("fill_form", { fields })).filled).toEqual(fields);
    const result = await agent.call("select_option", {
      selector: `#many ${drawn}`,
      values: ["Design", "Legal"],
    });
    expect([result.selected, result.note]).toEqual(["Design, Legal", undefined]);
    expect(await evaluate(agent, "held()")).toEqual([["Design", "Legal"], "Finance"]);
  });

test("flatpickr's month is chosen, although it cancels arrow keys", async ({ agent, site }) => {
  const html = `${include(site, ["flatpickr/dist/flatpickr.js", "flatpickr/dist/flatpickr.css"])}
    <input id=day><script>window.picker = flatpickr(day, { defaultDate: "2027-01-05" })</script>`;
  await agent.call("navigate", { url: site.page("/", html) });
  await agent.call("click", { selector: "#day" });
  expect(await agent.call("select_option", { selector: "select", value: "March" })).toMatchObject({
    selected: "March",
  });
  await agent.call("click", { selector: "option:nth-child(6)" });
  expect(await evaluate(agent, "picker.currentMonth")).toBe(5);
});

test("a menu that resets itself acts once, and a list that ignores its hidden select is noted", async ({
  agent,
  site,
}) => {
  const html = `<select id=menu onchange="this.title += this.value; this.selectedIndex = 0"><option>Do<option>Copy</select>
    <p><select id=store hidden><option>Old<option>New</select><span role=combobox>Old</span></p>`;
  await agent.call("navigate", { url: site.page("/", html) });
  await agent.call("select_option", { selector: "#menu", value: "Copy" });
  expect(await evaluate(agent, "menu.title")).toBe("Copy");
  expect((await agent.call("select_option", { selector: "#store", value: "New" })).note).toContain(
    "hidden select",
  );
});
