// How an element is described to a tool's caller, and in a recorded session. Sessions store and hash these
// fields, so their names are fixed. Content scripts import only the types, which keeps zod out of pages.
import * as z from "zod/mini";

export const ElementInfo = z.object({
  tag: z.string(),
  role: z.string(),
  /** Its accessible name, or else its text. */
  text: z.string(),
  selector: z.string(),
});
export type ElementInfo = z.infer<typeof ElementInfo>;

/** What a replay finds an element by. */
export const ElementFingerprint = z.extend(ElementInfo, {
  /** The origin of its frame. */
  origin: z.string(),
  /** Attributes that it alone had, such as `id=pay`. */
  keys: z.array(z.string()),
  /** For an element without a name, hints from its markup: a field's type, its icon or its classes. */
  look: z.array(z.string()),
  /** The nearby texts, from its row, card or section. */
  near: z.array(z.string()),
  /** Whether it had lookalikes, with its kind and name. A `close` one had all of its nearby texts too. */
  twins: z.enum(["none", "distinct", "close"]),
  isHidden: z.boolean(),
});
export type ElementFingerprint = z.infer<typeof ElementFingerprint>;
