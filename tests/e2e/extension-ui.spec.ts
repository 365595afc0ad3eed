// The popup and the options page.
import { enterCode, expect, expectState, mirror, test } from "./harness";
import { confirm } from "./harness/confirm";
import { call, done, scriptModel } from "./harness/model";

test("the popup offers a code, then lists the device that used it", async ({ owner, server, site, page }) => {
  await owner.configure({ "Browser name": " Front desk " });
  await owner.open(site.page("/", "<title>&lt;b&gt;Orders</title>"));
  const popup = await owner.popup();
  await expect(popup.getByRole("heading", { name: "<b>Orders" })).toBeVisible();
  await expect(popup.getByRole("radio", { name: "Watch and control" })).toBeChecked();
  await popup.getByRole("radio", { name: "Watch only" }).check();
  await popup.getByRole("button", { name: "Pair a dashboard" }).press("Enter");
  await expect(popup.getByTestId("pairing-code")).toBeFocused();
  await expect(popup.getByRole("img", { name: "QR code" })).toBeVisible();
  await expect(popup.getByRole("timer")).toHaveText(/^[45]:\d\d$/);
  await expect(popup.getByText("Only this computer can open this address")).toBeVisible();

  const code = await popup.getByTestId("pairing-code").innerText();
  await popup.reload();
  await expect(popup.getByTestId("pairing-code")).toHaveText(code);

  await enterCode(page, server, code);
  await expect(page.getByText("Front desk").first()).toBeAttached();
  await expect(popup.getByRole("status")).toHaveText("1 watching");
  await expect(popup.getByTestId("pairing-code")).toBeHidden();
  await expect(popup.getByRole("listitem")).toContainText(/Watch only · Ends in 30 days\s*Watching now/);
  await page.close();
  await expect(popup.getByRole("listitem")).toContainText("Last seen just now");
  await expect(popup.getByText("newer extension")).toBeHidden();
});

test("a view-only link works inside another site, until all access is revoked", async ({
  owner,
  site,
  page,
}) => {
  await owner.open(site.page("/", "<h1>Scores</h1>"));
  await owner.makeLink();
  const popup = await owner.popup();
  await popup.getByText("Share a view-only link").click();
  await popup.getByLabel("Link lifetime").selectOption("For 15 minutes");
  await popup.getByRole("button", { name: "Make link" }).click();
  await expect(popup.getByText("Watch only · Ends in 15 minutes")).toBeVisible();

  await page.goto(site.page("/blog", await popup.getByLabel("Embed code").inputValue(), "localhost"));
  const embed = page.frameLocator("iframe").getByTestId("mirror");
  await expect(embed.frameLocator("iframe").locator("h1")).toHaveText("Scores");

  const options = await owner.options();
  const unused = options.getByRole("listitem").filter({ hasText: "Not used yet" });
  await unused.getByRole("button", { name: /^Revoke ./ }).dblclick();
  await expect(unused.getByRole("button", { name: "Really revoke?" })).toBeVisible();
  await confirm(options.getByRole("button", { name: "Revoke all" }));
  await expect(embed).toHaveAttribute("data-state", "revoked");
  await expect(options.getByText("No device has access")).toBeVisible();
  await expect(popup.getByRole("status")).toHaveText("Not shared");
});

test("a server that is down or is something else is named, and pairing then works", async ({
  owner,
  server,
  site,
  page,
}) => {
  await owner.open(site.page("/", "<h1>Work</h1>"));
  const popup = await owner.popup();
  const pair = popup.getByRole("button", { name: "Pair a dashboard" });
  await server.stop();
  await pair.click();
  await expect(popup.getByRole("alert")).toContainText(`Cannot reach ${server.url}`);

  site.page("*", "<h1>A blog</h1>");
  await owner.configure({ "Server URL": site.url() });
  await pair.click();
  await expect(popup.getByRole("alert")).toContainText("did not answer like an FSB server");

  await server.start();
  await owner.configure({ "Server URL": `${server.url.replace("http://", " ")}/dashboard` });
  await enterCode(page, server, await owner.pair());
  await expectState(page, "live");
  await expect(mirror(page).locator("h1")).toHaveText("Work");
});

test("bad settings are named by line, and nothing typed is lost", async ({ owner, server }) => {
  const options = await owner.options();
  const [url, sites] = [options.getByLabel("Server URL"), options.getByLabel("Never share these sites")];
  const [mask, block] = [options.getByLabel("Mask text in"), options.getByLabel("Block elements")];
  await expect(url).toHaveValue(server.url);
  await url.fill("ftp://files");
  await sites.fill("Bank.example/login\n\nmy bank");
  await mask.fill(".sum\n[data-id");
  await block.fill("p {} q");
  await options.getByRole("button", { name: "Save" }).click();
  await expect(options.getByRole("alert")).toHaveText([
    "“ftp://files” is not a server address such as https://fsb.example.com.",
    "Line 3: “my bank” is not one site, such as bank.example.",
    "Line 2: “[data-id” is not a CSS selector.",
    "Line 1: “p {} q” is not a CSS selector.",
  ]);
  await expect(url).toBeFocused();
  await expect(mask).toHaveValue(".sum\n[data-id");

  await sites.fill("Bank.example/login\n\n*.Bücher.example\n");
  await mask.fill(' .sum, [title="{x}"] ');
  await block.fill("");
  await url.fill(server.url);
  await url.press("Enter");
  await expect(options.getByRole("status")).toHaveText("Saved");
  await options.reload();
  await expect(sites).toHaveValue("bank.example\nxn--bcher-kva.example");
  await expect(mask).toHaveValue('.sum, [title="{x}"]');
});

