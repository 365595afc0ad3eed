// What the released extension stored and saved opens whole. tests/fixtures/released/README.md describes it.
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { restoreStorage } from "../fixtures/released/storage";
import {
  download,
  NOTES,
  PASSPHRASE,
  press,
  rows,
  SHOP,
  serveSites,
  startOwner,
} from "../fixtures/released/world";
import { test as base, expect, expectState, mirror, Server, Site } from "./harness";
import { done, Model } from "./harness/model";
import { post } from "./harness/peer";
import { connectRemotely } from "./harness/remote-agent";
import { freePort } from "./harness/server";

const fixture = (name: string) => `tests/fixtures/released/v1/${name}`;
const json = (name: string) => JSON.parse(readFileSync(fixture(name), "utf8"));
const downloadJson = async (...args) => JSON.parse(String(await download(...args)));
const tabAt = (owner, url: string) => owner.context.pages().find((page) => page.url() === url);
const checkbox = (page, name: string | RegExp) => page.getByRole("checkbox", { name });

async function expectFields(page, fields: Record<string, string>): Promise<void> {
  for (const [label, value] of Object.entries(fields))
    await expect(page.getByLabel(label, { exact: true }), label).toHaveValue(value);
}

/** Expects the shop to be playing, and skips to its end. */
async function expectRecording(page, basket: string): Promise<void> {
  const replay = page.getByTestId("replay").frameLocator("iframe");
  await page.getByLabel("Position").press("End");
  await expect(replay.locator("h1")).toHaveText("Fruit shop");
  await expect(replay.locator("img")).toHaveJSProperty("naturalWidth", 48);
  await expect(replay.locator("p")).toHaveText(basket);
}

const test = base.extend({
  dataFolder: [
    async ({ browserName: _ }, use) => {
      const folder = mkdtempSync(join(tmpdir(), "fsb-released-"));
      await use(folder);
      rmSync(folder, { recursive: true });
    },
    { scope: "worker" },
  ],
  server: [
    async ({ dataFolder }, use) => {
      const server = await new Server({ FSB_DATA_DIR: dataFolder }).start();
      await use(server);
      await server.close();
    },
    { scope: "worker" },
  ],
  sites: [
    async ({ browserName: _ }, use) => {
      const site = await new Site().start();
      serveSites(site);
      await use(site);
      await site.close();
    },
    { scope: "worker" },
  ],
  sharedOwner: [
    async ({ server, sites }, use) => {
      const owner = await startOwner(server, sites);
      await use(owner);
      await owner.close();
    },
    { scope: "worker" },
  ],
  /** Gives the browser a released storage. Only the bridge's port is replaced, by one that is free. */
  restore: ({ owner }, use) =>
    use(async (browser: "laptop" | "desktop") => {
      const storage = json(`${browser}-storage.json`);
      owner.bridgePort = await freePort();
      storage.local.settings.bridgePort = owner.bridgePort;
      await restoreStorage(owner, storage);
    }),
});

test.beforeEach(async ({ server, dataFolder }) => {
  await server.stop();
  rmSync(dataFolder, { recursive: true });
  mkdirSync(dataFolder);
  copyFileSync(fixture("fsb.db"), join(dataFolder, "fsb.db"));
  await server.start();
});

test("the settings are as they were saved", async ({ owner, restore }) => {
  await restore("laptop");
  const page = await owner.options();
  await expectFields(page, {
    "Server URL": "http://fsb.test",
    "Browser name": "Laptop",
    "Invite code": "orchard-gate",
    Provider: "custom",
    "Endpoint URL": "http://model.test/v1",
    Model: "scripted",
    "Price of input": "20",
    "Price of output": "100",
    Turns: "42",
    Minutes: "7",
    "Cost in US dollars": "1.5",
    "Never share these sites": "bank.test",
    "Mask text in": ".balance",
    "Block elements": "#chat",
    "Days to keep recordings": "3650",
  });
  await expect(page.getByLabel("API key")).toHaveAttribute("placeholder", /A key is stored/);
  await expect(checkbox(page, "Ask before risky steps")).not.toBeChecked();
  await expect(checkbox(page, "Offer fewer tools")).toBeChecked();
  await page.getByRole("link", { name: "Agents", exact: true }).click();
  await expectFields(page, {
    "Bridge port": String(owner.bridgePort),
    "Agents at once": "5",
    "Triggers at once": "3",
  });
  await expect(checkbox(page, "Tell agents what each action changed")).not.toBeChecked();
  await expect(rows(page, "Uploads")).toHaveText([/shop\.test.*2090.*sensitive-filename.*Blocked/]);
});

