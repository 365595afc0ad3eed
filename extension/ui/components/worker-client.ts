// The pages' end of the channel to the worker.
import { useEffect, useState } from "preact/hooks";
import { useAction } from "../../../web/ui/use-async";
import type { Services } from "../../background/app";
import { type Command, type Reply, STATUS_PORT, type Status } from "../../shared/status";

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

async function request(message: object): Promise<Reply> {
  const reply = await chrome.runtime.sendMessage<object, Reply>(message);
  if (reply.error !== undefined) throw new Error(reply.error);
  return reply;
}

export function useSender(): Sender {
  const { act, ...state } = useAction();
  return { send: (command) => act(() => request(command)), ...state };
}

const proxy = (get: (name: string) => unknown) => new Proxy({}, { get: (_, name: string) => get(name) });

/** The worker's services, as if they were here. Only their async methods can be used, with JSON. */
export const worker = proxy((service) =>
  proxy(
    (method) =>
      async (...args: unknown[]) =>
        (await request({ service, method, args })).value,
  ),
) as Services;
