// Chat completions, with the rules of the model that a request names: OpenAI's, Mistral's, xAI's, or Gemini's
// through OpenRouter (`google/gemini-…`) or Google's compatible endpoint (`gemini-…`).
import {
  checkGeminiSchema,
  checkOpenAiTools,
  demand,
  json,
  newId,
  openAiError,
  sign,
  TOKENS,
} from "./common";

function checkResults(messages): void {
  let unanswered = [];
  for (const { role, tool_calls = [], tool_call_id, content } of [...messages, {}]) {
    if (role === "tool") {
      demand(unanswered.includes(tool_call_id), "A message with role 'tool' must answer a preceding call.");
      demand(typeof content === "string", "Images are only allowed in messages with role 'user'.");
      unanswered.splice(unanswered.indexOf(tool_call_id), 1);
    } else {
      demand(unanswered.length === 0, `These tool_call_ids have no response: ${unanswered}`);
      unanswered = tool_calls.map(({ id }) => id);
    }
  }
}

function checkMistral(messages): void {
  for (const [index, { role, content, tool_calls = [], reasoning_content }] of messages.entries()) {
    const previous = messages[index - 1]?.role;
    demand(role !== "user" || previous !== "tool", "Unexpected role 'user' after role 'tool'");
    demand(role !== "user" || previous !== "user", "Conversation roles must alternate user and assistant.");
    demand(role !== "assistant" || content || tool_calls.length, "An assistant message must not be empty.");
    demand(!reasoning_content, "reasoning_content: Extra inputs are not permitted");
    for (const { id } of tool_calls)
      demand(
        /^[a-z\d]{9}$/i.test(id),
        `Tool call id was ${id} but must be a-z, A-Z, 0-9, with a length of 9.`,
      );
  }
}

function checkGemini(messages, tools): void {
  for (const { name, parameters } of tools) checkGeminiSchema(parameters, name, true);
  for (const { tool_calls: [first] = [], reasoning_details } of messages) {
    const signature = reasoning_details?.[0].data ?? first?.extra_content?.google.thought_signature;
    demand(!first || signature === sign(first.id), "Function call is missing a thought_signature.");
  }
}

function usageOf(model: string) {
  const usage = { prompt_tokens: TOKENS.input, total_tokens: TOKENS.input + TOKENS.output };
  // xAI counts reasoning apart from the completion.
  const completion_tokens = TOKENS.output - (model.startsWith("grok") ? TOKENS.reasoning : 0);
  return { ...usage, completion_tokens, completion_tokens_details: { reasoning_tokens: TOKENS.reasoning } };
}

export const chatCompletions = () => ({
  error: openAiError,
  accept({ model, messages, tools: wrapped = [], stream_options }) {
    const tools = wrapped.map((tool) => tool.function);
    demand(
      !/^gpt-(5\.[5-9]|[6-9])/.test(model) || tools.length === 0,
      `Function tools with reasoning_effort are not supported for ${model} in /v1/chat/completions. To use function tools, use /v1/responses.`,
    );
    checkOpenAiTools(tools);
    checkResults(messages);
    // "Nemo" stands for a Mistral model that a server lists under a name of its own.
    if (/stral|nemo/i.test(model)) checkMistral(messages);
    if (model.includes("gemini")) checkGemini(messages, tools);
    return ({ text, calls = [], finish, isUnstreamed }) => {
      const tool_calls = calls.map(([name, args], index) => ({
        index,
        id: newId("call"),
        type: "function",
        function: { name, arguments: json(args) },
      }));
      const delta = { role: "assistant", content: text, tool_calls };
      const signature = calls.length > 0 && sign(tool_calls[0].id);
      if (signature && model.startsWith("gemini"))
        tool_calls[0].extra_content = { google: { thought_signature: signature } };
      if (signature && model.startsWith("google/gemini"))
        delta.reasoning_details = [
          { type: "reasoning.encrypted", format: "google-gemini-v1", data: signature },
        ];
      const finish_reason =
        { length: "length", refusal: "content_filter" }[finish] ?? (calls.length ? "tool_calls" : "stop");
      const usage = usageOf(model);
      if (isUnstreamed) return [[{ choices: [{ index: 0, message: delta, finish_reason }], usage }], []];
      return [
        [{ choices: [{ index: 0, delta }] }],
        [
          { choices: [{ index: 0, delta: {}, finish_reason }] },
          ...(stream_options?.include_usage ? [{ choices: [], usage }] : []),
          "[DONE]",
        ],
      ];
    };
  },
});
