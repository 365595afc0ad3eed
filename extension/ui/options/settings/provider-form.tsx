// The part of the settings form that chooses the autopilot's provider and model.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { plural } from "../../../../web/ui/format";
import { Failure, useAction, useLoaded } from "../../../../web/ui/parts";
import {
  listPrice,
  PROVIDER_IDS,
  PROVIDERS,
  type Price,
  type ProviderId,
} from "../../../background/features/autopilot/provider-list";
import type { Draft, Providers } from "../../../background/features/autopilot/providers";
import { worker } from "../../components/worker-client";
import type { Extra } from "./settings-form";

/** A provider's fields as typed. Without `key`, the stored one stays. */
interface Typed {
  endpoint: string;
  model: string;
  key?: string;
  input: string;
  output: string;
}
type Known = Awaited<ReturnType<Providers["state"]>>;

function parsePrice({ input, output }: Typed): Price | undefined {
  const texts = [input, output].map((text) =>
    text.normalize("NFKC").replace("$", "").replace(",", ".").trim(),
  );
  if (texts.every((text) => text === "")) return undefined;
  if (!texts.every((text) => /^(\d+\.?\d*|\.\d+)$/.test(text)))
    throw new Error("Give both prices as numbers, such as 2.50 and 10, or leave both empty.");
  return [Number(texts[0]), Number(texts[1])];
}

const toDraft = (provider: ProviderId, typed: Typed): Draft => ({
  provider,
  endpoint: typed.endpoint,
  model: typed.model,
  key: typed.key,
  price: parsePrice(typed),
});

interface InputProps {
  id: string;
  value: string;
  placeholder?: string;
  list?: string;
  isSecret?: boolean;
  onChange?(): void;
  onFocus?(): void;
  label: string;
  hint?: string;
  onText(text: string): void;
}

function Input({ label, hint, isSecret, onText, list, ...input }: InputProps): JSX.Element {
  return (
    <div class="field">
      <label for={input.id}>{label}</label>
      <input
        {...(isSecret ? { type: "password" } : { type: "text", list })}
        class="input"
        spellcheck={false}
        autocomplete="off"
        aria-describedby={hint && `${input.id}-hint`}
        onInput={({ currentTarget }) => onText(currentTarget.value)}
        {...input}
      />
      {hint && (
        <p class="hint" id={`${input.id}-hint`}>
          {hint}
        </p>
      )}
    </div>
  );
}

interface Props {
  provider: ProviderId;
  typed: Typed;
  known: Known;
  edit(change: Partial<Typed>): void;
}

