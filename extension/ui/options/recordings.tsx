// The Recordings section: plays and deletes the recordings that this browser has made or synced.
import type { JSX } from "preact";
import { RecordingList } from "../../../web/recording/recording-list";
import { useLoaded } from "../../../web/ui/use-async";
import { t } from "../../i18n/messages";
import { readFile } from "../../shared/recording-files";
import type { Status } from "../../shared/status";
import { worker } from "../components/worker-client";

export function RecordingsSection({ status }: { status: Status }): JSX.Element {
  const { value } = useLoaded(() => worker.recorder.list(), [status.revision]);
  return (
    <section class="card stack">
      <RecordingList
        recordings={value ?? []}
        load={({ id }) => worker.recorder.download(id).then(() => readFile(id))}
        remove={({ id }) => worker.recorder.remove(id)}
      >
        <p class="muted">{value ? t("recordings-empty") : t("loading")}</p>
      </RecordingList>
    </section>
  );
}
