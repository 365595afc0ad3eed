// An approval holds only for the tab, origin, document and element that its question was about.
import { writeFileSync } from "node:fs";
import { expect } from "./harness";
import { call, done, scriptModel } from "./harness/model";
import { test } from "./harness/remote-agent";
import { callService } from "./harness/services";

const SHOP = `<ul><li><span>Teapot</span> <button onclick="fetch('/order/' + location.hostname)">Buy now</button></li></ul>
  <input type=file><form action=/order/form><input aria-label=Note><button>Send</button></form><p style="height: 3000px">`;

/** Ways in which the page changes while a question is open, each with the refusal that it must cause. */
const CHANGES = {
  "goes to another shop": ["INVALID_ORIGIN", (tab, site) => tab.goto(site.url("/", "other.test"))],
  "is reloaded": ["APPROVAL_OUTDATED", (tab) => tab.reload()],
  "changes its route": [
    "APPROVAL_OUTDATED",
    (tab) => tab.evaluate(() => history.pushState(0, "", "/kettle")),
  ],
  "draws new controls": [
    "STALE_REF|APPROVAL_OUTDATED",
    (tab) => tab.evaluate(() => document.body.replaceWith(document.body.cloneNode(true))),
  ],
};

const orders = (site) => site.requests.filter((path) => path.startsWith("/order/"));

async function openShop(agent, owner, site) {
  await agent.call("navigate", { url: site.page("/", SHOP, "shop.test") });
  return owner.context.pages().find((page) => page.url() === site.url("/", "shop.test"));
}

/** Waits for the one question, lets `meanwhile` happen, and approves. */
async function approveAfter(owner, meanwhile) {
  await expect.poll(() => owner.service("approvals", "list")).toHaveLength(1);
  const [question] = await owner.service("approvals", "list");
  await meanwhile();
  await owner.service("approvals", "answer", question.id, true);
  return question;
}

/** Has the autopilot take one risky step in the shop. Returns what its model was told of the step. */
async function riskyStep({ agent, owner, site }, step, meanwhile) {
  const model = await scriptModel(owner, site, [step, done("Done")]);
  const tab = await openShop(agent, owner, site);
  const running = agent.call("run_task", { task: "Buy the teapot" });
  const question = await approveAfter(owner, () => meanwhile(tab, site));
  expect(question.detail).toContain(site.url("/", "shop.test"));
  await running;
  return model.requests[1].text;
}

const BUY = call("click", { text: "Buy now" });

for (const [change, [refusal, meanwhile]] of Object.entries(CHANGES)) {
  test(`an approved click is refused if the tab ${change}`, async ({ agent, owner, site }) => {
    expect(await riskyStep({ agent, owner, site }, BUY, meanwhile)).toMatch(new RegExp(refusal));
    expect(orders(site)).toEqual([]);
  });

  test(`an approved upload is refused if the tab ${change}`, async ({
    newRemoteAgent,
    owner,
    site,
  }, info) => {
    const { agent } = await newRemoteAgent("Shopper");
    const [tab, file_path] = [await openShop(agent, owner, site), info.outputPath("deeds.txt")];
    writeFileSync(file_path, "Deeds");
    const upload = agent.fail("upload_file", { selector: "[type=file]", file_path });
    await approveAfter(owner, () => meanwhile(tab, site));
    expect(await upload).toMatch(new RegExp(refusal));
    expect(await tab.locator("[type=file]").evaluate((input) => input.files.length)).toBe(0);
  });
}

test("an approved click is refused if its button now stands for another item", async ({
  agent,
  owner,
  site,
}) => {
  const swap = (tab) => tab.getByText("Teapot").evaluate((name) => name.replaceChildren("Yacht"));
  expect(await riskyStep({ agent, owner, site }, BUY, swap)).toContain("APPROVAL_OUTDATED");
  expect(orders(site)).toEqual([]);
});

test("an approved key is refused if the focus has moved", async ({ agent, owner, site }) => {
  const [enter, refocus] = [
    call("press_enter", { selector: "form input" }),
    (tab) => tab.getByText("Buy now").focus(),
  ];
  expect(await riskyStep({ agent, owner, site }, enter, refocus)).toContain("APPROVAL_OUTDATED");
  expect(orders(site)).toEqual([]);
});

