// The embed page: the mirror alone. While it is live and the pointer is still, nothing is drawn over it, unless
// another peer lets the server read the page.

import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { sitePath } from "../i18n/language";
import { t } from "../i18n/messages";
import { useListener } from "../ui/hooks";
import { needsNewGrant } from "../ui/mirror/describe-status";
import { EncryptionLock, ExposureNotice, NumberNotice } from "../ui/mirror/encryption-lock";
import { MirrorView, StateBadge, StatusOverlay } from "../ui/mirror/mirror-view";
import { type Credential, useMirror } from "../ui/mirror/use-mirror";
import { ViewControls } from "../ui/mirror/view-controls";
import { grantToken, linkKeys } from "./link-tokens";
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

function DashboardLink(): JSX.Element {
  return (
    <a class="button" href={sitePath("/dashboard")} target="_blank" rel="noopener">
      {t("open-dashboard")}
    </a>
  );
}

function EmbeddedMirror({
  credential,
  isPaired,
}: {
  credential: Credential;
  isPaired: boolean;
}): JSX.Element {
  const mirror = useMirror(credential);
  const { encryption } = mirror.status;
  const showsControls = useRecentPointer();
  return (
    <>
      <MirrorView mirror={mirror} action={isPaired && needsNewGrant(mirror.status) && <DashboardLink />} />
      <div class={`embed-controls card ${showsControls ? "visible" : ""}`}>
        <NumberNotice status={mirror.status} />
        <div class="embed-buttons">
          <StateBadge status={mirror.status} />
          <EncryptionLock encryption={encryption} />
          <ViewControls mirror={mirror} />
        </div>
        <ExposureNotice encryption={encryption} />
      </div>
    </>
  );
}

export function Embed({ server, store }: { server: string; store: BrowserStore }): JSX.Element {
  // The grant stays in the fragment, so that a reload keeps working.
  const readLink = () => ({
    link: location.href,
    token: grantToken(location.href) ?? store.list()[0]?.token,
  });
  const [{ link, token }, setLink] = useState(readLink);
  useListener(window, "hashchange", () => setLink(readLink()));

  if (token) {
    const keys = linkKeys(link) ?? store.keysOf(token);
    return <EmbeddedMirror key={link} isPaired={!grantToken(link)} credential={{ server, token, keys }} />;
  }
  return (
    <StatusOverlay icon="window" title={t("embed-empty-title")} detail={t("embed-empty-detail")}>
      <DashboardLink />
    </StatusOverlay>
  );
}
