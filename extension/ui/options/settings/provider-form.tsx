// The part of the settings form that chooses and tests the autopilot's provider and model.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Button } from "../../../../web/ui/button";
import { Failure } from "../../../../web/ui/components";
import { useAction, useLoaded } from "../../../../web/ui/use-async";
import {
  listPrice,
  PROVIDER_IDS,
  PROVIDERS,
  type Price,
  type ProviderId,
} from "../../../background/features/autopilot/provider-list";
import type { ProviderDraft, Providers } from "../../../background/features/autopilot/providers";
import { t } from "../../../i18n/messages";
import { normalizeAmount } from "../../../shared/settings";
import { useKeptState } from "../../components/edits";
import { Field, type FieldProps, inputProps, selectProps } from "../../components/form";
import { Card } from "../../components/layout";
import { worker } from "../../components/worker-client";
import type { Subform } from "./settings-form";

const PROVIDER_LABELS = {
  ...Object.fromEntries(PROVIDER_IDS.map((id) => [id, PROVIDERS[id].label])),
  custom: t("custom-provider"),
};

/** A provider's fields as typed. An undefined `key` keeps the stored one. `input` and `output` are prices. */
interface FormValues {
  endpoint: string;
  model: string;
  key?: string;
  input: string;
  output: string;
}
type ProviderEdits = Partial<Record<ProviderId, Partial<FormValues>>>;
type ProvidersState = Awaited<ReturnType<Providers["state"]>>;

function parsePrice({ input, output }: FormValues): Price | undefined {
  const texts = [input, output].map(normalizeAmount);
  if (texts.every((text) => text === "")) return undefined;
  if (!texts.every((text) => /^(\d+\.?\d*|\.\d+)$/.test(text))) throw new Error(t("prices-invalid"));
  return [Number(texts[0]), Number(texts[1])];
}

function toDraft(provider: ProviderId, values: FormValues): ProviderDraft {
  const { endpoint, model, key } = values;
  return { provider, endpoint, model, key, price: parsePrice(values) };
}

interface LabelledInputProps extends Omit<FieldProps, "error"> {
  value: string;
  placeholder?: string;
  list?: string;
  isSecret?: boolean;
  onChange?(): void;
  onFocus?(): void;
  onText(text: string): void;
}

function LabelledInput({ label, hint, isSecret, onText, list, ...input }: LabelledInputProps): JSX.Element {
  return (
    <Field id={input.id} label={label} hint={hint}>
      <input
        {...(isSecret ? { type: "password" } : { type: "text", list })}
        {...inputProps(input.value, onText)}
        spellcheck={false}
        autocomplete="off"
        aria-describedby={hint && `${input.id}-hint`}
        {...input}
      />
    </Field>
  );
}

interface ProviderFieldsProps {
  provider: ProviderId;
  values: FormValues;
  stored: ProvidersState;
  edit(change: Partial<FormValues>): void;
}

