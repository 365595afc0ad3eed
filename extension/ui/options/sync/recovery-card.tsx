// The card where the owner saves a recovery code, or uses one to get back into an account.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Schemas } from "../../../../web/api/client";
import { Button } from "../../../../web/ui/button";
import { Confirm, saveFile } from "../../../../web/ui/components";
import { useAction } from "../../../../web/ui/use-async";
import type { Status } from "../../../shared/status";
import { Copyable } from "../../components/copy";
import { useKeptState } from "../../components/edits";
import { submitHandler, TextField } from "../../components/form";
import { Card, Success } from "../../components/layout";
import { worker } from "../../components/worker-client";

function NewCode({ code, server, onDone }: { code: string; server: string; onDone(): void }): JSX.Element {
  const text = `FSB recovery code for ${server}\n\n${code}\n\nEnter it under Sync on the extension’s options page.\n`;
  return (
    <>
      <p class="notice warn" role="status">
        Keep it outside this browser, as in a password manager. It is shown only once, and whoever has it can
        take over your account.
      </p>
      <Copyable label="Your recovery code" text={code} />
      <div class="buttons">
        <Button label="Download" onClick={() => saveFile(new Blob([text]), "fsb-recovery-code.txt")} />
        <Button label="Done" variant="primary" onClick={onDone} />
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
  const [code, setCode] = useKeptState(`recovery code ${serverUrl}`, "");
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
    <Card title="Recovery" error={error}>
      <p class="muted">
        Your account has no password. If you lose all of its browsers, only a recovery code gets you back to
        your handle, your published maps and your synced data.
      </p>
      {code && <NewCode code={code} server={serverUrl} onDone={() => setCode("")} />}
      {!code && tenant?.hasRecoveryCode && (
        <div class="buttons">
          <span class="badge ok">This account has a recovery code</span>
          <Confirm label="Replace it" question="Replace it, and end the old code?" onConfirm={create} />
        </div>
      )}
      {!code && !tenant?.hasRecoveryCode && (
        <Button label="Make a recovery code" disabled={busy || !isKnown} onClick={create} />
      )}
      <form class="row inline" onSubmit={recover}>
        <TextField label="Recovery code of a lost account" name="code" required />
        <Button label="Recover" type="submit" disabled={busy} />
      </form>
      {isRecovered && (
        <Success>
          This browser is now in that account. Turn on what to sync above, and remove the lost browser from
          your browsers.
        </Success>
      )}
    </Card>
  );
}
