// Runs a Viewer for as long as a component is mounted, and gives the component its status and zoom.
import type { RefObject } from "preact";
import { useRef, useState } from "preact/hooks";
import type { PushStatus } from "../../relay/protocol/push";
import { NO_AGENTS, type Supervision } from "../../relay/protocol/supervision";
import type { TaskBoard } from "../../relay/protocol/tasks";
import { INITIAL_INPUTS, type ViewerStatus, viewerStatus } from "../../relay/viewer/status";
import { Viewer, type ViewerOptions } from "../../relay/viewer/viewer";
import { useWhileMounted } from "../hooks";
import { useZoom, type ZoomHandle } from "./use-zoom";
import { trackVisibleArea } from "./visible-area";

/** What a viewer connects with. */
export type Credential = Pick<ViewerOptions, "server" | "token" | "keys">;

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
  zoom: ZoomHandle;
}

/** Connects with a grant's token. Give the component `key={token}`, so no browser shows as another. */
export function useMirror(
  { server, token, keys }: Credential,
  { onHelp }: Pick<ViewerOptions, "onHelp"> = {},
): MirrorHandle {
  const container = useRef<HTMLDivElement>(null);
  const viewer = useRef<Viewer>(null);
  const [status, onChange] = useState(() => viewerStatus(INITIAL_INPUTS));
  const [supervision, onSupervision] = useState(NO_AGENTS);
  const [board, onTasks] = useState<TaskBoard>();
  const [push, onPush] = useState<PushStatus>();
  const [zoom, attachZoom] = useZoom();

  useWhileMounted(
    (signal) => {
      if (!container.current) return;
      const options = { server, token, keys, onChange, onSupervision, onTasks, onHelp, onPush };
      viewer.current = new Viewer(container.current, options, signal);
      attachZoom(viewer.current.stage);
      trackVisibleArea(signal);
    },
    [token],
  );

  return { container, viewer, status, supervision, board, push, zoom };
}
