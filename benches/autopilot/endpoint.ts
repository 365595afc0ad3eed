// An OpenAI-compatible endpoint that holds each request until someone answers it, and writes requests as text.
import { writeFileSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { countTokens } from "gpt-tokenizer";
import type { Site } from "../../tests/e2e/harness/site";

/** The extension gives up on an endpoint that is silent for 3 minutes. */
const KEEP_ALIVE_MS = 30_000;

interface Message {
  role: string;
  content: string | { type: string; text?: string; image_url?: { url: string } }[] | null;
}

interface ChatRequest {
  messages: Message[];
  tools: { function: { name: string; description: string; parameters: object } }[];
}

export interface Reply {
  text: string;
  calls: [name: string, args: string][];
  isCutOff: boolean;
}

const sendEvent = (response: ServerResponse, event: object) =>
  response.write(`data: ${JSON.stringify(event)}\n\n`);
const sendDelta = (response: ServerResponse, delta: object) =>
  sendEvent(response, { choices: [{ index: 0, delta }] });
const tokensIn = (value: unknown): number =>
  countTokens(JSON.stringify(value, (key, field) => (key === "image_url" ? undefined : field)));

/** Reads `[TEXT] [TOOL JSON]...`. The JSON is passed on as it is, so that malformed calls can be tried. */
export function parseReply(words: string[], isCutOff: boolean): Reply {
  const [text, ...rest] = words.length % 2 ? words : ["", ...words];
  const calls = rest.flatMap((name, at): Reply["calls"] => (at % 2 ? [] : [[name, rest[at + 1]]]));
  if (calls.some(([name]) => !/^\w+$/.test(name)))
    throw new Error("A reply is one optional text, then pairs of a tool's name and its JSON, such as '{}'.");
  return { text, calls, isCutOff };
}

export class Endpoint {
  readonly url: string;
  /** The request that waits for a reply. `text` is the part that the one before did not have. */
  open: { text: string; response: ServerResponse; usage: object } | undefined;
  #last: ChatRequest | undefined;
  #count = 0;

  constructor(
    site: Site,
    private readonly folder: string,
  ) {
    this.url = site.url("/v1");
    site.route("/v1/chat/completions", async (request, response) =>
      this.#hold((await json(request)) as ChatRequest, response),
    );
  }

  reply({ text, calls, isCutOff }: Reply): void {
    if (!this.open) throw new Error("No request is open.");
    const { response, usage } = this.open;
    this.open = undefined;
    const tool_calls = calls.map(([name, args], index) => ({
      index,
      id: `call_${this.#count}_${index}`,
      type: "function",
      function: { name, arguments: args },
    }));
    const finish_reason = isCutOff ? "length" : calls.length ? "tool_calls" : "stop";
    sendDelta(response, { role: "assistant", content: text, tool_calls });
    sendEvent(response, {
      choices: [{ index: 0, delta: {}, finish_reason }],
      usage: { ...usage, completion_tokens: tokensIn([text, calls]) },
    });
    response.end("data: [DONE]\n\n");
  }

  /** Writes the latest request's system prompt and tools, or only the tools in `names`. */
  describeSetup(names: string[] = [], request = this.#last): string {
    if (!request) throw new Error("There has been no request yet.");
    const tools = request.tools
      .filter((tool) => names.length === 0 || names.includes(tool.function.name))
      .map(({ function: tool }) => `${tool.name}: ${tool.description}\n  ${JSON.stringify(tool.parameters)}`);
    const system = names.length ? [] : [`--- system\n${request.messages[0].content}`];
    return [...system, `--- tools\n${tools.join("\n")}`].join("\n");
  }

  #hold(request: ChatRequest, response: ServerResponse): void {
    const last = this.#last;
    this.#last = request;
    this.#count++;
    const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);
    const hasSameSetup = isSame([request.tools, request.messages[0]], [last?.tools, last?.messages[0]]);
    const isExtension =
      hasSameSetup && isSame(request.messages.slice(0, last.messages.length), last.messages);
    const known = isExtension ? last.messages.length : 1;
    const usage = {
      prompt_tokens: tokensIn([request.tools, request.messages]),
      prompt_tokens_details: {
        cached_tokens: hasSameSetup ? tokensIn([request.tools, request.messages.slice(0, known)]) : 0,
      },
    };
    // Whoever answers has written the replies, and needs no copy.
    const fresh = request.messages.slice(known).filter(({ role }) => !isExtension || role !== "assistant");
    const text = [
      `=== Request ${this.#count}, ${isExtension ? "continued" : "a new conversation"}: ${usage.prompt_tokens} tokens, ${usage.prompt_tokens_details.cached_tokens} as before`,
      ...(hasSameSetup ? [] : [`The system prompt and tools are new. Read ${this.#saveSetup()}`]),
      ...fresh.map((message) => this.#describe(message)),
    ].join("\n");
    response.writeHead(200, { "Content-Type": "text/event-stream" }).flushHeaders();
    const timer = setInterval(() => sendDelta(response, { reasoning_content: " " }), KEEP_ALIVE_MS);
    response.on("close", () => {
      clearInterval(timer);
      if (this.open?.response === response) this.open = undefined;
    });
    this.open = { text, response, usage };
  }

  #saveSetup(): string {
    const path = join(this.folder, "setup.txt");
    writeFileSync(path, this.describeSetup());
    return path;
  }

  #describe({ role, content }: Message): string {
    const parts = Array.isArray(content) ? content : [{ type: "text", text: content ?? "" }];
    const texts = parts.map(({ text, image_url }, index) => {
      if (!image_url) return text;
      const [, type, base64] = image_url.url.match(/^data:image\/(\w+);base64,(.*)/s);
      const path = join(this.folder, `request-${this.#count}-${index}.${type}`);
      writeFileSync(path, base64, "base64");
      return `[Image: ${path}]`;
    });
    return `--- ${role}\n${texts.join("\n")}`;
  }
}
