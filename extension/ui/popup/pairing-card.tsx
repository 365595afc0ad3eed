// Pairs a dashboard: the owner chooses a scope, and gets a code and its QR code.

import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Pairing } from "../../../web/api/client";
import { Button } from "../../../web/ui/button";
import { Failure } from "../../../web/ui/components";
import { formatCountdown, useCountdown } from "../../../web/ui/countdown";
import { Qr } from "../../../web/ui/qr";
import { useAction } from "../../../web/ui/use-async";
import { rich, t } from "../../i18n/messages";
import type { Status } from "../../shared/status";
import { CopyButton, LoopbackHint } from "../components/copy";
import { SCOPE_NAMES } from "../components/device-list";
import { submitHandler } from "../components/form";
import { worker } from "../components/worker-client";

const SCOPES = [
  ["control", t("scope-control-hint")],
  ["view", t("scope-view-hint")],
] as const;

export function PairingCard({ status }: { status: Status }): JSX.Element {
  const { act, busy, error } = useAction();
  const [scope, setScope] = useState<"control" | "view">("control");
  const [isJustCreated, setIsJustCreated] = useState(false);
  const pairing = busy ? null : status.pairing;
  const isExpired = useCountdown(pairing?.expiresAt ?? "") === 0;
  const pair = submitHandler(async () =>
    setIsJustCreated((await act(() => worker.sharing.pair(scope).then(() => true))) ?? false),
  );
  return (
    <section class="card stack" aria-label={t("pairing")}>
      {pairing && !isExpired && <PairingCode pairing={pairing} focus={isJustCreated} />}
      {pairing && isExpired && <p class="notice warn">{t("pairing-expired-notice")}</p>}
      {(isExpired || !isJustCreated) && (
        <form class="stack" onSubmit={pair}>
          <fieldset class="option-list">
            <legend class="visually-hidden">{t("pairing-scope")}</legend>
            {SCOPES.map(([value, description]) => (
              <label key={value}>
                <input type="radio" name="scope" checked={scope === value} onChange={() => setScope(value)} />
                <span>
                  <strong>{SCOPE_NAMES[value]}</strong>
                  <span class="hint">{description}</span>
                </span>
              </label>
            ))}
          </fieldset>
          <Button label={t("pair-a-dashboard")} type="submit" variant="primary" disabled={busy} />
          {status.paused && <p class="hint">{t("pairing-resumes")}</p>}
        </form>
      )}
      <Failure error={error} />
    </section>
  );
}

function PairingCode({ pairing, focus }: { pairing: Pairing; focus: boolean }): JSX.Element {
  const { act, busy, error } = useAction();
  const timeLeft = useCountdown(pairing.expiresAt);
  const { origin, host, pathname } = new URL(pairing.url);
  const codeElement = useRef<HTMLParagraphElement>(null);
  // Takes the focus, since the button that had it has just been removed.
  useEffect(() => {
    if (focus) codeElement.current?.focus();
  }, [focus]);
  return (
    <>
      <div class="pairing-offer">
        <Qr text={pairing.url} label={t("pairing-qr")} />
        <div class="stack">
          <p class="pairing-code" data-testid="pairing-code" tabIndex={-1} ref={codeElement}>
            {pairing.code}
          </p>
          <p class="hint">
            {SCOPE_NAMES[pairing.scope]}
            <br />
            {rich("pairing-time-left", { time: <span role="timer">{formatCountdown(timeLeft)}</span> })}
          </p>
        </div>
      </div>
      <p>
        {rich("pairing-instructions", {
          link: (
            <a href={origin + pathname} target="_blank" rel="noreferrer">
              {host + pathname}
            </a>
          ),
        })}
      </p>
      <LoopbackHint url={pairing.url} />
      <div class="row">
        <CopyButton text={pairing.url} label={t("copy-link")} />
        <Button
          label={t("cancel")}
          disabled={busy}
          onClick={() => act(() => worker.account.cancelPairing())}
        />
      </div>
      <Failure error={error} />
    </>
  );
}
