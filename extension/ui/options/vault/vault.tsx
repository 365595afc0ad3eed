// Logins and cards under a passphrase, on the options page: setting up, the lock and erasing.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import * as z from "zod/mini";
import { plural } from "../../../../web/ui/format";
import { Confirm, Failure, useAction, useLoaded } from "../../../../web/ui/parts";
import { IDLE_MINUTES, MIN_PASSPHRASE_CHARS, Passphrase } from "../../../background/features/vault/entries";
import type { Status } from "../../../shared/status";
import { Card } from "../../components/form";
import { worker } from "../../components/worker-client";
import { EntriesCard } from "./entries";
import { type Input, Opener, VaultForm } from "./vault-form";

const Current = z.object({ current: z.string().check(z.minLength(1, "Enter the passphrase.")) });
const Chosen = z.object({ current: z._default(z.string(), ""), next: Passphrase, again: z.string() }).check(
  z.refine(({ next, again }) => next.normalize("NFKC") === again.normalize("NFKC"), {
    path: ["again"],
    error: "The two passphrases differ.",
  }),
);

const CHOOSE: Input[] = [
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
        action="Create vault"
        inputs={CHOOSE}
        shape={Chosen}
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
        action="Unlock"
        inputs={[{ name: "current", label: "Passphrase", type: "password" }]}
        shape={Current}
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
      <Opener label="Change passphrase">
        {(close, cancel) => (
          <VaultForm
            action="Save passphrase"
            inputs={[{ name: "current", label: "Current passphrase", type: "password" }, ...CHOOSE]}
            shape={Chosen}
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
      </Opener>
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
  if (!value) return error ? <Failure error={error} /> : <p class="muted">Loading…</p>;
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
