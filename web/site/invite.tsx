// The demo's code and QR code, for watching from another device.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Api, Pairing } from "../api/client";
import type { Watcher } from "../relay/protocol/messages";
import { Button } from "../ui/button";
import { formatCountdown, useCountdown } from "../ui/countdown";
import { Qr } from "../ui/qr";
import { errorMessage } from "../util/errors";

const LOOPBACK = /^(localhost|.*\.localhost|127\.[\d.]+|\[::1\])$/;

function PairingCode({ pairing, onExpired }: { pairing: Pairing; onExpired(): void }): JSX.Element {
  const seconds = useCountdown(pairing.expiresAt);
  useEffect(() => {
    if (seconds === 0) onExpired();
  }, [seconds]);
  const { host, hostname, pathname } = new URL(pairing.url);
  return (
    <>
      <Qr text={pairing.url} label="QR code that opens this demo in the dashboard" />
      <div>
        <p>
          Scan this, or open <b>{host + pathname}</b> and type
        </p>
        <p class="pairing-code" data-testid="pairing-code">
          {pairing.code}
        </p>
        <p class="hint">
          It works once, for another {formatCountdown(seconds)}.{" "}
          <a href={pairing.url} target="_blank" rel="noopener">
            Watch in a new tab
          </a>
        </p>
        {LOOPBACK.test(hostname) && (
          <p class="hint">
            Only this computer can reach this address. For a phone on your network, start the server with{" "}
            <code>fsb serve --lan</code>.
          </p>
        )}
      </div>
    </>
  );
}

type Props = { api: Api; deviceKey: string; otherViewers: Watcher[] };

export function Invite({ api, deviceKey, otherViewers }: Props): JSX.Element {
  /** A pairing, or why there is none; undefined while one is on its way. */
  const [pairing, setPairing] = useState<Pairing | string>();
  const renew = () => {
    setPairing(undefined);
    const fail = (error: unknown) => setPairing(errorMessage(error));
    api.generatePairing(deviceKey, "view").then(setPairing, fail);
  };
  useEffect(renew, [deviceKey]);

  // A grant that is new to us can only have come from the code on show.
  const knownGrants = useRef(new Set<string | null>());
  useEffect(() => {
    const before = knownGrants.current.size;
    for (const { grantId } of otherViewers) knownGrants.current.add(grantId);
    if (knownGrants.current.size > before) setPairing("The code has been used.");
  }, [otherViewers]);

  return (
    <section class="invite card" aria-labelledby="invite-title">
      <div>
        <h2 id="invite-title">Watch from another device</h2>
        <p class="muted">A real browser pairs in the same way.</p>
        <p aria-live="polite">
          {otherViewers.length > 0 && (
            <span class="badge ok">
              <span class="clip">Watching: {otherViewers.map(({ name }) => name).join(", ")}</span>
            </span>
          )}
        </p>
      </div>
      <div class="invite-offer">
        {pairing === undefined && <p class="muted">Getting a code…</p>}
        {typeof pairing === "object" && (
          <PairingCode pairing={pairing} onExpired={() => setPairing("The code has expired.")} />
        )}
        {typeof pairing === "string" && (
          <>
            <p class="muted">{pairing}</p>
            <Button label="Get a new code" onClick={renew} />
          </>
        )}
      </div>
    </section>
  );
}