test("an approved click follows its button if the user has only scrolled, and others work meanwhile", async ({
  agent,
  newAgent,
  owner,
  site,
}) => {
  const other = await newAgent("Other");
  await riskyStep({ agent, owner, site }, BUY, async (tab) => {
    await other.call("navigate", { url: site.page("/news", "News") });
    await tab.evaluate(() => scrollTo(0, 2000));
  });
  await expect.poll(() => orders(site)).toEqual(["/order/shop.test"]);
});

test("a click at a point asks about a risky control that appears only on hover", async ({
  agent,
  owner,
  site,
}) => {
  const page = `<style>div:not(:hover) button { display: none } div, button { position: fixed; inset: 0; width: 100%; height: 100% }</style>
    <div><button onclick="fetch('/order/hidden')">Buy now</button></div>`;
  await scriptModel(owner, site, [call("click_at", { x: 100, y: 100 }), done("Done")]);
  await agent.call("navigate", { url: site.page("/", page) });
  const running = agent.call("run_task", { task: "Look around" });
  const question = await approveAfter(owner, () => expect(orders(site)).toEqual([]));
  expect(question.title).toContain("Buy now");
  await running;
  await expect.poll(() => orders(site)).toEqual(["/order/hidden"]);
});

const PLAN = `<form action=/order/plan><h2>Pro plan</h2><p id=price>$49 a month</p><input id=name aria-label=Name>
  <select aria-label=Seats onchange="this.form.submit()"><option>One, $49<option>Five, $199</select>
  <button id=go style="position: fixed; left: 0; top: 300px; width: 200px; height: 50px">Let’s go</button></form>
  <p>${"About the shop. ".repeat(50)}</p>
  <p><button id=twice onclick="this.textContent == 'Delete' ? fetch('/order/gone') : this.textContent = 'Delete'">Manage</button>
  <button id=plain onclick="fetch('/order/plain')">Onward</button>
  <button id=ask onclick="confirm('Thank you. '.repeat(20) + 'You will be charged.') && fetch('/order/ask')">Ask</button>`;

test("every way to submit asks first, a model can add a question, and a changed price asks again", async ({
  agent,
  owner,
  site,
}) => {
  const price = "Price on the page: $49";
  const steps = (...calls) => ({ calls: calls.flatMap((one) => one.calls) });
  const focus = (selector) => call("focus", { selector });
  const refused = [
    [call("double_click", { selector: "#twice" }), "Use “Delete”?"],
    [call("click_at", { x: 100, y: 325 }), price],
    [steps(call("type_text", { selector: "#name", text: "Ana\n" }), call("press_enter")), price],
    [steps(focus("#go"), call("press_key", { key: "Space", risk: "" })), price],
    [call("fill_form", { fields: [{ selector: "select", value: "Five, $199" }] }), "Price on the page: $199"],
    [call("click", { selector: "#plain", risk: "Ends the lease" }), "The model’s reason: “Ends the lease”"],
    [call("navigate", { url: site.url("/order/link"), risk: "Buys it" }), "/order/link"],
    [steps(call("click", { selector: "#ask" }), call("handle_dialog")), "Thank you. You will be charged."],
  ];
  const model = await scriptModel(owner, site, []);
  const popup = await owner.popup();
  await agent.call("navigate", { url: site.page("/", PLAN) });
  const tab = owner.context.pages().find((page) => page.url() === site.url("/"));
  tab.on("dialog", () => undefined);
  const answerNext = async (isApproved, meanwhile) => {
    await expect.poll(() => callService(popup, "approvals", "list"), { intervals: [50] }).toHaveLength(1);
    const [{ id, title, detail }] = await callService(popup, "approvals", "list");
    await meanwhile?.();
    await callService(popup, "approvals", "answer", id, isApproved);
    return `${title}\n${detail}`;
  };

  const go = call("click", { selector: "#go" });
  model.play([go, go, done("Done")]);
  const running = agent.call("run_task", { task: "Look at the plan" });
  const setPrice = (text) => tab.locator("#price").evaluate((line, text) => line.replaceChildren(text), text);
  expect(await answerNext(true, () => setPrice("$490 a month"))).toContain(`${price}\n`);
  expect(await answerNext(false, () => setPrice("$49 a month"))).toContain("Price on the page: $490");
  await running;

  // Two runs, since eight refused steps in a row would end one as stuck.
  for (const cases of [refused.slice(0, 4), refused.slice(4)]) {
    model.play([...cases.map(([step]) => step), done("Done")]);
    const running = agent.call("run_task", { task: "Look at the plan" });
    for (const [, shown] of cases) expect(await answerNext(false)).toContain(shown);
    await running;
  }
  expect(orders(site)).toEqual([]);
});
