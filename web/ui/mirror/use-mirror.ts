// Runs a Viewer for as long as a component is mounted, and gives the component its status and zoom.
import type { RefObject } from "preact";
import { useRef, useState } from "preact/hooks";
import type { PushStatus } from "../../relay/protocol/push";
import { NO_AGENTS, type Supervision } from "../../relay/protocol/supervision";
import type { TaskBoard } from "../../relay/protocol/tasks";
import { INITIAL_INPUTS, type ViewerStatus, viewerStatus } from "../../relay/viewer/status";
import { Viewer, type ViewerOptions } from "../../relay/viewer/viewer";
import { useWhileMounted } from "../hooks";
import { limitZoom, type Point, watchZoomGestures, type Zoom } from "./zoom";

export interface MirrorHandle {
  /** The element that the viewer fills. `MirrorView` renders it. */
  container: RefObject<HTMLDivElement | null>;
  viewer: RefObject<Viewer | null>;
  status: ViewerStatus;
  supervision: Supervision;
  /** Undefined without a `control` grant, or with a source that runs no tasks. */
  board: TaskBoard | undefined;
  /** Undefined without a `control` grant, or unless a source that can push is online. */
  push: PushStatus | undefined;
  zoom: Zoom;
  setZoom(zoom: Zoom): void;
  zoomBy(factor: number): void;
}

/** Connects with a grant's token. Give the component `key={token}`, so no browser shows as another. */
export function useMirror(token: string, { onHelp }: Pick<ViewerOptions, "onHelp"> = {}): MirrorHandle {
  const container = useRef<HTMLDivElement>(null);
  const viewer = useRef<Viewer>(null);
  const [status, onChange] = useState(() => viewerStatus(INITIAL_INPUTS));
  const [supervision, onSupervision] = useState(NO_AGENTS);
  const [board, onTasks] = useState<TaskBoard>();
  const [push, onPush] = useState<PushStatus>();
  const [zoom, setZoomState] = useState<Zoom>("fit");

  /** Zooms, keeping the part of the page under `anchor` (by default the middle) where it is. */
  function setZoom(next: Zoom, anchor?: Point): void {
    const box = container.current;
    if (!box) return;
    const { left, top, width, height } = box.getBoundingClientRect();
    const { x, y } = anchor ?? { x: left + width / 2, y: top + height / 2 };
    const frameRect = () => box.querySelector("iframe")?.getBoundingClientRect();
    const before = frameRect();
    viewer.current?.stage.setZoom(next);
    setZoomState(next);
    const after = frameRect();
    if (!before?.width || !after) return;
    const growth = after.width / before.width;
    box.scrollBy(after.left + (x - before.left) * growth - x, after.top + (y - before.top) * growth - y);
  }

  function zoomBy(factor: number, anchor?: Point): void {
    const [box, stage] = [container.current, viewer.current?.stage];
    if (!box || !stage?.viewport) return;
    const fit = Math.min(1, box.offsetWidth / stage.viewport.width, box.offsetHeight / stage.viewport.height);
    setZoom(limitZoom(stage.scale * factor, fit), anchor);
  }

  useWhileMounted(
    (signal) => {
      if (!container.current) return;
      const options = { server: location.origin, token, onChange, onSupervision, onTasks, onHelp, onPush };
      viewer.current = new Viewer(container.current, options, signal);
      watchZoomGestures(container.current, zoomBy, signal);
    },
    [token],
  );

  return { container, viewer, status, supervision, board, push, zoom, setZoom, zoomBy };
}