test("the provider's key is sent, and usage and telemetry count on", async ({
  owner,
  restore,
  newAgent,
  sites,
}) => {
  await restore("laptop");
  const model = new Model(sites).play([done("Nothing to do.")]);
  const agent = await newAgent();
  await agent.call("navigate", { url: SHOP });
  await agent.call("run_task", { task: "Look around" });
  expect(model.requests[0].headers.authorization).toBe("Bearer sk-made-up");

  const page = await owner.options("sync");
  await expect(checkbox(page, "Count this install")).toBeChecked();
  const { id } = json("laptop-storage.json").local.telemetry["http://fsb.test"];
  await expect(page.locator("pre")).toContainText(new RegExp(`${id}.*"tokens_in": 1000,`, "s"));
  // The page shows the days before its own date.
  await page.evaluate(() => {
    globalThis.Date = new Proxy(Date, { construct: (Real, args) => new Real(args[0] ?? "2090-06-02") });
  });
  await page.getByRole("link", { name: "Overview" }).click();
  await expect(page.getByRole("definition")).toHaveText(["4,200", "$0.10", "4"]);
});

test("a paired dashboard and a remote agent get in as before", async ({ owner, restore, page, server }) => {
  await restore("laptop");
  await owner.open(SHOP);
  await page.addInitScript((saved) => Object.assign(localStorage, saved), json("dashboard-storage.json"));
  await page.goto(`${server.url}/dashboard`);
  await expectState(page, "live");
  await expect(mirror(page).locator("h1")).toHaveText("Fruit shop");
  await expect(page.getByTestId("mirror")).toHaveAttribute("data-encrypted", "false");
  // Sharing was stopped and resumed between the two tasks.
  await expect(page.getByRole("article", { name: "Latest task" })).toContainText("Buy apples, not pears");
  await expect(page.getByRole("region", { name: "Earlier tasks" })).toContainText("the owner does not share");

  const headers = { Authorization: `Bearer ${json("credentials.json").agentGrant}` };
  const agent = await connectRemotely({ url: `${server.url}/mcp`, headers });
  expect(await agent.call("open_tab", { url: `${SHOP}/login` })).toMatchObject({ title: "Log in" });
  expect(await agent.fail("navigate", { url: NOTES })).toContain("SITE_NOT_ALLOWED");
  await agent.close();
});

test("earlier grants are adopted once, and one that this browser did not issue gets nothing", async ({
  owner,
  restore,
  page,
  newViewer,
  server,
}) => {
  const { viewGrant, laptopKey } = json("credentials.json");
  await restore("laptop");
  await owner.open(SHOP);
  await page.goto(`${server.url}/embed#grant=${viewGrant}`);
  await expectState(page, "live");
  await expect(mirror(page).locator("h1")).toHaveText("Fruit shop");
  await expect(page.getByTestId("mirror")).toHaveAttribute("data-encrypted", "false");

  const { token } = await post(server, "/api/grants", { ttlSeconds: 600 }, laptopKey);
  const stranger = await newViewer();
  await stranger.goto(`${server.url}/embed#grant=${token}`);
  await expect(stranger.getByText("The browser has no record of this device")).toBeVisible();

  // The list that a restarted worker finds has the new grant too.
  await owner.evictWorker();
  await owner.wake();
  await owner.open(`${SHOP}/login`);
  await expect(mirror(page).locator("#password")).toBeVisible();
  await expectState(page, "live");
  await stranger.reload();
  await expect(stranger.getByText("The browser has no record of this device")).toBeVisible();
});

