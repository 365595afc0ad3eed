// Ties the viewer's input to the shared tab for as long as it holds control.
import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { forwardInput } from "../relay/input/forward-input";
import type { ControlInit } from "../relay/protocol/control";
import type { MirrorHandle } from "../ui/mirror/use-mirror";

export interface Controls {
  send(command: ControlInit): void;
  showKeyboard(): void;
  /** Where Shift+Escape puts the focus. */
  exit: RefObject<HTMLButtonElement | null>;
}

export function useControl({ viewer, status }: MirrorHandle): Controls {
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

  return {
    exit,
    send: (command) => viewer.current?.sendCommand(command),
    showKeyboard: () => focus.current?.(),
  };
}
