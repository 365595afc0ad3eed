// The full-window player for a recording, with its scrub bar, speed and idle skipping.

import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { t } from "../i18n/messages";
import { hasPage } from "../relay/protocol/messages";
import { Button } from "../ui/button";
import { formatDuration } from "../ui/format";
import { useWhileMounted } from "../ui/hooks";
import { IconButton } from "../ui/icon";
import { PICTURE_CAUSES } from "../ui/mirror/describe-picture";
import { DialogCard } from "../ui/mirror/page-dialog";
import { useZoom } from "../ui/mirror/use-zoom";
import { ZoomButtons } from "../ui/mirror/view-controls";
import type { Recording } from "./format";
import { Player, type PlayerStatus } from "./player";

const SPEEDS = [0.5, 1, 2, 4, 8];

export function PlayerView({ recording, onClose }: { recording: Recording; onClose(): void }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const container = useRef<HTMLDivElement>(null);
  const player = useRef<Player>(null);
  const [status, setStatus] = useState<PlayerStatus>();
  const { isPlaying = true, positionMs = 0, speed = 1, skipsIdle = false, source } = status ?? {};
  const [zoom, attachZoom] = useZoom();
  const isBlank = source && !hasPage(source);
  const setPlayback: Player["setPlayback"] = (settings) => player.current?.setPlayback(settings);

  useWhileMounted(
    (signal) => {
      dialog.current?.showModal();
      if (!container.current) return;
      player.current = new Player(container.current, recording, setStatus, signal);
      attachZoom(player.current.stage);
    },
    [recording],
  );

  return (
    <dialog ref={dialog} class="player-view" aria-label={t("recording")} onClose={onClose}>
      <header>
        <div>
          <h2 class="clip" dir="auto">
            {source?.title || recording.title || t("untitled-page")}
          </h2>
          <p class="clip hint">{source?.url ?? recording.url}</p>
        </div>
        <span class="view-controls">
          <ZoomButtons zoom={zoom} />
        </span>
        <IconButton icon="close" label={t("close")} onClick={() => dialog.current?.close()} />
      </header>
      {recording.isTruncated && <p class="notice warn">{t("recording-truncated")}</p>}
      <div class="mirror-view">
        <div class="mirror-container" data-testid="replay" ref={container} />
        {isBlank && <p class="notice toast">{t("recording-blank")}</p>}
        {status?.unmirrored && !isBlank && (
          <p class="notice toast">{t("recording-lacks", { cause: PICTURE_CAUSES[status.unmirrored] })}</p>
        )}
        {status?.dialog && <DialogCard dialog={status.dialog} />}
      </div>
      <footer>
        <IconButton
          icon={isPlaying ? "pause" : "play"}
          label={isPlaying ? t("pause") : t("play")}
          onClick={() => setPlayback({ isPlaying: !isPlaying })}
        />
        <input
          type="range"
          aria-label={t("position")}
          aria-valuetext={formatDuration(positionMs)}
          max={Math.ceil(recording.durationMs / 100) * 100}
          step={100}
          value={positionMs}
          onInput={({ currentTarget }) =>
            player.current?.seek(Math.min(recording.durationMs, currentTarget.valueAsNumber))
          }
        />
        <span class="hint">
          {formatDuration(positionMs)} / {formatDuration(recording.durationMs)}
        </span>
        <select
          class="input"
          aria-label={t("speed")}
          value={speed}
          onChange={({ currentTarget }) => setPlayback({ speed: Number(currentTarget.value) })}
        >
          {SPEEDS.map((one) => (
            <option key={one} value={one}>
              {one}×
            </option>
          ))}
        </select>
        <Button
          label={t("skip-idle")}
          variant="quiet"
          aria-pressed={skipsIdle}
          onClick={() => setPlayback({ skipsIdle: !skipsIdle })}
        />
      </footer>
    </dialog>
  );
}