function Fields({ provider, typed, known, edit }: Props): JSX.Element {
  const { endpoint, needsKey, models: bundled } = PROVIDERS[provider];
  const { hasKey, quoted, model: former } = known.choices[provider] ?? {};
  // A key goes to an endpoint only once both are typed in full.
  const [asked, setAsked] = useState<Pick<Typed, "endpoint" | "key">>();
  const discover = () => setAsked({ endpoint: typed.endpoint, key: typed.key });
  const { value: found } = useLoaded(
    async () => asked && worker.providers.models({ provider, model: "", ...asked }),
    [asked?.endpoint, asked?.key],
  );
  const { act, busy, error } = useAction();
  const [passed, setPassed] = useState<{ ms: number; reply: string }>();
  useEffect(() => setPassed(undefined), [typed.endpoint, typed.model, typed.key]);
  const test = async () => setPassed(await act(async () => worker.providers.test(toDraft(provider, typed))));
  const price = (typed.model === former && quoted) || listPrice(typed.model.trim() || bundled[0] || "");
  const keepsKey = hasKey && typed.key === undefined;
  return (
    <>
      <Input
        id="endpoint"
        label="Endpoint URL"
        hint={
          endpoint ? "Leave it empty for the usual address." : "The base of an API with chat completions."
        }
        placeholder={endpoint || "http://localhost:8080/v1"}
        value={typed.endpoint}
        onText={(endpoint) => edit({ endpoint })}
        onChange={discover}
      />
      <Input
        id="key"
        isSecret
        label="API key"
        hint={`${needsKey ? "" : "Optional. "}It stays in this browser, and is never shown again.`}
        placeholder={keepsKey ? "A key is stored. Type to replace it." : ""}
        value={typed.key ?? ""}
        onText={(key) => edit({ key: key.trim() ? key : undefined })}
        onChange={discover}
      />
      <Input
        id="model"
        label="Model"
        hint={
          found?.isLive
            ? `Choose from ${plural(found.models.length, "model")} on offer, or type any name.`
            : `${found?.error ?? ""} Type any name${bundled.length ? ", or choose a common one" : ""}.`
        }
        list="models"
        placeholder={bundled[0]}
        value={typed.model}
        onText={(model) => edit({ model })}
        onFocus={discover}
      />
      <datalist id="models">
        {(found?.models ?? bundled).map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <details>
        <summary>Prices</summary>
        <p class="hint">US dollars for a million tokens. The cost limit works only where they are known.</p>
        <div class="pair">
          {(["input", "output"] as const).map((side, index) => (
            <Input
              key={side}
              id={`price-${side}`}
              label={`Price of ${side}`}
              placeholder={String(price?.[index] ?? "Unknown")}
              value={typed[side]}
              onText={(text) => edit({ [side]: text })}
            />
          ))}
        </div>
      </details>
      <div class="buttons" aria-live="polite">
        <button type="button" class="button" disabled={busy} onClick={test}>
          {busy ? "Testing…" : "Test"}
        </button>
        {keepsKey && (
          <button type="button" class="button quiet danger" onClick={() => edit({ key: "" })}>
            Remove key
          </button>
        )}
        {passed && !busy && <span class="badge ok">Answered in {passed.ms} ms</span>}
      </div>
      <Failure error={error} />
    </>
  );
}

export function useProviderForm(revision: number): Extra {
  const { value: known, error } = useLoaded(() => worker.providers.state(), [revision]);
  const [chosen, setChosen] = useState<ProviderId>();
  const [edits, setEdits] = useState<Partial<Record<ProviderId, Partial<Typed>>>>({});
  if (!known) return { card: <Failure error={error} />, isEdited: false, save: async () => undefined };
  const provider = chosen ?? known.provider;
  const typedOf = (id: ProviderId): Typed => {
    const { endpoint = "", model = "", price } = known.choices[id] ?? {};
    return {
      endpoint,
      model,
      input: String(price?.[0] ?? ""),
      output: String(price?.[1] ?? ""),
      ...edits[id],
    };
  };
  const isEdited = chosen !== undefined || Object.keys(edits).length > 0;
  const save = async () => {
    if (!isEdited) return;
    // The last one saved is the one in use.
    const ids = [...PROVIDER_IDS.filter((id) => id in edits && id !== provider), provider];
    for (const draft of ids.map((id) => toDraft(id, typedOf(id)))) await worker.providers.save(draft);
    setEdits({});
    setChosen(undefined);
  };
  const card = (
    <section class="card stack">
      <h2>Autopilot</h2>
      <div class="field">
        <label for="provider">Provider</label>
        <select
          id="provider"
          class="input"
          aria-describedby="provider-hint"
          value={provider}
          onChange={({ currentTarget }) => setChosen(currentTarget.value as ProviderId)}
        >
          {PROVIDER_IDS.map((id) => (
            <option key={id} value={id}>
              {PROVIDERS[id].label}
            </option>
          ))}
        </select>
        <p class="hint" id="provider-hint">
          It receives your tasks, and the text of the pages that they work on.
        </p>
      </div>
      <Fields
        key={provider}
        provider={provider}
        typed={typedOf(provider)}
        known={known}
        edit={(change) => setEdits((edits) => ({ ...edits, [provider]: { ...edits[provider], ...change } }))}
      />
    </section>
  );
  return { card, isEdited, save };
}
