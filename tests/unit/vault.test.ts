// The vault's cipher, what it takes as typed, where a login applies, and how a filled secret is hidden.
import fc from "fast-check";
import { expect, test } from "vitest";
import {
  importKey,
  newKey,
  seal,
  unseal,
  unwrapKey,
  wrapKey,
} from "../../extension/background/features/vault/cipher";
import {
  appliesTo,
  bestLogins,
  Card,
  isExpired,
  Login,
} from "../../extension/background/features/vault/entries";
import { assignCardFields } from "../../extension/background/features/vault/fill";
import { redactBatch } from "../../extension/background/sharing/redact-batch";
import { redactUrl, vaultSecrets } from "../../extension/shared/redact";
import { SECRET_PLACEHOLDER as DOTS, SecretRedactor } from "../../web/mirror/capture/secret-text";
import { CLOSE, Op } from "../../web/mirror/protocol/ops";

const YEAR = new Date().getFullYear() + 2;
const NUMBER = "4111111111111111";
const login = (site, more = {}) => Login.parse({ kind: "login", site, password: "x", ...more });
const card = (more) => Card.safeParse({ kind: "card", number: NUMBER, expiry: `03/${YEAR}`, ...more });
const redactorFor = (...list) => {
  const secrets = new SecretRedactor();
  secrets.add(list);
  return secrets;
};

test("a record opens only with its key, under its id and unaltered", async () => {
  const [key, other] = await Promise.all([newKey(), newKey()].map(importKey));
  const [sealed, again] = [await seal(key, "a", "secret"), await seal(key, "a", "secret")];
  expect(sealed.iv).toMatch(/^[\da-f]{24}$/);
  expect(sealed.data).not.toBe(again.data);
  expect(await unseal(key, "a", sealed)).toBe("secret");
  const altered = { ...sealed, data: sealed.data.replace(/^./, (digit) => (digit === "0" ? "1" : "0")) };
  const refused = [unseal(other, "a", sealed), unseal(key, "b", sealed), unseal(key, "a", altered)];
  expect(await Promise.all(refused)).toEqual([undefined, undefined, undefined]);
});

test("the passphrase opens the key however its accents were typed", async () => {
  const wrapped = await wrapKey("key", "crème brûlée");
  expect(wrapped.kdf.rounds).toBeGreaterThanOrEqual(600_000);
  expect(await unwrapKey(wrapped, "crème brûlée".normalize("NFD"))).toBe("key");
  expect(await unwrapKey(wrapped, "creme brulee")).toBeUndefined();
});

test("a card is read as people type it, or refused with the cause", () => {
  const short = YEAR % 100;
  for (const expiry of [`3/${short}`, ` 03 / ${short} `, `03${short}`, `${YEAR}-03`, `3.${YEAR}`])
    expect(card({ expiry }).data.expiry).toBe(`03/${YEAR}`);
  for (const number of ["4111 1111 1111 1111\n", "4111–1111-1111.1111", "\ufeff４１１１111111111111"])
    expect(card({ number }).data.number).toBe(NUMBER);
  for (const [typed, cause] of [
    [{ number: "4111111111111112" }, "checksum"],
    [{ expiry: `13/${short}` }, "MM/YY"],
    [{ expiry: "01/20" }, "expired"],
    [{ cvv: "12" }, "3 or 4"],
  ])
    expect(card(typed).error.issues[0].message).toContain(cause);
  expect([31, 32].map((day) => isExpired("03/2030", new Date(2030, 2, day).getTime()))).toEqual([
    false,
    true,
  ]);
});

test("a login applies to its own scheme, host and port, and to subdomains only if it says so", () => {
  const [exact, wide] = [login(" Example.com/login?a "), login("example.com", { allowSubdomains: true })];
  const fits = (origin) => [appliesTo(exact, origin), appliesTo(wide, origin)];
  expect(fits("https://example.com")).toEqual([true, true]);
  expect(fits("https://id.example.com")).toEqual([false, true]);
  for (const origin of [
    "http://example.com",
    "https://example.com:8443",
    "https://myexample.com",
    "https://example.com.test",
    "null",
  ])
    expect(fits(origin)).toEqual([false, false]);
  const own = login("id.example.com", { username: "Ada" });
  expect(bestLogins([wide, own], "https://id.example.com")).toEqual([own]);
  expect(bestLogins([wide, own], "https://id.example.com", "ADA")).toEqual([own]);
});

test("a card goes to the frame with its number, that site's other frames and the merchant, once each", () => {
  const forms = [
    { frameId: 0, origin: "shop", parts: ["holder"] },
    { frameId: 1, origin: "advert", parts: ["cvv"] },
    { frameId: 2, origin: "pay", parts: ["number"] },
    { frameId: 3, origin: "pay", parts: ["cvv", "number"] },
  ];
  expect(assignCardFields(forms).map(({ frameId, parts }) => `${frameId} ${parts}`)).toEqual([
    "2 number",
    "3 cvv",
    "0 holder",
  ]);
});

test("any secret is hidden in text, an address, JSON and HTML", () => {
  const spellings = [
    String,
    encodeURIComponent,
    (secret) => new URLSearchParams({ s: secret }).toString().slice(2),
    (secret) => JSON.stringify(secret).slice(1, -1),
    (secret) => secret.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;"),
  ];
  const tails = fc.oneof(fc.string({ size: "medium" }), fc.string({ unit: "grapheme" }));
  fc.assert(
    fc.property(tails, (tail) => {
      const secret = `Kq7z${tail}w`;
      const secrets = redactorFor(secret);
      for (const spell of spellings) expect(secrets.hide(`a ${spell(secret)} b`)).toBe(`a ${DOTS} b`);
    }),
    { seed: 1, numRuns: 60 },
  );
  const longest = "é$".repeat(500);
  expect(redactorFor(longest).hide(longest)).toBe(DOTS);
});

test("a secret is hidden when grouped, and a short one only alone or after its label", () => {
  const secrets = redactorFor(NUMBER, "737", "opal-7-tundra");
  expect(secrets.hide("4111 1111-1111\n   1111.")).toBe(`${DOTS}.`);
  expect(secrets.foundIn(["737", "4111 1111", "1111 1111", "opal-7"])).toEqual(["4111 11111111 1111"]);
  expect(secrets.hide('CVV: 737\n 737\n{"a":"737"}')).toBe(`CVV: ${DOTS}\n ${DOTS}\n{"a":"${DOTS}"}`);
  const innocent = "A Boeing 737, an opal, code 7370, ending in 1111";
  expect(secrets.hide(innocent)).toBe(innocent);
});

test("the mirror loses a secret across nodes, and keeps its names and its site", () => {
  vaultSecrets.add([NUMBER, "title"]);
  const groups = NUMBER.match(/.{4}/g).flatMap((group) => [["b"], group, CLOSE]);
  const batch = [
    0,
    [Op.Add, 1, 0, 2, [["title", "title", "title"], CLOSE, ...groups]],
    [Op.Text, 3, "My title"],
    [Op.Attribute, 2, "title", NUMBER],
    [Op.Dialog, { message: NUMBER }],
  ];
  expect(redactBatch(batch)).toEqual([
    0,
    [
      Op.Add,
      1,
      0,
      2,
      [["title", "title", DOTS], CLOSE, ...groups.map((one) => (one.length === 4 ? "••••" : one))],
    ],
    [Op.Text, 3, `My ${DOTS}`],
    [Op.Attribute, 2, "title", DOTS],
    [Op.Dialog, { message: DOTS }],
  ]);
  expect(redactUrl("https://title.example/?q=title")).toBe(`https://title.example/?q=${DOTS}`);
});
