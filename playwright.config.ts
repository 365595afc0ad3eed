// End-to-end tests: the built binary, Chromium with the extension, and a second Chromium that watches.
import { defineConfig } from "@playwright/test";
import { CHROMIUM_ARGS, viewerPath } from "./tests/e2e/harness/chromium";

export default defineConfig({
  testDir: "tests/e2e",
  // Each runs a server and two browsers.
  workers: 2,
  forbidOnly: true,
  timeout: 90_000,
  expect: { timeout: Number(process.env.EXPECT_MS ?? 20_000) },
  reporter: "list",
  use: {
    actionTimeout: 20_000,
    launchOptions: { executablePath: viewerPath(), args: CHROMIUM_ARGS },
  },
});
