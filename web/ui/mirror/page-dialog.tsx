// The page's alert, confirm or prompt, which a viewer in control can answer.

import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../../i18n/messages";
import type { PageDialog } from "../../mirror/protocol/ops";
import { MAX_TEXT_CHARS } from "../../relay/protocol/control";
import { Button, dropRepeatedClick, ignoreHeldEnter } from "../button";

const TITLES = {
  alert: t("dialog-alert"),
  confirm: t("dialog-confirm"),
  prompt: t("dialog-prompt"),
};

export type Answer = (accept: boolean, text: string) => void;

function AnswerForm({ dialog, answer }: { dialog: PageDialog; answer: Answer }): JSX.Element {
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => {
    const previousFocus = document.activeElement as HTMLElement | null;
    form.current?.querySelector<HTMLElement>("input, [type=submit]")?.focus();
    return () => previousFocus?.focus({ preventScroll: true });
  }, []);
  const submit = (event: Event) => {
    event.preventDefault();
    answer(true, form.current?.querySelector("input")?.value ?? "");
  };
  return (
    <form
      ref={form}
      onSubmit={submit}
      onClickCapture={dropRepeatedClick}
      onKeyDown={({ key }) => key === "Escape" && answer(false, "")}
    >
      {dialog.type === "prompt" && (
        <input
          class="input"
          aria-label={t("dialog-answer")}
          dir="auto"
          maxLength={MAX_TEXT_CHARS}
          defaultValue={dialog.defaultValue}
          onKeyDown={ignoreHeldEnter}
        />
      )}
      {dialog.type !== "alert" && <Button label={t("cancel")} onClick={() => answer(false, "")} />}
      <Button label={t("dialog-ok")} variant="primary" type="submit" />
    </form>
  );
}

/** Shows the dialog. Without `answer`, it is read-only. */
export function DialogCard({ dialog, answer }: { dialog: PageDialog; answer?: Answer }): JSX.Element {
  return (
    <div class="page-dialog card" role="alert">
      <h2>{TITLES[dialog.type]}</h2>
      <p class="page-dialog-message" dir="auto">
        {dialog.message}
      </p>
      {answer ? (
        <AnswerForm key={JSON.stringify(dialog)} dialog={dialog} answer={answer} />
      ) : (
        <>
          {dialog.defaultValue && (
            <p class="input clip" dir="auto">
              {dialog.defaultValue}
            </p>
          )}
          <p class="hint">{t("dialog-waits")}</p>
        </>
      )}
    </div>
  );
}
