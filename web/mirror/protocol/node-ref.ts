// How a viewer refers to a node of the mirror, or to a point in one, when it talks to the source.
import * as z from "zod/mini";

/** An element in a mirror: its stream, then its id within that stream. */
export const NodeRef = z.object({ stream: z.number(), id: z.number() });
export type NodeRef = z.infer<typeof NodeRef>;

/** An element as of one keyframe, since each keyframe reuses ids. `picture` is that keyframe's id. */
export const ElementRef = z.extend(NodeRef, { picture: z.number() });
export type ElementRef = z.infer<typeof ElementRef>;

/** A point in an element: which of its boxes, and how far from that box's top left corner. */
export const ElementPoint = z.extend(ElementRef, {
  box: z.int(),
  left: z.number(),
  top: z.number(),
  /** The element's signature, from `elementSignature`, by which the source notices that it has changed. */
  likeness: z.string().check(z.maxLength(200)),
});
export type ElementPoint = z.infer<typeof ElementPoint>;
