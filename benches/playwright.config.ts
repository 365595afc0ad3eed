// The benchmarks that need a browser. Name one: npx playwright test -c benches mirror/
import { defineConfig } from "@playwright/test";
import tests from "../playwright.config";

export default defineConfig({
  ...tests,
  workers: 1,
  testDir: ".",
  timeout: 3_600_000,
  outputDir: "../test-results",
});
