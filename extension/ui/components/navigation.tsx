// Opens the extension's other pages.
import type { JSX } from "preact";
import { Button } from "../../../web/ui/button";
import { useLoaded } from "../../../web/ui/use-async";
import { t } from "../../i18n/messages";

/** Opens a section of the options page in a new tab. */
export const openSection = (name: string): Promise<unknown> =>
  chrome.tabs.create({ url: `options.html#${name}` });

/** Opens the side panel, and closes the popup if it is pressed there. */
export function PanelButton(): JSX.Element {
  // Chrome opens a panel only during the click itself, so the window must be known by then.
  const { value: windowId } = useLoaded(async () => (await chrome.windows.getCurrent()).id, []);
  const open = async (windowId: number) => {
    try {
      await chrome.sidePanel.open({ windowId });
    } catch (error) {
      console.info("This browser has no side panel, so it opens in a tab:", error);
      await chrome.tabs.create({ url: "panel.html" });
    }
    if (!(await chrome.tabs.getCurrent())) window.close();
  };
  return (
    <Button label={t("open-side-panel")} disabled={!windowId} onClick={() => windowId && open(windowId)} />
  );
}
