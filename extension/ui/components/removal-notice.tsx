// Says that another browser has removed this one from its account.
import type { JSX } from "preact";
import { Button } from "../../../web/ui/button";
import { useLoaded } from "../../../web/ui/use-async";
import { rich, t } from "../../i18n/messages";
import type { Status } from "../../shared/status";
import { worker } from "./worker-client";

export function RemovalNotice({ status }: { status: Status }): JSX.Element | null {
  const { revision, settings } = status;
  const { value: removedAt } = useLoaded(() => worker.sync.removedAt(), [revision, settings.serverUrl]);
  if (!removedAt) return null;
  return (
    <div class="notice warn stack" role="alert">
      <p>{rich("removal-detail", { title: <strong>{t("removal-title")}</strong> })}</p>
      <Button label={t("dismiss")} onClick={() => worker.sync.dismissRemoval()} />
    </div>
  );
}
