// npx playwright test -c benches/capabilities solvers, or score
import { defineConfig } from "@playwright/test";
import tests from "../../playwright.config";

export default defineConfig({
  ...tests,
  workers: 1,
  testDir: ".",
  timeout: 900_000,
  outputDir: "../../test-results",
});
