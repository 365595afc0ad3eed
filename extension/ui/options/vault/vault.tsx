// The Vault section: creating, unlocking, locking and erasing the vault, and changing its passphrase.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import * as z from "zod/mini";
import { Button } from "../../../../web/ui/button";
import { Confirm, Failure } from "../../../../web/ui/components";
import { plural } from "../../../../web/ui/format";
import { useAction, useLoaded } from "../../../../web/ui/use-async";
import { IDLE_MINUTES, MIN_PASSPHRASE_CHARS, Passphrase } from "../../../background/features/vault/entries";
import type { Status } from "../../../shared/status";
import { Select } from "../../components/form";
import { Card, Loading, Success } from "../../components/layout";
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

const formatMinutes = (minutes: number) =>
  minutes < 60 ? plural(minutes, "minute") : plural(minutes / 60, "hour");
const IDLE_OPTIONS = Object.fromEntries(IDLE_MINUTES.map((minutes) => [minutes, formatMinutes(minutes)]));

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
    <Card title="The vault is unlocked" error={error}>
      <div class="row inline">
        <Select
          label="Lock when unused for"
          options={IDLE_OPTIONS}
          value={idleMinutes}
          onChange={(minutes) => act(() => worker.vault.setIdleMinutes(minutes))}
        />
        <Button label="Lock now" variant="primary" onClick={() => act(() => worker.vault.lock())} />
      </div>
      <p class="hint">It also locks when the browser closes.</p>
    </Card>
  );
}

function PassphraseCard(): JSX.Element {
  const [isChanged, setIsChanged] = useState(false);
  return (
    <Card title="Passphrase">
      {isChanged && <Success>The passphrase was changed.</Success>}
      <FormDisclosure
        label="Change passphrase"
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
        }}
      />
    </Card>
  );
}

function EraseCard({ title }: { title: string }): JSX.Element {
  const { act, error } = useAction();
  return (
    <Card title={title} error={error}>
      <p class="muted">Erasing deletes every saved login and card, and lets you choose a new passphrase.</p>
      <Confirm label="Erase the vault" onConfirm={() => act(() => worker.vault.erase())} />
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
