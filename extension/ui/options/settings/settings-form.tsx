// The form that edits the settings.
import { Fragment, type JSX } from "preact";
import { useState } from "preact/hooks";
import { Failure, useAction } from "../../../../web/ui/parts";
import { type Problems, problemsOf, Settings } from "../../../shared/settings";
import { Card } from "../../components/form";
import { useSender } from "../../components/worker-client";

export interface Field {
  name: keyof Settings;
  label: string;
  hint: string;
  placeholder?: string;
}

const SECTIONS: Record<string, Field[]> = {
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
  ],
};

/** Fields that are kept elsewhere, and saved with the same button. The card follows the first section. */
export interface Extra {
  card: JSX.Element;
  isEdited: boolean;
  save(): Promise<void>;
}

interface Props {
  extra?: Extra;
  settings: Settings;
  sections?: Record<string, Field[]>;
}

export function SettingsForm({ settings, sections = SECTIONS, extra }: Props): JSX.Element {
  const { send, busy, error } = useSender();
  const other = useAction();
  // Only what was edited, so that saving does not undo a site listed from the popup meanwhile.
  const [edits, setEdits] = useState<Partial<Settings>>({});
  const [problems, setProblems] = useState<Problems>({});
  const [isSaved, setIsSaved] = useState(false);
  const draft = { ...settings, ...edits };
  const isEdited = Object.keys(edits).length > 0 || extra?.isEdited;
  const failure = error ?? other.error;

  const save = async (event: Event) => {
    event.preventDefault();
    const parsed = Settings.safeParse(draft);
    const found = parsed.error ? problemsOf(parsed.error) : {};
    setProblems(found);
    const first = Object.keys(draft).find((name) => name in found);
    if (first) document.getElementById(first)?.focus();
    if (!parsed.success || !(await send({ type: "save", settings: parsed.data }))) return;
    setEdits({});
    setIsSaved((await other.act(async () => extra?.save().then(() => true) ?? true)) ?? false);
  };

  const field = ({ name, label, hint, placeholder }: Field) => {
    const value = draft[name];
    const edit = (value: unknown) => {
      setEdits((edits) => ({ ...edits, [name]: value }));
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
    const props = {
      id: name,
      class: "input",
      placeholder,
      spellcheck: false,
      value: isList ? value.join("\n") : String(value),
      "aria-invalid": name in problems,
      "aria-describedby": `${name}-hint ${name}-problem`,
      onInput: (event: { currentTarget: { value: string } }) => {
        const text = event.currentTarget.value;
        edit(isList ? text.split("\n") : text);
      },
    };
    return (
      <div class="field" key={name}>
        <label for={name}>{label}</label>
        {isList ? <textarea {...props} /> : <input type="text" {...props} />}
        <Failure id={`${name}-problem`} error={problems[name]} />
        <p class="hint" id={`${name}-hint`}>
          {hint}
        </p>
      </div>
    );
  };

  return (
    <form class="stack" onSubmit={save}>
      {Object.entries(sections).map(([title, fields], index) => (
        <Fragment key={title}>
          <Card title={title}>{fields.map(field)}</Card>
          {index === 0 && extra?.card}
        </Fragment>
      ))}
      <div class="save">
        <button type="submit" class="button primary" disabled={busy || other.busy}>
          Save
        </button>
        <p role="status">
          {isSaved && !isEdited && <span class="badge ok">Saved</span>}
          {isEdited && !failure && <span class="hint">Your changes are not in effect yet.</span>}
        </p>
        <Failure error={failure} />
      </div>
    </form>
  );
}
