// The form that edits, validates and saves settings.
import { Fragment, type JSX } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../../../../web/ui/button";
import { Failure } from "../../../../web/ui/components";
import { useAction } from "../../../../web/ui/use-async";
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
  Connection: [
    {
      name: "serverUrl",
      label: "Server URL",
      hint: "Nothing is sent to it until you pair, use the hub or opt in to something. Each server has its own paired devices.",
    },
    {
      name: "browserName",
      label: "Browser name",
      hint: "What dashboards and your other browsers call this one.",
      placeholder: "Work laptop",
    },
    {
      name: "inviteCode",
      label: "Invite code",
      hint: "Only for a server that takes new browsers by invitation. Its operator gives you one.",
    },
  ],
  "Limits of a task": [
    { name: "maxIterations", label: "Turns", hint: "How often a task may ask what to do next." },
    { name: "maxMinutes", label: "Minutes", hint: "Time spent waiting for you does not count." },
    { name: "maxCostUsd", label: "Cost in US dollars", hint: "A task ends once it has cost this much." },
    {
      name: "confirmRisky",
      label: "Ask before risky steps",
      hint: "The autopilot waits for your approval before it pays, sends or deletes.",
    },
    {
      name: "fewerTools",
      label: "Offer fewer tools",
      hint: "Small local models choose better from a short list.",
    },
  ],
  Privacy: [
    {
      name: "neverShare",
      label: "Never share these sites",
      hint: "One site a line, subdomains included. Watchers get neither the page, nor its title, nor its address.",
      placeholder: "bank.example",
    },
    {
      name: "maskSelectors",
      label: "Mask text in",
      hint: "One CSS selector a line. Passwords, card fields and one-time codes are always masked.",
      placeholder: ".account-balance",
    },
    {
      name: "blockSelectors",
      label: "Block elements",
      hint: "One CSS selector a line. Watchers get an empty box of the same size.",
      placeholder: "#chat-panel",
    },
    {
      name: "recordingDays",
      label: "Days to keep recordings",
      hint: "Older ones are deleted, here and on the server. A change applies to those that you already have.",
    },
    {
      name: "fetchHubMaps",
      label: "Let agents fetch maps from the hub",
      hint: "For a site with no map here, this tells the server its domain and which app it runs, but never for a never-share site. Strangers write these maps. This choice is not synced.",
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
  settings: Settings;
  /** The fields to show, by the title of their card. */
  groups?: Record<string, SettingField[]>;
}

export function SettingsForm({ settings, groups = GENERAL_GROUPS, subform }: SettingsFormProps): JSX.Element {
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
            {hint}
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
        <Button label="Save" type="submit" variant="primary" disabled={busy} />
        {isEdited && <Button label="Discard" variant="quiet" disabled={busy} onClick={discard} />}
        <p role="status">
          {isSaved && !isEdited && <span class="badge ok">Saved</span>}
          {isEdited && !error && <span class="hint">Your changes are not in effect yet.</span>}
        </p>
        <Failure error={error} />
      </div>
    </form>
  );
}
