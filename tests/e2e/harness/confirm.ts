// Presses a button that asks before it acts.
import { expect, type Locator } from "@playwright/test";

/** Checks that a double click only makes the button ask, and then confirms. */
export async function confirm(button: Locator): Promise<void> {
  await button.dblclick();
  await expect(button).toHaveText(/\?$/);
  await button.click();
}
