// The pages' side of the connection to the worker: its status, and its RPC methods.
import { useEffect, useState } from "preact/hooks";
import type { UiApi } from "../../background/ui-api";
import type { RpcClient, RpcReply, RpcRequest } from "../../background/ui-rpc";
import { STATUS_PORT, type Status } from "../../shared/status";

const RECONNECT_MS = 250;

/** The worker's status, kept up to date. It is undefined until the worker first answers. */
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

async function call(request: RpcRequest): Promise<unknown> {
  const { value, error } = await chrome.runtime.sendMessage<RpcRequest, RpcReply>(request);
  if (error !== undefined) throw new Error(error);
  return value;
}

const proxy = (get: (name: string) => unknown) => new Proxy({}, { get: (_, name: string) => get(name) });

/** Calls the worker's methods, as in `worker.vault.lock()`. A call that fails rejects with the worker's message. */
export const worker = proxy((service) =>
  proxy(
    (method) =>
      (...args: unknown[]) =>
        call({ service, method, args }),
  ),
) as RpcClient<UiApi>;
