// The dashboard while it watches a browser: a toolbar above the mirror.

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { t } from "../i18n/messages";
import { isRefusal } from "../relay/viewer/channel";
import type { ViewerStatus } from "../relay/viewer/status";
import { Button } from "../ui/button";
import { IconButton } from "../ui/icon";
import { needsNewGrant } from "../ui/mirror/describe-status";
import { EncryptionLock, ExposureNotice, NumberNotice } from "../ui/mirror/encryption-lock";
import { MirrorView, StateBadge } from "../ui/mirror/mirror-view";
import { type Credential, type MirrorHandle, useMirror } from "../ui/mirror/use-mirror";
import { ViewControls } from "../ui/mirror/view-controls";
import { AgentPanel, hasAgentActivity, hasHandOver } from "./agent-panel";
import {
  AddressBar,
  ControlButton,
  HistoryButtons,
  RefusalToast,
  shortAddress,
  TabStrip,
} from "./control-bar";
import { InputHelpers } from "./input-helpers";
import { PhoneLayoutButton } from "./phone-layout-button";
import { type RequestLink, useLinkedRequest } from "./request-link";
import { useControl } from "./use-control";

/** The widths at which the agent panel goes under the mirror. It matches agent-panel.css. */
const NARROW_SCREEN = "(max-width: 820px)";

/** The page's title and URL, as plain text and never a link, since the source chooses them. */
function Address({ status: { title, url } }: { status: ViewerStatus }): JSX.Element {
  return (
    <div class="address">
      <h1 class="clip" dir="auto" title={title}>
        {title || (url ? t("untitled-page") : t("no-page"))}
      </h1>
      {url && (
        <p class="clip" title={url}>
          {shortAddress(url)}
        </p>
      )}
    </div>
  );
}

interface Props {
  credential: Credential;
  /** The link that led to this browser. */
  link?: RequestLink;
  menu(mirror: MirrorHandle): ComponentChildren;
  /** Shown under the toolbar. */
  notice: ComponentChildren;
  /** What the viewer can do in each state that has nothing to show. A refused one gets that of `revoked`. */
  stateActions: Partial<Record<ViewerStatus["state"], ComponentChildren>>;
}

export function WatchScreen({ credential, link, menu, notice, stateActions }: Props): JSX.Element {
  const mirror = useMirror(credential);
  const { status, supervision } = mirror;
  const board = status.state === "revoked" || isRefusal(status.encryption.problem) ? undefined : mirror.board;
  const [isPanelWanted, setIsPanelWanted] = useState<boolean>();
  const hasPanel = board !== undefined || hasAgentActivity(supervision);
  // On a phone, an empty task box is not worth its share of the screen.
  const offersNewTask = board?.readiness === "ready" && !matchMedia(NARROW_SCREEN).matches;
  const opensByDefault = hasAgentActivity(supervision) || Boolean(board?.latest) || offersNewTask;
  const showsPanel = hasPanel && ((isPanelWanted ?? opensByDefault) || supervision.questions.length > 0);
  const isCompact = supervision.questions.length > 0 && !isPanelWanted;
  const controls = useControl(mirror);
  const isRequestGone = useLinkedRequest(link, mirror, controls.send);
  const isControlling = status.control === "mine";
  const shouldPairAgain = needsNewGrant(status) || status.reason === "no-session";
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
        <div class="toolbar-browser">{menu(mirror)}</div>
        {isControlling && <HistoryButtons controls={controls} />}
        <EncryptionLock encryption={status.encryption} />
        <div class="toolbar-page">
          <StateBadge status={status} />
          {isControlling ? <AddressBar status={status} controls={controls} /> : <Address status={status} />}
        </div>
        {isControlling && (
          <span class="toolbar-keyboard touch-only">
            <IconButton icon="keyboard" label={t("show-keyboard")} onClick={controls.showKeyboard} />
          </span>
        )}
        <div class="toolbar-panel">
          {hasPanel && (
            <Button
              label={board ? t("tasks") : t("agent-steps")}
              icon="steps"
              variant="quiet"
              aria-pressed={showsPanel}
              onClick={() => setIsPanelWanted(isCompact || !showsPanel)}
            />
          )}
        </div>
        <PhoneLayoutButton mirror={mirror} />
        <ViewControls mirror={mirror} />
        <div class="toolbar-control">
          <ControlButton status={status} controls={controls} endsHandOver={hasHandOver(supervision)} />
        </div>
        <TabStrip status={status} controls={controls} />
      </header>
      <ExposureNotice encryption={status.encryption} />
      <NumberNotice status={status} />
      {notice}
      {isRequestGone && supervision.waitingFor !== "owner" && (
        <p class="notice" role="status">
          {t("request-gone")}
        </p>
      )}
      <main>
        <MirrorView
          mirror={mirror}
          action={stateActions[shouldPairAgain ? "revoked" : status.state]}
          answer={status.tabs ? answer : undefined}
        >
          <InputHelpers status={status} controls={controls} />
        </MirrorView>
        {hasPanel && (
          <AgentPanel
            mirror={mirror}
            board={board}
            send={controls.send}
            isHidden={!showsPanel}
            isCompact={isCompact}
            wantedId={link?.requestId}
          />
        )}
        <RefusalToast refusal={status.refusal} />
      </main>
    </div>
  );
}
