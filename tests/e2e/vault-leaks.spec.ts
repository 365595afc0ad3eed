// Nothing that leaves the browser holds a filled secret, though the page shows it and the next one repeats it.
import { readFileSync } from "node:fs";
import { PNG } from "pngjs";
import { readRecording } from "../../web/recording/format";
import { Reassembler } from "../../web/relay/protocol/frame";
import { test as base, expect, mirror, recordTraffic } from "./harness";
import { call, done, scriptModel } from "./harness/model";
import { colourAt, countRed, pictureButton, seenBy } from "./harness/pictures";
import { CARD, decide, LEAK, loginAt, PASSWORD, setUpVault, storedBy, tabAt } from "./harness/vault";

/** A page that repeats the secrets in many ways. They are drawn in red, and nothing else is. */
const echo = (
  secrets,
) => `<style>p.echo { text-transform: uppercase } input, .echo { color: red; font: bold 24px sans-serif }</style>
    <div id=out></div><p id=host></p><p>Plain words</p><script>
    const shadow = host.attachShadow({ mode: "closed" });
    const add = (tag, text, more) => out.appendChild(Object.assign(document.createElement(tag), { className: "echo", textContent: text }, more));
    function echo() {
      const [key, card] = ${secrets};
      out.replaceChildren();
      add("p", "You typed " + key, { title: key });
      add("button", "Carry on as the one who has signed in with the words " + key);
      add("a", "Link", { href: "/" + "x".repeat(48) + "?q=" + encodeURIComponent(key), className: "" });
      add("input", "", { value: key });
      for (const group of card.match(/.{4}/g) ?? []) add("b", group);
      shadow.replaceChildren(Object.assign(document.createElement("b"), { textContent: key, style: "color:red" }));
      document.title = "For " + key;
      console.log(key, { card });
      fetch("/log?" + new URLSearchParams({ key, q: key, card }));
    }</script>`;

const test = base.extend({
  /** The agent's tab on a form whose secrets the vault holds. `results` gathers what `callTool` is answered. */
  shop: async ({ agent, owner, site }, use) => {
    const form = `<form action=/next oninput="b.type = 'text'; echo()"><input name=user aria-label=User><input type=password id=b name=b>
    <input id=c name=c autocomplete=cc-number><button id=go>Go</button></form>`;
    const url = site.page("/", form + echo("[b.value, c.value]"), "shop.test");
    site.page(
      "/next",
      `${echo("['b', 'c'].map((name) => new URLSearchParams(location.search).get(name))")}<script>echo()</script>`,
    );
    await setUpVault(owner, loginAt(url), CARD);
    const model = await scriptModel(owner, site, [
      call("fill_credential"),
      call("read_page"),
      done("Signed in."),
    ]);
    const panel = await owner.options("recordings");
    const { tabId } = await agent.call("open_tab", { url });
    const tab = tabAt(owner, url);
    const results: string[] = [];
    const callTool = async (name, args = {}) => results.push(JSON.stringify(await agent.call(name, args)));

    /** Fills both secrets and runs `check`, then again on the next page with the vault locked. */
    const onBothPages = async (check) => {
      await callTool("run_task", { task: "Sign in" });
      const [{ id }] = (await agent.call("list_payment_methods")).paymentMethods;
      const pay = () => agent.raw("use_payment_method", { payment_method_id: id });
      results.push((await decide(owner, pay, "Approve")).replyText);
      await expect(tab.locator("p.echo")).toHaveText(`You typed ${PASSWORD}`);
      await check();
      await owner.service("vault", "lock");
      await callTool("click", { selector: "#go" });
      await expect(tab.locator("p.echo")).toHaveText(`You typed ${PASSWORD}`);
      await check();
      await callTool("complete_task", { summary: "Signed in." });
    };
    await use({ model, panel, tab, tabId, results, callTool, onBothPages });
  },
});

/** Reads the page with every tool that can. */
async function readWithTools(callTool) {
  for (const name of [
    "get_page_snapshot",
    "get_dom_snapshot",
    "read_page",
    "list_tabs",
    "get_console_messages",
    "get_network_requests",
  ])
    await callTool(name);
  await callTool("get_text", { selector: "#out" });
  await callTool("get_text", { selector: "b.echo:nth-of-type(2)" });
  await callTool("click", { selector: "button.echo" });
  await callTool("get_attribute", { selector: "p.echo", attribute: "title" });
  await callTool("execute_js", { code: "return out.innerHTML.split('<b')[0] + out.innerText" });
}

