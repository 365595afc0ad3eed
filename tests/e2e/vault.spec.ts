// The vault: its screen and lock, where it fills, and that nothing which leaves the browser holds a secret.
import { readFileSync } from "node:fs";
import { PNG } from "pngjs";
import { readRecording } from "../../web/recording/format";
import { Reassembler } from "../../web/relay/protocol/frame";
import { expect, mirror, recordTraffic } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { call, done, scriptModel } from "./harness/model";
import { REAL_PAGES, serveRealPages } from "./harness/real-pages";
import { test } from "./harness/remote-agent";

const PASSPHRASE = "four unrelated plain words";
const PASSWORD = "Kq7zephyr &<é>+ 9Walnut";
const EXPIRY = `03/${new Date().getFullYear() + 2}`;
const CARD = { kind: "card", number: "5555 3412 4444 1115", holder: "Ada King", expiry: EXPIRY, cvv: "737" };
/** Either end of the password in any spelling, or the card's first digits. */
const LEAK = /Kq7z|Walnut|5555\W*3412|"3412\\?"/i;
const LOGIN = `<input name=user aria-label=User><input type=password id=pw aria-label=Key>`;

async function stock(owner, ...entries) {
  await owner.service("vault", "setUp", PASSPHRASE);
  for (const entry of entries) await owner.service("vault", "save", entry);
}
const loginAt = (site, username = "ada") => ({ kind: "login", site, username, password: PASSWORD });
const tabAt = (owner, url) => owner.context.pages().find((page) => page.url() === url);
const valuesIn = (frame) => frame.locator("input,select").evaluateAll((all) => all.map(({ value }) => value));

/** Answers the request that `start` causes, once `meanwhile` is done. Gives its words and the call's reply. */
async function decide(owner, start, choice, meanwhile = () => {}) {
  const opened = owner.context.waitForEvent("page");
  const reply = start();
  const window = await opened;
  const asked = await window.getByRole("form").innerText();
  await meanwhile();
  await Promise.all([
    window.waitForEvent("close"),
    window.getByRole("button", { name: choice }).dispatchEvent("click"),
  ]);
  return { asked, told: (await reply).content[0].text };
}

function reds(png: Buffer): number {
  const { data } = PNG.sync.read(png);
  let count = 0;
  for (let at = 0; at < data.length; at += 4) if (data[at] > 240 && data[at + 1] < 128) count++;
  return count;
}

/** Everything in the extension's storage and databases. */
const storedBy = (panel) =>
  panel.evaluate(async () => {
    const result = (request) =>
      new Promise((done) => request.addEventListener("success", () => done(request.result)));
    const all = [await chrome.storage.local.get(), await chrome.storage.session.get()];
    for (const { name } of await indexedDB.databases()) {
      const database = await result(indexedDB.open(name));
      for (const store of database.objectStoreNames)
        for (const part of ["getAll", "getAllKeys"])
          all.push(await result(database.transaction(store).objectStore(store)[part]()));
      database.close();
    }
    return JSON.stringify(all);
  });

