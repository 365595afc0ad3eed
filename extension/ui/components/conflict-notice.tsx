// Says that sync has replaced edits made in this browser, or holds changes for the owner, and leads to them.
import type { JSX } from "preact";
import { useLoaded } from "../../../web/ui/use-async";
import { t } from "../../i18n/messages";
import type { Status } from "../../shared/status";
import { worker } from "./worker-client";

/** `target` is `_blank` outside the options page. */
export function ConflictNotice({ status, target }: { status: Status; target?: "_blank" }): JSX.Element {
  const { value: count } = useLoaded(() => worker.sync.countConflicts(), [status.revision]);
  const { value: held } = useLoaded(() => worker.sync.countHeld(), [status.revision]);
  const notice = (text: string, link: string) => (
    <p class="notice warn">
      {text}{" "}
      <a href="options.html#sync" target={target}>
        {link}
      </a>
    </p>
  );
  return (
    <>
      {held?.lines ? notice(t("held-lines-waiting", { count: held.lines }), t("held-review")) : null}
      {held?.notes ? notice(t("held-notes-waiting", { count: held.notes }), t("held-review")) : null}
      {count ? notice(t("conflicts-waiting", { count }), t("compare-and-choose")) : null}
    </>
  );
}
