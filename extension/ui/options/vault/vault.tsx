// The Vault section: creating, unlocking, locking and erasing the vault, and changing its passphrase.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import * as z from "zod/mini";
import { Button } from "../../../../web/ui/button";
import { Confirm, Failure } from "../../../../web/ui/components";
import { useAction, useLoaded } from "../../../../web/ui/use-async";
import { IDLE_MINUTES, MIN_PASSPHRASE_CHARS, Passphrase } from "../../../background/features/vault/entries";
import { t } from "../../../i18n/messages";
import type { Status } from "../../../shared/status";
import { Select } from "../../components/form";
import { Card, Loading, Success } from "../../components/layout";
import { worker } from "../../components/worker-client";
import { EntriesCard } from "./entries";
import { FormDisclosure, type VaultField, VaultForm } from "./vault-form";

const UnlockValues = z.object({ current: z.string().check(z.minLength(1, t("passphrase-missing"))) });
const NewPassphraseValues = z
  .object({ current: z._default(z.string(), ""), next: Passphrase, again: z.string() })
  .check(
    z.refine(({ next, again }) => next.normalize("NFKC") === again.normalize("NFKC"), {
      path: ["again"],
      error: t("passphrases-differ"),
    }),
  );

const NEW_PASSPHRASE_FIELDS: VaultField[] = [
  {
    name: "next",
    label: t("new-passphrase"),
    type: "password",
    hint: t("new-passphrase-hint", { min: MIN_PASSPHRASE_CHARS }),
  },
  { name: "again", label: t("repeat-it"), type: "password" },
];

const formatMinutes = (minutes: number) =>
  minutes < 60 ? t("count-minutes", { count: minutes }) : t("count-hours", { count: minutes / 60 });
const IDLE_OPTIONS = Object.fromEntries(IDLE_MINUTES.map((minutes) => [minutes, formatMinutes(minutes)]));

function SetUpCard(): JSX.Element {
  return (
    <Card title={t("vault-new-title")}>
      <p class="muted">{t("vault-new-detail")}</p>
      <VaultForm
        submitLabel={t("create-vault")}
        fields={NEW_PASSPHRASE_FIELDS}
        schema={NewPassphraseValues}
        onSubmit={({ next }) => worker.vault.setUp(next)}
      />
    </Card>
  );
}

function UnlockCard(): JSX.Element {
  return (
    <Card title={t("vault-locked-title")}>
      <p class="muted">{t("vault-locked-detail")}</p>
      <VaultForm
        submitLabel={t("unlock")}
        fields={[{ name: "current", label: t("passphrase"), type: "password" }]}
        schema={UnlockValues}
        onSubmit={({ current }) => worker.vault.unlock(current)}
      />
    </Card>
  );
}

function LockCard({ idleMinutes }: { idleMinutes: number }): JSX.Element {
  const { act, error } = useAction();
  return (
    <Card title={t("vault-unlocked-title")} error={error}>
      <div class="row inline">
        <Select
          label={t("vault-idle-time")}
          options={IDLE_OPTIONS}
          value={idleMinutes}
          onChange={(minutes) => act(() => worker.vault.setIdleMinutes(minutes))}
        />
        <Button label={t("lock-now")} variant="primary" onClick={() => act(() => worker.vault.lock())} />
      </div>
      <p class="hint">{t("vault-locks-on-close")}</p>
    </Card>
  );
}

function PassphraseCard(): JSX.Element {
  const [isChanged, setIsChanged] = useState(false);
  return (
    <Card title={t("passphrase")}>
      {isChanged && <Success>{t("passphrase-changed")}</Success>}
      <FormDisclosure
        label={t("change-passphrase")}
        submitLabel={t("save-passphrase")}
        fields={[
          { name: "current", label: t("current-passphrase"), type: "password" },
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
      <p class="muted">{t("erase-vault-detail")}</p>
      <Confirm label={t("erase-vault")} onConfirm={() => act(() => worker.vault.erase())} />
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
        <EraseCard title={t("forgot-passphrase")} />
      </>
    );
  return (
    <>
      <LockCard idleMinutes={idleMinutes} />
      {damaged > 0 && <Failure error={t("vault-damaged", { count: damaged })} />}
      <EntriesCard kind="login" entries={entries} />
      <EntriesCard kind="card" entries={entries} />
      <PassphraseCard />
      <EraseCard title={t("start-over")} />
    </>
  );
}
