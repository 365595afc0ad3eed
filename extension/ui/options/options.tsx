// The options page: a section at a time, named by the address's fragment.
import "./options.css";
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import { Failure } from "../../../web/ui/parts";
import { errorMessage } from "../../../web/util/errors";
import type { Status } from "../../shared/status";
import { DevicesCard, KeyCard } from "../components/device-list";
import { Brand } from "../components/form";
import { useStatus } from "../components/worker-client";
import { AgentsSection } from "./agents/agents";
import { CapabilitiesSection } from "./capabilities/capabilities";
import { HistorySection } from "./history/history";
import { MapsSection } from "./maps/maps";
import { MemorySection } from "./memory";
import { ChecklistLink, OverviewSection } from "./overview/overview";
import { RecordingsSection } from "./recordings";
import { useProviderForm } from "./settings/provider-form";
import { SettingsForm } from "./settings/settings-form";
import { SyncSection } from "./sync";
import { VaultSection } from "./vault/vault";

function SettingsSection({ status }: { status: Status }): JSX.Element {
  return (
    <>
      <ChecklistLink status={status} />
      <SettingsForm settings={status.settings} extra={useProviderForm(status.revision)} />
      <DevicesCard status={status} />
      {status.key === "known" && <KeyCard />}
    </>
  );
}

/** Shown where the address names no section. */
const SETTINGS = ["#settings", "Settings", SettingsSection] as const;
const SECTIONS = [
  ["#overview", "Overview", OverviewSection],
  SETTINGS,
  ["#agents", "Agents", AgentsSection],
  ["#history", "History", HistorySection],
  ["#memory", "Memory", MemorySection],
  ["#vault", "Vault", VaultSection],
  ["#capabilities", "Capabilities", CapabilitiesSection],
  ["#maps", "Site maps", MapsSection],
  ["#recordings", "Recordings", RecordingsSection],
  ["#sync", "Sync", SyncSection],
] as const;

/** Without this, a section that fails to draw would stay on the screen in place of every other. */
function Contained({ children }: { children: ComponentChildren }): JSX.Element {
  const [error, retry] = useErrorBoundary(console.error);
  if (!error) return <>{children}</>;
  return (
    <>
      <Failure error={`This section cannot be shown: ${errorMessage(error)}`} />
      <div class="buttons">
        <button type="button" class="button" onClick={retry}>
          Try again
        </button>
      </div>
    </>
  );
}

export function Options(): JSX.Element {
  const status = useStatus();
  const [hash, setHash] = useState(location.hash);
  useEffect(() => addEventListener("hashchange", () => setHash(location.hash)), []);
  useEffect(() => void scrollTo(0, 0), [hash]);
  const [, title, Section] = SECTIONS.find(([name]) => name === hash) ?? SETTINGS;
  return (
    <>
      <header class="side">
        <Brand />
        <nav aria-label="Sections">
          {SECTIONS.map(([name, label]) => (
            <a key={name} href={name} aria-current={label === title ? "page" : undefined}>
              {label}
            </a>
          ))}
        </nav>
      </header>
      <main class="stack">
        <h1>{title}</h1>
        <Contained key={title}>{status && <Section status={status} />}</Contained>
      </main>
    </>
  );
}
