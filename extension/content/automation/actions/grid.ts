// Reads and writes a spreadsheet's cells through synthetic clipboard events, never the real clipboard.
import { maskText } from "../../../../web/mirror/capture/privacy";
import { matches } from "../../../../web/mirror/dom";
import { toLine } from "../../../../web/util/text";
import { ToolError } from "../../../shared/errors";
import { hidePrivateText, privacy, privacyModeOf } from "../elements/privacy";
import { handleOf } from "../elements/refs";

const GRID = "#waffle-grid-container";
const SHEET_TAB = ".docs-sheet-tab-name";

/** Sends a clipboard event to the grid, and returns whether the grid handled it. */
function sendClipboardEvent(kind: "copy" | "paste", clipboardData: DataTransfer): boolean {
  const target = document.activeElement;
  if (!target || matches(target, "#t-name-box"))
    throw new ToolError("ELEMENT_NOT_FOUND", "The sheet did not go to that range.", {
      next: "Check that the range is within the sheet.",
    });
  if (privacyModeOf(document.querySelector(GRID) ?? target) === "block")
    throw new ToolError("SITE_NOT_ALLOWED", "The browser's owner has blocked this grid.");
  return !target.dispatchEvent(new ClipboardEvent(kind, { clipboardData, bubbles: true, cancelable: true }));
}

export function pasteCells(text: string): void {
  const data = new DataTransfer();
  data.setData("text/plain", text);
  sendClipboardEvent("paste", data);
}

/** Returns the selected cells as tab-separated text, or undefined if the grid does not answer. */
export function copyCells(): string | undefined {
  const data = new DataTransfer();
  if (!sendClipboardEvent("copy", data) && !data.types.length) return undefined;
  const [text, grid] = [data.getData("text/plain"), document.querySelector(GRID) ?? document.documentElement];
  // Copied text does not say which element it came from, so anything masked in the grid masks it all.
  const isMasked = privacy.selector && (privacyModeOf(grid) || grid.querySelector(privacy.selector));
  return isMasked ? text.replace(/[^"]+/g, maskText) : text;
}

/** Returns a handle for the tab of the sheet with this name. */
export function findSheetTab(name: string): string {
  const tabs = [...document.querySelectorAll(SHEET_TAB)];
  const wanted = toLine(name).toLowerCase();
  const tab = tabs.find(({ textContent }) => toLine(textContent).toLowerCase() === wanted);
  if (tab) return handleOf(tab);
  throw new ToolError("OPTION_NOT_FOUND", `There is no sheet “${name}”.`, {
    choices: tabs.slice(0, 50).map((one) => hidePrivateText(toLine(one.textContent), one)),
  });
}
