// A model's endpoint whose answers are scripted, in the OpenAI, Anthropic and Gemini wire formats. It refuses
// the requests that the real ones refuse: `providers/` has each format's rules. Vitest can use it too.
//
//   const model = await scriptModel(owner, site, [call("click", { text: "Go" }), done("It went.")]);
import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import { text as readText } from "node:stream/consumers";
import type { Owner } from "./owner";
import { anthropicMessages } from "./providers/anthropic";
import { chatCompletions } from "./providers/chat-completions";
import { json, Refusal } from "./providers/common";
import { geminiContent } from "./providers/gemini";
import { openAiResponses } from "./providers/responses";
import type { Site } from "./site";

export interface ModelResponse {
  text?: string;
  /** A string is sent as the arguments' JSON, whatever it holds. */
  calls?: [name: string, args: object | string][];
  status?: number;
  headers?: Record<string, string>;
  /** With `status`, the wait that the provider asks for, in the place where it puts it. */
  retryAfterSeconds?: number;
  /** Why the reply ends early: at the limit on output, or as a refusal. */
  finish?: "length" | "refusal";
  /** Sent as it is, in place of a reply. */
  body?: string;
  /** Ends the stream before its last events. */
  isTruncated?: boolean;
  /** Answers in one piece, in the OpenAI format. */
  isUnstreamed?: boolean;
}

export interface ModelRequest {
  /** Every string in the request, so that a test need not know the format. */
  text: string;
  path: string;
  body: ReturnType<typeof JSON.parse>;
  headers: IncomingHttpHeaders;
  at: number;
}

/** The last entry answers all further requests. */
export type Script = (ModelResponse | ((request: ModelRequest) => ModelResponse | Promise<ModelResponse>))[];

export { TOKENS } from "./providers/common";
export const call = (name: string, args: object | string = {}): ModelResponse => ({ calls: [[name, args]] });
export const done = (summary: string): ModelResponse => call("complete_task", { summary });

/** The ref of a control in the latest snapshot that the model was sent. */
export function refIn({ text }: ModelRequest, control: string): string {
  const ref = [...text.matchAll(/`(e\d+): ([^`]*)`/g)].findLast(([, , words]) =>
    words.startsWith(control),
  )?.[1];
  if (!ref) throw new Error(`No ${control} in:\n${text.slice(-3000)}`);
  return ref;
}

function reply(format, answer: ModelResponse, events, response: ServerResponse): void {
  const { status = 200, retryAfterSeconds, headers } = answer;
  const send = (type: string, body: string, more = {}) =>
    response.writeHead(status, { "Content-Type": type, ...more, ...headers }).end(body);
  if (answer.body !== undefined) send(answer.status ? "application/json" : "text/event-stream", answer.body);
  else if (answer.status) {
    const error = format.error(status, answer.text ?? "Refused", retryAfterSeconds);
    const hasHeader = retryAfterSeconds && !error.error.details;
    send("application/json", json(error), hasHeader ? { "Retry-After": `${retryAfterSeconds}` } : {});
  } else {
    const [first, last] = events(answer);
    const sent = [...first, ...(answer.isTruncated ? [] : last)];
    if (answer.isUnstreamed) send("application/json", json(first[0]));
    else send("text/event-stream", sent.map((event) => `data: ${json(event)}\n\n`).join(""));
  }
}

export class Model {
  readonly requests: ModelRequest[] = [];
  /** Why requests were refused for breaking a provider's rules. Those are not in `requests`. */
  readonly refusals: string[] = [];
  readonly endpoint: string;
  #script: Script = [];

  /** The rules follow the model that a request names. Gemini has `name` in its path. */
  constructor(site: Site, name = "scripted") {
    this.endpoint = site.url("/v1");
    const listing = { data: [{ id: "scripted" }, { id: "text-embedding" }] };
    site.route("/v1/models", (_, response) =>
      response.writeHead(200, { "Content-Type": "application/json" }).end(json(listing)),
    );
    const formats = {
      "/v1/chat/completions": chatCompletions(),
      "/v1/responses": openAiResponses(),
      "/v1/messages": anthropicMessages(),
      [`/v1/models/${name}:streamGenerateContent`]: geminiContent(),
    };
    for (const [path, format] of Object.entries(formats))
      site.route(path, async (request, response) => {
        const strings: string[] = [];
        const body = JSON.parse(await readText(request), (_, value) => {
          if (typeof value === "string") strings.push(value);
          return value;
        });
        const received = { text: strings.join("\n"), path, body, headers: request.headers, at: Date.now() };
        try {
          const events = format.accept(body, request.headers);
          this.requests.push(received);
          const next = this.#script.length > 1 ? this.#script.shift() : this.#script[0];
          reply(format, typeof next === "function" ? await next(received) : next, events, response);
        } catch (error) {
          if (error instanceof Refusal) this.refusals.push(error.message);
          reply(format, { status: 400, text: error.message }, undefined, response);
        }
      });
  }

  /** Starts over with another script. */
  play(script: Script): this {
    this.#script = [...script];
    this.requests.length = 0;
    return this;
  }
}

/** Makes a scripted endpoint on `site` the owner's provider, as its options page would. */
export async function scriptModel(
  owner: Owner,
  site: Site,
  script: Script,
  form: { model?: string; [field: string]: unknown } = {},
): Promise<Model> {
  const model = new Model(site, form.model).play(script);
  await owner.service("providers", "save", {
    provider: "custom",
    endpoint: model.endpoint,
    model: "scripted",
    key: "sk-scripted",
    ...form,
  });
  return model;
}
