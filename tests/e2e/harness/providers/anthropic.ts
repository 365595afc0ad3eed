// Anthropic's Messages API, with prompt caching. Every model but Claude 4 thinks before each reply, and its
// signature binds the thinking to the tools, the system prompt and all earlier messages.
import { demand, json, newId, sign, TOKENS } from "./common";

const MAX_BREAKPOINTS = 4;
const LOOKBACK_BLOCKS = 20;
const BINDING_BETA = "thinking-binding-controls-2026-08-01";

const contentOf = (blocks) => json(blocks.map(({ cache_control, ...block }) => block));

function checkMessages(messages): void {
  const idsOf = (message, type, key) =>
    (message?.content ?? []).filter((block) => block.type === type).map((block) => block[key]);
  demand(messages.at(-1).role === "user", "The conversation must end with a user message.");
  for (const [index, { content }] of [...messages, { content: [{}] }].entries()) {
    demand(content.length > 0, `messages.${index}: all messages must have non-empty content`);
    const calls = idsOf(messages[index - 1], "tool_use", "id");
    demand(
      json(calls) === json(idsOf({ content: content.slice(0, calls.length) }, "tool_result", "tool_use_id")),
      `messages.${index}: tool_use ids were found without tool_result blocks immediately after`,
    );
    for (const { type, text, cache_control } of content) {
      demand(type !== "text" || text.trim(), "text content blocks must contain non-whitespace text");
      demand(type !== "thinking" || !cache_control, "thinking.cache_control: Extra inputs are not permitted");
    }
  }
}

export function anthropicMessages() {
  const cache = new Set<string>();

  /** Reads and writes the cache, and splits the input tokens in proportion to the characters. */
  function useCache(blocks) {
    const ends = blocks.flatMap((block, index) => (block.cache_control ? [index + 1] : []));
    demand(ends.length <= MAX_BREAKPOINTS, "A maximum of 4 blocks with cache_control may be provided.");
    const prefix = (end) => contentOf(blocks.slice(0, end));
    const tokens = (end) =>
      end ? Math.round((TOKENS.input * prefix(end).length) / contentOf(blocks).length) : 0;
    const candidates = ends.flatMap((end) =>
      Array.from({ length: Math.min(end, LOOKBACK_BLOCKS) }, (_, back) => end - back),
    );
    const read = tokens(candidates.sort((a, b) => b - a).find((end) => cache.has(sign(prefix(end)))));
    for (const end of ends) cache.add(sign(prefix(end)));
    const cached = tokens(ends.at(-1));
    return {
      input_tokens: TOKENS.input - cached,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: cached - read,
    };
  }

  function accept({ model, max_tokens, tools = [], system = [], messages, thinking }, headers) {
    const thinks = !/^claude-\w+-4/.test(model);
    const binding = thinking?.block_binding;
    demand(max_tokens <= (thinks ? 128_000 : 64_000), "max_tokens is above the model's maximum.");
    demand(
      !binding || (thinks && headers["anthropic-beta"]?.includes(BINDING_BETA)),
      "thinking.block_binding: Extra inputs are not permitted",
    );
    checkMessages(messages);
    const blocks = [
      ...tools,
      ...system,
      ...messages.flatMap(({ role, content }) => content.map((block) => ({ role, ...block }))),
    ];
    const isValid = ({ type, signature }, index) =>
      type !== "thinking" || signature === sign(contentOf(blocks.slice(0, index)));
    const kept = blocks.filter(isValid);
    demand(
      kept.length === blocks.length || binding?.prefix_mismatch_behavior === "drop_block",
      "Invalid `signature` in `thinking` block. The block is bound to a different conversation.",
    );
    const usage = useCache(kept);
    return ({ text, calls = [], finish }) => {
      const signature = sign(contentOf(blocks));
      const events = [
        ...(thinks
          ? [
              [
                { type: "thinking", thinking: "" },
                { type: "signature_delta", signature },
              ],
            ]
          : []),
        ...(text
          ? [
              [
                { type: "text", text: "" },
                { type: "text_delta", text },
              ],
            ]
          : []),
        ...calls.map(([name, args]) => [
          { type: "tool_use", id: newId("toolu"), name, input: {} },
          { type: "input_json_delta", partial_json: json(args) },
        ]),
      ].flatMap(([content_block, delta], index) => [
        { type: "content_block_start", index, content_block },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ]);
      const stop_reason =
        { length: "max_tokens", refusal: "refusal" }[finish] ?? (calls.length ? "tool_use" : "end_turn");
      return [
        [{ type: "message_start", message: { id: "msg", role: "assistant", usage } }, ...events],
        [
          { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: TOKENS.output } },
          { type: "message_stop" },
        ],
      ];
    };
  }

  return { error: (_status, message) => ({ type: "error", error: { type: "api_error", message } }), accept };
}
