// Ties the viewer's input to the shared tab for as long as it holds control.
import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { forwardInput } from "../relay/control/inputs";
import type { ControlDraft } from "../relay/protocol/control";
import type { Mirror } from "./use-mirror";

export interface Controls {
  send(command: ControlDraft): void;
  showKeyboard(): void;
  /** Where Shift+Escape puts the focus. */
  exit: RefObject<HTMLButtonElement | null>;
}

export function useControl({ viewer, status }: Mirror): Controls {
  const exit = useRef<HTMLButtonElement>(null);
  const focus = useRef<() => void>(null);
  const isMine = status.control === "mine";

  useLayoutEffect(() => {
    if (!isMine || !viewer.current) return;
    const stop = new AbortController();
    focus.current = forwardInput(viewer.current, () => exit.current?.focus(), stop.signal);
    if (matchMedia("(pointer: fine)").matches) focus.current();
    return () => stop.abort();
  }, [isMine]);

  return { exit, send: (command) => viewer.current?.control(command), showKeyboard: () => focus.current?.() };
}
