// How a viewer refers to a node of the mirror, or to a point in one, when it talks to the source.
import * as z from "zod/mini";

/** An element in a mirror: its stream, then its id within that stream. */
export const NodeRef = z.object({ stream: z.number(), id: z.number() });
export type NodeRef = z.infer<typeof NodeRef>;

/** An element as of one keyframe, since each keyframe reuses ids. `picture` is that keyframe's id. */
export const ElementRef = z.extend(NodeRef, { picture: z.number() });
export type ElementRef = z.infer<typeof ElementRef>;

/** A point in an element's own text: which character, and the fractions of that character's box. */
export const TextPoint = z.object({ index: z.int().check(z.minimum(0)), x: z.number(), y: z.number() });
export type TextPoint = z.infer<typeof TextPoint>;

/** A point in an element: which of its boxes, and how far from that box's top left corner. */
export const ElementPoint = z.extend(ElementRef, {
  box: z.int(),
  left: z.number(),
  top: z.number(),
  /** The character that a press is on, which counts before `left` and `top`. */
  text: z.optional(TextPoint),
  /** The element's signature, from `elementSignature`, by which the source notices that it has changed. */
  likeness: z.string().check(z.maxLength(200)),
});
export type ElementPoint = z.infer<typeof ElementPoint>;
