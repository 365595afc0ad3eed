// Merges two browsers' changes to one memory.
import { mergeValues, type Winner } from "../../../shared/merge-values";

/** What merging needs to know of a stored memory. */
interface Side {
  type: string;
  text: string;
  domain: string;
  isOwn: boolean;
  isNote?: boolean;
  updatedAt: number;
}

/**
 * Only what the user can edit may conflict, and only if the user did. The rest records runs and times, and comes
 * from the later side. Counts are not added up, so that a merge that is cut off can be made again.
 */
export function mergeMemories(base: unknown, mine: unknown, theirs: unknown, winner: Winner): unknown {
  const [my, their] = [mine, theirs] as [Side, Side];
  const later = my.updatedAt > their.updatedAt ? "mine" : "theirs";
  const merged = mergeValues(base, mine, theirs, later) as Side;
  if (!merged.isOwn) return merged;
  const { type, text, domain } = mergeValues(base, mine, theirs, winner) as Side;
  // A text that a run wrote on one side must not become the note that the user made on the other.
  const isNote = merged.isNote && [my, their].some((side) => side.isNote && side.text === text);
  return { ...merged, type, text, domain, isNote };
}
