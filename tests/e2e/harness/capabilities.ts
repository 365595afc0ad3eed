// What the owner does for capabilities: imports a document, and answers a request for approval.
import { expect, type Page } from "@playwright/test";
import type { Owner } from "./owner";

/** `csrf` names the cookie that holds a token and the header that takes it. `beforeImport` sees the filled form. */
export async function importApi(options: Page, file, address: string, csrf?, beforeImport?): Promise<void> {
  await options.locator("input[type=file]").setInputFiles(file);
  await options.getByLabel("Address of the API").fill(address);
  if (csrf) {
    await options.getByLabel("Login").selectOption("cookie");
    await options.getByLabel("Cookie name").fill(csrf.cookie);
    await options.getByLabel("Header name").fill(csrf.header);
  }
  await beforeImport?.(options);
  await options.getByRole("button", { name: "Import", exact: true }).click();
}

/** Waits for a question, answers it, and returns it. */
export async function decide(owner: Owner, isApproved: boolean) {
  await expect.poll(() => owner.service("approvals", "list")).toHaveLength(1);
  const [question] = await owner.service("approvals", "list");
  await owner.service("approvals", "answer", question.id, isApproved);
  return question;
}
