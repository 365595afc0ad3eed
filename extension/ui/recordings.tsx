// The recordings that this browser has made or synced.
import type { JSX } from "preact";
import { Library } from "../../web/recording/library";
import { useLoaded } from "../../web/ui/parts";
import type { Status } from "../messages";
import { readFile } from "../recording/files";
import { worker } from "./worker";

export function RecordingsSection({ status }: { status: Status }): JSX.Element {
  const { value } = useLoaded(() => worker.recorder.list(), [status.revision]);
  return (
    <section class="card stack">
      <Library
        recordings={value ?? []}
        load={({ id }) => worker.recorder.fetch(id).then(() => readFile(id))}
        remove={({ id }) => worker.recorder.remove(id)}
      >
        <p class="muted">
          {value ? "No recordings yet. Click the FSB icon and choose Record this tab." : "Loading…"}
        </p>
      </Library>
    </section>
  );
}
