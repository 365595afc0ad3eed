// Where the vault fills logins and cards, and when it asks first.
import { expect } from "./harness";
import { REAL_PAGES, serveRealPages } from "./harness/real-pages";
import { test } from "./harness/remote-agent";
import { CARD, decide, EXPIRY, loginAt, PASSWORD, setUpVault, tabAt } from "./harness/vault";

const LOGIN = `<input name=user aria-label=User><input type=password id=pw aria-label=Key>`;
const valuesIn = (frame) => frame.locator("input,select").evaluateAll((all) => all.map(({ value }) => value));

/** Saves two logins for id.test and one for bank.test. Every host serves the same form at `/`. */
async function saveLogins(owner, agent, site) {
  const decoy = `<input type=password style="position:absolute;left:-999px"><input type=search>`;
  const own = site.page("/", decoy + LOGIN, "id.test");
  const [other, sub] = [site.url("/", "other.test"), site.url("/", "www.id.test")];
  await setUpVault(owner, loginAt(own), loginAt(own, "bob"), loginAt(site.url("/", "bank.test")));
  const visit = async (url) => {
    await agent.call("navigate", { url });
    return tabAt(owner, url);
  };
  return { own, other, sub, visit };
}

test("a login is filled only on its own origin, in whichever frame", async ({ agent, owner, site }) => {
  const { own, other, sub, visit } = await saveLogins(owner, agent, site);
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
});

test("a login is filled into a form of two steps, and into a real page", async ({ agent, owner, site }) => {
  const { visit } = await saveLogins(owner, agent, site);
  const stepped = await visit(site.page("/step", "<input type=email><button>Next</button>", "bank.test"));
  expect(await agent.call("fill_credential")).toMatchObject({ filled: ["username"] });
  expect(await valuesIn(stepped)).toEqual(["ada"]);
  serveRealPages(site);
  const real = await visit(new URL("login.html", site.url(REAL_PAGES.admin, "bank.test")).href);
  await agent.call("fill_credential");
  expect(await valuesIn(real)).toEqual(["ada", PASSWORD, "on"]);
});

test("a remote agent fills and lists logins only when approved", async ({
  newRemoteAgent,
  agent,
  owner,
  site,
}) => {
  const { own } = await saveLogins(owner, agent, site);
  const { agent: remote } = await newRemoteAgent("Cloud", "id.test, bank.test");
  await remote.call("open_tab", { url: site.page("/plain", "<h1>No form</h1>", "id.test") });
  expect(await remote.fail("fill_credential")).toContain("ELEMENT_NOT_FOUND");
  expect((await remote.call("list_payment_methods")).paymentMethods).toEqual([]);
  await remote.call("navigate", { url: own });
  const tab = tabAt(owner, own);
  const fill = () => remote.raw("fill_credential", { username: "ada" });
  const denied = await decide(owner, fill, "Deny");
  expect(denied.question).toMatch(/Cloud.*ada.*id\.test/s);
  expect(denied.replyText).toContain("APPROVAL_DENIED");
  expect(
    (await decide(owner, fill, "Approve", () => tab.goto(site.url("/", "bank.test")))).replyText,
  ).toContain("INVALID_ORIGIN");
  await expect(tab.locator("#pw")).toHaveValue("");
  await tab.goto(own);
  await decide(owner, fill, "Approve");
  await expect(tab.locator("#pw")).toHaveValue(PASSWORD);
  await owner.change({ neverShare: ["bank.test"] });
  const { replyText } = await decide(owner, () => remote.raw("list_credentials"), "Approve");
  expect(JSON.parse(replyText).credentials.map(({ domain }) => domain)).toEqual(["id.test", "id.test"]);
});

test("a remote agent's fill of another site's frame needs an approval that names that site", async ({
  newRemoteAgent,
  agent,
  owner,
  site,
}) => {
  const { own } = await saveLogins(owner, agent, site);
  const { agent: remote } = await newRemoteAgent("Cloud");
  const url = site.page("/framing", `<iframe src=${own}></iframe>`, "other.test");
  await remote.call("open_tab", { url });
  const filling = remote.fail("fill_credential", { username: "ada" });
  for (const [named, answer] of [
    ["other.test", true],
    ["id.test", false],
  ]) {
    const questions = () => owner.service("approvals", "list");
    await expect.poll(async () => (await questions())[0]?.detail).toContain(named);
    await owner.service("approvals", "answer", (await questions())[0].id, answer);
  }
  expect(await filling).toContain("APPROVAL_DENIED");
  await expect(tabAt(owner, url).frameLocator("iframe").locator("#pw")).toHaveValue("");
});

test("a card is filled into a payment frame only once approved, and only where it was approved", async ({
  agent,
  owner,
  site,
}) => {
  await setUpVault(owner, CARD);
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
  expect(denied.question).toMatch(
    /Mastercard ending in 1115.*Merchant: shop\.test.*Payment frame: pay\.test/s,
  );
  expect(denied.replyText).toContain("APPROVAL_DENIED");
  expect(
    (await decide(owner, use, "Approve", () => tab.goto(site.url("/", "other.test")))).replyText,
  ).toContain("INVALID_ORIGIN");
  expect(await values()).toEqual(["", "", "", "1", "", ""]);
  await tab.goto(shop);
  const { replyText } = await decide(owner, use, "Approve");
  expect(JSON.parse(replyText)).toMatchObject({ totalFieldsDetected: 5 });
  expect(await values()).toEqual(["Ada King", "", "5555341244441115", "3", EXPIRY.slice(-2), "737"]);
  expect(replyText + (await agent.snapshot())).not.toMatch(/3412|\b737\b/);
});
