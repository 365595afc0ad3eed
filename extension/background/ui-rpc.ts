// The RPC through which the extension's own pages call the worker. ui-api.ts lists what they may call.
import * as z from "zod/mini";
import { $ZodError } from "zod/v4/core";
import { errorMessage } from "../../web/util/errors";
import { errorsByField } from "../shared/settings";

const RpcRequest = z.object({ service: z.string(), method: z.string(), args: z.array(z.unknown()) });
export type RpcRequest = z.infer<typeof RpcRequest>;
export type RpcReply = { value?: unknown; error?: string };

type MessageSender = chrome.runtime.MessageSender;
type Method = (...args: never[]) => unknown;
type Services = Record<string, Record<string, Method>>;

/** `Api` as a page sees it: every method is async. Arguments and results travel as JSON. */
export type RpcClient<Api extends Services> = {
  [Service in keyof Api]: {
    [Name in keyof Api[Service]]: (
      ...args: Parameters<Api[Service][Name]>
    ) => Promise<Awaited<ReturnType<Api[Service][Name]>>>;
  };
};

/** Makes a service of the named methods of `target`, bound to it. Nothing else of it can be reached. */
export function expose<Target extends Record<Name, Method>, Name extends keyof Target>(
  target: Target,
  names: Name[],
): Pick<Target, Name> {
  return Object.fromEntries(names.map((name) => [name, target[name].bind(target)])) as Pick<Target, Name>;
}

/** Makes a method whose one argument is parsed with `schema` before `run` gets it. */
export function validated<Value, Result>(
  schema: z.ZodMiniType<Value>,
  run: (value: Value) => Result,
): (value: Value) => Result {
  return (value) => run(z.object({ value: schema }).parse({ value }).value);
}

/** Whether a message is from one of the extension's pages. A content script has its web page's origin. */
export function isOwnPage(sender: MessageSender | undefined): boolean {
  return sender?.origin === location.origin;
}

/** Reads a property that is not inherited, so that a name such as `constructor` finds nothing. */
const ownProperty = <Value>(record: Record<string, Value>, name: string): Value | undefined =>
  Object.hasOwn(record, name) ? record[name] : undefined;

async function call(api: Services, message: unknown): Promise<RpcReply> {
  try {
    const { service, method, args } = RpcRequest.parse(message);
    const run = ownProperty(ownProperty(api, service) ?? {}, method);
    if (!run) return { error: `The worker has no method “${service}.${method}”.` };
    return { value: await run(...(args as never[])) };
  } catch (error) {
    const isInvalid = error instanceof $ZodError;
    return { error: isInvalid ? Object.values(errorsByField(error)).join(" ") : errorMessage(error) };
  }
}

/**
 * Makes the `runtime.onMessage` listener that serves `api`. A call waits for the worker to start,
 * and one that is not from the extension's own pages gets no reply.
 */
export function rpcListener(api: Promise<Services>) {
  return (message: unknown, sender: MessageSender, reply: (reply: RpcReply) => void): boolean => {
    if (!isOwnPage(sender)) return false;
    void api.then((api) => call(api, message)).then(reply);
    // Tells Chrome that the reply comes later.
    return true;
  };
}
