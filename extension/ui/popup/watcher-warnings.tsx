// Says at the top of the popup that a device which is watching is not encrypted, or not verified.
import type { JSX } from "preact";
import { t } from "../../i18n/messages";
import type { ListedGrant, Status } from "../../shared/status";

/** `newDeviceId` has a card of its own, and is not counted. */
export function WatcherWarnings({
  status,
  newDeviceId,
}: {
  status: Status;
  newDeviceId?: string;
}): JSX.Element {
  const { watchers, grants } = status;
  const encryptionOf = (grantId: string | null) => grants.find(({ id }) => id === grantId)?.encryption;
  const isWatching = (kind: ListedGrant["encryption"]) =>
    watchers.some(({ grantId }) => grantId !== newDeviceId && encryptionOf(grantId) === kind);
  return (
    <>
      {isWatching("plain") && <p class="notice warn">{t("plain-watcher-warning")}</p>}
      {isWatching("unverified") && <p class="notice warn">{t("unverified-watcher-warning")}</p>}
    </>
  );
}
