// The form that edits, validates and saves settings.
import { Fragment, type JSX } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../../../../web/ui/button";
import { Failure } from "../../../../web/ui/components";
import { useAction } from "../../../../web/ui/use-async";
import { t } from "../../../i18n/messages";
import { errorsByField, type FieldErrors, Settings } from "../../../shared/settings";
import { ChangedElsewhere, useEdits } from "../../components/edits";
import { Field, inputProps, submitHandler } from "../../components/form";
import { Card } from "../../components/layout";
import { worker } from "../../components/worker-client";

export interface SettingField {
  name: keyof Settings;
  label: string;
  hint: string;
  placeholder?: string;
}

const GENERAL_GROUPS: Record<string, SettingField[]> = {
  [t("connection")]: [
    {
      name: "serverUrl",
      label: t("server-url"),
      hint: t("server-url-hint"),
    },
    {
      name: "browserName",
      label: t("browser-name"),
      hint: t("browser-name-hint"),
      placeholder: t("browser-name-placeholder"),
    },
    {
      name: "inviteCode",
      label: t("invite-code"),
      hint: t("invite-code-hint"),
    },
  ],
  [t("task-limits")]: [
    { name: "maxIterations", label: t("turns"), hint: t("turns-hint") },
    { name: "maxMinutes", label: t("minutes"), hint: t("minutes-hint") },
    { name: "maxCostUsd", label: t("max-cost"), hint: t("max-cost-hint") },
    {
      name: "confirmRisky",
      label: t("confirm-risky"),
      hint: t("confirm-risky-hint"),
    },
    {
      name: "fewerTools",
      label: t("fewer-tools"),
      hint: t("fewer-tools-hint"),
    },
  ],
  [t("privacy")]: [
    { name: "onlyVerified", label: t("only-verified"), hint: t("only-verified-hint") },
    {
      name: "neverShare",
      label: t("never-share"),
      hint: t("never-share-hint"),
      placeholder: "bank.example",
    },
    {
      name: "maskSelectors",
      label: t("mask-selectors"),
      hint: t("mask-selectors-hint"),
      placeholder: ".account-balance",
    },
    {
      name: "blockSelectors",
      label: t("block-selectors"),
      hint: t("block-selectors-hint"),
      placeholder: "#chat-panel",
    },
    {
      name: "recordingDays",
      label: t("recording-days"),
      hint: t("recording-days-hint"),
    },
    {
      name: "fetchHubMaps",
      label: t("fetch-hub-maps"),
      hint: t("fetch-hub-maps-hint"),
    },
  ],
};

/** Returns the label of a setting in the Settings section. */
export const settingLabel = (name: string): string | undefined =>
  Object.values(GENERAL_GROUPS)
    .flat()
    .find((field) => field.name === name)?.label;

/** A card whose fields are not settings, but share the Save button. It is shown after the first group. */
export interface Subform {
  card: JSX.Element;
  isEdited: boolean;
  save(): Promise<void>;
  discard(): void;
}

interface SettingsFormProps {
  subform?: Subform;
  /** The names of those with access whom "Only verified, encrypted devices" refuses. */
  refusedNames?: string[];
  settings: Settings;
  /** The fields to show, by the title of their card. */
  groups?: Record<string, SettingField[]>;
}

export function SettingsForm({
  settings,
  groups = GENERAL_GROUPS,
  subform,
  refusedNames = [],
}: SettingsFormProps): JSX.Element {
  const { act, busy, error } = useAction();
  const edits = useEdits(`settings ${Object.keys(groups)}`, settings);
  const [fieldErrors, setFieldErrors] = useState<FieldErrors>({});
  const [isSaved, setIsSaved] = useState(false);
  const { draft } = edits;
  const isEdited = edits.isEdited || subform?.isEdited;
  const discard = () => {
    edits.clear();
    subform?.discard();
    setFieldErrors({});
  };

  const save = submitHandler(async () => {
    const parsed = Settings.safeParse(draft);
    const errors = parsed.error ? errorsByField(parsed.error) : {};
    setFieldErrors(errors);
    const firstInvalid = Object.keys(draft).find((name) => name in errors);
    if (firstInvalid) document.getElementById(firstInvalid)?.focus();
    if (!parsed.success) return;
    await act(async () => {
      setIsSaved(false);
      await worker.settings.save(edits.edited, edits.base);
      edits.clear();
      await subform?.save();
      setIsSaved(true);
    });
  });

  const describeRefused = (isChecked: boolean) => {
    const names = refusedNames.join(", ");
    if (!isChecked) return t("would-refuse-names", { names });
    return settings.onlyVerified ? t("refuses-names", { names }) : t("will-refuse-names", { names });
  };

  const renderField = ({ name, label, hint, placeholder }: SettingField) => {
    const value = draft[name];
    const edit = (value: unknown) => {
      edits.edit(name, value);
      setIsSaved(false);
    };
    if (typeof value === "boolean") {
      return (
        <div class="field check" key={name}>
          <input
            type="checkbox"
            id={name}
            checked={value}
            aria-describedby={`${name}-hint`}
            onChange={({ currentTarget }) => edit(currentTarget.checked)}
          />
          <label for={name}>{label}</label>
          <p class="hint" id={`${name}-hint`}>
            {hint} {name === "onlyVerified" && refusedNames.length > 0 && <b>{describeRefused(value)}</b>}
          </p>
        </div>
      );
    }
    const isList = Array.isArray(value);
    const text = isList ? value.join("\n") : String(value);
    const props = {
      ...inputProps(text, (typed) => edit(isList ? typed.split("\n") : typed)),
      id: name,
      placeholder,
      spellcheck: false,
      "aria-invalid": name in fieldErrors,
      "aria-describedby": `${name}-hint ${name}-error`,
    };
    return (
      <Field key={name} id={name} label={label} hint={hint} error={fieldErrors[name]}>
        {isList ? <textarea {...props} /> : <input type="text" {...props} />}
        {edits.isChangedElsewhere(name) && !busy && <ChangedElsewhere value={settings[name]} />}
      </Field>
    );
  };

  return (
    <form class="stack" onSubmit={save}>
      {Object.entries(groups).map(([title, fields], index) => (
        <Fragment key={title}>
          <Card title={title}>{fields.map(renderField)}</Card>
          {index === 0 && subform?.card}
        </Fragment>
      ))}
      <div class="save-bar">
        <Button label={t("save")} type="submit" variant="primary" disabled={busy} />
        {isEdited && <Button label={t("discard")} variant="quiet" disabled={busy} onClick={discard} />}
        <p role="status">
          {isSaved && !isEdited && <span class="badge ok">{t("saved")}</span>}
          {isEdited && !error && <span class="hint">{t("unsaved-changes")}</span>}
        </p>
        <Failure error={error} />
      </div>
    </form>
  );
}
