// An agent in the cloud drives the browser through the relay, within what the owner allows.
import { writeFileSync } from "node:fs";
import { Kind } from "../../web/relay/protocol/frame";
import { expect } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { delegate } from "./harness/mcp-flow";
import { post } from "./harness/peer";
import { connectRemotely, test } from "./harness/remote-agent";

const FORM = `<title>Order</title><label>Name <input id=name></label><input id=file type=file>
  <button onclick="out.textContent = 'Thanks, ' + document.querySelector('#name').value">Send</button><p id=out></p>`;

test("a remote agent fills a form, and is seen at work", async ({ owner, site, newRemoteAgent }) => {
  const { agent, options } = await newRemoteAgent("Shopper");
  await agent.call("open_tab", { url: site.page("/", FORM) });
  await agent.call("type_text", { selector: await agent.ref('textbox "Name"'), text: "Zoë" });
  await agent.call("click", { selector: await agent.ref('button "Send"') });
  expect(JSON.stringify(await agent.call("read_page"))).toContain("Thanks, Zoë");
  const shot = await agent.raw("capture_screenshot");
  expect(JSON.parse(shot.content[0].text).file_path).toBeNull();
  expect(Buffer.from(shot.content[1].data, "base64").toString("latin1", 1, 4)).toBe("PNG");
  const { resources } = await agent.client.listResources();
  const tabs = await agent.client.readResource(resources.find(({ uri }) => uri.includes("tabs")));
  expect(tabs.contents[0].text).toContain("Order");

  expect(await owner.badge()).toBe("AI");
  await expect(options.getByRole("list", { name: "Agent access" })).toContainText(
    /Shopper.*Every site.*In use/,
  );
  const live = options.getByRole("list", { name: "Agents at work" });
  await expect(live).toContainText(/Shopper.*From the cloud · 1 tab.*Order/);
});

test("a remote agent's upload is asked about, and listed", async ({ owner, site, newRemoteAgent }, info) => {
  const { agent, options } = await newRemoteAgent("Shopper");
  await agent.call("open_tab", { url: site.page("/", FORM) });
  const file_path = info.outputPath("receipt.txt");
  writeFileSync(file_path, "Paid");
  const tab = owner.context.pages().find((page) => page.url() === site.url());
  // Nobody is asked about a call that cannot work.
  expect(await agent.fail("upload_file", { selector: "button", file_path })).toContain("NO_FILE_INPUT");
  expect(await agent.fail("fill_credential")).toContain("VAULT_NOT_SET_UP");
  expect(await agent.fail("list_payment_methods")).toContain("VAULT_NOT_SET_UP");
  for (const [choice, files] of [
    ["Deny", 0],
    ["Approve", 1],
  ]) {
    const opened = owner.context.waitForEvent("page");
    const upload = agent.raw("upload_file", { selector: "#file", file_path });
    const window = await opened;
    await expect(window.getByRole("form")).toContainText(/Shopper.*receipt\.txt/s);
    if (files) await expectAccessible(window);
    await Promise.all([
      window.waitForEvent("close"),
      window.getByRole("button", { name: choice }).dispatchEvent("click"),
    ]);
    expect((await upload).content[0].text).toContain(files ? '"success":true' : "APPROVAL_DENIED");
    expect(await tab.locator("#file").evaluate((input) => input.files.length)).toBe(files);
  }
  await expect(options.getByRole("list", { name: "Uploads" })).toContainText(new URL(site.url()).origin);
  await options.bringToFront();
  await expectAccessible(options);
});

test("reports hold to masking and to the agent's sites, and can be turned off", async ({
  owner,
  site,
  newRemoteAgent,
}) => {
  await owner.change({ maskSelectors: [".masked"], blockSelectors: [".blocked"] });
  const { agent } = await newRemoteAgent("Limited", "shop.test");
  const foreign = site.page(
    "/ad",
    "<p>Hush<script>onmessage = () => document.body.append('Hush')</script>",
    "ads.test",
  );
  const part = `<p>Plain<p class=masked>Hush <button aria-expanded=false>Hush</button><p class=blocked><a href=/>Hush</a></p>`;
  const url = site.page(
    "/",
    `<div id=first>${part}</div><div id=second hidden>${part.replace("Plain", "Second")}</div><iframe src="${foreign}"></iframe>
    <form><input class=masked type=email value=Hush><button id=swap
      onclick="first.remove(); second.hidden = false; frames[0].postMessage(1, '*')">Swap</button></form>`,
    "shop.test",
  );
  const replies = [await agent.call("open_tab", { url }), await agent.call("click", { selector: "#swap" })];
  expect(replies).toMatchObject([
    { change_report: { new_page: expect.stringContaining("Plain") } },
    { invalid_fields: [{}], change_report: { nodes_removed: [{ text: expect.stringContaining("Plain") }] } },
  ]);
  expect(JSON.stringify(replies[1])).toContain("Second");
  expect(JSON.stringify(replies)).not.toContain("Hush");

  await owner.change({ changeReports: false });
  expect(await agent.call("refresh")).not.toHaveProperty("change_report");
  const click = await agent.call("click", { selector: "#swap" });
  expect([click.hadEffect, click.invalid_fields.length, click.change_report]).toEqual([true, 1, undefined]);
});

