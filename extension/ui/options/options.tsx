// The options page. It shows one section at a time, chosen by the URL's fragment.
import "./options.css";
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import { Button } from "../../../web/ui/button";
import { Failure } from "../../../web/ui/components";
import { errorMessage } from "../../../web/util/errors";
import { t } from "../../i18n/messages";
import { ConflictNotice } from "../components/conflict-notice";
import { warnOfUnsavedWork } from "../components/edits";
import { Brand } from "../components/layout";
import { useStatus } from "../components/worker-client";
import { AgentsSection } from "./agents/agents";
import { CapabilitiesSection } from "./capabilities/capabilities";
import { HistorySection } from "./history/history";
import { MapsSection } from "./maps/maps";
import { MemorySection } from "./memory";
import { OverviewSection } from "./overview/overview";
import { RecordingsSection } from "./recordings";
import { SettingsSection } from "./settings/settings";
import { SyncSection } from "./sync/sync";
import { VaultSection } from "./vault/vault";

const DEFAULT_SECTION = ["#settings", t("settings"), SettingsSection] as const;
const SECTIONS = [
  ["#overview", t("overview"), OverviewSection],
  DEFAULT_SECTION,
  ["#agents", t("agents"), AgentsSection],
  ["#history", t("history"), HistorySection],
  ["#memory", t("memory"), MemorySection],
  ["#vault", t("vault"), VaultSection],
  ["#capabilities", t("capabilities"), CapabilitiesSection],
  ["#maps", t("site-maps"), MapsSection],
  ["#recordings", t("recordings"), RecordingsSection],
  ["#sync", t("sync"), SyncSection],
] as const;

/** Shows an error if a section throws while rendering. Otherwise it would block every other section. */
function ErrorBoundary({ children }: { children: ComponentChildren }): JSX.Element {
  const [error, retry] = useErrorBoundary(console.error);
  if (!error) return <>{children}</>;
  return (
    <>
      <Failure error={t("section-failed", { error: errorMessage(error) })} />
      <div class="buttons">
        <Button label={t("try-again")} onClick={retry} />
      </div>
    </>
  );
}

export function Options(): JSX.Element {
  const status = useStatus();
  const [hash, setHash] = useState(location.hash);
  useEffect(() => addEventListener("hashchange", () => setHash(location.hash)), []);
  useEffect(() => addEventListener("beforeunload", warnOfUnsavedWork), []);
  useEffect(() => void scrollTo(0, 0), [hash]);
  const [, title, Section] =
    SECTIONS.find(([fragment]) => fragment === hash.split("/")[0]) ?? DEFAULT_SECTION;
  return (
    <>
      <header class="sidebar">
        <Brand />
        <nav aria-label={t("sections")}>
          {SECTIONS.map(([fragment, label]) => (
            <a key={fragment} href={fragment} aria-current={label === title ? "page" : undefined}>
              {label}
            </a>
          ))}
        </nav>
      </header>
      <main class="stack">
        <h1>{title}</h1>
        {status && Section !== SyncSection && <ConflictNotice status={status} />}
        <ErrorBoundary key={title}>{status && <Section status={status} />}</ErrorBoundary>
      </main>
    </>
  );
}
