// The demo page: the sample on one side, its mirror on the other.

import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Api } from "../api/client";
import { sitePath } from "../i18n/language";
import { t } from "../i18n/messages";
import { Button } from "../ui/button";
import { formatCountdown, useCountdown } from "../ui/countdown";
import { EncryptionLock } from "../ui/mirror/encryption-lock";
import { MirrorView, StateBadge, StatusOverlay } from "../ui/mirror/mirror-view";
import { type Credential, useMirror } from "../ui/mirror/use-mirror";
import { Invite } from "./invite";
import { type Demo, useDemo } from "./use-demo";

type PaneProps = { title: string; aside?: ComponentChildren; children: ComponentChildren };

function Pane({ title, aside, children }: PaneProps): JSX.Element {
  return (
    <section class="pane" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      <div class="pane-body">{children}</div>
    </section>
  );
}

function TimeLeft({ deadline }: { deadline: string }): JSX.Element {
  return <span class="hint">{t("demo-ends-in", { time: formatCountdown(useCountdown(deadline)) })}</span>;
}

function LiveMirror({ credential, deadline }: { credential: Credential; deadline: string }): JSX.Element {
  const mirror = useMirror(credential);
  return (
    <Pane
      title={t("the-mirror")}
      aside={
        <>
          <TimeLeft deadline={deadline} />
          <EncryptionLock encryption={mirror.status.encryption} />
          <StateBadge status={mirror.status} />
        </>
      }
    >
      <MirrorView mirror={mirror} />
    </Pane>
  );
}

function NoMirror({ demo }: { demo: Demo }): JSX.Element {
  const reloadButton = (label: string) => (
    <Button label={label} variant="primary" onClick={() => location.reload()} />
  );
  return (
    <Pane title={t("the-mirror")}>
      <div aria-live="polite">
        {demo.phase === "starting" && (
          <StatusOverlay icon="wait" title={t("demo-starting-title")} detail={t("demo-starting-detail")} />
        )}
        {demo.phase === "failed" && (
          <StatusOverlay icon="offline" title={t("demo-failed-title")} detail={demo.message}>
            {reloadButton(t("try-again"))}
          </StatusOverlay>
        )}
        {demo.phase === "ended" && (
          <StatusOverlay icon="clock" title={t("demo-ended-title")} detail={t("demo-ended-detail")}>
            {reloadButton(t("demo-restart"))}
          </StatusOverlay>
        )}
      </div>
    </Pane>
  );
}

export function Try({ api }: { api: Api }): JSX.Element {
  const [sample, setSample] = useState<Window>();
  const demo = useDemo(api, sample);
  return (
    <>
      <div class="panes">
        <Pane title={t("the-page")} aside={<span class="hint">{t("demo-page-hint")}</span>}>
          <iframe
            title={t("sample-bakery")}
            src={sitePath("/try/sample")}
            onLoad={({ currentTarget }) => setSample(currentTarget.contentWindow ?? undefined)}
          />
        </Pane>
        {demo.phase === "running" ? (
          <LiveMirror credential={demo.credential} deadline={demo.demoKey.expiresAt} />
        ) : (
          <NoMirror demo={demo} />
        )}
      </div>
      {demo.phase === "running" && <Invite demo={demo} />}
    </>
  );
}
