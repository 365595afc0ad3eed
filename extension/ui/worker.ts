// The pages' end of the channel to the worker.
import { useEffect, useState } from "preact/hooks";
import { errorMessage } from "../../web/api";
import { type Command, type Reply, STATUS_PORT, type Status } from "../messages";

const RECONNECT_MS = 250;

/** Undefined until the worker first answers. */
export function useStatus(): Status | undefined {
  const [status, setStatus] = useState<Status>();
  useEffect(() => {
    const connect = () => {
      const port = chrome.runtime.connect({ name: STATUS_PORT });
      port.onMessage.addListener((next: Status) => setStatus(next));
      // Chrome stops an idle worker even while a page is open.
      port.onDisconnect.addListener(() => setTimeout(connect, RECONNECT_MS));
    };
    connect();
  }, []);
  return status;
}

export interface Sender {
  /** Resolves to undefined if the command failed, and `error` then says why. */
  send(command: Command): Promise<Reply | undefined>;
  busy: boolean;
  error: string | undefined;
}

export function useSender(): Sender {
  const [state, setState] = useState<Omit<Sender, "send">>({ busy: false, error: undefined });
  const send = async (command: Command) => {
    setState({ busy: true, error: undefined });
    const reply = await chrome.runtime
      .sendMessage<Command, Reply>(command)
      .catch((error: unknown): Reply => ({ error: errorMessage(error) }));
    setState({ busy: false, error: reply.error });
    return reply.error === undefined ? reply : undefined;
  };
  return { send, ...state };
}