test("the vault is set up, filled, locked, given a new passphrase and erased", async ({ agent, owner }) => {
  expect(await agent.fail("list_credentials")).toContain("VAULT_NOT_SET_UP");
  const panel = await owner.options("vault");
  const press = (name) => panel.getByRole("button", { name, exact: true }).first().click();
  const submit = async (fields) => {
    for (const [label, value] of Object.entries(fields))
      await panel.getByLabel(label, { exact: true }).fill(value);
    await panel.keyboard.press("Enter");
  };
  await submit({ "New passphrase": "short", "Repeat it": "short" });
  await expect(panel.getByRole("alert")).toContainText("at least 10 characters");
  await expectAccessible(panel);
  await submit({ "New passphrase": PASSPHRASE, "Repeat it": PASSPHRASE });
  await press("Add a login");
  await submit({ Site: " Shop.Example/login ", "User name": "ada", Password: "first" });
  await press("Edit");
  await submit({ Password: PASSWORD });
  await expect(panel.getByRole("form")).toBeHidden();
  await press("Reveal");
  await expect(panel.getByLabel("Saved password")).toHaveValue(PASSWORD);
  await press("Add a card");
  await submit({ "Card number": "5555 3412 4444 1116", "Name on card": CARD.holder, Expiry: EXPIRY });
  await expect(panel.getByRole("alert")).toContainText("checksum");
  await expectAccessible(panel);
  await submit({ "Card number": CARD.number });
  await expect(panel.getByRole("list", { name: "Cards" })).toContainText("Mastercard ending in 1115");

  await owner.evictWorker();
  await owner.wake();
  expect((await agent.call("list_credentials")).credentials).toMatchObject([
    { domain: "shop.example", username: "ada" },
  ]);
  const cards = await agent.call("list_payment_methods");
  expect(cards.paymentMethods).toMatchObject([{ cardBrand: "Mastercard", last4: "1115", expiryMonth: "03" }]);
  expect(JSON.stringify(cards) + (await storedBy(panel))).not.toMatch(LEAK);
  expect(await storedBy(panel)).not.toMatch(/shop\.example|Ada King|unrelated/);

  await press("Change passphrase");
  await submit({
    "Current passphrase": PASSPHRASE,
    "New passphrase": "another set of words",
    "Repeat it": "another set of words",
  });
  await expect(panel.getByText("The passphrase was changed.")).toBeVisible();
  await press("Lock now");
  await submit({ Passphrase: PASSPHRASE });
  await expect(panel.getByRole("alert")).toContainText("not the vault's passphrase");
  await expectAccessible(panel);
  expect(await agent.fail("list_payment_methods")).toContain("VAULT_LOCKED");
  await submit({ Passphrase: "another set of words" });
  await expect(panel.getByRole("list", { name: "Logins" })).toContainText("https://shop.example");

  // The worker that starts next finds that the last use was long ago.
  await panel.evaluate(async () => {
    const { "vault-unlocked": held } = await chrome.storage.session.get("vault-unlocked");
    await chrome.storage.session.set({ "vault-unlocked": { ...held, usedAt: held.usedAt - 15 * 60_000 } });
  });
  await owner.evictWorker();
  await owner.wake();
  expect(await agent.fail("list_credentials")).toContain("VAULT_LOCKED");
  await panel.getByRole("button", { name: "Erase the vault" }).dblclick();
  await expect(panel.getByRole("heading", { name: "Set up your vault" })).toBeVisible();
});

