// Turns a conversation into one that a provider accepts. A message's form depends only on the messages before
// it, so a conversation that grows keeps its prefix, which caches and signed reasoning need.
import type { AssistantModelMessage, ModelMessage, ToolModelMessage, UserContent } from "ai";
import type { Dialect } from "./dialect";
import { FILLER_REPLY } from "./model-request";

type UserParts = Exclude<UserContent, string>;

export const CACHE_BREAKPOINT = { anthropic: { cacheControl: { type: "ephemeral" } } };

const toParts = <Part>(content: string | Part[]) =>
  typeof content === "string" ? [{ type: "text" as const, text: content }] : content;

/** Drops blank text, and a message with neither text nor calls. Providers refuse both. */
function cleanReply(message: AssistantModelMessage, { omitsReasoning }: Dialect): ModelMessage[] {
  const content = toParts(message.content).filter((part) =>
    part.type === "text" ? part.text.trim() : part.type !== "reasoning" || !omitsReasoning,
  );
  return content.some(({ type }) => type !== "reasoning") ? [{ ...message, content }] : [];
}

/** Moves images from tool results to a user message: in chat completions a result is only text. */
function moveImagesOut(message: ToolModelMessage): ModelMessage[] {
  const images: UserParts = [];
  const content = message.content.map((part) => {
    if (part.type !== "tool-result" || part.output.type !== "content") return part;
    const lines = part.output.value.map((item) => {
      if (item.type === "text") return item.text;
      if (!("data" in item)) return JSON.stringify(item);
      images.push({ type: "file", data: item.data, mediaType: item.mediaType });
      return "The image follows.";
    });
    return { ...part, output: { type: "text" as const, value: lines.join("\n") } };
  });
  const results = { ...message, content };
  return images.length ? [results, { role: "user", content: images }] : [results];
}

/** Joins user messages that follow each other, since many chat templates need roles to alternate. */
function alternateRoles(messages: ModelMessage[], { isMistral }: Dialect): ModelMessage[] {
  const result: ModelMessage[] = [];
  for (const message of messages) {
    const last = result.at(-1);
    if (message.role === "user" && last?.role === "user")
      result.splice(-1, 1, { ...last, content: [...toParts(last.content), ...toParts(message.content)] });
    else if (message.role === "user" && last?.role === "tool" && isMistral)
      result.push({ role: "assistant", content: FILLER_REPLY }, message);
    else result.push(message);
  }
  return result;
}

/** Gives calls and their results ids of 9 letters and digits. Local servers issue ids that they then refuse. */
function renumberCalls(messages: ModelMessage[]): ModelMessage[] {
  let count = 0;
  const unanswered: { oldId: string; id: string }[] = [];
  const rename = (type: string, oldId: string) => {
    if (type === "tool-result") {
      const index = unanswered.findIndex((call) => call.oldId === oldId);
      return index < 0 ? oldId : unanswered.splice(index, 1)[0]?.id;
    }
    const id = `call${String(++count).padStart(5, "0")}`;
    unanswered.push({ oldId, id });
    return id;
  };
  return messages.map((message) => {
    if (typeof message.content === "string") return message;
    const content = message.content.map((part) =>
      "toolCallId" in part ? { ...part, toolCallId: rename(part.type, part.toolCallId) } : part,
    );
    return { ...message, content } as ModelMessage;
  });
}

/** Marks the end for Anthropic to cache, and the previous request's end, which it finds only within 20 blocks. */
function markCacheBreakpoints(messages: ModelMessage[]): ModelMessage[] {
  const ends = [messages.findLastIndex(({ role }) => role === "assistant") - 1, messages.length - 1];
  return messages.map((message, index) =>
    ends.includes(index) ? { ...message, providerOptions: CACHE_BREAKPOINT } : message,
  );
}

export function toWireMessages(messages: ModelMessage[], dialect: Dialect): ModelMessage[] {
  const { api, isMistral } = dialect;
  const cleaned = messages.flatMap((one) => (one.role === "assistant" ? cleanReply(one, dialect) : one));
  if (api === "anthropic") return markCacheBreakpoints(cleaned);
  if (api === "gemini" || (api === "responses" && !isMistral)) return cleaned;
  const textOnly = cleaned.flatMap((one) => (one.role === "tool" ? moveImagesOut(one) : one));
  const alternating = alternateRoles(textOnly, dialect);
  return isMistral ? renumberCalls(alternating) : alternating;
}
