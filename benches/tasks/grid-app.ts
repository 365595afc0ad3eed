// A page of 2,000 orders in the real ag-grid, whose edits and deletions are saved to a file.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Site } from "../../tests/e2e/harness";
import type { App } from "../mirror/apps";

const PRODUCTS = ["Anchor", "Bolt", "Clamp", "Drill", "Easel", "Funnel", "Gauge"];

/** No two amounts are the same. An order has a debit or a credit, and the other cell is empty. */
export const ORDERS = Array.from({ length: 2000 }, (_, n) => ({
  order: `A-${1000 + n}`,
  product: PRODUCTS[n % PRODUCTS.length],
  quantity: 1 + (n % 9),
  [n % 3 ? "debit" : "credit"]: 10 + ((n * 7919) % 10_007),
}));

const PAGE = `<title>Orders</title><h1>Orders</h1>
<button id=remove>Delete selected</button> <button id=download>Export</button> <span id=saved role=status></span>
<div id=grid style="height: 560px"></div>
<script src=/grid.js></script>
<script type=module>
  const save = async () => {
    const rows = [];
    api.forEachNode(({ data }) => rows.push(data));
    await fetch("/orders", { method: "PUT", body: JSON.stringify(rows) });
    saved.textContent = "Saved";
  };
  const api = agGrid.createGrid(grid, {
    rowData: await (await fetch("/orders")).json(),
    columnDefs: [
      { field: "order", pinned: "left", filter: true, floatingFilter: true },
      { field: "product" },
      { field: "quantity", editable: true },
      { field: "debit" },
      { field: "credit" },
    ],
    rowSelection: { mode: "multiRow" },
    onCellValueChanged: save,
  });
  remove.onclick = () => api.applyTransaction({ remove: api.getSelectedRows() }) && save();
  download.onclick = () => api.exportDataAsCsv({ fileName: "orders.csv" });
</script>`;

export async function startGridApp(): Promise<App> {
  const [site, home] = [await new Site().start(), mkdtempSync(join(tmpdir(), "fsb-grid-"))];
  const file = join(home, "orders.json");
  writeFileSync(file, JSON.stringify(ORDERS));
  const url = site.page("/", PAGE);
  site.route("/grid.js", (_, response) =>
    response.end(readFileSync("node_modules/ag-grid-community/dist/ag-grid-community.min.js")),
  );
  site.route("/orders", async (request, response) => {
    if (request.method === "PUT") writeFileSync(file, await text(request));
    response.end(readFileSync(file));
  });
  return {
    origin: site.url(""),
    home,
    enter: async (tab) => void (await tab.goto(url)),
    close: () => site.close().then(() => rmSync(home, { recursive: true })),
  };
}
