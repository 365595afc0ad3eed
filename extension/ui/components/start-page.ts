// Starts one of the extension's pages.
import { type ComponentChild, render } from "preact";
import { language } from "../../../web/i18n/language";

/** Renders `page`, and gives the document the interface's language and a title in it. */
export function startPage(page: ComponentChild, title = document.title): void {
  document.documentElement.lang = language;
  document.title = title;
  render(page, document.body);
}
