// Forwards the viewer's input to the shared tab for as long as it holds control.
import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { type ForwardedInput, forwardInput } from "../relay/input/forward-input";
import type { ControlInit } from "../relay/protocol/control";
import type { MirrorHandle } from "../ui/mirror/use-mirror";

export interface Controls {
  send(command: ControlInit): void;
  showKeyboard(): void;
  paste(): void;
  /** The button that takes and releases control. Shift+Escape moves the focus to it. */
  controlButton: RefObject<HTMLButtonElement | null>;
}

export function useControl({ viewer, status }: MirrorHandle): Controls {
  const controlButton = useRef<HTMLButtonElement>(null);
  const input = useRef<ForwardedInput>(null);
  const isMine = status.control === "mine";

  useLayoutEffect(() => {
    if (!isMine || !viewer.current) return;
    const controller = new AbortController();
    input.current = forwardInput(viewer.current, () => controlButton.current?.focus(), controller.signal);
    if (matchMedia("(pointer: fine)").matches) input.current.focus();
    return () => controller.abort();
  }, [isMine]);

  const fieldNode = status.field?.node;
  useLayoutEffect(() => fieldNode && input.current?.followField(fieldNode), [JSON.stringify(fieldNode)]);

  return {
    controlButton,
    send: (command) => viewer.current?.sendCommand(command),
    showKeyboard: () => input.current?.focus(),
    paste: () => void input.current?.paste(),
  };
}
