// Tools that list what a page has logged and requested.
import type { Protocol } from "devtools-protocol";
import * as z from "zod/mini";
import { redactUrl } from "../../../shared/redact";
import { defineTool, described, number, text } from "../../dispatch/tool";
import type { Debuggee } from "../../platform/debuggee";

const READ = { group: "read", effect: "read", target: "page" } as const;
const MAX_MESSAGE_CHARS = 1000;
const MAX_PROPERTIES = 20;
const limit = z._default(number(1, 500), 50);

type LoggedValue = Partial<Protocol.Runtime.RemoteObject>;

interface ConsoleMessage {
  level: string;
  values: LoggedValue[];
  at: number;
  url?: string;
}

const summarize = ({ value, description }: LoggedValue = {}): string => description ?? String(value);

/** Turns a logged value into text. A plain object or an array lists its first properties. */
async function formatValue(debuggee: Debuggee, value: LoggedValue): Promise<string> {
  if (!value.objectId || (value.subtype ?? "array") !== "array") return summarize(value);
  const { result } = await debuggee.call("Runtime.getProperties", {
    objectId: value.objectId,
    ownProperties: true,
  });
  const properties = result.filter(({ enumerable }) => enumerable).slice(0, MAX_PROPERTIES);
  return `{${properties.map(({ name, value }) => `${name}: ${summarize(value)}`).join(", ")}}`;
}

/** Reads what the page has logged so far, oldest first. Chrome sends it again when a domain is enabled. */
async function readConsole(debuggee: Debuggee): Promise<ConsoleMessage[]> {
  const messages: ConsoleMessage[] = [];
  const controller = new AbortController();
  const on: Debuggee["on"] = (name, listener) => debuggee.on(name, listener, controller.signal);
  on("Runtime.consoleAPICalled", ({ type, args, timestamp }) =>
    messages.push({ level: type === "assert" ? "error" : type, values: args, at: timestamp }),
  );
  on("Runtime.exceptionThrown", ({ timestamp, exceptionDetails: { text, url, exception = { value: "" } } }) =>
    messages.push({ level: "error", values: [{ value: text }, exception], at: timestamp, url }),
  );
  on("Log.entryAdded", ({ entry: { level, text, url, timestamp } }) =>
    messages.push({ level, values: [{ value: redactUrl(text) }], at: timestamp, url }),
  );
  const enabling = Promise.all([debuggee.call("Runtime.enable"), debuggee.call("Log.enable")]);
  await enabling.finally(() => controller.abort());
  return messages.sort((a, b) => a.at - b.at);
}

export const diagnosticTools = [
  defineTool({
    ...READ,
    name: "get_console_messages",
    description: "Read the page's console messages and uncaught errors, oldest first.",
    input: { level: z.optional(described(z.enum(["error", "warning"]), "At least this severe")), limit },
    async run({ level, limit }, { page }) {
      await page.requireDebugger();
      page.requireNoDialog();
      const { debuggee } = page;
      const format = async ({ level, values, at, url }: ConsoleMessage) => {
        const texts = await Promise.all(values.map((value) => formatValue(debuggee, value)));
        const text = texts.join(" ").slice(0, MAX_MESSAGE_CHARS);
        return { level, text, url: url && redactUrl(url), at: Math.round(at) };
      };
      return await navigator.locks.request(`console ${page.tabId}`, async () => {
        try {
          const matching = (await readConsole(debuggee)).filter(
            (message) => !level || message.level === "error" || message.level === level,
          );
          return { messages: await Promise.all(matching.slice(-limit).map(format)), total: matching.length };
        } finally {
          // Pages can tell when these are on.
          await Promise.all([debuggee.call("Runtime.disable"), debuggee.call("Log.disable")]);
        }
      });
    },
  }),
  defineTool({
    ...READ,
    name: "get_network_requests",
    description: "List the requests that the tab has made since you took it, without headers or bodies.",
    input: { filter: z.optional(described(text(), "Part of the URL")), limit },
    run({ filter = "", limit }, { page }) {
      const requests = [...page.session.requests.values()].filter(
        ({ url }) => url.toLowerCase().includes(filter.toLowerCase()) && page.policy.allows(url),
      );
      return { requests: requests.slice(-limit), total: requests.length };
    },
  }),
];
