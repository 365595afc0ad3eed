// A model's endpoint whose answers are scripted, in the OpenAI, Anthropic and Gemini wire formats.
//
//   const model = await scriptModel(owner, site, [call("click", { text: "Go" }), done("It went.")]);
import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import { text as readText } from "node:stream/consumers";
import type { Owner } from "./owner";
import type { Site } from "./site";

export interface ModelResponse {
  text?: string;
  /** A string is sent as the arguments' JSON, whatever it holds. */
  calls?: [name: string, args: object | string][];
  status?: number;
  headers?: Record<string, string>;
  /** Ends the stream before its last events. */
  isTruncated?: boolean;
  /** Answers in one piece, in the OpenAI format. */
  isUnstreamed?: boolean;
}

export interface ModelRequest {
  /** Every string in the request, so that a test need not know the format. */
  text: string;
  headers: IncomingHttpHeaders;
  at: number;
}

/** The last entry answers all further requests. */
export type Script = (ModelResponse | ((request: ModelRequest) => ModelResponse | Promise<ModelResponse>))[];

export const TOKENS = { input: 1000, output: 50 };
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

let ids = 0;
const json = (args) => (typeof args === "string" ? args : JSON.stringify(args));

/** Each gives its stream's events: those that a truncated stream has too, then the rest. */
const FORMATS = {
  "/chat/completions": ({ text, calls = [], isUnstreamed }: ModelResponse) => {
    const tool_calls = calls.map(([name, args], index) => ({
      index,
      id: `call_${ids++}`,
      type: "function",
      function: { name, arguments: json(args) },
    }));
    const [delta, finish_reason] = [
      { role: "assistant", content: text, tool_calls },
      calls.length ? "tool_calls" : "stop",
    ];
    const usage = { prompt_tokens: TOKENS.input, completion_tokens: TOKENS.output };
    if (isUnstreamed) return [[{ choices: [{ index: 0, message: delta, finish_reason }], usage }], []];
    return [
      [{ choices: [{ index: 0, delta }] }],
      [{ choices: [{ index: 0, delta: {}, finish_reason }], usage }, "[DONE]"],
    ];
  },
  "/messages": ({ text, calls = [] }: ModelResponse) => {
    const blocks = [
      ...(text
        ? [
            [
              { type: "text", text: "" },
              { type: "text_delta", text },
            ],
          ]
        : []),
      ...calls.map(([name, args]) => [
        { type: "tool_use", id: `toolu_${ids++}`, name, input: {} },
        { type: "input_json_delta", partial_json: json(args) },
      ]),
    ].flatMap(([content_block, delta], index) => [
      { type: "content_block_start", index, content_block },
      { type: "content_block_delta", index, delta },
      { type: "content_block_stop", index },
    ]);
    const start = {
      type: "message_start",
      message: { id: "msg", role: "assistant", usage: { input_tokens: TOKENS.input } },
    };
    const end = {
      type: "message_delta",
      delta: { stop_reason: calls.length ? "tool_use" : "end_turn" },
      usage: { output_tokens: TOKENS.output },
    };
    return [
      [start, ...blocks],
      [end, { type: "message_stop" }],
    ];
  },
  ":streamGenerateContent": ({ text, calls = [] }: ModelResponse) => {
    // Gemini parses arguments itself, and reports a call that it could not parse in place of the call.
    const isMalformed = calls.some(([, args]) => typeof args === "string");
    const parts = [
      ...(text ? [{ text }] : []),
      ...(isMalformed ? [] : calls).map(([name, args]) => ({ functionCall: { name, args } })),
    ];
    const usageMetadata = { promptTokenCount: TOKENS.input, candidatesTokenCount: TOKENS.output };
    const finishReason = isMalformed ? "MALFORMED_FUNCTION_CALL" : "STOP";
    return [
      [{ candidates: [{ content: { role: "model", parts } }] }],
      [{ candidates: [{ finishReason }], usageMetadata }],
    ];
  },
};

function reply(path: string, answer: ModelResponse, response: ServerResponse): void {
  const type = (type: string) => ({ "Content-Type": type, ...answer.headers });
  if (answer.status) {
    const error = { code: answer.status, type: "error", status: "ERROR", message: answer.text ?? "Refused" };
    response.writeHead(answer.status, type("application/json")).end(JSON.stringify({ type: "error", error }));
    return;
  }
  const [first, last] = Object.entries(FORMATS).find(([end]) => path.endsWith(end))[1](answer);
  const events = [...first, ...(answer.isTruncated ? [] : last)];
  if (answer.isUnstreamed) response.writeHead(200, type("application/json")).end(json(first[0]));
  else
    response
      .writeHead(200, type("text/event-stream"))
      .end(events.map((event) => `data: ${json(event)}\n\n`).join(""));
}

export class Model {
  readonly requests: ModelRequest[] = [];
  readonly endpoint: string;
  #script: Script = [];

  constructor(site: Site) {
    this.endpoint = site.url("/v1");
    const listing = { data: [{ id: "scripted" }, { id: "text-embedding" }] };
    site.route("/v1/models", (_, response) =>
      response.writeHead(200, { "Content-Type": "application/json" }).end(json(listing)),
    );
    for (const path of ["/v1/chat/completions", "/v1/messages", "/v1/models/scripted:streamGenerateContent"])
      site.route(path, async (request, response) => {
        const strings: string[] = [];
        JSON.parse(await readText(request), (_, value) => typeof value === "string" && strings.push(value));
        const received = { text: strings.join("\n"), headers: request.headers, at: Date.now() };
        this.requests.push(received);
        const next = this.#script.length > 1 ? this.#script.shift() : this.#script[0];
        const answer = await (async () => (typeof next === "function" ? next(received) : next))().catch(
          (error) => ({ status: 400, text: String(error) }),
        );
        reply(path, answer, response);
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
  form: object = {},
): Promise<Model> {
  const model = new Model(site).play(script);
  await owner.service("providers", "save", {
    provider: "custom",
    endpoint: model.endpoint,
    model: "scripted",
    key: "sk-scripted",
    ...form,
  });
  return model;
}
