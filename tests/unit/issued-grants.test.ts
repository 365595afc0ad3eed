// The extension believes its own record of its grants, whatever the server lists.
import "fake-indexeddb/auto";
import { signal } from "@preact/signals-core";
import { clear, get, set } from "idb-keyval";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { Account } from "../../extension/background/sharing/account";
import { IssuedGrants, termsOf } from "../../extension/background/sharing/issued-grants";
import { defaultSettings } from "../../extension/shared/settings";
import { newLink } from "../../web/relay/encryption/keys";
import { stubLocks } from "./support/locks";

const SERVER = "https://relay.invalid";
const DAY_MS = 86_400_000;
const inDays = (days: number) => new Date(Date.now() + days * DAY_MS).toISOString();
const grant = (id: string, scope = "view", days = 7) => ({
  id,
  name: id,
  scope,
  createdAt: inDays(0),
  expiresAt: inDays(days),
  lastSeenAt: null,
  readsData: false,
});
const listing = (grants, more = {}) => ({
  server: SERVER,
  key: "key",
  refused: false,
  pairing: null,
  grants,
  ...more,
});
const pairing = { scope: "view", url: `${SERVER}/pair#token=t&key=secret` };
const link = () => newLink(termsOf("view", 3600)).record;

beforeEach(async () => {
  stubLocks();
  await clear();
});

/** The record as a new worker has it. */
async function loaded(grants = []) {
  const issued = new IssuedGrants();
  await issued.load(listing(grants));
  return issued;
}

test("existing grants are adopted as plain ones, once", async () => {
  const first = await loaded([grant("old", "control")]);
  expect(first.get(SERVER, "old")).toMatchObject({ kind: "plain", scope: "control" });
  await first.remove(SERVER, ["old"]);
  const second = await loaded([grant("old"), grant("invented")]);
  expect(["old", "invented", "constructor"].map((id) => second.get(SERVER, id))).toEqual(
    Array(3).fill(undefined),
  );
});

test("a damaged entry is dropped alone, and a damaged record adopts nothing", async () => {
  const record = link();
  await (await loaded()).add(SERVER, "good", record);
  await set(`grants ${SERVER}`, { ...(await get(`grants ${SERVER}`)), bad: { kind: "encrypted" } });
  const issued = await loaded([grant("bad")]);
  expect([issued.get(SERVER, "good"), issued.get(SERVER, "bad")]).toEqual([record, undefined]);
  await set(`grants ${SERVER}`, "damaged");
  expect((await loaded([grant("bad")])).get(SERVER, "bad")).toBeUndefined();
});

test("a pairing admits one grant, of its own scope and for 30 days at most", async () => {
  const issued = await loaded();
  const grants = [grant("raised", "control"), grant("first", "view", 999), grant("second")];
  await issued.reconcile(listing([], { pairing }), listing(grants));
  // As after a worker that stopped before it had closed the pairing.
  await issued.reconcile(listing([], { pairing }), listing(grants));
  await issued.reconcile(listing(grants), listing([...grants, grant("later")]));
  const [raised, first, ...rest] = ["raised", "first", "second", "later"].map((id) => issued.get(SERVER, id));
  expect(first).toMatchObject({ kind: "pairing", scope: "view", linkSecret: "secret" });
  expect(first.expiresAt).toBeLessThanOrEqual(Date.now() + 30 * DAY_MS);
  expect([raised, ...rest]).toEqual(Array(3).fill(undefined));
});

test("the server can end a grant, but neither change its record nor bring it back", async () => {
  const [issued, record] = [await loaded(), link()];
  await issued.add(SERVER, "link", record);
  await issued.add(SERVER, "link", { kind: "plain", ...termsOf("control", 3600) });
  const [before, raised] = [listing([grant("link")]), listing([grant("link", "control", 999)])];
  for (const now of [raised, listing([], { refused: true }), listing([], { key: "another account's" })])
    await issued.reconcile(before, now);
  expect((await loaded()).get(SERVER, "link")).toEqual(record);
  await issued.reconcile(before, listing([]));
  await issued.reconcile(listing([]), before);
  expect(issued.get(SERVER, "link")).toBeUndefined();
});

test.each(["revoke", "revokeAll"])("%s takes effect, and lasts, while the server hangs", async (method) => {
  const asked = new Promise((resolve) => {
    const spy = vi.spyOn(globalThis, "fetch").mockImplementation(() => new Promise(() => resolve(undefined)));
    onTestFinished(() => spy.mockRestore());
  });
  await set(SERVER, listing([grant("phone")], { name: "Chrome", publicOrigin: SERVER }));
  const [account, restarted] = [1, 2].map(() => new Account(signal(defaultSettings(SERVER))));
  await account.load();
  account.refresh();
  await asked;
  expect(account.recordOf("phone")).toBeDefined();
  void account[method]("phone");
  await vi.waitFor(() => expect(account.recordOf("phone")).toBeUndefined());
  await restarted.load();
  expect([restarted.registration.value.grants.length, restarted.recordOf("phone")]).toEqual([1, undefined]);
});
