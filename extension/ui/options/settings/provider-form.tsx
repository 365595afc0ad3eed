// The part of the settings form that chooses and tests the autopilot's provider and model.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { formatCost } from "../../../../web/tasks/format-usage";
import { Button } from "../../../../web/ui/button";
import { Failure } from "../../../../web/ui/components";
import { useAction, useLoaded } from "../../../../web/ui/use-async";
import type { TestResult } from "../../../background/features/autopilot/connection-test";
import {
  PROVIDER_IDS,
  PROVIDERS,
  type Price,
  type ProviderId,
} from "../../../background/features/autopilot/provider-list";
import {
  baseUrlOf,
  enteredPrice,
  isKeyWithheld,
  type ProviderDraft,
} from "../../../background/features/autopilot/provider-settings";
import type { Providers } from "../../../background/features/autopilot/providers";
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
  /** The model that typed prices are for. Empty if none was chosen then. */
  pricedModel?: string;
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

/** The price fields of one model. Their placeholders show the price that applies while they are empty. */
function PriceFields({ provider, values, edit }: Omit<ProviderFieldsProps, "stored">): JSX.Element {
  const { endpoint, key, input, output } = values;
  const model = values.model.trim();
  const { value: loaded } = useLoaded(
    async () => ({ price: await worker.providers.listPrice({ provider, endpoint, model, key }) }),
    [endpoint, model, key],
  );
  const isUnknown = model && loaded && !loaded.price && !input && !output;
  return (
    <>
      {isUnknown && <p class="notice">{t("model-price-unknown")}</p>}
      <details>
        <summary>{t("prices")}</summary>
        <p class="hint">{t("prices-hint")}</p>
        <div class="price-fields">
          {(["input", "output"] as const).map((side, index) => (
            <LabelledInput
              key={side}
              id={`price-${side}`}
              label={side === "input" ? t("price-of-input") : t("price-of-output")}
              placeholder={String(loaded?.price?.[index] ?? t("unknown"))}
              value={values[side]}
              onText={(text) => edit({ input, output, [side]: text, model, pricedModel: model })}
            />
          ))}
        </div>
      </details>
    </>
  );
}

function modelHint(list: Awaited<ReturnType<Providers["models"]>> | undefined, model: string): string {
  if (!list) return t("model-list-hint");
  if (list.error) return `${list.error} ${t("model-any-hint")}`;
  const offered = t("models-offered", { count: list.models.length });
  if (model) return list.models.includes(model) ? offered : `${t("model-not-listed")} ${offered}`;
  return list.proposed ? `${t("model-proposed", { model: list.proposed })} ${offered}` : offered;
}

function testSummary({ model, answeredBy, costUsd }: TestResult): string {
  const cost = costUsd === null ? t("test-cost-unknown") : t("test-cost", { cost: formatCost(costUsd) });
  return `${t("test-passed", { model: answeredBy || model })} ${cost}`;
}

function ProviderFields({ provider, values, stored, edit }: ProviderFieldsProps): JSX.Element {
  const { endpoint, needsKey } = PROVIDERS[provider];
  const saved = stored.choices[provider];
  // Set only when a field is left, so that a typed key is never sent to a half-typed endpoint.
  const [modelQuery, setModelQuery] = useState<Pick<FormValues, "endpoint" | "key">>();
  const loadModels = () => setModelQuery({ endpoint: values.endpoint, key: values.key });
  const { value: loaded } = useLoaded(
    async () =>
      modelQuery && {
        endpoint: modelQuery.endpoint,
        list: await worker.providers.models({ provider, model: "", ...modelQuery }),
      },
    [modelQuery?.endpoint, modelQuery?.key],
  );
  const modelList = loaded?.endpoint === values.endpoint ? loaded.list : undefined;
  const { act, busy, error } = useAction();
  // An outcome shows only while the form holds what was tested.
  const [tested, setTested] = useState<{ form: string; result?: TestResult }>();
  const form = JSON.stringify([values.endpoint, values.model, values.key]);
  const test = async () =>
    setTested({ form, result: await act(async () => worker.providers.test(toDraft(provider, values))) });
  const outcome = !busy && tested?.form === form ? tested : undefined;
  const keepsKey = saved?.hasKey && values.key === undefined;
  const isWithheld = keepsKey && isKeyWithheld(saved, baseUrlOf(provider, values.endpoint));
  const model = values.model.trim() || modelList?.proposed || "";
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
        placeholder={keepsKey && !isWithheld ? t("api-key-stored") : ""}
        value={values.key ?? ""}
        onText={(key) => edit({ key: key.trim() ? key : undefined })}
        onChange={loadModels}
      />
      {isWithheld && (
        <p class="notice warn" role="alert">
          {saved.keyOrigin ? t("api-key-withheld", { origin: saved.keyOrigin }) : t("api-key-unbound")}
        </p>
      )}
      <LabelledInput
        id="model"
        label={t("model")}
        hint={modelHint(modelList, values.model.trim())}
        list="models"
        placeholder={modelList?.proposed}
        value={values.model}
        onText={(model) => edit({ model })}
        onFocus={loadModels}
      />
      <datalist id="models">
        {modelList?.models.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <PriceFields provider={provider} values={{ ...values, model }} edit={edit} />
      <div class="buttons" aria-live="polite">
        <Button label={busy ? t("testing") : t("test")} disabled={busy} onClick={test} />
        {keepsKey && (
          <Button label={t("remove-key")} variant="quiet danger" onClick={() => edit({ key: "" })} />
        )}
        {outcome?.result && <span class="badge ok">{t("answered-in", { ms: outcome.result.ms })}</span>}
      </div>
      <p class="hint">{outcome?.result ? testSummary(outcome.result) : t("test-hint")}</p>
      <Failure error={outcome && error} />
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
    const saved = stored.choices[id];
    const { endpoint = "", model = "" } = { ...saved, ...edits[id] };
    const price = enteredPrice(saved, baseUrlOf(id, endpoint), model.trim());
    const [input = "", output = ""] = price?.map(String) ?? [];
    const { pricedModel } = edits[id] ?? {};
    const isForOtherModel = pricedModel && pricedModel !== model.trim();
    return { endpoint, model, input, output, ...edits[id], ...(isForOtherModel && { input, output }) };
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
