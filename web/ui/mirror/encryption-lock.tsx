// Tells a viewer how its connection is encrypted: a lock with details, and slim notices for what must be seen.
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { language } from "../../i18n/language";
import { rich, t } from "../../i18n/messages";
import { type EncryptionStatus, isPageEncrypted } from "../../relay/viewer/channel";
import type { ViewerStatus } from "../../relay/viewer/status";
import { attempt } from "../../util/attempt";
import { Icon, IconButton } from "../icon";
import { VerificationNumber } from "../verification-number";

type Props = { encryption: EncryptionStatus };

const PLAIN_PEERS = { stock: t("peer-stock"), plain: t("peer-plain"), agent: t("peer-agent") };

/** Says for whom the page crosses the server in the clear, if this device's own connection is encrypted. */
function describeExposure({ mode, others }: EncryptionStatus): string | undefined {
  const peers = others.flatMap((kind) => (kind === "unverified" ? [] : PLAIN_PEERS[kind]));
  if (mode !== "encrypted" || peers.length === 0) return undefined;
  return t("lock-exposed", { peers: new Intl.ListFormat(language).format(peers), count: peers.length });
}

function titleOf(encryption: EncryptionStatus): string {
  if (encryption.mode === "plain") return t("lock-plain-title");
  if (!isPageEncrypted(encryption)) return t("lock-exposed-title");
  if (!encryption.isVerified) return t("lock-unverified-title");
  return encryption.others.length > 0 ? t("lock-other-unverified-title") : t("lock-encrypted-title");
}

function Details({ encryption, onClose }: Props & { onClose(): void }): JSX.Element {
  const { mode, number, isVerified, others } = encryption;
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = () => dialog.current?.close();
  const exposure = describeExposure(encryption);
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: The click is on the backdrop, and Escape does the same.
    <dialog
      class="encryption-details card"
      aria-label={t("encryption")}
      ref={dialog}
      onClose={onClose}
      // The second click of a double click on the lock lands on the backdrop.
      onClick={({ target, detail }) => target === dialog.current && detail < 2 && close()}
    >
      <div>
        <header>
          <h2>{titleOf(encryption)}</h2>
          <IconButton icon="close" label={t("close")} onClick={close} />
        </header>
        {mode === "plain" && <p>{t("lock-plain-detail")}</p>}
        {mode === "plain" && <p class="muted">{t("lock-plain-causes")}</p>}
        {isPageEncrypted(encryption) && (
          <p>{isVerified ? t("lock-encrypted-detail") : t("lock-unverified-detail")}</p>
        )}
        {exposure && <p class="notice warn">{exposure}</p>}
        {exposure && <p>{t("lock-exposed-detail")}</p>}
        {others.includes("unverified") && <p class="notice warn">{t("lock-other-unverified")}</p>}
        {mode === "encrypted" && number && <VerificationNumber number={number} />}
        {mode === "encrypted" && (
          <p class="muted">
            {!number ? t("lock-by-link") : isVerified ? t("lock-reported-confirmed") : t("lock-compare")}
          </p>
        )}
      </div>
    </dialog>
  );
}

/** A button that shows the state of encryption, and opens its details. It is left out until that is known. */
export function EncryptionLock({ encryption }: Props): JSX.Element {
  // The empty box keeps its neighbours from moving when the lock appears.
  return (
    <span class="encryption-lock">
      {encryption.mode !== "waiting" && <LockButton encryption={encryption} />}
    </span>
  );
}

function LockButton({ encryption }: Props): JSX.Element {
  const [isOpen, setIsOpen] = useState(false);
  const isLocked = isPageEncrypted(encryption);
  const isAllVerified = encryption.isVerified && encryption.others.length === 0;
  const title = titleOf(encryption);
  return (
    <>
      <button
        type="button"
        class={`button quiet ${!isLocked ? "warn" : isAllVerified ? "ok" : "unverified"}`}
        data-testid="encryption-lock"
        aria-haspopup="dialog"
        aria-label={title}
        title={title}
        onClick={() => setIsOpen(true)}
      >
        <Icon name={isLocked ? "lock" : "unlocked"} />
      </button>
      {isOpen && <Details encryption={encryption} onClose={() => setIsOpen(false)} />}
    </>
  );
}

/** Says that the server can read the page, while it can because of another peer. */
export function ExposureNotice({ encryption }: Props): JSX.Element | null {
  const exposure = describeExposure(encryption);
  return exposure ? (
    <p class="encryption-notice exposure-notice" role="status">
      {exposure}
    </p>
  ) : null;
}

/** Shows the number of a device that typed a code, until it is confirmed or dismissed, or access ends. */
export function NumberNotice({
  status: { encryption, state },
}: {
  status: ViewerStatus;
}): JSX.Element | null {
  // It stays during a reconnect, so that the mirror under it does not jump.
  const known = useRef(encryption);
  if (encryption.mode !== "waiting") known.current = encryption;
  const { mode, number, isVerified } = known.current;
  const [isDismissed, setIsDismissed] = useState(false);
  const storageKey = `fsb.number.dismissed.${number}`;
  // A device that waits for the owner has its number in place of the mirror.
  if (mode !== "encrypted" || !number || isVerified || encryption.problem === "unverified") return null;
  if (state === "revoked") return null;
  if (isDismissed || attempt(() => sessionStorage.getItem(storageKey))) return null;
  const dismiss = () => {
    attempt(() => sessionStorage.setItem(storageKey, "true"));
    setIsDismissed(true);
  };
  return (
    <div class="encryption-notice number-notice">
      <p>{rich("number-notice", { number: <VerificationNumber number={number} /> })}</p>
      <IconButton icon="close" label={t("hide-number")} onClick={dismiss} />
    </div>
  );
}