test("a login is filled only on its own origin, and for a remote agent only when approved", async ({
  newRemoteAgent,
  agent,
  owner,
  site,
}) => {
  const decoy = `<input type=password style="position:absolute;left:-999px"><input type=search>`;
  const own = site.page("/", decoy + LOGIN, "id.test");
  const [other, sub] = [site.url("/", "other.test"), site.url("/", "www.id.test")];
  await stock(owner, loginAt(own), loginAt(own, "bob"), loginAt(site.url("/", "bank.test")));
  const visit = async (url, who = agent) => {
    await who.call("navigate", { url });
    return tabAt(owner, url);
  };
  for (const url of [
    other,
    sub,
    site.page("/boxed", `<iframe sandbox=allow-scripts src=${own}></iframe>`, "other.test"),
  ]) {
    await visit(url);
    expect(await agent.fail("fill_credential", { domain: "id.test" })).toContain("CREDENTIAL_NOT_FOUND");
  }
  const framing = await visit(
    site.page("/framing", `${LOGIN}<iframe src=${other}></iframe><iframe src=${own}></iframe>`, "other.test"),
  );
  expect(await agent.fail("fill_credential")).toMatch(/AMBIGUOUS_CREDENTIAL.*ada, bob/s);
  expect(await agent.call("fill_credential", { username: "BOB" })).toMatchObject({
    filled: ["username", "password"],
  });
  expect(
    await Promise.all([framing, framing.frame({ url: other }), framing.frame({ url: own })].map(valuesIn)),
  ).toEqual([
    ["", ""],
    ["", "", "", ""],
    ["", "", "bob", PASSWORD],
  ]);
  const framed = await visit(site.page("/framed", `<iframe src=${other}></iframe>`, "id.test"));
  expect(await agent.fail("fill_credential", { username: "ada" })).toContain("no login fields of its own");
  expect(await valuesIn(framed.frame({ url: other }))).toEqual(["", "", "", ""]);

  const stepped = await visit(site.page("/step", "<input type=email><button>Next</button>", "bank.test"));
  expect(await agent.call("fill_credential")).toMatchObject({ filled: ["username"] });
  expect(await valuesIn(stepped)).toEqual(["ada"]);
  serveRealPages(site);
  const real = await visit(new URL("login.html", site.url(REAL_PAGES.admin, "bank.test")).href);
  await agent.call("fill_credential");
  expect(await valuesIn(real)).toEqual(["ada", PASSWORD, "on"]);

  const { agent: remote } = await newRemoteAgent("Cloud", "id.test, bank.test");
  await remote.call("open_tab", { url: own });
  const tab = tabAt(owner, own);
  const fill = () => remote.raw("fill_credential", { username: "ada" });
  const denied = await decide(owner, fill, "Deny");
  expect(denied.asked).toMatch(/Cloud.*ada.*id\.test/s);
  expect(denied.told).toContain("APPROVAL_DENIED");
  expect((await decide(owner, fill, "Approve", () => tab.goto(site.url("/", "bank.test")))).told).toContain(
    "INVALID_ORIGIN",
  );
  await expect(tab.locator("#pw")).toHaveValue("");
  await tab.goto(own);
  await decide(owner, fill, "Approve");
  await expect(tab.locator("#pw")).toHaveValue(PASSWORD);
  await owner.change({ neverShare: ["bank.test"] });
  const { told } = await decide(owner, () => remote.raw("list_credentials"), "Approve");
  expect(JSON.parse(told).credentials.map(({ domain }) => domain)).toEqual(["id.test", "id.test"]);
});

test("a card is filled into a payment frame only once approved, and only where it was approved", async ({
  agent,
  owner,
  site,
}) => {
  await stock(owner, CARD);
  const months = Array.from({ length: 12 }, (_, at) => `<option>${at + 1}`).join("");
  const pay = site.page(
    "/pay",
    `<input name=cardnumber><select name=exp_month>${months}</select><input name=exp_year maxlength=2><input name=cvc>`,
    "pay.test",
  );
  const shop = site.page(
    "/",
    `<input aria-label="Name on card"><input aria-label="Gift card number"><iframe src=${pay}></iframe>`,
    "shop.test",
  );
  await agent.call("navigate", { url: shop });
  const tab = tabAt(owner, shop);
  const [{ id }] = (await agent.call("list_payment_methods")).paymentMethods;
  expect(await agent.fail("use_payment_method", { payment_method_id: "none" })).toContain(
    "PAYMENT_METHOD_NOT_FOUND",
  );
  const use = () => agent.raw("use_payment_method", { payment_method_id: id });
  const values = async () => (await Promise.all(tab.frames().map(valuesIn))).flat();

  const denied = await decide(owner, use, "Deny");
  expect(denied.asked).toMatch(/Mastercard ending in 1115.*Merchant: shop\.test.*Payment frame: pay\.test/s);
  expect(denied.told).toContain("APPROVAL_DENIED");
  expect((await decide(owner, use, "Approve", () => tab.goto(site.url("/", "other.test")))).told).toContain(
    "INVALID_ORIGIN",
  );
  expect(await values()).toEqual(["", "", "", "1", "", ""]);
  await tab.goto(shop);
  const { told } = await decide(owner, use, "Approve");
  expect(JSON.parse(told)).toMatchObject({ totalFieldsDetected: 5 });
  expect(await values()).toEqual(["Ada King", "", "5555341244441115", "3", EXPIRY.slice(-2), "737"]);
  expect(told + (await agent.snapshot())).not.toMatch(/3412|\b737\b/);
});