test("sessions are whole and signed, and one replays", async ({ owner, restore, newAgent }) => {
  await restore("laptop");
  const page = await owner.options("history");
  const { sessions } = json("history.json");
  expect(sessions).toHaveLength(5);
  expect(await downloadJson(page, "Export all")).toMatchObject({ kind: "fsb-history", sessions });
  const agent = await newAgent();
  for (const { id } of sessions)
    expect((await agent.call("get_session_replay", { sessionId: id })).replay.verified, id).toBe(true);
  for (const name of ["Buy pears", "Replay…", "Approve and replay"]) await press(page, name);
  await expect(page.getByRole("main").getByRole("status")).toHaveText("Completed");
  const tab = tabAt(owner, `${SHOP}/`);
  await expect(tab.locator("#basket")).toHaveText("Pears");
  await expect(tab.getByLabel("Note")).toHaveValue("ripe ones");
});

test("memories, site maps and the recording are whole", async ({ owner, restore }) => {
  await restore("laptop");
  const page = await owner.options("memory");
  await expect(checkbox(page, "Learn from runs")).not.toBeChecked();
  await expect(rows(page, "Memories").filter({ hasText: "Pears are cheap" })).toHaveText(
    /Yours.*Used \d time/,
  );
  expect((await downloadJson(page, "Export")).memories).toMatchObject(json("memory.json").memories);

  await page.getByRole("link", { name: "Site maps" }).click();
  const maps = rows(page, "Maps in this browser");
  await expect(maps).toHaveText([
    /notes\.test.*From the hub, revision 1.*1 of 2 selectors/,
    /shop\.test.*Yours.*2 pages/,
  ]);
  expect(await downloadJson(page, "Download", maps.last())).toMatchObject(json("site-map.json"));
  await expect(rows(page, "Published maps")).toHaveText([/shop\.test.*@grocer.*75% of selectors match/]);

  await page.getByRole("link", { name: "Recordings" }).click();
  await expect(rows(page, "Recordings")).toHaveText([/Fruit shop.*2090/]);
  await press(page, "Play");
  await expectRecording(page, "Pears");
});

test("recipes run, with their consent, trust, signing key and audit log", async ({
  owner,
  restore,
  newAgent,
}) => {
  await restore("laptop");
  const page = await owner.options("capabilities");
  await expect(rows(page, "Recipes")).toHaveCount(4);
  await expect(rows(page, "Recipes").filter({ hasText: "Ready" })).toHaveText([/shop\.list-items/]);
  await expect(rows(page, "Audit log")).toHaveText([
    /shop\.list-items.*2090.*GET on http:\/\/shop\.test.*Worked/,
  ]);
  await expect(rows(page, "Published packs")).toHaveText([/Shop.*2 recipes.*Revision 1.*@grocer/]);
  await expect(rows(page, "Trusted keys")).toContainText([
    `The author of Notes${json("pack.json").publicKey}`,
  ]);
  await expectFields(page, { "This browser’s key": json("tenant-export.json").packs[0].body.publicKey });

  const agent = await newAgent();
  // The write would wait for approval without the stored consent.
  for (const [url, slug] of [
    [SHOP, "shop.add-item"],
    [NOTES, "notes.list-items"],
  ]) {
    await agent.call("navigate", { url });
    expect(await agent.call("invoke_capability", { slug })).toMatchObject({ data: [new URL(url).host] });
  }
});

test("the vault unlocks with its passphrase, and fills a login", async ({ owner, restore, newAgent }) => {
  await restore("laptop");
  const page = await owner.options("vault");
  await page.getByLabel("Passphrase", { exact: true }).fill(PASSPHRASE);
  await press(page, "Unlock");
  await expect(page.getByLabel("Lock when unused for")).toHaveValue("60");
  await expect(rows(page, "Cards")).toHaveText([/Mastercard ending in 4444.*Test Holder.*12\/2099/]);
  await press(rows(page, "Cards"), "Reveal");
  await expectFields(page, { "Saved number": "5555 5555 5555 4444", "Saved security code": "737" });

  const [agent, url] = [await newAgent(), "http://www.shop.test/login"];
  await agent.call("navigate", { url });
  await agent.call("fill_credential");
  await expectFields(tabAt(owner, url), { User: "ada", Password: "Kq7 zéphyr & walnut" });
});

