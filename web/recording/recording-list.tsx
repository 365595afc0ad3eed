// A list of recordings to play, download or delete, and a way to open one from a file.

import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { t } from "../i18n/messages";
import { Button } from "../ui/button";
import { Confirm, Failure, FileButton, Row, saveFile } from "../ui/components";
import { formatBytes, formatDuration, formatTime, relativeTime } from "../ui/format";
import { useAction } from "../ui/use-async";
import { FILE_EXTENSION, type Recording, type RecordingInfo, readRecording } from "./format";
import { PlayerView } from "./player-view";

export type ListedRecording = RecordingInfo & { id: string };

interface Props {
  recordings: ListedRecording[];
  /** Shown in place of an empty list. */
  children: ComponentChildren;
  load(recording: ListedRecording): Promise<Blob>;
  remove?(recording: ListedRecording): Promise<unknown>;
}

const fileName = ({ startedAt }: ListedRecording): string =>
  `recording-${new Date(startedAt).toISOString().slice(0, 19).replace(/:/g, "-")}${FILE_EXTENSION}`;

export function RecordingList({ recordings, children, load, remove }: Props): JSX.Element {
  const { act, busy, error } = useAction();
  const [playing, setPlaying] = useState<Recording>();
  const play = (file: Blob | Promise<Blob>) => act(async () => setPlaying(await readRecording(await file)));
  const download = (one: ListedRecording) => act(async () => saveFile(await load(one), fileName(one)));
  return (
    <>
      {recordings.length === 0 ? (
        children
      ) : (
        <ul class="rows" aria-label={t("recordings")} aria-busy={busy}>
          {recordings
            .toSorted((a, b) => b.startedAt - a.startedAt)
            .map((recording) => (
              <Row
                key={recording.id}
                title={recording.title || recording.url}
                detail={[
                  formatTime(recording.startedAt),
                  formatDuration(recording.durationMs),
                  formatBytes(recording.bytes),
                  t("expires-time", { time: relativeTime(recording.expiresAt) }),
                ]}
              >
                <Button label={t("play")} onClick={() => play(load(recording))} />
                <Button label={t("download")} variant="quiet" onClick={() => download(recording)} />
                {remove && <Confirm label={t("delete")} onConfirm={() => act(() => remove(recording))} />}
              </Row>
            ))}
        </ul>
      )}
      <Failure error={error} />
      <FileButton label={t("open-recording-file")} accept={FILE_EXTENSION} onFile={play} />
      {playing && <PlayerView recording={playing} onClose={() => setPlaying(undefined)} />}
    </>
  );
}
