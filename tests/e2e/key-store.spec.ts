// The key store alone, in a page, with Chromium's own IndexedDB and Web Crypto.
import { expect, test } from "@playwright/test";
import { buildSync } from "esbuild";

test.beforeEach(async ({ page }) => {
  const { outputFiles } = buildSync({
    entryPoints: ["extension/background/platform/key-store.ts"],
    bundle: true,
    globalName: "keyStore",
    write: false,
  });
  const body = `<script>${outputFiles[0].text}</script>`;
  await page.route("**/*", (route) => route.fulfill({ contentType: "text/html", body }));
  await page.goto("https://keys.test/");
});

test("calls that race for a new key all get the one that is stored", async ({ page }) => {
  const sign = (count: number) =>
    page.evaluate(async (length) => {
      const keys = await Promise.all(Array.from({ length }, () => keyStore.loadKey("sessions")));
      const signatures = await Promise.all(
        keys.map((key) => crypto.subtle.sign("HMAC", key, new Uint8Array(1))),
      );
      return signatures.map((signature) => new Uint8Array(signature).join());
    }, count);

  const raced = await sign(10);
  await page.reload();
  const [stored] = await sign(1);

  expect(raced).toEqual(Array(10).fill(stored));
});

test("no key can be exported", async ({ page }) => {
  const extractable = await page.evaluate(() =>
    Promise.all(
      ["secrets", "filledSecrets", "sessions"].map(
        async (name) => (await keyStore.loadKey(name)).extractable,
      ),
    ),
  );
  expect(extractable).toEqual([false, false, false]);
});

test("secrets that are saved at once all open later, and an empty one deletes", async ({ page }) => {
  await page.evaluate(async () => {
    await Promise.all(["a", "b", "c"].map((name) => keyStore.saveSecret(name, `clé ${name}`)));
    await keyStore.saveSecret("b", "");
  });
  await page.reload();

  const secrets = await page.evaluate(() => Promise.all(["a", "b", "c"].map(keyStore.loadSecret)));
  expect(secrets).toEqual(["clé a", "", "clé c"]);
});
