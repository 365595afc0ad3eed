// OpenAI's Responses API, for an account that stores nothing. Models from GPT-5 on reason before each reply.
import { checkOpenAiTools, demand, json, newId, openAiError, sign, TOKENS } from "./common";

export function openAiResponses() {
  /** The reasoning item that came before each call. */
  const reasoningOfCall = new Map<string, string>();

  function checkInput(input): void {
    const has = (type, key, value) => input.some((item) => item.type === type && item[key] === value);
    for (const [index, { type, id, call_id, encrypted_content }] of input.entries()) {
      const isLookup = type === "item_reference" || (type === "reasoning" && encrypted_content !== sign(id));
      demand(!isLookup, `Item with id '${id}' not found. Items are not persisted when store is false.`);
      const next = input[index + 1];
      if (type === "reasoning")
        demand(
          next && next.role !== "user",
          `Item '${id}' was provided without its required following item.`,
        );
      if (type === "function_call_output")
        demand(has("function_call", "call_id", call_id), `No tool call found for output ${call_id}.`);
      if (type !== "function_call") continue;
      demand(has("function_call_output", "call_id", call_id), `No tool output found for ${call_id}.`);
      const reasoning = reasoningOfCall.get(call_id);
      demand(
        !reasoning || has("reasoning", "id", reasoning),
        `${call_id} lacks its required 'reasoning' item.`,
      );
    }
  }

  function accept({ model, input, tools = [], store, include = [], max_output_tokens = 16 }) {
    demand(store === false, "This organization has zero data retention: store must be false.");
    const isReasoning = /^gpt-[5-9]/.test(model);
    demand(max_output_tokens >= 16, "max_output_tokens is below the minimum of 16.");
    checkOpenAiTools(tools);
    checkInput(input);
    // Unless a tool says `strict: false`, the model fills each of its optional arguments.
    const argumentsOf = (name, args) => {
      const { strict, parameters } = tools.find((tool) => tool.name === name) ?? { strict: false };
      if (strict === false || typeof args === "string") return json(args);
      return json({
        ...Object.fromEntries(Object.keys(parameters.properties).map((key) => [key, ""])),
        ...args,
      });
    };
    return ({ text, calls = [], finish }) => {
      const reasoningId = isReasoning ? newId("rs") : undefined;
      const encrypted_content =
        reasoningId && include.includes("reasoning.encrypted_content") ? sign(reasoningId) : null;
      const items = [
        ...(reasoningId ? [{ type: "reasoning", id: reasoningId, encrypted_content }] : []),
        ...(text ? [{ type: "message", id: newId("msg") }] : []),
        ...calls.map(([name, args]) => {
          const call_id = newId("call");
          reasoningOfCall.set(call_id, reasoningId);
          const call = { id: newId("fc"), call_id, name, arguments: argumentsOf(name, args) };
          return { type: "function_call", status: "completed", ...call };
        }),
      ];
      const delta = finish === "refusal" ? "response.refusal.delta" : "response.output_text.delta";
      const events = items.flatMap((item, output_index) => [
        { type: "response.output_item.added", output_index, item },
        ...(item.type === "message" ? [{ type: delta, item_id: item.id, delta: text }] : []),
        { type: "response.output_item.done", output_index, item },
      ]);
      const usage = {
        input_tokens: TOKENS.input,
        output_tokens: TOKENS.output,
        output_tokens_details: { reasoning_tokens: TOKENS.reasoning },
      };
      const end =
        finish === "length"
          ? {
              type: "response.incomplete",
              response: { usage, incomplete_details: { reason: "max_output_tokens" } },
            }
          : { type: "response.completed", response: { usage } };
      return [
        [{ type: "response.created", response: { id: newId("resp"), created_at: 0, model } }, ...events],
        [end],
      ];
    };
  }

  return { error: openAiError, accept };
}
