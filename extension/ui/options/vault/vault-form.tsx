// The form that the Vault section uses for passphrases, logins and cards.
import type { JSX } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import type * as z from "zod/mini";
import { Button } from "../../../../web/ui/button";
import { Failure } from "../../../../web/ui/components";
import { useAction } from "../../../../web/ui/use-async";
import { Field, FormButtons, inputProps, submitHandler, Toggle } from "../../components/form";

type FormValues = Record<string, string | boolean>;

export interface VaultField {
  name: string;
  label: string;
  type?: "password" | "checkbox";
  hint?: string;
  placeholder?: string;
  /** The name of a checkbox. While that is off, this field is hidden and is submitted empty. */
  shownIf?: string;
}

interface VaultFormProps<T> {
  /** The submit button's text, which also labels the form. */
  submitLabel: string;
  fields: VaultField[];
  schema: z.ZodMiniType<T>;
  initial?: FormValues;
  onSubmit(value: T): Promise<unknown>;
  onCancel?(): void;
}

export function VaultForm<T>(props: VaultFormProps<T>): JSX.Element {
  const { submitLabel, fields, schema, initial, onSubmit, onCancel } = props;
  const id = useId();
  const form = useRef<HTMLFormElement>(null);
  const { act, busy, error } = useAction();
  const blank = Object.fromEntries(fields.map(({ name, type }) => [name, type === "checkbox" ? false : ""]));
  const [draft, setDraft] = useState<FormValues>({ ...blank, ...initial });
  const [fieldErrors, setFieldErrors] = useState<Record<string, string | undefined>>({});
  const isShown = ({ shownIf }: VaultField) => !shownIf || draft[shownIf];
  useEffect(() => form.current?.querySelector("input")?.focus(), []);

  const submit = submitHandler(() => {
    const hidden = fields.filter((field) => !isShown(field)).map(({ name }) => [name, ""]);
    const parsed = schema.safeParse({ ...draft, ...Object.fromEntries(hidden) });
    const errors = Object.fromEntries(
      parsed.error?.issues.map(({ path, message }) => [path[0], message]) ?? [],
    );
    setFieldErrors(errors);
    if (parsed.success) void act(() => onSubmit(parsed.data));
    else document.getElementById(`${id}-${fields.find(({ name }) => name in errors)?.name}`)?.focus();
  });

  const renderField = ({ name, label, type, hint, placeholder }: VaultField) => {
    const fieldId = `${id}-${name}`;
    const change = (value: string | boolean) => {
      setDraft((draft) => ({ ...draft, [name]: value }));
      setFieldErrors((fieldErrors) => ({ ...fieldErrors, [name]: undefined }));
    };
    if (type === "checkbox") {
      const isOn = draft[name] === true;
      return <Toggle key={name} label={label} hint={hint} isOn={isOn} onChange={async (on) => change(on)} />;
    }
    return (
      <Field key={name} id={fieldId} label={label} hint={hint} error={fieldErrors[name]}>
        <input
          {...(type ? { type } : { type: "text" })}
          {...inputProps(String(draft[name]), change)}
          id={fieldId}
          autocomplete="off"
          spellcheck={false}
          placeholder={placeholder}
          aria-invalid={fieldErrors[name] !== undefined}
          aria-describedby={`${fieldId}-error ${fieldId}-hint`}
        />
      </Field>
    );
  };

  return (
    <form class="stack" aria-label={submitLabel} ref={form} onSubmit={submit}>
      {fields.filter(isShown).map(renderField)}
      <Failure error={error} />
      <FormButtons label={submitLabel} busy={busy} onCancel={onCancel} />
    </form>
  );
}

/** A button that a form replaces when pressed. It gets the focus back once that is saved or cancelled. */
export function FormDisclosure<T>({ label, ...form }: VaultFormProps<T> & { label: string }): JSX.Element {
  const [isOpen, setIsOpen] = useState<boolean>();
  const button = useRef<HTMLButtonElement>(null);
  const close = () => setIsOpen(false);
  useEffect(() => {
    if (isOpen === false) button.current?.focus();
  }, [isOpen]);
  return isOpen ? (
    <VaultForm {...form} onSubmit={(value) => form.onSubmit(value).then(close)} onCancel={close} />
  ) : (
    <Button label={label} ref={button} onClick={() => setIsOpen(true)} />
  );
}
