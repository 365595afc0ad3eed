// The Vault section: creating, unlocking, locking and erasing the vault, and changing its passphrase.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import * as z from "zod/mini";
import { Confirm, Failure } from "../../../../web/ui/components";
import { plural } from "../../../../web/ui/format";
import { useAction, useLoaded } from "../../../../web/ui/use-async";
import { IDLE_MINUTES, MIN_PASSPHRASE_CHARS, Passphrase } from "../../../background/features/vault/entries";
import type { Status } from "../../../shared/status";
import { Card, Loading } from "../../components/layout";
import { worker } from "../../components/worker-client";
import { EntriesCard } from "./entries";
import { FormDisclosure, type VaultField, VaultForm } from "./vault-form";

const UnlockValues = z.object({ current: z.string().check(z.minLength(1, "Enter the passphrase.")) });
const NewPassphraseValues = z
  .object({ current: z._default(z.string(), ""), next: Passphrase, again: z.string() })
  .check(
    z.refine(({ next, again }) => next.normalize("NFKC") === again.normalize("NFKC"), {
      path: ["again"],
      error: "The two passphrases differ.",
    }),
  );

const NEW_PASSPHRASE_FIELDS: VaultField[] = [
  {
    name: "next",
    label: "New passphrase",
    type: "password",
    hint: `At least ${MIN_PASSPHRASE_CHARS} characters. Nobody can recover it for you.`,
  },
  { name: "again", label: "Repeat it", type: "password" },
];

function SetUpCard(): JSX.Element {
  return (
    <Card title="Set up your vault">
      <p class="muted">
        Keep logins and cards here for agents to fill in. They are encrypted under your passphrase, stay in
        this browser and are never synced.
      </p>
      <VaultForm
        submitLabel="Create vault"
        fields={NEW_PASSPHRASE_FIELDS}
        schema={NewPassphraseValues}
        onSubmit={({ next }) => worker.vault.setUp(next)}
      />
    </Card>
  );
}

function UnlockCard(): JSX.Element {
  return (
    <Card title="The vault is locked">
      <p class="muted">Agents can neither list nor fill anything until you unlock it.</p>
      <VaultForm
        submitLabel="Unlock"
        fields={[{ name: "current", label: "Passphrase", type: "password" }]}
        schema={UnlockValues}
        onSubmit={({ current }) => worker.vault.unlock(current)}
      />
    </Card>
  );
}

function LockCard({ idleMinutes }: { idleMinutes: number }): JSX.Element {
  const { act, error } = useAction();
  return (
    <Card title="The vault is unlocked">
      <div class="row inline">
        <label class="field">
          <span>Lock when unused for</span>
          <select
            class="input"
            value={idleMinutes}
            onChange={({ currentTarget: { value } }) => act(() => worker.vault.setIdleMinutes(Number(value)))}
          >
            {IDLE_MINUTES.map((minutes) => (
              <option key={minutes} value={minutes}>
                {minutes < 60 ? plural(minutes, "minute") : plural(minutes / 60, "hour")}
              </option>
            ))}
          </select>
        </label>
        <button type="button" class="button primary" onClick={() => act(() => worker.vault.lock())}>
          Lock now
        </button>
      </div>
      <p class="hint">It also locks when the browser closes.</p>
      <Failure error={error} />
    </Card>
  );
}

function PassphraseCard(): JSX.Element {
  const [isChanged, setIsChanged] = useState(false);
  return (
    <Card title="Passphrase">
      {isChanged && (
        <p class="notice ok" role="status">
          The passphrase was changed.
        </p>
      )}
      <FormDisclosure label="Change passphrase">
        {(close, cancel) => (
          <VaultForm
            submitLabel="Save passphrase"
            fields={[
              { name: "current", label: "Current passphrase", type: "password" },
              ...NEW_PASSPHRASE_FIELDS,
            ]}
            schema={NewPassphraseValues}
            onSubmit={async ({ current, next }) => {
              setIsChanged(false);
              await worker.vault.changePassphrase(current, next);
              setIsChanged(true);
              close();
            }}
          >
            {cancel}
          </VaultForm>
        )}
      </FormDisclosure>
    </Card>
  );
}

function EraseCard({ title }: { title: string }): JSX.Element {
  const { act, error } = useAction();
  return (
    <Card title={title}>
      <p class="muted">Erasing deletes every saved login and card, and lets you choose a new passphrase.</p>
      <Confirm label="Erase the vault" onConfirm={() => act(() => worker.vault.erase())} />
      <Failure error={error} />
    </Card>
  );
}

export function VaultSection({ status }: { status: Status }): JSX.Element {
  const { value, error } = useLoaded(() => worker.vault.state(), [status.revision]);
  if (!value) return <Loading error={error} />;
  const { stage, entries, damaged, idleMinutes } = value;
  if (stage === "new") return <SetUpCard />;
  if (stage === "locked")
    return (
      <>
        <UnlockCard />
        <EraseCard title="Forgot the passphrase?" />
      </>
    );
  return (
    <>
      <LockCard idleMinutes={idleMinutes} />
      {damaged > 0 && <Failure error={`${plural(damaged, "damaged record")} cannot be decrypted.`} />}
      <EntriesCard kind="login" entries={entries} />
      <EntriesCard kind="card" entries={entries} />
      <PassphraseCard />
      <EraseCard title="Start over" />
    </>
  );
}
