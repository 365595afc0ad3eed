// Lists the vault's logins and cards, with the forms that add and edit them.
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { Button } from "../../../../web/ui/button";
import { Confirm, Failure, Row } from "../../../../web/ui/components";
import { useAction } from "../../../../web/ui/use-async";
import { VaultEntry } from "../../../background/features/vault/entries";
import type { VaultEntrySummary } from "../../../background/features/vault/vault";
import { Copyable } from "../../components/copy";
import { Card } from "../../components/layout";
import { worker } from "../../components/worker-client";
import { FormDisclosure, type VaultField, VaultForm } from "./vault-form";

const ENTRY_KINDS: Record<VaultEntry["kind"], { title: string; emptyText: string; fields: VaultField[] }> = {
  login: {
    title: "Logins",
    emptyText:
      "No login is saved. An agent can fill one in on its own site, without being told the password.",
    fields: [
      {
        name: "site",
        label: "Site",
        placeholder: "https://accounts.example.com",
        hint: "Paste the sign-in page's address. The login is filled only at this scheme, host and port.",
      },
      { name: "username", label: "User name" },
      { name: "password", label: "Password", type: "password" },
      {
        name: "allowSubdomains",
        label: "Also fill on subdomains",
        type: "checkbox",
        hint: "Such as www. Leave it off if other people can publish pages under this name.",
      },
    ],
  },
  card: {
    title: "Cards",
    emptyText: "No card is saved. You approve each use of one, and see which shop gets it.",
    fields: [
      { name: "number", label: "Card number" },
      { name: "holder", label: "Name on card" },
      { name: "expiry", label: "Expiry", placeholder: "MM/YY" },
      {
        name: "keepsCvv",
        label: "Keep the security code too",
        type: "checkbox",
        hint: "Otherwise you type it yourself at each checkout.",
      },
      { name: "cvv", label: "Security code", type: "password", shownIf: "keepsCvv" },
    ],
  },
};

function RevealedSecrets({ entry }: { entry: VaultEntry }): JSX.Element {
  if (entry.kind === "login") return <Copyable label="Saved password" text={entry.password} />;
  return (
    <div class="stack">
      <Copyable label="Saved number" text={entry.number.replace(/\d{4}(?=\d)/g, "$& ")} />
      {entry.cvv && <Copyable label="Saved security code" text={entry.cvv} />}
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
        submitLabel="Save changes"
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
      <Button label={open?.mode === "reveal" ? "Hide" : "Reveal"} onClick={() => toggle("reveal")} />
      <Button
        label="Edit"
        ref={editButton}
        aria-expanded={open?.mode === "edit"}
        onClick={() => toggle("edit")}
      />
      <Confirm label="Delete" onConfirm={() => act(() => worker.vault.remove(id))} />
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
        label={`Add a ${kind}`}
        submitLabel={`Save ${kind}`}
        fields={fields}
        schema={VaultEntry}
        initial={{ kind }}
        onSubmit={(entry) => worker.vault.save(entry)}
      />
    </Card>
  );
}
