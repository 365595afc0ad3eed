// The demo page: the sample on one side, its mirror on the other.
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Api } from "../api/client";
import { Button } from "../ui/button";
import { formatCountdown, useCountdown } from "../ui/countdown";
import { MirrorView, StateBadge, StatusOverlay } from "../ui/mirror/mirror-view";
import { useMirror } from "../ui/mirror/use-mirror";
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
  return <span class="hint">Demo ends in {formatCountdown(useCountdown(deadline))}</span>;
}

function LiveMirror({ grant, deadline }: { grant: string; deadline: string }): JSX.Element {
  const mirror = useMirror(grant);
  return (
    <Pane
      title="The mirror"
      aside={
        <>
          <TimeLeft deadline={deadline} />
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
    <Pane title="The mirror">
      <div aria-live="polite">
        {demo.phase === "starting" && (
          <StatusOverlay
            icon="wait"
            title="Starting the demo"
            detail="Asking the server for a throwaway room."
          />
        )}
        {demo.phase === "failed" && (
          <StatusOverlay icon="offline" title="The demo could not start" detail={demo.message}>
            {reloadButton("Try again")}
          </StatusOverlay>
        )}
        {demo.phase === "ended" && (
          <StatusOverlay
            icon="clock"
            title="The demo has ended"
            detail="Its throwaway room has expired. Nothing is captured now, and no device can watch."
          >
            {reloadButton("Start a new demo")}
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
        <Pane title="The page" aside={<span class="hint">Click, type and scroll here</span>}>
          <iframe
            title="Sample bakery"
            src="/try/sample"
            onLoad={({ currentTarget }) => setSample(currentTarget.contentWindow ?? undefined)}
          />
        </Pane>
        {demo.phase === "running" ? (
          <LiveMirror grant={demo.grant} deadline={demo.demoKey.expiresAt} />
        ) : (
          <NoMirror demo={demo} />
        )}
      </div>
      {demo.phase === "running" && (
        <Invite api={api} deviceKey={demo.demoKey.hashKey} otherViewers={demo.otherViewers} />
      )}
    </>
  );
}