/** Reads the page and the history again through a worker that has just started. */
async function readAfterRestart(owner, { callTool, tabId }) {
  await owner.evictWorker();
  await owner.wake();
  await callTool("switch_tab", { tabId });
  for (const name of ["read_page", "get_logs", "list_sessions"]) await callTool(name);
}

/** Each text must show that a secret was masked in it, and hold none. */
function expectMasked(texts: Record<string, string>) {
  for (const [name, text] of Object.entries(texts)) {
    expect(text, name).toContain("••••••••");
    expect(text.match(new RegExp(`.{0,80}(${LEAK.source}).{0,40}`, "i"))?.[0], name).toBeUndefined();
  }
}

async function download(panel, button: string | RegExp): Promise<Buffer> {
  const [saved] = await Promise.all([
    panel.waitForEvent("download"),
    panel.getByRole("button", { name: button }).click(),
  ]);
  return readFileSync(await saved.path());
}

function redPixels(png: Buffer): number {
  const { data } = PNG.sync.read(png);
  let count = 0;
  for (let at = 0; at < data.length; at += 4) if (data[at] > 240 && data[at + 1] < 128) count++;
  return count;
}

test("tool results and prompts hold no filled secret", async ({ owner, shop }) => {
  await shop.onBothPages(() => readWithTools(shop.callTool));
  await readAfterRestart(owner, shop);
  expectMasked({ results: shop.results.join(), prompts: shop.model.requests.map(({ text }) => text).join() });
});

test("no screenshot or picture shows a filled secret", async ({
  agent,
  page,
  watch,
  shop: { tab, onBothPages },
}) => {
  await countRed(page);
  await watch();
  await pictureButton(page).click();
  await onBothPages(async () => {
    // A picture that shows this new colour was taken after the page repeated the secrets.
    await tab.evaluate(() => document.documentElement.style.setProperty("background", "#00f"));
    await expect.poll(colourAt(page, 1270, 600)).toBe("0,0,255");
    await tab.evaluate(() => document.documentElement.style.removeProperty("background"));
    await expect.poll(colourAt(page, 1270, 600)).toBe("255,255,255");
    expect((await seenBy(page)).red).toBe(0);

    const { content } = await agent.raw("capture_screenshot", { wait_ms: 0 });
    expect(content[0].text).not.toMatch(LEAK);
    expect(redPixels(Buffer.from(content[1].data, "base64"))).toBe(0);
    expect(redPixels(await tab.screenshot())).toBeGreaterThan(1000);
  });
});

test("the mirror and a recording hold no filled secret", async ({ owner, page, watch, shop }) => {
  const traffic = recordTraffic(page);
  await watch();
  await owner.service("recorder", "record", shop.tabId);
  await shop.onBothPages(async () => {
    await expect(mirror(page).locator("p.echo")).toHaveText("You typed ••••••••");
    await expect(mirror(page).locator("b.echo")).toHaveText(Array(4).fill("••••"));
    // Viewers are sent the agent's steps too.
    await readWithTools(shop.callTool);
  });
  await owner.service("recorder", "stop");
  const { entries } = await readRecording(new Blob([await download(shop.panel, /Export|Download|Save/)]));
  const frames = new Reassembler();
  const recording = entries.map(({ frame }) => new TextDecoder().decode(frames.push(frame))).join();
  expectMasked({ mirror: traffic.text, recording });
});

test("what is stored and synced holds no filled secret", async ({ agent, owner, shop }) => {
  const { panel } = shop;
  await owner.service("recorder", "record", shop.tabId);
  await shop.onBothPages(async () => {
    await readWithTools(shop.callTool);
    await agent.raw("capture_screenshot", { wait_ms: 0 });
  });
  await owner.service("recorder", "stop");
  await readAfterRestart(owner, shop);
  for (const kind of ["history", "memory", "recordings"]) await owner.service("sync", "enable", kind, true);
  await owner.service("sync", "now");
  await panel.goto(panel.url().replace("recordings", "sync"));
  expectMasked({ synced: String(await download(panel, "Export everything")), stored: await storedBy(panel) });
});
