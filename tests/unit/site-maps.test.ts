// Which links a crawl follows, and what a site map leaves out.
import { expect, test } from "vitest";
import {
  anonymizeLabel,
  anonymizePath,
  looksPersonal,
} from "../../extension/background/features/site-maps/anonymize";
import { isRiskyLink } from "../../extension/background/features/site-maps/risky-links";

const url = (path) => new URL(path, "https://a.example");

test.each([
  ["/logout", ""],
  ["/auth/signOut.php", ""],
  ["/index.php?action=log_out", ""],
  ["/x", "Sign  out"],
  ["/x", "Cerrar sesión"],
  ["/%E9%80%80%E5%87%BA", ""],
  ["/items/3/delete", ""],
  ["/accounts/wishlists/ffxm4s/add/1/", "Gifts"],
  ["/accounts/addresses/1/default_for_shipping/", ""],
  ["/x", "Add to favourites"],
  ["/report.pdf", ""],
])("%s %s is not followed", (path, label) => expect(isRiskyLink(url(path), label)).toBe(true));

test.each([
  "/login",
  "/admin/user/add/",
  "/blog/2024/how-to-add",
  "/clearance",
  "/catalog/outdoor.html",
  "/docs/v1.2",
  "/100%",
])("%s is followed", (path) => expect(isRiskyLink(url(path))).toBe(false));

test.each([
  ["Inbox – someone@a.example", "Inbox – [removed]"],
  ["Signed in as Some One | Shop", "Signed in as [removed] | Shop"],
  ["Checking ••4471, card ending in 0032", "Checking ••[removed], card ending in [removed]"],
  ["Call 555.123.4567", "Call [removed]"],
  ["Order 4471-2209 for $12.50", "Order [removed] for [removed]"],
  ["Welcome to the 2026 sale", "Welcome to the 2026 sale"],
])("%s becomes %s", (text, expected) => expect(anonymizeLabel(text)).toBe(expected));

test.each([
  ["/orders/123/items;jsessionid=a?token=b#c", "/orders/:id/items"],
  ["/users/someone/", "/users/:id/"],
  ["/d/0b9e7c1a-4f3d-4e2a-9c55-1d2e3f4a5b6c/someone%40a.example", "/d/:id/:id"],
  ["/s/a1b2c3d4e5f6a7b8c9/acct-44712209", "/s/:id/:id"],
  ["/2024", "/:id"],
])("%s becomes %s", (path, expected) => expect(anonymizePath(url(path))).toBe(expected));

test.each([
  "/docs/getting-started-with-the-api",
  "/book/ch01-01-installation.html",
  "/book/ch20-05-macros-and-html5-in-2024.html",
  "/3/library/base64.html",
  "/blog/2024/05/17/release-1.78.0",
  "/news/2024-05-17-a-new-office",
  "/users/sign_in",
  "/user/settings",
])("the path %s survives", (path) => {
  expect(anonymizePath(url(path))).toBe(path);
  expect(looksPersonal(path)).toBe(false);
});

test.each([
  "Hello World",
  "1.3. Hello, Cargo!",
  "Hi-fi speakers",
  "Welcome aboard",
  "Release 10.11.12 of 2024-05-17",
  "© 2019-2026",
  "Install @types/node or react@18.2.0",
])("the label %s survives", (text) => {
  expect(anonymizeLabel(text)).toBe(text);
  expect(looksPersonal(text)).toBe(false);
});

test.each([
  "/inbox?user=someone%40a.example",
  "/cart;jsessionid=ABCDEF",
  "https://a.example/?PHPSESSID=qwerty",
  'a[href="/x?sid=abc"]',
  "Use the password: hunter2!",
  "#account-44712209",
])("%s looks personal", (text) => expect(looksPersonal(text)).toBe(true));

test("an address with a port does not look personal", () =>
  expect(looksPersonal("http://shop.test:40171/lamps")).toBe(false));
