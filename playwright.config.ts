// End-to-end tests: the built binary, Chromium with the extension, and a second Chromium that watches.
import { existsSync, statfsSync } from "node:fs";
import { defineConfig } from "@playwright/test";
import { CHROMIUM_ARGS, viewerPath } from "./tests/e2e/harness/chromium";

// Playwright has Chromium keep its shared memory and profiles in the temporary folder, which is slow on a disk.
const MEMORY_FOLDER = "/dev/shm";
const space = existsSync(MEMORY_FOLDER) ? statfsSync(MEMORY_FOLDER) : undefined;
if (space && space.bavail * space.bsize > 4 * 2 ** 30) process.env.TMPDIR = MEMORY_FOLDER;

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
