// The card where the owner saves a recovery code, or uses one to get back into an account.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Schemas } from "../../../../web/api/client";
import { Button } from "../../../../web/ui/button";
import { Confirm, saveFile } from "../../../../web/ui/components";
import { useAction } from "../../../../web/ui/use-async";
import { t } from "../../../i18n/messages";
import type { Status } from "../../../shared/status";
import { Copyable } from "../../components/copy";
import { useKeptState } from "../../components/edits";
import { submitHandler, TextField } from "../../components/form";
import { Card, Success } from "../../components/layout";
import { worker } from "../../components/worker-client";

function NewCode({ code, server, onDone }: { code: string; server: string; onDone(): void }): JSX.Element {
  const text = `${t("recovery-file-title", { server })}\n\n${code}\n\n${t("recovery-file-hint")}\n`;
  return (
    <>
      <p class="notice warn" role="status">
        {t("recovery-code-warning")}
      </p>
      <Copyable label={t("your-recovery-code")} text={code} />
      <div class="buttons">
        <Button label={t("download")} onClick={() => saveFile(new Blob([text]), "fsb-recovery-code.txt")} />
        <Button label={t("done")} variant="primary" onClick={onDone} />
      </div>
    </>
  );
}

/** `tenant` is undefined until this browser has registered, and while the server has not answered. */
export function RecoveryCard({
  status,
  tenant,
}: {
  status: Status;
  tenant?: Schemas["TenantInfo"];
}): JSX.Element {
  const { serverUrl } = status.settings;
  const { act, busy, error } = useAction();
  const [code, setCode] = useKeptState<string>(`recovery code ${serverUrl}`, "", Boolean);
  const [isRecovered, setIsRecovered] = useState(false);
  const create = () => act(async () => setCode(await worker.sync.createRecoveryCode()));
  const recover = submitHandler((read, form) =>
    act(async () => {
      setIsRecovered(false);
      await worker.sync.recover(read("code"));
      form.reset();
      setCode("");
      setIsRecovered(true);
    }),
  );
  // Until it is known that there is no code, a new one might replace it unasked.
  const isKnown = tenant !== undefined || status.deviceKey !== "known";
  return (
    <Card title={t("recovery")} error={error}>
      <p class="muted">{t("recovery-detail")}</p>
      {code && <NewCode code={code} server={serverUrl} onDone={() => setCode("")} />}
      {!code && tenant?.hasRecoveryCode && (
        <div class="buttons">
          <span class="badge ok">{t("has-recovery-code")}</span>
          <Confirm
            label={t("replace-recovery-code")}
            question={t("replace-code-question")}
            onConfirm={create}
          />
        </div>
      )}
      {!code && !tenant?.hasRecoveryCode && (
        <Button label={t("make-recovery-code")} disabled={busy || !isKnown} onClick={create} />
      )}
      <form class="row inline" onSubmit={recover}>
        <TextField label={t("lost-account-code")} name="code" required />
        <Button label={t("recover")} type="submit" disabled={busy} />
      </form>
      {isRecovered && <Success>{t("account-recovered")}</Success>}
    </Card>
  );
}
