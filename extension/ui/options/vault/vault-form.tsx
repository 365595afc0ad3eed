// The form that the Vault section uses for passphrases, logins and cards.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import type * as z from "zod/mini";
import { Failure, useAction } from "../../../../web/ui/parts";
import { Toggle } from "../../components/form";

export type Draft = Record<string, string | boolean>;

export interface Input {
  name: string;
  label: string;
  type?: "password" | "checkbox";
  hint?: string;
  placeholder?: string;
  /** The checkbox without which it is neither shown nor sent. */
  needs?: string;
}

interface Props<T> {
  /** The submit button's words, which also name the form. */
  action: string;
  inputs: Input[];
  shape: z.ZodMiniType<T>;
  initial?: Draft;
  onSubmit(value: T): Promise<unknown>;
  /** Further buttons. */
  children?: ComponentChildren;
}

export function VaultForm<T>({ action, inputs, shape, initial, onSubmit, children }: Props<T>): JSX.Element {
  const [id, form] = [useId(), useRef<HTMLFormElement>(null)];
  const { act, busy, error } = useAction();
  const blank = Object.fromEntries(inputs.map(({ name, type }) => [name, type === "checkbox" ? false : ""]));
  const [draft, setDraft] = useState<Draft>({ ...blank, ...initial });
  const [problems, setProblems] = useState<Record<string, string | undefined>>({});
  const isShown = ({ needs }: Input) => !needs || draft[needs];
  useEffect(() => form.current?.querySelector("input")?.focus(), []);

  const submit = (event: Event) => {
    event.preventDefault();
    const hidden = inputs.filter((input) => !isShown(input)).map(({ name }) => [name, ""]);
    const parsed = shape.safeParse({ ...draft, ...Object.fromEntries(hidden) });
    const found = Object.fromEntries(
      parsed.error?.issues.map(({ path, message }) => [path[0], message]) ?? [],
    );
    setProblems(found);
    if (parsed.success) void act(() => onSubmit(parsed.data));
    else document.getElementById(`${id}-${inputs.find(({ name }) => name in found)?.name}`)?.focus();
  };

  const field = ({ name, label, type, hint, placeholder }: Input) => {
    const own = `${id}-${name}`;
    const change = (value: string | boolean) => {
      setDraft((draft) => ({ ...draft, [name]: value }));
      setProblems((problems) => ({ ...problems, [name]: undefined }));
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
        <label for={own}>{label}</label>
        <input
          {...(type ? { type } : { type: "text" })}
          id={own}
          class="input"
          autocomplete="off"
          spellcheck={false}
          placeholder={placeholder}
          value={String(draft[name])}
          aria-invalid={problems[name] !== undefined}
          aria-describedby={`${own}-problem ${own}-hint`}
          onInput={({ currentTarget }) => change(currentTarget.value)}
        />
        <Failure id={`${own}-problem`} error={problems[name]} />
        {hint && (
          <p class="hint" id={`${own}-hint`}>
            {hint}
          </p>
        )}
      </div>
    );
  };

  return (
    <form class="stack" aria-label={action} ref={form} onSubmit={submit}>
      {inputs.filter(isShown).map(field)}
      <Failure error={error} />
      <div class="buttons">
        <button type="submit" class="button primary" disabled={busy}>
          {action}
        </button>
        {children}
      </div>
    </form>
  );
}

interface OpenerProps {
  label: string;
  /** Draws the form, given a function that closes it and a button that does the same. */
  children(close: () => void, cancel: JSX.Element): JSX.Element;
}

export function Cancel({ onClick }: { onClick(): void }): JSX.Element {
  return (
    <button type="button" class="button quiet" onClick={onClick}>
      Cancel
    </button>
  );
}

/** A button that gives way to a form, and takes the focus back afterwards. */
export function Opener({ label, children }: OpenerProps): JSX.Element {
  const [isOpen, setIsOpen] = useState<boolean>();
  const button = useRef<HTMLButtonElement>(null);
  const close = () => setIsOpen(false);
  useEffect(() => {
    if (isOpen === false) button.current?.focus();
  }, [isOpen]);
  return isOpen ? (
    children(close, <Cancel onClick={close} />)
  ) : (
    <button type="button" class="button" ref={button} onClick={() => setIsOpen(true)}>
      {label}
    </button>
  );
}
