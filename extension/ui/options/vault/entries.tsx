// Lists the vault's logins and cards, with the forms that add and edit them.
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { Button } from "../../../../web/ui/button";
import { Confirm, Failure, Row } from "../../../../web/ui/components";
import { useAction } from "../../../../web/ui/use-async";
import { VaultEntry } from "../../../background/features/vault/entries";
import type { VaultEntrySummary } from "../../../background/features/vault/vault";
import { t } from "../../../i18n/messages";
import { Copyable } from "../../components/copy";
import { Card } from "../../components/layout";
import { worker } from "../../components/worker-client";
import { FormDisclosure, type VaultField, VaultForm } from "./vault-form";

const ENTRY_KINDS: Record<VaultEntry["kind"], { title: string; emptyText: string; fields: VaultField[] }> = {
  login: {
    title: t("logins"),
    emptyText: t("logins-empty"),
    fields: [
      {
        name: "site",
        label: t("site"),
        placeholder: "https://accounts.example.com",
        hint: t("login-site-hint"),
      },
      { name: "username", label: t("user-name") },
      { name: "password", label: t("password"), type: "password" },
      {
        name: "allowSubdomains",
        label: t("login-subdomains"),
        type: "checkbox",
        hint: t("login-subdomains-hint"),
      },
    ],
  },
  card: {
    title: t("cards"),
    emptyText: t("cards-empty"),
    fields: [
      { name: "number", label: t("card-number") },
      { name: "holder", label: t("name-on-card") },
      { name: "expiry", label: t("expiry"), placeholder: t("expiry-placeholder") },
      {
        name: "keepsCvv",
        label: t("keep-security-code"),
        type: "checkbox",
        hint: t("keep-security-code-hint"),
      },
      { name: "cvv", label: t("security-code"), type: "password", shownIf: "keepsCvv" },
    ],
  },
};

function RevealedSecrets({ entry }: { entry: VaultEntry }): JSX.Element {
  if (entry.kind === "login") return <Copyable label={t("saved-password")} text={entry.password} />;
  return (
    <div class="stack">
      <Copyable label={t("saved-number")} text={entry.number.replace(/\d{4}(?=\d)/g, "$& ")} />
      {entry.cvv && <Copyable label={t("saved-security-code")} text={entry.cvv} />}
    </div>
  );
}

function EntryRow({ summary: { id, kind, title, detail } }: { summary: VaultEntrySummary }): JSX.Element {
  const { act, error } = useAction();
  const [open, setOpen] = useState<{ mode: "reveal" | "edit"; entry: VaultEntry }>();
  const editButton = useRef<HTMLButtonElement>(null);
  const toggle = (mode: "reveal" | "edit") =>
    act(async () =>
      setOpen(open?.mode === mode ? undefined : { mode, entry: await worker.vault.reveal(id) }),
    );
  const close = () => {
    setOpen(undefined);
    editButton.current?.focus();
  };
  const expanded =
    open?.mode === "edit" ? (
      <VaultForm
        submitLabel={t("save-changes")}
        fields={ENTRY_KINDS[kind].fields}
        schema={VaultEntry}
        initial={{ ...open.entry, keepsCvv: open.entry.kind === "card" && open.entry.cvv !== "" }}
        onSubmit={(entry) => worker.vault.update(id, entry, open.entry).then(close)}
        onCancel={close}
      />
    ) : (
      open && <RevealedSecrets entry={open.entry} />
    );
  return (
    <Row title={title} detail={detail} below={error ? <Failure error={error} /> : expanded}>
      <Button label={open?.mode === "reveal" ? t("hide") : t("reveal")} onClick={() => toggle("reveal")} />
      <Button
        label={t("edit")}
        ref={editButton}
        aria-expanded={open?.mode === "edit"}
        onClick={() => toggle("edit")}
      />
      <Confirm label={t("delete")} onConfirm={() => act(() => worker.vault.remove(id))} />
    </Row>
  );
}

type EntriesCardProps = { kind: VaultEntry["kind"]; entries: VaultEntrySummary[] };

export function EntriesCard({ kind, entries }: EntriesCardProps): JSX.Element {
  const { title, emptyText, fields } = ENTRY_KINDS[kind];
  const entriesOfKind = entries.filter((entry) => entry.kind === kind);
  return (
    <Card title={title}>
      {entriesOfKind.length === 0 && <p class="muted">{emptyText}</p>}
      <ul class="rows" aria-label={title}>
        {entriesOfKind.map((summary) => (
          <EntryRow key={summary.id} summary={summary} />
        ))}
      </ul>
      <FormDisclosure
        label={kind === "login" ? t("add-a-login") : t("add-a-card")}
        submitLabel={kind === "login" ? t("save-login") : t("save-card")}
        fields={fields}
        schema={VaultEntry}
        initial={{ kind }}
        onSubmit={(entry) => worker.vault.save(entry)}
      />
    </Card>
  );
}
