// Which links a crawl follows, and what a site map leaves out.
import { expect, test } from "vitest";
import { anonymizeLabel, anonymizePath } from "../../extension/background/features/site-maps/anonymize";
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
  ["/report.pdf", ""],
])("%s %s is not followed", (path, label) => expect(isRiskyLink(url(path), label)).toBe(true));

test.each(["/login", "/clearance", "/catalog/outdoor.html", "/docs/v1.2", "/100%"])(
  "%s is followed",
  (path) => expect(isRiskyLink(url(path))).toBe(false),
);

test.each([
  ["Inbox – someone@a.example", "Inbox – [removed]"],
  ["Hello, Some One | Shop", "Hello, [removed] | Shop"],
  ["Order 4471-2209 for $12.50", "Order [removed] for [removed]"],
  ["Welcome to the 2026 sale", "Welcome to the 2026 sale"],
])("%s becomes %s", (text, expected) => expect(anonymizeLabel(text)).toBe(expected));

test.each([
  ["/orders/123/items;jsessionid=a?token=b#c", "/orders/:id/items"],
  ["/users/someone/", "/users/:id/"],
  ["/d/0b9e7c1a-4f3d-4e2a-9c55-1d2e3f4a5b6c/someone%40a.example", "/d/:id/:id"],
  ["/docs/getting-started-with-the-api", "/docs/getting-started-with-the-api"],
])("%s becomes %s", (path, expected) => expect(anonymizePath(url(path))).toBe(expected));
