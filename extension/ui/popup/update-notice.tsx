// Says when the server hands out a newer extension, since Chrome never updates an unpacked one.
import type { JSX } from "preact";
import { Api } from "../../../web/api/client";
import { useLoaded } from "../../../web/ui/use-async";
import { rich, t } from "../../i18n/messages";
import type { Status } from "../../shared/status";
import { isNewerVersion } from "../../shared/version";

export function UpdateNotice({ status: { deviceKey, settings } }: { status: Status }): JSX.Element | null {
  const { serverUrl } = settings;
  // Only a server that this browser has registered with is asked. One that gives no answer has no news.
  const isRegistered = deviceKey !== "none";
  const { value: offered } = useLoaded(
    async () => (isRegistered ? new Api(serverUrl).extensionVersion() : undefined),
    [serverUrl, isRegistered],
  );
  const { version } = chrome.runtime.getManifest();
  if (!offered || !isNewerVersion(offered, version)) return null;
  return (
    <details class="notice">
      <summary>{t("update-offered", { version: offered })}</summary>
      <p>
        {rich("update-instructions", {
          version,
          link: (
            <a href={`${serverUrl}/extension.zip`} target="_blank" rel="noreferrer">
              {t("download-it")}
            </a>
          ),
          command: <code>chrome://extensions</code>,
        })}
      </p>
    </details>
  );
}
