// Tools that say what a page has logged and requested.
import * as z from "zod/mini";
import { redactUrl } from "../../../shared/redact";
import { defineTool, described, number, text } from "../../dispatch/tool";
import type { Debuggee } from "../../platform/debuggee";

const READ = { group: "read", effect: "read", target: "page" } as const;
const MAX_MESSAGE_CHARS = 1000;
const MAX_PROPERTIES = 20;
const limit = z._default(number(1, 500), 50);

interface Value {
  value?: unknown;
  description?: string;
  objectId?: string;
  subtype?: string;
}

interface Logged {
  level: string;
  values: Value[];
  at: number;
  url?: string;
}

const brief = ({ value, description }: Value = {}): string => description ?? String(value);

async function show(debuggee: Debuggee, value: Value): Promise<string> {
  if (!value.objectId || (value.subtype ?? "array") !== "array") return brief(value);
  type Properties = { result: { name: string; value?: Value; enumerable: boolean }[] };
  const { result } = await debuggee.call<Properties>("Runtime.getProperties", {
    objectId: value.objectId,
    ownProperties: true,
  });
  const shown = result.filter(({ enumerable }) => enumerable).slice(0, MAX_PROPERTIES);
  return `{${shown.map((one) => `${one.name}: ${brief(one.value)}`).join(", ")}}`;
}

/** Enabling a domain replays what the page has logged. */
async function replay(debuggee: Debuggee): Promise<Logged[]> {
  const [logged, over] = [[] as Logged[], new AbortController()];
  const on = <T>(event: string, read: (details: T) => Logged) =>
    debuggee.on<T>(event, (details) => logged.push(read(details)), over.signal);
  on<{ type: string; args: Value[]; timestamp: number }>(
    "Runtime.consoleAPICalled",
    ({ type, args, timestamp }) => ({
      level: type === "assert" ? "error" : type,
      values: args,
      at: timestamp,
    }),
  );
  type Thrown = { timestamp: number; exceptionDetails: { text: string; url?: string; exception?: Value } };
  on<Thrown>(
    "Runtime.exceptionThrown",
    ({ timestamp, exceptionDetails: { text, url, exception = { value: "" } } }) => ({
      level: "error",
      values: [{ value: text }, exception],
      at: timestamp,
      url,
    }),
  );
  type Entry = { entry: { level: string; text: string; url?: string; timestamp: number } };
  on<Entry>("Log.entryAdded", ({ entry: { level, text, url, timestamp } }) => ({
    level,
    values: [{ value: redactUrl(text) }],
    at: timestamp,
    url,
  }));
  await Promise.all([debuggee.call("Runtime.enable"), debuggee.call("Log.enable")]).finally(() =>
    over.abort(),
  );
  return logged.sort((a, b) => a.at - b.at);
}

export const traceTools = [
  defineTool({
    ...READ,
    name: "get_console_messages",
    description: "Read the page's console messages and uncaught errors, oldest first.",
    input: { level: z.optional(described(z.enum(["error", "warning"]), "At least this severe")), limit },
    async run({ level, limit }, { page }) {
      await page.requireDebugger();
      page.requireNoDialog();
      const { debuggee } = page;
      const write = async ({ level, values, at, url }: Logged) => {
        const texts = await Promise.all(values.map((value) => show(debuggee, value)));
        return {
          level,
          text: texts.join(" ").slice(0, MAX_MESSAGE_CHARS),
          url: url && redactUrl(url),
          at: Math.round(at),
        };
      };
      return await navigator.locks.request(`console ${page.tabId}`, async () => {
        try {
          const wanted = (await replay(debuggee)).filter(
            (one) => !level || one.level === "error" || one.level === level,
          );
          return { messages: await Promise.all(wanted.slice(-limit).map(write)), total: wanted.length };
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
