// Tells the worker of a link with a `download` attribute. Chrome itself says nothing until the server answers.
import { DOWNLOAD_LINK_MESSAGE } from "../../../shared/download-link";

export function announceDownloadLinks(): void {
  const { navigation } = globalThis as { navigation?: EventTarget };
  navigation?.addEventListener("navigate", (event) => {
    // The runtime has no id once the extension has been reloaded.
    if (typeof Reflect.get(event, "downloadRequest") === "string" && chrome.runtime?.id)
      chrome.runtime.sendMessage(DOWNLOAD_LINK_MESSAGE).catch(() => undefined);
  });
}
