// Says that sync has replaced edits made in this browser, and leads to where they are kept.
import type { JSX } from "preact";
import { useLoaded } from "../../../web/ui/use-async";
import { t } from "../../i18n/messages";
import type { Status } from "../../shared/status";
import { worker } from "./worker-client";

/** `target` is `_blank` outside the options page. */
export function ConflictNotice({
  status,
  target,
}: {
  status: Status;
  target?: "_blank";
}): JSX.Element | null {
  const { value: count } = useLoaded(() => worker.sync.countConflicts(), [status.revision]);
  if (!count) return null;
  return (
    <p class="notice warn">
      {t("conflicts-waiting", { count })}{" "}
      <a href="options.html#sync" target={target}>
        {t("compare-and-choose")}
      </a>
    </p>
  );
}
