// The form that renames a device, a link or an agent's access.
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Failure } from "../../../web/ui/components";
import { useAction } from "../../../web/ui/use-async";
import { t } from "../../i18n/messages";
import { FormButtons, submitHandler } from "./form";
import { worker } from "./worker-client";

/** The longest name that the server keeps. */
export const MAX_NAME_LENGTH = 64;

export function RenameForm({
  id,
  name,
  onClose,
}: {
  id: string;
  name: string;
  onClose(): void;
}): JSX.Element {
  const { act, busy, error } = useAction();
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    field.current?.focus();
    field.current?.select();
  }, []);
  const save = submitHandler((read) => act(() => worker.account.rename(id, read("name")).then(onClose)));
  const closeOnEscape = (event: KeyboardEvent) => {
    if (event.key !== "Escape") return;
    // Otherwise Chrome closes the whole popup.
    event.preventDefault();
    onClose();
  };
  return (
    <form class="stack rename-form" onSubmit={save} onKeyDown={closeOnEscape}>
      <input
        ref={field}
        class="input"
        name="name"
        aria-label={t("new-name-for", { name })}
        defaultValue={name}
        maxLength={MAX_NAME_LENGTH}
        autocomplete="off"
        required
      />
      <Failure error={error} />
      <FormButtons label={t("rename")} busy={busy} onCancel={onClose} />
    </form>
  );
}
