// What a request to a model is made from.
import type { JSONSchema7, ModelMessage } from "ai";
import type { Price, ProviderId } from "./provider-list";

/** An image counts as this much text, about 1,500 tokens. */
export const IMAGE_CHARS = 6000;
/** Goes before a user message that would otherwise follow a tool's or another user message, which some models refuse. */
export const FILLER_REPLY = "(Waiting for the next message.)";

/** Everything that is needed to call a model, its API key included. */
export interface ModelConfig {
  provider: ProviderId;
  endpoint: string;
  model: string;
  key: string;
  /** The user's price, else the one in the provider's list of models. */
  price: Price | undefined;
}

export interface ModelRequest {
  system?: string;
  messages: ModelMessage[];
  tools?: Record<string, { description: string; schema: JSONSchema7 }>;
}
