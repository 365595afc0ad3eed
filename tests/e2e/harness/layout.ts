// The mirror's layout check, as a test sees it.
import { expect, type Page } from "@playwright/test";

/** Collects the mismatches that a viewer reports from now on, each with its differences. */
export function recordMismatches(viewer: Page): string[] {
  const mismatches: string[] = [];
  viewer.on("console", (message) => {
    if (message.text().includes("mirror differs from the page")) mismatches.push(message.text());
  });
  return mismatches;
}

/** Waits until the mirror has been checked since it last changed, and expects that verdict. */
export async function expectLayout(viewer: Page, verdict: string | RegExp): Promise<void> {
  await expect(viewer.getByTestId("mirror").locator("iframe")).toHaveAttribute("data-layout", verdict);
}
