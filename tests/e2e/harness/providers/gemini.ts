// Gemini's API. The first call of each reply has a thought signature, which must come back with it.
import { checkGeminiSchema, demand, newId, sign, TOKENS } from "./common";

export function geminiContent() {
  const signatures = new Set<string>();

  function accept({ contents, tools = [] }) {
    for (const { name, parameters } of tools.flatMap((tool) => tool.functionDeclarations))
      if (parameters) checkGeminiSchema(parameters, name);
    for (const [index, { parts }] of contents.entries()) {
      demand(parts.length > 0, "contents.parts must not be empty.");
      const calls = parts.filter((part) => part.functionCall);
      const results = contents[index + 1]?.parts.filter((part) => part.functionResponse) ?? [];
      demand(calls.length === results.length, "Function responses must match the calls of the turn before.");
      if (calls.length === 0) continue;
      demand(contents[index - 1]?.role === "user", "A function call turn must come after a user turn.");
      demand(signatures.has(calls[0].thoughtSignature), "Function call is missing a thought_signature.");
    }
    return ({ text, calls = [], finish }) => {
      // Gemini parses arguments itself, and reports a call that it could not parse in place of the call.
      const isMalformed = calls.some(([, args]) => typeof args === "string");
      const thoughtSignature = sign(newId("thought"));
      signatures.add(thoughtSignature);
      const parts = [
        ...(text ? [{ text }] : []),
        ...(isMalformed ? [] : calls).map(([name, args], index) => ({
          functionCall: { name, args },
          ...(index === 0 && { thoughtSignature }),
        })),
      ];
      const usageMetadata = {
        promptTokenCount: TOKENS.input,
        candidatesTokenCount: TOKENS.output - TOKENS.reasoning,
        thoughtsTokenCount: TOKENS.reasoning,
      };
      const finishReason =
        { length: "MAX_TOKENS", refusal: "SAFETY" }[finish] ??
        (isMalformed ? "MALFORMED_FUNCTION_CALL" : "STOP");
      return [
        [{ candidates: [{ content: { role: "model", parts } }] }],
        [{ candidates: [{ finishReason }], usageMetadata }],
      ];
    };
  }

  function error(code, message, retryAfterSeconds) {
    const retryInfo = {
      "@type": "type.googleapis.com/google.rpc.RetryInfo",
      retryDelay: `${retryAfterSeconds}s`,
    };
    const status = code === 429 ? "RESOURCE_EXHAUSTED" : "INVALID_ARGUMENT";
    return { error: { code, message, status, ...(retryAfterSeconds && { details: [retryInfo] }) } };
  }

  return { error, accept };
}
