// The embed page: the mirror alone. While it is live and the pointer is still, nothing is drawn over it.

import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { sitePath } from "../i18n/language";
import { t } from "../i18n/messages";
import { useListener } from "../ui/hooks";
import { MirrorView, StateBadge, StatusOverlay } from "../ui/mirror/mirror-view";
import { useMirror } from "../ui/mirror/use-mirror";
import { ViewControls } from "../ui/mirror/view-controls";
import { grantToken } from "./link-tokens";
import type { BrowserStore } from "./paired-browsers";

const HIDE_CONTROLS_MS = 2500;

/** True for a moment after the pointer moves or presses. */
function useRecentPointer(): boolean {
  const [recent, setRecent] = useState(false);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const onPointer = () => {
    setRecent(true);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => setRecent(false), HIDE_CONTROLS_MS);
  };
  useListener(window, "pointermove", onPointer);
  useListener(window, "pointerdown", onPointer);
  return recent;
}

function EmbeddedMirror({ token }: { token: string }): JSX.Element {
  const mirror = useMirror(token);
  const showsControls = useRecentPointer();
  return (
    <>
      <MirrorView mirror={mirror} />
      <div class={`embed-controls card ${showsControls ? "visible" : ""}`}>
        <StateBadge status={mirror.status} />
        <ViewControls mirror={mirror} />
      </div>
    </>
  );
}

export function Embed({ store }: { store: BrowserStore }): JSX.Element {
  // The grant stays in the fragment, so that a reload keeps working.
  const findToken = () => grantToken(location.href) ?? store.list()[0]?.token;
  const [token, setToken] = useState(findToken);
  useListener(window, "hashchange", () => setToken(findToken()));

  if (token) return <EmbeddedMirror key={token} token={token} />;
  return (
    <StatusOverlay icon="window" title={t("embed-empty-title")} detail={t("embed-empty-detail")}>
      <a class="button" href={sitePath("/dashboard")} target="_blank" rel="noopener">
        {t("open-dashboard")}
      </a>
    </StatusOverlay>
  );
}
