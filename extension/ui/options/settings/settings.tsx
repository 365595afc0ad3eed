// The Settings section of the options page.
import type { JSX } from "preact";
import type { Status } from "../../../shared/status";
import { ChecklistLink } from "../overview/overview";
import { DeviceKeyCard, DevicesCard } from "./devices";
import { useProviderForm } from "./provider-form";
import { SettingsForm } from "./settings-form";

export function SettingsSection({ status }: { status: Status }): JSX.Element {
  return (
    <>
      <ChecklistLink status={status} />
      <SettingsForm settings={status.settings} subform={useProviderForm(status.revision)} />
      <DevicesCard status={status} />
      {status.deviceKey === "known" && <DeviceKeyCard />}
    </>
  );
}
