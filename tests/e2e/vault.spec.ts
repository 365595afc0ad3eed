// The vault's screen: setting it up, its entries, its lock and its passphrase.
import { expect, test } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { confirm } from "./harness/confirm";
import { CARD, EXPIRY, LEAK, loginAt, PASSPHRASE, PASSWORD, setUpVault, storedBy } from "./harness/vault";

async function openVault(owner) {
  const panel = await owner.options("vault");
  const press = (name) => panel.getByRole("button", { name, exact: true }).first().click();
  const submit = async (fields) => {
    for (const [label, value] of Object.entries(fields))
      await panel.getByLabel(label, { exact: true }).fill(value);
    await panel.keyboard.press("Enter");
  };
  return { panel, press, submit };
}

test("the vault is set up and filled in its screen, and stores nothing readable", async ({
  agent,
  owner,
}) => {
  expect(await agent.fail("list_credentials")).toContain("VAULT_NOT_SET_UP");
  const { panel, press, submit } = await openVault(owner);
  await submit({ "New passphrase": "short", "Repeat it": "short" });
  await expect(panel.getByRole("alert")).toContainText("at least 10 characters");
  await expectAccessible(panel);
  await submit({ "New passphrase": PASSPHRASE, "Repeat it": PASSPHRASE });
  await press("Add a login");
  await submit({ Site: " Shop.Example/login ", "User name": "kim", Password: "first" });
  await press("Edit");
  // Another tab changes the user name while the form is open.
  await expect(panel.getByLabel("User name")).toHaveValue("kim");
  const [{ id }] = (await owner.service("vault", "state")).entries;
  await owner.service(
    "vault",
    "save",
    { ...(await owner.service("vault", "reveal", id)), username: "ada" },
    id,
  );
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
});

test("after a change of passphrase, only the new one unlocks the vault", async ({ agent, owner }) => {
  await setUpVault(owner, loginAt("shop.example"));
  const { panel, press, submit } = await openVault(owner);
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
});

test("an unused vault locks itself, and can be erased while locked", async ({ agent, owner }) => {
  await setUpVault(owner, CARD);
  const { panel } = await openVault(owner);
  await agent.call("list_credentials");
  // The worker that starts next finds that the last use was long ago.
  await panel.evaluate(async () => {
    const { "vault-unlocked": held } = await chrome.storage.session.get("vault-unlocked");
    await chrome.storage.session.set({ "vault-unlocked": { ...held, usedAt: held.usedAt - 15 * 60_000 } });
  });
  await owner.evictWorker();
  await owner.wake();
  expect(await agent.fail("list_credentials")).toContain("VAULT_LOCKED");

  // The unlocked screen has the same button, and stays until the page has reached the new worker.
  await expect(panel.getByRole("heading", { name: "Forgot the passphrase?" })).toBeVisible();
  const erase = panel.getByRole("button", { name: "Erase the vault" });
  const cancel = async () => {
    await expect(erase).toHaveText("Erase the vault for good?");
    await panel.keyboard.press("Escape");
    await expect(erase).toHaveText("Erase the vault");
  };
  // Neither a held Enter nor a slow double click confirms, even once the button would take a press.
  await erase.focus();
  await panel.keyboard.down("Enter");
  await expect(erase).toBeEnabled();
  await panel.keyboard.down("Enter");
  await panel.keyboard.up("Enter");
  await cancel();
  await erase.click();
  await expect(erase).toBeEnabled();
  await panel.mouse.down({ clickCount: 2 });
  await panel.mouse.up({ clickCount: 2 });
  await cancel();
  // A double tap can come as two single clicks.
  await erase.evaluate(async (button: HTMLElement) => {
    button.click();
    await new Promise((rendered) => setTimeout(rendered));
    button.click();
  });
  await cancel();
  await erase.click();
  await panel.getByLabel("Passphrase", { exact: true }).click();
  await expect(erase).toHaveText("Erase the vault");
  await erase.click();
  await panel.keyboard.press("Shift+Tab");
  await expect(erase).toHaveText("Erase the vault");
  expect(await agent.fail("list_credentials")).toContain("VAULT_LOCKED");
  await confirm(erase);
  await expect(panel.getByRole("heading", { name: "Set up your vault" })).toBeVisible();
});