test("unsaved settings survive a change of section, until they are saved or discarded", async ({ owner }) => {
  const options = await owner.options();
  const go = (name: string) => options.getByRole("link", { name, exact: true }).click();
  const field = (label: string) => options.getByLabel(label, { exact: true });
  const typed = { Turns: "12", Model: "small", "Webhook address": "https://hooks.test/a" };
  for (const [label, text] of Object.entries(typed)) await field(label).fill(text);
  await go("Agents");
  await expect(options.getByRole("button", { name: "Save" })).toBeVisible();
  await expect(options.getByRole("button", { name: "Discard" })).toBeHidden();
  await field("Only these sites").fill("shop.example");
  await owner.change({ maxIterations: 50 });
  await go("Settings");
  for (const [label, text] of Object.entries(typed)) await expect(field(label)).toHaveValue(text);
  await expect(options.getByText("changed elsewhere to “50”")).toBeVisible();
  await options.getByRole("button", { name: "Discard" }).click();
  await expect(field("Turns")).toHaveValue("50");
  await expect(field("Model")).toHaveValue("");

  const asked = options.waitForEvent("dialog");
  await options.close({ runBeforeUnload: true });
  await (await asked).dismiss();
  await go("Agents");
  await expect(field("Only these sites")).toHaveValue("shop.example");
  await options.getByRole("button", { name: "Create access" }).click();
  const token = await field("Authorization header").inputValue();
  await go("Settings");
  await expect(field("Turns")).toBeVisible();
  await go("Agents");
  await expect(field("Authorization header")).toHaveValue(token);
  const access = options.getByRole("list", { name: "Agent access" });
  await confirm(access.getByRole("button", { name: /revoke/i }));
  await expect(access.getByRole("listitem")).toHaveCount(0);
});

test("the provider form tests a tool call, and keeps a price and a key to their own", async ({
  owner,
  site,
}) => {
  const model = await scriptModel(owner, site, [call("read_page"), done("maple")], { price: [2, 10] });
  const options = await owner.options();
  const field = (label: string) => options.getByLabel(label, { exact: true });
  const runTest = () => options.getByRole("button", { name: "Test", exact: true }).click();
  await runTest();
  await expect(options.getByText("The test cost $0.0050.")).toBeVisible();
  expect(model.requests.map(({ headers }) => headers.authorization)).toEqual(
    Array(2).fill("Bearer sk-scripted"),
  );

  await options.getByText("Prices", { exact: true }).click();
  await field("Price of input").fill("3");
  await field("Model").fill("other");
  await expect(field("Price of input")).toHaveValue("");
  await expect(options.getByText("This model's price is unknown")).toBeVisible();
  await expect(options.getByText("Answered in")).toBeHidden();
  await field("Model").fill("scripted");
  await expect(field("Price of input")).toHaveValue("3");

  const keys = [];
  site.route("/v1/models", ({ headers }, response) => {
    if (headers.host.startsWith("localhost")) keys.push(headers.authorization);
    response.writeHead(401).end();
  });
  model.play([{ status: 401 }]);
  await field("Endpoint URL").fill(model.endpoint.replace("127.0.0.1", "localhost"));
  await field("Endpoint URL").press("Tab");
  await expect.poll(() => keys).toEqual([undefined]);
  await expect(options.getByText("is not sent to this endpoint")).toBeVisible();
  await runTest();
  await expect(options.getByText("The stored API key is for another endpoint")).toBeVisible();
  expect(model.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test("a content script can neither command the worker nor read its storage", async ({ owner, site }) => {
  const url = site.page("/", "<h1>Page</h1>");
  await owner.open(url);
  const options = await owner.options();
  const outcome = await options.evaluate(async (url) => {
    const [tab] = await chrome.tabs.query({ url });
    const [injection] = await chrome.scripting.executeScript({
      target: { tabId: tab?.id as number },
      func: async () => ({
        reply: await chrome.runtime
          .sendMessage({ service: "account", method: "createLink", args: [900] })
          .catch(() => undefined),
        storage: await Promise.try(() => chrome.storage.local.get()).catch(() => "refused"),
      }),
    });
    return injection?.result;
  }, url);
  expect(outcome).toEqual({ storage: "refused" });
  await expect(options.getByText("No device has access")).toBeVisible();
});
