// The options page: a section at a time, named by the address's fragment.
import "./options.css";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Status } from "../messages";
import { AgentsSection } from "./agents";
import { CapabilitiesSection } from "./capabilities";
import { DevicesCard, KeyCard } from "./devices";
import { HistorySection } from "./history";
import { MapsSection } from "./maps";
import { MemorySection } from "./memory";
import { ChecklistLink, OverviewSection } from "./overview";
import { Brand } from "./parts";
import { useProviderForm } from "./provider-form";
import { RecordingsSection } from "./recordings";
import { SettingsForm } from "./settings-form";
import { SyncSection } from "./sync";
import { VaultSection } from "./vault";
import { useStatus } from "./worker";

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

export function Options(): JSX.Element {
  const status = useStatus();
  const [hash, setHash] = useState(location.hash);
  useEffect(() => addEventListener("hashchange", () => setHash(location.hash)), []);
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
        {status && <Section status={status} />}
      </main>
    </>
  );
}
