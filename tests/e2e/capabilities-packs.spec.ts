// Learning recipes from a tab's own requests, and sharing them as a signed pack.
import { readFileSync } from "node:fs";
import { test as base, expect } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { decide } from "./harness/capabilities";
import { BEARER, CSRF, caller, file, notesApp } from "./harness/notes-app";

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

/** Learns four recipes from what `tab` requests, and downloads them as a pack. */
async function learnPack(options, tab): Promise<string> {
  await options.getByLabel("Let FSB listen").check();
  await press(options, "Start learning");
  await expect(options.getByText("Listening to")).toBeVisible();
  await tab.evaluate(
    async ([csrf, bearer]) => {
      const headers = { "X-CSRF": csrf, "Content-Type": "application/json" };
      await (await fetch("/api/notes?q=rash")).json();
      await fetch("/api/notes", { method: "POST", headers, body: JSON.stringify({ title: "My diagnosis" }) });
      await fetch("/api/notes/groceries", { method: "DELETE", headers });
      await (await fetch("/api/me", { headers: { Authorization: `Bearer ${bearer}` } })).json();
      await (await fetch("/csrf")).json();
    },
    [CSRF, BEARER],
  );
  await options.getByRole("checkbox", { name: "GET /csrf" }).uncheck();
  await expect(options.getByRole("checkbox", { name: "DELETE /api/notes/{note_id}" })).toBeChecked();
  await expectAccessible(options);
  await press(options, "Keep 4 recipes");

  await press(options, "Share");
  const [download] = await Promise.all([options.waitForEvent("download"), press(options, "Download pack")]);
  return readFileSync(await download.path(), "utf8");
}

/** Installs a pack from its file. */
async function install(options, pack: string): Promise<void> {
  await options.locator("input[type=file]").setInputFiles(file("p.json", pack));
  await press(options, "Trust the key and install");
  await options.getByText("Installed").waitFor();
}

const test = base.extend({
  /** A pack that the owner has learned from the notes app. */
  learned: async ({ owner, site }, use) => {
    const [app, origin] = [notesApp(site), site.url("", "mail.test")];
    const tab = await owner.open(`${origin}/`);
    const options = await owner.options("capabilities");
    await use({ app, origin, options, pack: await learnPack(options, tab) });
  },
});

test("learning offers only loaded tabs, and needs consent on a sensitive site", async ({ owner, site }) => {
  notesApp(site);
  await owner.open(site.url("/", "mail.test"));
  const [blank, asked] = [await owner.open("about:blank"), site.hold("/slow")];
  const loading = blank.goto(site.url("/slow"));
  const response = await asked;
  const options = await owner.options("capabilities");
  await expect(options.getByRole("combobox", { name: "Tab" }).locator("option")).toHaveText([/^mail\.test/]);
  response.end("Loaded");
  await loading;
  await press(options, "Start learning");
  await expect(options.getByRole("alert")).toContainText("sensitive");
});

test("recipes are learned without the values that passed", ({ learned: { pack } }) => {
  expect(pack).not.toMatch(new RegExp(`rash|diagnosis|groceries|Milk|${CSRF}|${BEARER}`));
});

test("a published pack is found, trusted and used in another browser, until it is withdrawn @long", async ({
  learned,
  newOwner,
  newAgent,
}) => {
  const { app, origin, options, pack } = learned;
  await press(options, "Publish");
  await expect(options.getByRole("list", { name: "Published packs" })).toContainText("4 recipes");
  await expectAccessible(options);

  const friend = await newOwner();
  const theirs = await friend.options("capabilities");
  await theirs.getByLabel("Search the hub").fill("mail");
  await press(theirs, "Search");
  await press(theirs, "Review");
  await expect(theirs.getByText(JSON.parse(pack).publicKey)).toBeVisible();
  await expectAccessible(theirs);
  await press(theirs, "Trust the key and install");
  await expect(theirs.getByText("Installed")).toBeVisible();
  await friend.service("capabilities", "setConsent", origin, { mode: "auto", writes: "ask" });

  const theirAgent = await newAgent("Their agent", friend);
  const { call } = caller(theirAgent);
  await theirAgent.call("navigate", { url: `${origin}/` });
  expect((await call("mail-test.get-api-me")).data).toEqual({ name: "ada" });
  await Promise.all([
    call("mail-test.post-api-notes", { body: { title: "From a pack" } }),
    decide(friend, true),
  ]);
  expect(app.notes.at(-1).title).toBe("From a pack");

  await press(options, "Withdraw");
  await press(options, "Withdraw for good?");
  await expect(options.getByText("Published by you")).toBeHidden();
  expect((await friend.service("capabilities", "searchHub", "mail", 1)).packs).toEqual([]);
});

test("a pack runs only as its author signed it, and while that key is trusted", async ({
  learned,
  newOwner,
  newAgent,
}) => {
  const { origin, pack } = learned;
  const friend = await newOwner();
  const theirs = await friend.options("capabilities");
  await theirs.locator("input[type=file]").setInputFiles(file("p.json", pack.replace('"DELETE"', '"GET"')));
  await expect(theirs.getByRole("alert")).toContainText("changed after it was signed");
  await expect(friend.service("capabilities", "install", JSON.parse(pack))).rejects.toThrow("do not trust");
  await install(theirs, pack);
  await friend.service("capabilities", "setConsent", origin, { mode: "auto", writes: "ask" });
  const theirAgent = await newAgent("Their agent", friend);
  const { call, fail } = caller(theirAgent);
  await theirAgent.call("navigate", { url: `${origin}/` });

  // A recipe that changes on disk after it was installed.
  await theirs.evaluate(async () => {
    const done = (request) =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const name = "capability-services";
    const store = (await done(indexedDB.open(name))).transaction(name, "readwrite").objectStore(name);
    const service = await done(store.get("mail-test"));
    service.entries.find(({ recipe }) => recipe.id === "get-api-me").recipe.endpoint = "/echo";
    await done(store.put(service, "mail-test"));
  });
  await friend.evictWorker();
  await friend.wake();
  expect(await fail("mail-test.get-api-me")).toMatch(/RECIPE_SIGNATURE_INVALID.*not what its author signed/s);
  expect((await call("mail-test.get-api-notes")).status).toBe(200);
  const keys = theirs.getByRole("list", { name: "Trusted keys" });
  await press(keys, "Remove");
  await press(keys, "Remove for good?");
  await expect(keys.getByRole("listitem")).toHaveCount(0);
  expect(await fail("mail-test.get-api-notes")).toMatch(/RECIPE_SIGNATURE_INVALID.*not trusted/s);
});
