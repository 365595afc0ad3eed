// Says how each grant is encrypted, and lets the owner compare a typed code's number with the device's.
import type { JSX } from "preact";
import { Button } from "../../../web/ui/button";
import { Icon, type IconName } from "../../../web/ui/icon";
import type { Action } from "../../../web/ui/use-async";
import { VerificationNumber } from "../../../web/ui/verification-number";
import { t } from "../../i18n/messages";
import type { ListedGrant, Status } from "../../shared/status";
import { worker } from "./worker-client";

/** Whether "Only verified, encrypted devices" refuses a grant that would otherwise be admitted. */
export const isRefusedWhenStrict = ({ encryption }: ListedGrant): boolean =>
  encryption === "plain" || encryption === "unverified";

function describePlain({ id, scope }: ListedGrant, { watchers }: Status): string {
  if (scope === "agent") return t("plain-agent");
  if (scope === "help") return t("plain-help");
  const isStock = watchers.some(({ grantId, dialect }) => grantId === id && dialect === "stock");
  if (isStock) return t("plain-stock");
  return scope === "view" ? t("plain-viewer") : t("plain-controller");
}

export function EncryptionMark({ grant, status }: { grant: ListedGrant; status: Status }): JSX.Element {
  const marks: Record<ListedGrant["encryption"], [IconName, string]> = {
    verified: ["lock", t("mark-verified")],
    unverified: ["lock", t("mark-unverified")],
    pairing: ["clock", t("mark-pairing")],
    plain: ["unlocked", describePlain(grant, status)],
    unknown: ["close", t("mark-unknown")],
  };
  const [icon, text] = marks[grant.encryption];
  return (
    <p class={`hint encryption-mark ${grant.encryption}`}>
      <Icon name={icon} />
      {text}
    </p>
  );
}

type Props = { grant: ListedGrant; action: Action };

/** The number of a device that is not verified yet, with buttons that confirm it or revoke the device. */
export function NumberCheck({ grant, action: { act, busy } }: Props): JSX.Element | null {
  const { id, name, number, encryption } = grant;
  if (encryption !== "unverified" || !number) return null;
  return (
    <fieldset class="stack number-check" aria-label={t("verify-name", { name })} disabled={busy}>
      <VerificationNumber number={number} />
      <p class="hint">{t("compare-number")}</p>
      <div class="row">
        <Button label={t("numbers-match")} onClick={() => act(() => worker.account.confirm(id, number))} />
        <Button
          label={t("numbers-differ")}
          variant="danger"
          onClick={() => act(() => worker.account.revoke(id))}
        />
      </div>
    </fieldset>
  );
}
