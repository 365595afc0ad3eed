// The form that the Vault section uses for passphrases, logins and cards.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import type * as z from "zod/mini";
import { Failure } from "../../../../web/ui/components";
import { useAction } from "../../../../web/ui/use-async";
import { CancelButton, Toggle } from "../../components/form";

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
  /** More buttons, shown after the submit button. */
  children?: ComponentChildren;
}

export function VaultForm<T>({
  submitLabel,
  fields,
  schema,
  initial,
  onSubmit,
  children,
}: VaultFormProps<T>): JSX.Element {
  const id = useId();
  const form = useRef<HTMLFormElement>(null);
  const { act, busy, error } = useAction();
  const blank = Object.fromEntries(fields.map(({ name, type }) => [name, type === "checkbox" ? false : ""]));
  const [draft, setDraft] = useState<FormValues>({ ...blank, ...initial });
  const [fieldErrors, setFieldErrors] = useState<Record<string, string | undefined>>({});
  const isShown = ({ shownIf }: VaultField) => !shownIf || draft[shownIf];
  useEffect(() => form.current?.querySelector("input")?.focus(), []);

  const submit = (event: Event) => {
    event.preventDefault();
    const hidden = fields.filter((field) => !isShown(field)).map(({ name }) => [name, ""]);
    const parsed = schema.safeParse({ ...draft, ...Object.fromEntries(hidden) });
    const errors = Object.fromEntries(
      parsed.error?.issues.map(({ path, message }) => [path[0], message]) ?? [],
    );
    setFieldErrors(errors);
    if (parsed.success) void act(() => onSubmit(parsed.data));
    else document.getElementById(`${id}-${fields.find(({ name }) => name in errors)?.name}`)?.focus();
  };

  const renderField = ({ name, label, type, hint, placeholder }: VaultField) => {
    const fieldId = `${id}-${name}`;
    const change = (value: string | boolean) => {
      setDraft((draft) => ({ ...draft, [name]: value }));
      setFieldErrors((fieldErrors) => ({ ...fieldErrors, [name]: undefined }));
    };
    return type === "checkbox" ? (
      <Toggle
        key={name}
        label={label}
        hint={hint}
        isOn={draft[name] === true}
        onChange={async (isOn) => change(isOn)}
      />
    ) : (
      <div class="field" key={name}>
        <label for={fieldId}>{label}</label>
        <input
          {...(type ? { type } : { type: "text" })}
          id={fieldId}
          class="input"
          autocomplete="off"
          spellcheck={false}
          placeholder={placeholder}
          value={String(draft[name])}
          aria-invalid={fieldErrors[name] !== undefined}
          aria-describedby={`${fieldId}-error ${fieldId}-hint`}
          onInput={({ currentTarget }) => change(currentTarget.value)}
        />
        <Failure id={`${fieldId}-error`} error={fieldErrors[name]} />
        {hint && (
          <p class="hint" id={`${fieldId}-hint`}>
            {hint}
          </p>
        )}
      </div>
    );
  };

  return (
    <form class="stack" aria-label={submitLabel} ref={form} onSubmit={submit}>
      {fields.filter(isShown).map(renderField)}
      <Failure error={error} />
      <div class="buttons">
        <button type="submit" class="button primary" disabled={busy}>
          {submitLabel}
        </button>
        {children}
      </div>
    </form>
  );
}

interface FormDisclosureProps {
  label: string;
  /** Renders the form, given a function that closes it and a Cancel button that calls it. */
  children(close: () => void, cancel: JSX.Element): JSX.Element;
}

/** A button that is replaced by a form when pressed. It gets the focus back when the form closes. */
export function FormDisclosure({ label, children }: FormDisclosureProps): JSX.Element {
  const [isOpen, setIsOpen] = useState<boolean>();
  const button = useRef<HTMLButtonElement>(null);
  const close = () => setIsOpen(false);
  useEffect(() => {
    if (isOpen === false) button.current?.focus();
  }, [isOpen]);
  return isOpen ? (
    children(close, <CancelButton onClick={close} />)
  ) : (
    <button type="button" class="button" ref={button} onClick={() => setIsOpen(true)}>
      {label}
    </button>
  );
}
