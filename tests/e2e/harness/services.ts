// Calls the worker's services from an extension page that is open already. `owner.service` opens a tab for each call.
import type { Page } from "@playwright/test";

export async function callService(page: Page, service: string, method: string, ...args: unknown[]) {
  const { value, error } = await page.evaluate((message) => chrome.runtime.sendMessage(message), {
    service,
    method,
    args,
  });
  if (error) throw new Error(error);
  return value;
}
