// The encryption protocol's own messages. They travel in frames with the `Handshake` flag.
import * as z from "zod/mini";
import { message, Scope } from "../protocol/messages";
import { Key } from "./keys";

/** 48 bytes in base64url. */
const NoiseMessage = z.string().check(z.regex(/^[\w-]{64}$/));

/** Why a watcher gets nothing: it is not in the record, it is plain and the owner refuses those, or its key is wrong. */
export const Denial = z.enum(["not-invited", "not-encrypted", "wrong-key"]);
export type Denial = z.infer<typeof Denial>;

/** A kind of peer that is not both encrypted and verified. The relay reads what all but `unverified` get. */
export const OtherPeer = z.enum(["stock", "plain", "agent", "unverified"]);
export type OtherPeer = z.infer<typeof OtherPeer>;

/** What the source sends a watcher in the clear. */
export const SourceHandshake = z.discriminatedUnion("type", [
  message("commit", { commitment: Key }),
  message("offer", { key: Key, message: NoiseMessage }),
  message("refused", { reason: Denial }),
]);
export type SourceHandshake = z.infer<typeof SourceHandshake>;

/** What a viewer answers in the clear. */
export const ViewerHandshake = z.discriminatedUnion("type", [
  message("key", { key: Key, proof: z.optional(Key) }),
  message("accept", { message: NoiseMessage }),
]);
export type ViewerHandshake = z.infer<typeof ViewerHandshake>;

/** The stream's hash after the frame with this sequence number. */
export const Checkpoint = z.object({ sequence: z.number(), hash: Key });
export type Checkpoint = z.infer<typeof Checkpoint>;

export const StreamInfo = z.object({
  /** The keyframe's sequence number. */
  keyframe: z.number(),
  /** Null if the stream is plain. */
  key: z.nullable(Key),
  /** The hash before the keyframe. */
  seed: Key,
  /** This session's key for the HMACs of the frames' hashes. */
  tagKey: Key,
  /** How far the stream has come, unless its keyframe is still to be sent. */
  checkpoint: z.optional(Checkpoint),
});
export type StreamInfo = z.infer<typeof StreamInfo>;

export const Access = z.object({
  scope: Scope,
  isVerified: z.boolean(),
  /** False while the owner admits only verified devices, and this is none. */
  isAdmitted: z.boolean(),
  others: z.array(OtherPeer),
});
export type Access = z.infer<typeof Access>;

/** What the source sends inside a session. */
export const SessionMessage = z.discriminatedUnion("type", [
  message("access", Access.shape),
  message("state", { state: z.unknown() }),
  message("stream", StreamInfo.shape),
  message("checkpoint", Checkpoint.shape),
  /** The Ed25519 key that signs the frames of streams with many viewers. It comes before the first such frame. */
  message("signer", { key: Key }),
]);
export type SessionMessage = z.infer<typeof SessionMessage>;
