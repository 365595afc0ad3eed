// Which changes of tenant count as being removed by another browser.
import { expect, test } from "vitest";
import { Membership } from "../../extension/background/features/sync/membership";
import { stubChrome } from "./support/dispatch";

const SERVER = "http://fsb.test";

/** A browser that registered in the tenant "own", and then joined "shared". */
async function joined(): Promise<Membership> {
  stubChrome();
  const membership = await Membership.load();
  expect(await membership.observe(SERVER, "b", "own")).toBe(false);
  await membership.expectMove(SERVER);
  expect(await membership.observe(SERVER, "b", "shared")).toBe(false);
  return membership;
}

test("a new tenant is a removal, which is remembered until the browser joins again", async () => {
  expect(await (await joined()).observe(SERVER, "b", "new")).toBe(true);
  const restarted = await Membership.load();
  expect(await restarted.observe(SERVER, "b", "new")).toBe(false);
  expect(restarted.removedAt(SERVER)).toBe(Date.now());
  await restarted.expectMove(SERVER);
  await restarted.observe(SERVER, "b", "shared");
  expect(restarted.removedAt(SERVER)).toBeUndefined();
});

test.each([
  ["a restore from before the join", SERVER, "b", "own"],
  ["another key", SERVER, "other", "new"],
  ["another server", "http://other.test", "b", "new"],
])("%s is no removal", async (_, server, browser, tenant) => {
  expect(await (await joined()).observe(server, browser, tenant)).toBe(false);
});

test("a join that failed does not hide a later removal", async () => {
  const membership = await joined();
  await membership.expectMove(SERVER);
  await membership.observe(SERVER, "b", "shared");
  expect(await membership.observe(SERVER, "b", "new")).toBe(true);
});
