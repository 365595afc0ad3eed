// The demo's code and QR code, for watching from another device.

import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Pairing } from "../api/client";
import { rich, t } from "../i18n/messages";
import { Button } from "../ui/button";
import { formatCountdown, useCountdown } from "../ui/countdown";
import { Qr } from "../ui/qr";
import { VerificationNumber } from "../ui/verification-number";
import { errorMessage } from "../util/errors";
import type { DemoViewer, RunningDemo } from "./use-demo";

const LOOPBACK = /^(localhost|.*\.localhost|127\.[\d.]+|\[::1\])$/;

function PairingCode({ pairing, onExpired }: { pairing: Pairing; onExpired(): void }): JSX.Element {
  const seconds = useCountdown(pairing.expiresAt);
  useEffect(() => {
    if (seconds === 0) onExpired();
  }, [seconds]);
  const { host, hostname, pathname } = new URL(pairing.url);
  return (
    <>
      <Qr text={pairing.url} label={t("invite-qr")} />
      <div>
        <p>{rich("invite-instructions", { address: <b>{host + pathname}</b> })}</p>
        <p class="pairing-code" data-testid="pairing-code">
          {pairing.code}
        </p>
        <p class="hint">
          {rich("invite-expiry", {
            time: formatCountdown(seconds),
            link: (
              <a href={pairing.url} target="_blank" rel="noopener">
                {t("watch-in-new-tab")}
              </a>
            ),
          })}
        </p>
        {LOOPBACK.test(hostname) && (
          <p class="hint">{rich("invite-loopback", { command: <code>fsb serve --lan</code> })}</p>
        )}
      </div>
    </>
  );
}

function ViewerEncryption({ viewer }: { viewer: DemoViewer }): JSX.Element | null {
  const { name, number, isEncrypted, confirm } = viewer;
  if (!isEncrypted) return <p class="notice warn">{t("invite-plain", { name })}</p>;
  if (!number) return null;
  return (
    <div class="invite-number">
      <p class="hint">{t("invite-compare", { name })}</p>
      <VerificationNumber number={number} />
      <Button label={t("numbers-match")} onClick={confirm} />
    </div>
  );
}

export function Invite({ demo: { demoKey, otherViewers, pair } }: { demo: RunningDemo }): JSX.Element {
  /** A pairing, or why there is none; undefined while one is on its way. */
  const [pairing, setPairing] = useState<Pairing | string>();
  const renew = () => {
    setPairing(undefined);
    const fail = (error: unknown) => setPairing(errorMessage(error));
    pair().then(setPairing, fail);
  };
  useEffect(renew, [demoKey]);

  // A grant that is new to us can only have come from the code on show.
  const knownGrants = useRef(new Set<string | null>());
  useEffect(() => {
    const before = knownGrants.current.size;
    for (const { grantId } of otherViewers) knownGrants.current.add(grantId);
    if (knownGrants.current.size > before) setPairing(t("invite-used"));
  }, [otherViewers]);

  return (
    <section class="invite card" aria-labelledby="invite-title">
      <div>
        <h2 id="invite-title">{t("invite-title")}</h2>
        <p class="muted">{t("invite-detail")}</p>
        <p aria-live="polite">
          {otherViewers.length > 0 && (
            <span class="badge ok">
              <span class="clip">
                {t("watching-names", { names: otherViewers.map(({ name }) => name).join(", ") })}
              </span>
            </span>
          )}
        </p>
        {otherViewers.map((viewer) => (
          <ViewerEncryption key={viewer.peer} viewer={viewer} />
        ))}
      </div>
      <div class="invite-offer">
        {pairing === undefined && <p class="muted">{t("getting-a-code")}</p>}
        {typeof pairing === "object" && (
          <PairingCode pairing={pairing} onExpired={() => setPairing(t("invite-expired"))} />
        )}
        {typeof pairing === "string" && (
          <>
            <p class="muted">{pairing}</p>
            <Button label={t("get-a-new-code")} onClick={renew} />
          </>
        )}
      </div>
    </section>
  );
}
