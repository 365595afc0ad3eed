// The page of a help link: what an agent wants, the tab that it is about, and the buttons that end the request.

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { t } from "../i18n/messages";
import type { HelpStatus } from "../relay/protocol/help";
import { isOutOfReach } from "../relay/viewer/status";
import { Button } from "../ui/button";
import { useListener } from "../ui/hooks";
import { Icon, IconButton } from "../ui/icon";
import { describeStatus } from "../ui/mirror/describe-status";
import { EncryptionLock, ExposureNotice } from "../ui/mirror/encryption-lock";
import { MirrorView, StatusOverlay } from "../ui/mirror/mirror-view";
import { type Credential, useMirror } from "../ui/mirror/use-mirror";
import { QuestionList } from "../ui/questions";
import { attempt } from "../util/attempt";
import { RefusalToast } from "./control-bar";
import { describeHelp, type Ending, isEnding } from "./describe-help";
import { InputHelpers } from "./input-helpers";
import { helpToken, linkKeys } from "./link-tokens";
import { PhoneLayoutButton } from "./phone-layout-button";
import { useControl } from "./use-control";

const DEVICE_KEY = "fsb.help.device";

/** This device's secret. Where storage is blocked, it lasts as long as the page. */
function deviceSecret(): string {
  // Not `randomUUID`, which a page on plain http lacks.
  const fresh = crypto.getRandomValues(new Uint32Array(5)).join("-").padEnd(16, "-");
  const secret = attempt(() => localStorage.getItem(DEVICE_KEY)) ?? fresh;
  attempt(() => localStorage.setItem(DEVICE_KEY, secret));
  return secret;
}

function OpenRequest({
  credential,
  onEnd,
}: {
  credential: Credential;
  onEnd(ending: Ending): void;
}): JSX.Element {
  const [device] = useState(deviceSecret);
  const [help, setHelp] = useState<HelpStatus>();
  const mirror = useMirror(credential, {
    onHelp(next) {
      if (next.state === "identify") mirror.viewer.current?.sendCommand({ type: "help-hello", device });
      else if (isEnding(next.state)) onEnd(next.state);
      else setHelp(next);
    },
  });
  const controls = useControl(mirror);
  const { status } = mirror;
  const { state, request } = help ?? {};
  const isConnected = !isOutOfReach(status) && !status.encryption.problem;
  const [isShown, isHandOver] = [state === "shown", request?.kind === "turn"];
  const isControlling = isShown && status.control === "mine";
  const take = () => controls.send({ type: "take" });
  const goBack = () => controls.send({ type: "history", direction: "back" });

  useEffect(() => {
    if (status.state === "revoked") onEnd(status.reason === "expired" ? "expired" : "ended");
  }, [status.state]);
  useEffect(() => {
    if (isShown && isHandOver && status.control === "free") take();
  }, [isShown, isHandOver, status.control]);

  const cover = state && isConnected ? describeHelp(state) : describeStatus(status);
  return (
    <div class={isControlling ? "watch help controlling" : "watch help"}>
      {request && (
        <header class="help-site">
          {isHandOver && (
            <IconButton icon="back" label={t("back")} disabled={!isControlling} onClick={goBack} />
          )}
          <EncryptionLock encryption={status.encryption} />
          <h1>
            {isShown && status.url.startsWith("https:") && <Icon name="lock" />}
            <span class="help-host clip">
              <bdi>{(isShown && attempt(() => new URL(status.url).host)) || t("no-page")}</bdi>
            </span>
          </h1>
          <PhoneLayoutButton mirror={mirror} />
          {isControlling && (
            <span class="touch-only">
              <IconButton icon="keyboard" label={t("show-keyboard")} onClick={controls.showKeyboard} />
            </span>
          )}
        </header>
      )}
      <ExposureNotice encryption={status.encryption} />
      {isShown && isHandOver && status.control === "taken" && (
        <p class="notice warn">
          {t("controller-notice", { controller: status.controller })}{" "}
          <Button label={t("take-control")} onClick={take} />
        </p>
      )}
      <main>
        <div class="help-page" inert={!isShown}>
          <MirrorView
            mirror={mirror}
            answer={
              isControlling ? (accept, text) => controls.send({ type: "answer", accept, text }) : undefined
            }
          >
            <InputHelpers status={status} controls={controls} />
          </MirrorView>
        </div>
        {!isShown && cover && (
          <StatusOverlay icon={cover.icon} title={cover.title} detail={cover.detail}>
            {isConnected && state === "open-elsewhere" && (
              <Button label={t("continue-here")} variant="primary" onClick={take} />
            )}
            {isConnected && state === "busy" && <Button label={t("try-again")} onClick={take} />}
            {isConnected && (state === "off-site" || state === "blank") && isHandOver && (
              <Button label={t("go-back")} onClick={goBack} />
            )}
          </StatusOverlay>
        )}
        <RefusalToast refusal={status.refusal} />
      </main>
      {request && (
        <fieldset class="help-request" disabled={!isConnected}>
          <QuestionList
            questions={[isShown ? { ...request, page: undefined } : request]}
            decide={(id, answer) => controls.send({ type: "decide", id, answer })}
          />
        </fieldset>
      )}
    </div>
  );
}

function HelpScreen({ credential }: { credential: Credential }): JSX.Element {
  const [ending, setEnding] = useState<Ending>();
  useEffect(() => {
    const original = document.title;
    document.title = t("help-page-title");
    return () => {
      document.title = original;
    };
  }, []);
  // The first ending says most: the link's revocation follows each of the others.
  if (!ending)
    return <OpenRequest credential={credential} onEnd={(next) => setEnding((first) => first ?? next)} />;
  return (
    <main class={`help-end ${ending}`} aria-live="polite">
      <StatusOverlay {...describeHelp(ending)} />
    </main>
  );
}

/** Shows the page of the help link in the address, and without one its children. */
export function HelpLinkOr({
  server,
  children,
}: {
  server: string;
  children: ComponentChildren;
}): ComponentChildren {
  // The token stays in the fragment, so that a reload keeps working.
  const [link, setLink] = useState(location.href);
  useListener(window, "hashchange", () => setLink(location.href));
  const token = helpToken(link);
  if (token === undefined) return children;
  return <HelpScreen key={link} credential={{ server, token, keys: linkKeys(link) }} />;
}
