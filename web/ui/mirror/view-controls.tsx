// The buttons for how a mirror is shown: sound, zoom, fit or 1:1, and fullscreen.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { t } from "../../i18n/messages";
import { Button } from "../button";
import { useListener } from "../hooks";
import { Icon, IconButton } from "../icon";
import type { MirrorHandle } from "./use-mirror";
import type { ZoomHandle } from "./use-zoom";

const ZOOM_STEP = 1.25;

/** Toggles fullscreen. It is left out where that cannot work: on an iPhone, or in a frame that forbids it. */
function FullscreenButton(): JSX.Element | null {
  const [isFullscreen, setIsFullscreen] = useState(Boolean(document.fullscreenElement));
  useListener(document, "fullscreenchange", () => setIsFullscreen(Boolean(document.fullscreenElement)));
  if (!document.fullscreenEnabled) return null;
  if (isFullscreen)
    return (
      <IconButton icon="shrink" label={t("exit-fullscreen")} onClick={() => document.exitFullscreen()} />
    );
  const enter = () => document.documentElement.requestFullscreen();
  return <IconButton icon="expand" label={t("fullscreen")} onClick={enter} />;
}

/** Toggles sound while media plays. Browsers allow sound only after a click, so a mirror starts muted. */
function SoundButton({ mirror: { status, viewer } }: { mirror: MirrorHandle }): JSX.Element | null {
  if (!status.playing) return null;
  const toggle = () => viewer.current?.setMuted(!status.muted);
  if (status.muted) return <IconButton icon="muted" label={t("turn-sound-on")} onClick={toggle} />;
  return <IconButton icon="sound" label={t("turn-sound-off")} onClick={toggle} />;
}

/** Switches between the DOM and pictures of the tab. It is left out if the source takes none. */
function PictureButton({ mirror: { status, viewer } }: { mirror: MirrorHandle }): JSX.Element | null {
  if (!status.hasPictures) return null;
  const isPressed = status.mode === "picture";
  return (
    <button
      type="button"
      class="button quiet picture-button"
      title={t("picture-hint")}
      aria-pressed={isPressed}
      disabled={!status.hasContent}
      onClick={() => viewer.current?.pictures.choose(isPressed ? "dom" : "picture")}
    >
      <Icon name="picture" />
      <span>{t("picture")}</span>
    </button>
  );
}

export function ZoomButtons({ zoom, disabled }: { zoom: ZoomHandle; disabled?: boolean }): JSX.Element {
  const { setZoom, zoomBy } = zoom;
  const preset = (value: "fit" | 1, label: string, title: string) => (
    <Button
      label={label}
      variant="quiet"
      title={title}
      aria-pressed={zoom.preset === value}
      disabled={disabled}
      onClick={() => setZoom(value)}
    />
  );
  return (
    <>
      <span class="zoom-steps">
        <IconButton
          icon="minus"
          label={t("zoom-out")}
          disabled={disabled}
          onClick={() => zoomBy(1 / ZOOM_STEP)}
        />
        <IconButton icon="plus" label={t("zoom-in")} disabled={disabled} onClick={() => zoomBy(ZOOM_STEP)} />
      </span>
      {preset("fit", t("fit"), t("fit-hint"))}
      <span class="real-size">{preset(1, "1:1", t("real-size-hint"))}</span>
    </>
  );
}

export function ViewControls({ mirror }: { mirror: MirrorHandle }): JSX.Element {
  return (
    <div class="view-controls">
      <SoundButton mirror={mirror} />
      <ZoomButtons zoom={mirror.zoom} disabled={!mirror.status.hasContent} />
      <PictureButton mirror={mirror} />
      <FullscreenButton />
    </div>
  );
}
