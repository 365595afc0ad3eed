// The dashboard while it watches a browser: a toolbar above the mirror.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { ViewerStatus } from "../mirror/viewer/viewer";
import { Icon } from "../ui/icon";
import { AgentPanel, hasAgents } from "./agent-panel";
import { AddressBar, ControlButton, RefusalToast, TabStrip } from "./control-bar";
import { Stage, StateBadge } from "./stage";
import { useControl } from "./use-control";
import { useMirror } from "./use-mirror";
import { ViewControls } from "./view-controls";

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

export function Watch({ token, menu, notice, remedies }: Props): JSX.Element {
  const mirror = useMirror(token);
  const { status, supervision } = mirror;
  const [isPanelWanted, setIsPanelWanted] = useState(true);
  const showsPanel = hasAgents(supervision) && (isPanelWanted || supervision.questions.length > 0);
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
          {hasAgents(supervision) && (
            <button
              type="button"
              class="button quiet square"
              aria-label="Agent steps"
              title="Agent steps"
              aria-pressed={showsPanel}
              onClick={() => setIsPanelWanted(!showsPanel)}
            >
              <Icon name="steps" />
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
        <Stage mirror={mirror} remedy={remedies[status.state]} answer={status.tabs ? answer : undefined} />
        {showsPanel && <AgentPanel supervision={supervision} control={status.control} send={controls.send} />}
        <RefusalToast refusal={status.refusal} />
      </main>
    </div>
  );
}
