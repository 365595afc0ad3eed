// Gives a component the zoom of a stage, and the means to change it.
import { useState } from "preact/hooks";
import type { Zoom } from "../../mirror/viewer/framing";
import type { Stage } from "../../mirror/viewer/stage";

export interface ZoomHandle {
  /** Which of the two presets the view is at, if either. */
  preset: "fit" | 1 | undefined;
  setZoom(zoom: Zoom): void;
  zoomBy(factor: number): void;
}

/** Returns the handle, and a function to call with the stage once there is one. */
export function useZoom(): [ZoomHandle, (stage: Stage) => void] {
  const [stage, setStage] = useState<Stage>();
  const [preset, setPreset] = useState<ZoomHandle["preset"]>("fit");
  const attach = (next: Stage) => {
    next.onZoom = (zoom) => setPreset(zoom === "fit" || zoom === 1 ? zoom : undefined);
    setStage(next);
  };
  const setZoom = (zoom: Zoom) => {
    stage?.setZoom(zoom);
    // Whoever asks for the whole tab wants to keep seeing it.
    if (zoom === "fit") stage?.follower.suspend();
  };
  return [{ preset, setZoom, zoomBy: (factor) => stage?.zoomBy(factor) }, attach];
}