function ProviderFields({ provider, values, stored, edit }: ProviderFieldsProps): JSX.Element {
  const { endpoint, needsKey, models: defaultModels } = PROVIDERS[provider];
  const { hasKey, quoted, model: storedModel } = stored.choices[provider] ?? {};
  // Set only when a field is left, so that a key is never sent to a half-typed endpoint.
  const [modelQuery, setModelQuery] = useState<Pick<FormValues, "endpoint" | "key">>();
  const loadModels = () => setModelQuery({ endpoint: values.endpoint, key: values.key });
  const { value: modelList } = useLoaded(
    async () => modelQuery && worker.providers.models({ provider, model: "", ...modelQuery }),
    [modelQuery?.endpoint, modelQuery?.key],
  );
  const { act, busy, error } = useAction();
  const [testResult, setTestResult] = useState<{ ms: number; reply: string }>();
  useEffect(() => setTestResult(undefined), [values.endpoint, values.model, values.key]);
  const test = async () =>
    setTestResult(await act(async () => worker.providers.test(toDraft(provider, values))));
  const price =
    (values.model === storedModel && quoted) || listPrice(values.model.trim() || defaultModels[0] || "");
  const keepsKey = hasKey && values.key === undefined;
  return (
    <>
      <LabelledInput
        id="endpoint"
        label={t("endpoint-url")}
        hint={endpoint ? t("endpoint-default-hint") : t("endpoint-custom-hint")}
        placeholder={endpoint || "http://localhost:8080/v1"}
        value={values.endpoint}
        onText={(endpoint) => edit({ endpoint })}
        onChange={loadModels}
      />
      <LabelledInput
        id="key"
        isSecret
        label={t("api-key")}
        hint={needsKey ? t("api-key-hint") : t("api-key-optional-hint")}
        placeholder={keepsKey ? t("api-key-stored") : ""}
        value={values.key ?? ""}
        onText={(key) => edit({ key: key.trim() ? key : undefined })}
        onChange={loadModels}
      />
      <LabelledInput
        id="model"
        label={t("model")}
        hint={
          modelList?.isLive
            ? t("models-offered", { count: modelList.models.length })
            : `${modelList?.error ?? ""} ${defaultModels.length ? t("model-common-hint") : t("model-any-hint")}`
        }
        list="models"
        placeholder={defaultModels[0]}
        value={values.model}
        onText={(model) => edit({ model })}
        onFocus={loadModels}
      />
      <datalist id="models">
        {(modelList?.models ?? defaultModels).map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <details>
        <summary>{t("prices")}</summary>
        <p class="hint">{t("prices-hint")}</p>
        <div class="price-fields">
          {(["input", "output"] as const).map((side, index) => (
            <LabelledInput
              key={side}
              id={`price-${side}`}
              label={side === "input" ? t("price-of-input") : t("price-of-output")}
              placeholder={String(price?.[index] ?? t("unknown"))}
              value={values[side]}
              onText={(text) => edit({ [side]: text })}
            />
          ))}
        </div>
      </details>
      <div class="buttons" aria-live="polite">
        <Button label={busy ? t("testing") : t("test")} disabled={busy} onClick={test} />
        {keepsKey && (
          <Button label={t("remove-key")} variant="quiet danger" onClick={() => edit({ key: "" })} />
        )}
        {testResult && !busy && <span class="badge ok">{t("answered-in", { ms: testResult.ms })}</span>}
      </div>
      <Failure error={error} />
    </>
  );
}

/** Holds the edits to every provider until they are saved, and renders the Autopilot card. */
export function useProviderForm(revision: number): Subform {
  const { value: stored, error } = useLoaded(() => worker.providers.state(), [revision]);
  const [selected, setSelected] = useKeptState<ProviderId | undefined>("provider", undefined);
  const [edits, setEdits] = useKeptState<ProviderEdits>("provider edits", {});
  const discard = () => {
    setEdits({});
    setSelected(undefined);
  };
  if (!stored)
    return { card: <Failure error={error} />, isEdited: false, save: async () => undefined, discard };
  const provider = selected ?? stored.provider;
  const valuesOf = (id: ProviderId): FormValues => {
    const { endpoint = "", model = "", price } = stored.choices[id] ?? {};
    const [input = "", output = ""] = price?.map(String) ?? [];
    return { endpoint, model, input, output, ...edits[id] };
  };
  const isEdited = selected !== undefined || Object.keys(edits).length > 0;
  const save = async () => {
    if (!isEdited) return;
    // The last one saved is the one in use.
    const ids = [...PROVIDER_IDS.filter((id) => id in edits && id !== provider), provider];
    for (const draft of ids.map((id) => toDraft(id, valuesOf(id)))) await worker.providers.save(draft);
    // What was typed during the save stays.
    setEdits((now) => (now === edits ? {} : now));
    setSelected((now) => (now === selected ? undefined : now));
  };
  const card = (
    <Card title={t("autopilot")}>
      <Field id="provider" label={t("provider")} hint={t("provider-hint")}>
        <select
          id="provider"
          aria-describedby="provider-hint"
          {...selectProps(PROVIDER_LABELS, provider, setSelected)}
        />
      </Field>
      <ProviderFields
        key={provider}
        provider={provider}
        values={valuesOf(provider)}
        stored={stored}
        edit={(change) => setEdits((edits) => ({ ...edits, [provider]: { ...edits[provider], ...change } }))}
      />
    </Card>
  );
  return { card, isEdited, save, discard };
}
