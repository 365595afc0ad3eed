// The small window that shows pending approvals when no side panel is open. It closes when none is left.
import type { JSX } from "preact";
import { t } from "../../i18n/messages";
import { Approvals } from "../components/approvals";
import { Brand, Loading } from "../components/layout";
import { useStatus } from "../components/worker-client";

export function ApprovalWindow(): JSX.Element {
  const status = useStatus();
  return (
    <main class="stack">
      <header>
        <Brand />
        <h1>{t("approval-heading")}</h1>
      </header>
      {status ? <Approvals status={status} onEmpty={() => window.close()} /> : <Loading />}
    </main>
  );
}
