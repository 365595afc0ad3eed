// The button that opens a new tab, with the small form that asks for its address.

import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { t } from "../i18n/messages";
import { type ControlInit, MAX_URL_CHARS } from "../relay/protocol/control";
import { Button } from "../ui/button";
import { IconButton } from "../ui/icon";

export function NewTabButton({ send }: { send(command: ControlInit): void }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const address = useRef<HTMLInputElement>(null);
  function open(): void {
    dialog.current?.showModal();
    // The last address stays, in case it was refused for a slip.
    address.current?.select();
  }
  return (
    <>
      <IconButton icon="plus" label={t("new-tab")} onClick={open} />
      <dialog class="new-tab card" ref={dialog} aria-label={t("open-a-tab")}>
        <form method="dialog" onSubmit={() => send({ type: "new-tab", url: address.current?.value ?? "" })}>
          <h2>{t("open-a-tab")}</h2>
          <input
            class="input"
            ref={address}
            aria-label={t("site-to-open")}
            placeholder="example.com"
            inputMode="url"
            enterKeyHint="go"
            autocapitalize="off"
            autocomplete="off"
            spellcheck={false}
            maxLength={MAX_URL_CHARS}
            required
          />
          <Button label={t("cancel")} onClick={() => dialog.current?.close()} />
          <Button label={t("open")} variant="primary" type="submit" />
        </form>
      </dialog>
    </>
  );
}