test("a remote agent gives the autopilot a task", async ({ owner, site, newRemoteAgent }) => {
  const { agent } = await newRemoteAgent("Shopper");
  const { tabId } = await agent.call("open_tab", { url: "about:blank" });
  await delegate(agent, owner, site);
  await agent.call("close_tab", { tab_id: tabId, allow_active: true });
});

test("revoking an agent ends its waiting call and refuses later ones", async ({
  owner,
  site,
  newRemoteAgent,
}) => {
  const { agent, options } = await newRemoteAgent("Shopper");
  await agent.call("open_tab", { url: site.page("/", FORM) });
  await agent.call("type_text", { selector: await agent.ref('textbox "Name"'), text: "Zoë" });
  const tab = owner.context.pages().find((page) => page.url() === site.url());
  const live = options.getByRole("list", { name: "Agents at work" });
  await options.bringToFront();
  await expect(live).toBeVisible();
  await options.getByRole("button", { name: "Pause agents" }).click();
  await options.getByText("You paused agents.").waitFor();
  const waiting = agent.fail("type_text", { selector: "#name", text: "Never" });
  await agent.call("read_page");
  await options.getByRole("button", { name: "Revoke Shopper" }).click();
  expect(await waiting).toContain("ACCESS_REVOKED");
  await expect(agent.call("list_tabs")).rejects.toThrow(/revoked/);
  await expect(live).toBeHidden();
  await options.getByRole("button", { name: "Resume agents" }).click();
  await expect(tab.locator("#name")).toHaveValue("Zoë");
});

test("access holds to its sites and to Stop sharing, and no other credential runs tools", async ({
  owner,
  site,
  server,
  newRemoteAgent,
  newPeer,
}) => {
  const mistaken = await owner.options("agents");
  await mistaken.getByLabel("Only these sites").fill("shop.test\nnot a site");
  await mistaken.getByRole("button", { name: "Create access" }).click();
  await expect(mistaken.getByRole("alert")).toContainText("Line 2: “not a site” is not one site");

  const { agent, options } = await newRemoteAgent("Limited", " HTTPS://Shop.test/cart \r\n");
  await expect(options.getByText("Only shop.test")).toBeVisible();
  const elsewhere = site.page("/mail", "<title>Inbox</title>", "mail.test");
  await owner.open(elsewhere);
  await agent.call("open_tab", { url: site.page("/", `<a href="${elsewhere}">Leave</a>`, "www.shop.test") });
  expect(await agent.fail("navigate", { url: elsewhere })).toContain("SITE_NOT_ALLOWED");
  expect(JSON.stringify(await agent.call("list_tabs"))).not.toMatch(/Inbox|mail\.test/);

  await options.getByRole("button", { name: "Release Limited" }).click();
  await expect(options.getByText("No agent is using this browser.")).toBeVisible();

  const { sessionToken } = await post(server, "/api/pair/exchange", { token: await owner.pair() });
  const controller = await newPeer("role=viewer", sessionToken);
  const replies = [];
  controller.socket.on("message", (data) => replies.push(String(data)));
  controller.publish(Kind.Control, { type: "mcp:call", payload: { tool: "list_tabs", args: {} } });
  await expect.poll(() => replies.join()).toContain('{"type":"refused","reason":"invalid"}');

  // Whoever has copied the device key can make a grant, but the extension has no terms for it.
  const key = await options.evaluate(
    (server) =>
      new Promise((resolve) => {
        indexedDB.open("keyval-store").onsuccess = ({ target }) => {
          const read = target.result.transaction("keyval").objectStore("keyval").get(server);
          read.onsuccess = () => resolve(read.result.key);
        };
      }),
    server.url,
  );
  const { url, token } = await post(server, "/api/grants", { scope: "agent", ttlSeconds: 60 }, key);
  const stranger = await connectRemotely({ url, headers: { Authorization: `Bearer ${token}` } });
  expect(await stranger.fail("list_tabs")).toContain("ACCESS_UNKNOWN");
  await stranger.close();

  const popup = await owner.popup();
  await popup.getByRole("button", { name: "Stop sharing" }).click();
  await popup.getByText("Sharing is stopped").waitFor();
  expect(await agent.fail("list_tabs")).toContain("SHARING_STOPPED");
});

test("the Agents section shows the local bridge, switches it off, and checks its limits", async ({
  owner,
  agent,
}) => {
  await agent.call("list_tabs");
  const options = await owner.options("agents");
  await expect(options.getByText("Connected", { exact: true })).toBeVisible();
  await expect(options.getByRole("list", { name: "Agents at work" })).toContainText("On this computer");
  await options.getByLabel("Agents at once").fill("0");
  await options.getByRole("button", { name: "Save" }).click();
  await expect(options.getByRole("alert")).toHaveText("Give a whole number from 1 to 64.");
  await options.getByLabel("Agents at once").fill(" 3 ");
  await options.getByRole("button", { name: "Save" }).click();
  await options.getByText("Saved").waitFor();
  await options.getByLabel("Let MCP clients on this computer").uncheck();
  await expect(options.getByText("Off", { exact: true })).toBeVisible();
  await options.reload();
  await expect(options.getByLabel("Agents at once")).toHaveValue("3");
  await expectAccessible(options);
});