test("sync goes on from where it was", async ({ owner, restore, server }) => {
  // A browser that had lost its record of what was synced would take this change for a conflict.
  const { version } = json("tenant-export.json").items.find(({ id }) => id === "recordingDays");
  await fetch(`${server.url}/api/sync`, {
    method: "POST",
    headers: { "X-FSB-Hash-Key": json("credentials.json").desktopKey },
    body: JSON.stringify({ changes: [{ kind: "settings", id: "recordingDays", base: version, value: 60 }] }),
  });
  await restore("laptop");
  const page = await owner.options("sync");
  for (const name of [/^Settings/, /^Site maps/, /^Recordings/, /^Task history/, /^Memory/, /^Chrome on/])
    await expect(checkbox(page, name)).toBeChecked();
  await expect(rows(page, "Your browsers")).toHaveText([/Laptop.*This browser/, /Desktop/]);
  await expect(page.getByText("Synced just now")).toBeVisible();
  await expect(rows(page, "Conflicts")).toHaveCount(0);
  await page.getByRole("link", { name: "Settings", exact: true }).click();
  await expectFields(page, { "Days to keep recordings": "60" });
});

test("what was stopped stays stopped, and what was under way is kept", async ({ owner, restore }) => {
  await restore("desktop");
  const popup = await owner.popup();
  for (const text of ["Sharing is stopped", "You ended remote control", "You paused agents"])
    await expect(popup.getByText(text)).toBeVisible();
  await press(popup, "Resume sharing");
  await expect(popup.getByText("The locked tab is gone")).toBeVisible();

  const page = await owner.options("agents");
  await expect(checkbox(page, "Let MCP clients on this computer")).not.toBeChecked();
  await page.getByRole("link", { name: "Sync" }).click();
  await expect(rows(page, "Conflicts")).toHaveText([/Days to keep recordings.*Value\d+9$/]);
  await page.getByRole("link", { name: "History" }).click();
  await expect(rows(page, "Sessions").first()).toHaveText(/Tidy the notes.*1 step.*Interrupted/);
  await expect(rows(page, "Sessions").filter({ hasText: "from another browser" })).toHaveCount(5);
  await page.getByRole("link", { name: "Recordings" }).click();
  await expect(rows(page, "Recordings")).toHaveText([/Fruit shop.*2090/]);
});

test("saved files open in a new install", async ({ owner }) => {
  const page = await owner.options("memory");
  const open = (name: string) => page.locator("[type=file]").setInputFiles(fixture(name));
  await open("memory.json");
  await expect(page.getByText("Imported 14 of 14.")).toBeVisible();
  const byId = ({ memories }) => Object.fromEntries(memories.map((memory) => [memory.id, memory]));
  expect(byId(await downloadJson(page, "Export"))).toMatchObject(byId(json("memory.json")));

  await page.getByRole("link", { name: "Site maps" }).click();
  await page.getByText("No maps yet").waitFor();
  await open("site-map.json");
  await press(page, "Keep without publishing");
  expect(await downloadJson(page, "Download")).toMatchObject(json("site-map.json"));

  await page.getByRole("link", { name: "Capabilities" }).click();
  await page.getByText("There are none yet").waitFor();
  await open("pack.json");
  await expect(page.getByText("Its signatures hold")).toContainText(json("pack.json").publicKey);
  await press(page, "Trust the key and install");
  await press(page, "Share");
  expect(await downloadJson(page, "Download pack")).toMatchObject(json("pack.json"));

  await page.getByRole("link", { name: "Recordings" }).click();
  await page.getByText("No recordings yet").waitFor();
  await open("recording.fsbrec");
  await expectRecording(page, "Pears");
});