test("nothing that leaves holds a filled secret, though the page shows it and the next one repeats it", async ({
  agent,
  owner,
  page,
  site,
  watch,
}) => {
  // Secrets are drawn in red, and nothing else is.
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
  const form = `<form action=/next oninput="b.type = 'text'; echo()"><input name=user aria-label=User><input type=password id=b name=b>
    <input id=c name=c autocomplete=cc-number><button id=go>Go</button></form>`;
  const url = site.page("/", form + echo("[b.value, c.value]"), "shop.test");
  site.page(
    "/next",
    `${echo("['b', 'c'].map((name) => new URLSearchParams(location.search).get(name))")}<script>echo()</script>`,
  );
  await stock(owner, loginAt(url), CARD);
  const model = await scriptModel(owner, site, [
    call("fill_credential"),
    call("read_page"),
    done("Signed in."),
  ]);
  const panel = await owner.options("recordings");
  const traffic = recordTraffic(page);
  await agent.call("open_tab", { url });
  await watch();
  const tab = tabAt(owner, url);
  const tabId = await panel.evaluate(
    async (url) => (await chrome.tabs.query({})).find((one) => one.url === url).id,
    url,
  );
  await owner.service("recorder", "record", tabId);

  const left = { results: "" };
  const hear = async (name, args = {}) => {
    left.results += JSON.stringify(await agent.call(name, args));
  };
  const readAll = async () => {
    await expect(tab.locator("p.echo")).toHaveText(`You typed ${PASSWORD}`);
    await expect(mirror(page).locator("p.echo")).toHaveText("You typed ••••••••");
    await expect(mirror(page).locator("b.echo")).toHaveText(Array(4).fill("••••"));
    for (const name of [
      "get_page_snapshot",
      "get_dom_snapshot",
      "read_page",
      "list_tabs",
      "get_console_messages",
      "get_network_requests",
    ])
      await hear(name);
    await hear("get_text", { selector: "#out" });
    await hear("get_text", { selector: "b.echo:nth-of-type(2)" });
    await hear("click", { selector: "button.echo" });
    await hear("get_attribute", { selector: "p.echo", attribute: "title" });
    await hear("execute_js", { code: "return out.innerHTML.split('<b')[0] + out.innerText" });
    const { content } = await agent.raw("capture_screenshot", { wait_ms: 0 });
    left.results += content[0].text;
    expect(reds(Buffer.from(content[1].data, "base64"))).toBe(0);
    expect(reds(await tab.screenshot())).toBeGreaterThan(1000);
  };
  await hear("run_task", { task: "Sign in" });
  const [{ id }] = (await agent.call("list_payment_methods")).paymentMethods;
  left.results += (
    await decide(owner, () => agent.raw("use_payment_method", { payment_method_id: id }), "Approve")
  ).told;
  await readAll();
  await owner.service("vault", "lock");
  await hear("click", { selector: "#go" });
  await readAll();
  await hear("complete_task", { summary: "Signed in." });
  await owner.service("recorder", "stop");

  await owner.evictWorker();
  await owner.wake();
  await hear("switch_tab", { tabId });
  for (const name of ["read_page", "get_logs", "list_sessions"]) await hear(name);
  for (const kind of ["history", "memory", "recordings"]) await owner.service("sync", "enable", kind, true);
  await owner.service("sync", "now");
  const saved = async (button) => {
    const [download] = await Promise.all([
      panel.waitForEvent("download"),
      panel.getByRole("button", { name: button }).click(),
    ]);
    return readFileSync(await download.path());
  };
  const { entries } = await readRecording(new Blob([await saved(/Export|Download|Save/)]));
  await panel.goto(panel.url().replace("recordings", "sync"));
  const frames = new Reassembler();
  Object.assign(left, {
    mirror: traffic.text,
    prompts: model.requests.map(({ text }) => text).join(),
    recording: entries.map(({ frame }) => new TextDecoder().decode(frames.push(frame))).join(),
    synced: String(await saved("Export everything")),
    stored: await storedBy(panel),
  });
  for (const [name, text] of Object.entries(left)) {
    expect(text, name).toContain("••••••••");
    expect(text.match(new RegExp(`.{0,80}(${LEAK.source}).{0,40}`, "i"))?.[0], name).toBeUndefined();
  }
});
