// What the tools say of the widgets of desktop-like apps: lists that reuse their rows, and diagrams.
import { expect, test } from "./harness";

const refIn = (text: string, label: string) => text.match(new RegExp(`(e\\d+): ${label}`))?.[1];

test("a ref outlives an edit of its row, but not the row's reuse for another item", async ({
  agent,
  site,
}) => {
  const url = site.page(
    "/",
    `<ul>${"<li><span tabindex=-1></span> <button>Delete</button>".repeat(3)}</ul>
    <button onclick="draw('ant bat cow')">Rename</button> <button onclick="draw('cow bat ant')">Sort</button>
    <button onclick="draw('dog eel fox')">Next</button>
    <div style="position: relative; overflow: auto; height: 40px">
      <input aria-label=Decoy style="position: absolute; top: -2000px"><input aria-label=Real>
    </div>
    <script>
      const draw = (names) =>
        names.split(" ").forEach((name, at) => (document.querySelectorAll("li span")[at].textContent = name));
      draw("ape bat cow");
    </script>`,
  );
  await agent.call("navigate", { url });
  const first = await agent.snapshot();
  expect(first).toContain("Real");
  expect(first).not.toContain("Decoy");
  const [name, button, middle] = ['clickable "ape"', 'button "Delete"', 'clickable "bat"'].map((label) =>
    refIn(first, label),
  );
  const read = async (selector?: string) => JSON.stringify(await agent.raw("get_text", { selector }));

  await agent.call("click", { text: "Rename" });
  expect(await read(name)).toContain("ant");
  await agent.call("click", { text: "Sort" });
  for (const ref of [name, button]) expect(await read(ref)).toContain("STALE_REF");
  expect(await read(middle)).toContain("bat");
  expect(await read(refIn(await agent.snapshot(), 'clickable "cow"'))).toContain("cow");
  await agent.call("click", { text: "Next" });
  expect(await read(middle)).toContain("STALE_REF");
});

test("a diagram lists few shapes that are out of view, and reports its lines", async ({ agent, site }) => {
  const node = (row: number, column: number) =>
    `<g class=my-ui-flow-node transform="translate(${column * 200},${row * 100})">
      <rect width=100 height=30 fill=tan /><text y=20 display=${column ? "none" : "inline"}>Step ${row}${"ab"[column]}</text>
      <g class=my-ui-flow-port-output><rect class=my-ui-flow-port x=90 width=10 height=10 /></g>
    </g>`;
  const wire = (row: number) =>
    `<g><path d="M100 ${row * 100 + 15}h100" stroke=red stroke-width=20 opacity=0 onclick="this.remove()" /></g>`;
  const rows = Array.from({ length: 60 }, (_, row) => wire(row) + node(row, 0) + node(row, 1));
  const url = site.page(
    "/",
    `<style>.my-ui-flow-node { cursor: move } .my-ui-flow-port { cursor: crosshair }</style>
    <button id=8f3a9c01d2 class=close onclick="age.innerText = '2m ago'; first.innerHTML = first.dataset.wire; mode.innerText = 'Edit'"></button>
    <svg width=400 height=6000><g id=first data-wire='${wire(1)}'></g>${rows.join("")}</svg>
    <p id=age>1m ago</p><p>Saved</p><footer><button>Help</button> <span id=mode>View</span></footer>`,
  );
  await agent.call("navigate", { url });
  const snapshot = await agent.snapshot();
  expect(snapshot).toContain("button [hint:close]");
  expect(snapshot).toMatch(/"Step 0a"` `e\d+: draggable \[hint:port-output\]/);
  expect(snapshot).toMatch(/lines left out/);
  expect(snapshot).not.toContain("Step 20a");
  const whole = await agent.call("get_page_snapshot", { max_chars: 50_000 });
  expect(whole.snapshot).toContain('from="Step 59a" to="Step 59b"');

  const reply = await agent.call("click", { selector: refIn(snapshot, 'clickable from="Step 1a"') });
  expect(reply.change_report.nodes_removed).toMatchObject([{ text: "Step 1a → Step 1b" }]);

  const { change_report } = await agent.call("click", { selector: "button.close" });
  const added = change_report.nodes_added.map(({ lines, text }) => lines ?? text);
  expect(added).toEqual([expect.stringContaining('from="Step 1a" to="Step 1b"'), "Edit"]);
});
