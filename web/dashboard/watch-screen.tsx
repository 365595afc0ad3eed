// The dashboard while it watches a browser: a toolbar above the mirror.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { ViewerStatus } from "../relay/viewer/viewer";
import { Icon } from "../ui/icon";
import { MirrorView, StateBadge } from "../ui/mirror/mirror-view";
import { useMirror } from "../ui/mirror/use-mirror";
import { ViewControls } from "../ui/mirror/view-controls";
import { AgentPanel, hasAgents } from "./agent-panel";
import { AddressBar, ControlButton, RefusalToast, TabStrip } from "./control-bar";
import { TaskPanel } from "./task-panel";
import { useControl } from "./use-control";

/** Where the panel goes under the mirror. */
const NARROW = "(max-width: 820px)";

/** Plain text, never a link: the source chooses what it says. */
function Address({ status: { title, url } }: { status: ViewerStatus }): JSX.Element {
  return (
    <div class="address">
      <h1 class="clip" dir="auto" title={title}>
        {title || (url ? "Untitled page" : "No page")}
      </h1>
      {url && (
        <p class="clip" title={url}>
          {url}
        </p>
      )}
    </div>
  );
}

interface Props {
  token: string;
  menu: ComponentChildren;
  /** Shown under the toolbar. */
  notice: ComponentChildren;
  remedies: Partial<Record<ViewerStatus["state"], ComponentChildren>>;
}

export function WatchScreen({ token, menu, notice, remedies }: Props): JSX.Element {
  const mirror = useMirror(token);
  const { status, supervision } = mirror;
  const board = status.state === "revoked" ? undefined : mirror.board;
  const [isPanelWanted, setIsPanelWanted] = useState<boolean>();
  const hasPanel = board !== undefined || hasAgents(supervision);
  // On a phone, an empty task box is not worth its share of the screen.
  const isInviting = board?.readiness === "ready" && !matchMedia(NARROW).matches;
  const isPanelOffered = hasAgents(supervision) || Boolean(board?.latest) || isInviting;
  const showsPanel = hasPanel && ((isPanelWanted ?? isPanelOffered) || supervision.questions.length > 0);
  const controls = useControl(mirror);
  const isControlling = status.control === "mine";
  const answer = (accept: boolean, text: string) => controls.send({ type: "answer", accept, text });

  useEffect(() => {
    const original = document.title;
    if (status.title) document.title = `${status.title} · FSB`;
    return () => {
      document.title = original;
    };
  }, [status.title]);

  return (
    <div class={isControlling ? "watch controlling" : "watch"}>
      <header class="toolbar">
        <div class="toolbar-browser">{menu}</div>
        <div class="toolbar-page">
          <StateBadge status={status} />
          {isControlling ? <AddressBar status={status} controls={controls} /> : <Address status={status} />}
          {hasPanel && (
            <button
              type="button"
              class="button quiet"
              aria-pressed={showsPanel}
              onClick={() => setIsPanelWanted(!showsPanel)}
            >
              <Icon name="steps" />
              {board ? "Tasks" : "Agent steps"}
            </button>
          )}
        </div>
        <div class="toolbar-actions">
          <ViewControls mirror={mirror} />
          <ControlButton status={status} controls={controls} />
        </div>
      </header>
      {status.tabs && <TabStrip list={status.tabs} controls={controls} />}
      {notice}
      <main>
        <MirrorView
          mirror={mirror}
          remedy={remedies[status.state]}
          answer={status.tabs ? answer : undefined}
        />
        {hasPanel && (
          <AgentPanel
            supervision={supervision}
            control={status.control}
            send={controls.send}
            isHidden={!showsPanel}
            latest={board?.latest}
          >
            {board && <TaskPanel board={board} status={status} send={controls.send} />}
          </AgentPanel>
        )}
        <RefusalToast refusal={status.refusal} />
      </main>
    </div>
  );
}
