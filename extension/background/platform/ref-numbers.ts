// Lends pages the numbers for their refs, so that no two elements of any tabs ever share one.
import * as z from "zod/mini";
import { loadStored, type Stored, withDefault } from "./stored";

export const RefRequest = z.object({ lendRefs: z.int().check(z.gte(1), z.lte(100_000)) });

let counter: Promise<Stored<number>> | undefined;

/** The first of `count` numbers in a row. */
export async function allocateRefs(count: number): Promise<number> {
  counter ??= loadStored("session", "nextRef", withDefault(z.number(), 1));
  const next = await counter;
  const first = next.peek();
  await next.save(first + count);
  return first;
}
