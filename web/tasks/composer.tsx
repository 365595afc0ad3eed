// The field in which a task or a message is typed, with its buttons.

import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../i18n/messages";
import { MAX_TASK_CHARS } from "../relay/protocol/tasks";
import { Button } from "../ui/button";
import { Failure } from "../ui/components";
import { formatCount } from "./format-usage";

/** Safari ends a composition before the key event of the Enter that ends it, which has this code. */
const COMPOSING_KEY_CODE = 229;

interface Props {
  draft: string;
  onInput(text: string): void;
  /** Undefined while nothing can be sent. */
  send: (() => void) | undefined;
  sendLabel: string;
  placeholder: string;
  /** The field takes the focus whenever this goes up. */
  focusCount: number;
  /** Shown at the start of the row of buttons. */
  tools: ComponentChildren;
  /** Shown before the button that sends. */
  children: ComponentChildren;
}

export function Composer(props: Props): JSX.Element {
  const { draft, onInput, send, sendLabel, placeholder, focusCount, tools, children } = props;
  const textarea = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (focusCount > 0) textarea.current?.focus();
  }, [focusCount]);

  const { length } = draft.trim();
  const isTooLong = length > MAX_TASK_CHARS;
  const canSend = length > 0 && !isTooLong && send !== undefined;
  const submit = (event: Event) => {
    event.preventDefault();
    if (canSend) send();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const isComposing = event.isComposing || event.keyCode === COMPOSING_KEY_CODE;
    if (event.key === "Enter" && !event.shiftKey && !isComposing) submit(event);
  };
  const lengthError = t("task-too-long", { count: formatCount(length), max: formatCount(MAX_TASK_CHARS) });
  return (
    <form class="composer" onSubmit={submit}>
      <textarea
        ref={textarea}
        class="input"
        aria-label={t("task")}
        aria-invalid={isTooLong}
        placeholder={placeholder}
        dir="auto"
        rows={1}
        enterkeyhint="send"
        value={draft}
        onInput={({ currentTarget }) => onInput(currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <Failure error={isTooLong ? lengthError : undefined} />
      <div class="buttons">
        <span class="composer-tools">{tools || <span class="hint">{t("task-newline-hint")}</span>}</span>
        {children}
        <Button label={sendLabel} variant="primary" type="submit" disabled={!canSend} />
      </div>
    </form>
  );
}
