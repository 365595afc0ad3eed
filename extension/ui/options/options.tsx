// The options page. It shows one section at a time, chosen by the URL's fragment.
import "./options.css";
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import { Button } from "../../../web/ui/button";
import { Failure } from "../../../web/ui/components";
import { errorMessage } from "../../../web/util/errors";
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

const DEFAULT_SECTION = ["#settings", "Settings", SettingsSection] as const;
const SECTIONS = [
  ["#overview", "Overview", OverviewSection],
  DEFAULT_SECTION,
  ["#agents", "Agents", AgentsSection],
  ["#history", "History", HistorySection],
  ["#memory", "Memory", MemorySection],
  ["#vault", "Vault", VaultSection],
  ["#capabilities", "Capabilities", CapabilitiesSection],
  ["#maps", "Site maps", MapsSection],
  ["#recordings", "Recordings", RecordingsSection],
  ["#sync", "Sync", SyncSection],
] as const;

/** Shows an error if a section throws while rendering. Otherwise it would block every other section. */
function ErrorBoundary({ children }: { children: ComponentChildren }): JSX.Element {
  const [error, retry] = useErrorBoundary(console.error);
  if (!error) return <>{children}</>;
  return (
    <>
      <Failure error={`This section cannot be shown: ${errorMessage(error)}`} />
      <div class="buttons">
        <Button label="Try again" onClick={retry} />
      </div>
    </>
  );
}

export function Options(): JSX.Element {
  const status = useStatus();
  const [hash, setHash] = useState(location.hash);
  useEffect(() => addEventListener("hashchange", () => setHash(location.hash)), []);
  useEffect(() => void scrollTo(0, 0), [hash]);
  const [, title, Section] = SECTIONS.find(([fragment]) => fragment === hash) ?? DEFAULT_SECTION;
  return (
    <>
      <header class="sidebar">
        <Brand />
        <nav aria-label="Sections">
          {SECTIONS.map(([fragment, label]) => (
            <a key={fragment} href={fragment} aria-current={label === title ? "page" : undefined}>
              {label}
            </a>
          ))}
        </nav>
      </header>
      <main class="stack">
        <h1>{title}</h1>
        <ErrorBoundary key={title}>{status && <Section status={status} />}</ErrorBoundary>
      </main>
    </>
  );
}
