// The form that edits the settings.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Failure } from "../../web/ui/parts";
import { type Problems, problemsOf, Settings } from "../settings";

import { useSender } from "./worker";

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

interface Props {
  settings: Settings;
  sections?: Record<string, Field[]>;
}

export function SettingsForm({ settings, sections = SECTIONS }: Props): JSX.Element {
  const { send, busy, error } = useSender();
  // Only what was edited, so that saving does not undo a site listed from the popup meanwhile.
  const [edits, setEdits] = useState<Partial<Settings>>({});
  const [problems, setProblems] = useState<Problems>({});
  const [isSaved, setIsSaved] = useState(false);
  const draft = { ...settings, ...edits };

  const save = async (event: Event) => {
    event.preventDefault();
    const parsed = Settings.safeParse(draft);
    const found = parsed.error ? problemsOf(parsed.error) : {};
    setProblems(found);
    const first = Object.keys(draft).find((name) => name in found);
    if (first) document.getElementById(first)?.focus();
    if (!parsed.success || !(await send({ type: "save", settings: parsed.data }))) return;
    setEdits({});
    setIsSaved(true);
  };

  const field = ({ name, label, hint, placeholder }: Field) => {
    const value = draft[name];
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
        setEdits((edits) => ({ ...edits, [name]: isList ? text.split("\n") : text }));
        setIsSaved(false);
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
      {Object.entries(sections).map(([title, fields]) => (
        <section class="card stack" key={title}>
          <h2>{title}</h2>
          {fields.map(field)}
        </section>
      ))}
      <Failure error={error} />
      <div class="save">
        <button type="submit" class="button primary" disabled={busy}>
          Save
        </button>
        <p role="status">
          {isSaved && <span class="badge ok">Saved</span>}
          {Object.keys(edits).length > 0 && <span class="hint">Your changes are not in effect yet.</span>}
        </p>
      </div>
    </form>
  );
}
