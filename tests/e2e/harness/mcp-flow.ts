// The calls that every transport must carry, in stock FSB's arguments, and the `fsb mcp` commands.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { expect } from "@playwright/test";
import type { Agent } from "./agent";
import { call, done, scriptModel } from "./model";
import type { Owner } from "./owner";
import { BINARY } from "./server";
import type { Site } from "./site";

const SHOP = `<title>Shop</title><h1>Order</h1><form action="/done">
  <label>Name <input name="name"></label>
  <label>Size <select name="size"><option>Small<option>Large</select></label>
  <button>Place order</button></form>`;

/** Opens a tab, fills in and sends a form, reads the answer, fails once, and closes the tab. */
export async function placeOrder(agent: Agent, site: Site): Promise<void> {
  const orders: string[] = [];
  site.route("/done", (request, response) => {
    orders.push(new URL(request.url ?? "", site.url()).search);
    response.writeHead(200, { "Content-Type": "text/html" }).end("<h1>Thank you</h1>");
  });
  const visual = { visual_reason: "Placing an order", client: "Claude" };
  const act = (tool: string, args: object) => agent.call(tool, { ...args, ...visual });

  const { tabId } = await act("open_tab", { url: site.page("/shop", SHOP) });
  await act("type_text", { selector: await agent.ref('textbox "Name"'), text: "Zoë" });
  await act("select_option", { selector: "select", value: "Large" });
  await act("click", { selector: await agent.ref('button "Place order"') });
  expect(JSON.stringify(await agent.call("read_page"))).toContain("Thank you");
  expect(orders).toEqual(["?name=Zo%C3%AB&size=Large"]);

  expect(await agent.fail("click", { selector: "a[", ...visual })).toMatch(
    /^Detected: .+\nWhy: .+\nNext action: /,
  );
  const { contents } = await agent.client.readResource({ uri: "browser://tabs" });
  expect(JSON.parse(contents[0].text).tabs.map((tab) => tab.id)).toContain(tabId);
  await act("close_tab", { tab_id: tabId, allow_active: true });
}

/** Gives the autopilot a task, and finds it again in the history and the memory. */
export async function delegate(agent: Agent, owner: Owner, site: Site): Promise<void> {
  const [task, url] = ["Find the opening hours", site.page("/hours", "<h1>Nine to five</h1>")];
  await scriptModel(owner, site, [call("navigate", { url }), done("Nine to five")]);
  const { sessionId: id, result } = await agent.call("run_task", { task });
  expect(result).toBe("Nine to five");
  expect((await agent.call("list_sessions")).sessions).toContainEqual(expect.objectContaining({ id, task }));
  const recall = async () => JSON.stringify(await agent.call("search_memory", { query: "hours" }));
  await expect.poll(recall).toContain(task);
  expect((await agent.call("get_site_guide", { domain: "github.com" })).guide.category).toBe("coding");
}

/** Runs `fsb mcp` with these space-separated arguments until it exits. */
export async function fsbMcp(env: Record<string, string>, args: string) {
  const child = spawn(BINARY, ["mcp", ...args.split(" ")], { env, stdio: ["ignore", "pipe", "ignore"] });
  const [output, [code]] = await Promise.all([text(child.stdout), once(child, "exit")]);
  return { output, code };
}

/** `fsb mcp serve` on a free port. */
export async function serveMcp(env: Record<string, string>) {
  const child = spawn(BINARY, ["mcp", "serve", "--port", "0"], { env, stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(child, "exit");
  const [line] = await once(createInterface(child.stdout), "line");
  const close = async () => {
    child.kill();
    await exited;
  };
  return { url: new URL(line.split(" ").at(-1)), close };
}
