// Allocates the numbers of element refs to pages, so that no two elements of any tabs ever share one.
import * as z from "zod/mini";
import { loadStored, type Stored, withDefault } from "./stored";

/** A page's message that asks for so many numbers. */
export const RefRequest = z.object({ allocateRefs: z.int().check(z.gte(1), z.lte(100_000)) });

let counter: Promise<Stored<number>> | undefined;

/** Reserves `count` numbers in a row, and returns the first. */
export async function allocateRefs(count: number): Promise<number> {
  counter ??= loadStored("session", "nextRef", withDefault(z.number(), 1));
  const next = await counter;
  const first = next.peek();
  await next.save(first + count);
  return first;
}
