// Two browsers in one account.
import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, test } from "./harness";
import { expectAccessible } from "./harness/audit";

const go = (panel: Page, section: string) => panel.getByRole("link", { name: section, exact: true }).click();

test("two browsers sync, settle a conflict, part, and the account is exported and deleted", async ({
  owner,
  newOwner,
  newGate,
}) => {
  const gate = await newGate();
  const second = await newOwner({ serverUrl: gate.url });
  await owner.configure({ "Never share these sites": "bank.example" });
  await second.configure({
    "Never share these sites": "clinic.example",
    "Browser name": "<b>Second</b>",
    "Days to keep": " 7 ",
  });
  const [a, b] = [await owner.options("sync"), await second.options("sync")];
  await a.getByRole("checkbox", { name: /^Settings/ }).check();
  await a.getByRole("button", { name: "Add a browser" }).click();
  await b
    .getByLabel("Code from your other browser")
    .fill((await a.getByTestId("join-code").textContent()).toLowerCase());
  await b.keyboard.press("Enter");
  await expect(b.getByRole("list", { name: "Your browsers" }).getByRole("listitem")).toHaveCount(2);
  const settings = async (who) =>
    (await who.worker()).evaluate(async () => (await chrome.storage.local.get("settings")).settings);
  expect((await settings(second)).neverShare).toEqual(["clinic.example"]);

  const synced = (panel: Page, who) => async () => {
    await panel.getByRole("button", { name: "Sync now" }).click();
    return settings(who);
  };
  await b.getByRole("checkbox", { name: /^Settings/ }).check();
  await expect
    .poll(synced(a, owner))
    .toMatchObject({ neverShare: ["bank.example", "clinic.example"], recordingDays: 7, browserName: "" });

  gate.cut();
  await second.configure({ "Days to keep": "9" });
  await expect(b.getByRole("alert").first()).toContainText("Cannot reach");
  await owner.configure({ "Days to keep": "8", "Never share these sites": "bank.example" });
  await synced(a, owner)();
  await expect(a.getByRole("button", { name: "Sync now" })).toBeEnabled();
  gate.mend();
  await expect.poll(synced(b, second)).toMatchObject({ neverShare: ["bank.example"], recordingDays: 8 });
  await expect(b.getByRole("list", { name: "Conflicts" })).toContainText("yours: 9");
  await expectAccessible(b);
  await b.getByRole("button", { name: "Use mine" }).click();
  await expect.poll(synced(a, owner)).toMatchObject({ recordingDays: 9 });

  await a
    .getByRole("listitem")
    .filter({ hasText: "<b>Second</b>" })
    .getByRole("button", { name: "Remove" })
    .click();
  await expect(a.getByRole("list", { name: "Your browsers" }).getByRole("listitem")).toHaveCount(1);
  const download = a.waitForEvent("download");
  await a.getByRole("button", { name: "Export everything" }).click();
  expect(JSON.parse(readFileSync(await (await download).path(), "utf8")).items).toContainEqual(
    expect.objectContaining({ id: "recordingDays", body: 9 }),
  );
  await a.getByRole("button", { name: "Delete account" }).dblclick();
  await expect(a.getByRole("checkbox", { name: /^Settings/ })).not.toBeChecked();
  await expect(a.getByRole("heading", { name: "Your account" })).toBeHidden();
  await go(a, "Settings");
  await expect(a.getByLabel("Never share these sites")).toHaveValue("bank.example");
  await expectAccessible(a);
});
