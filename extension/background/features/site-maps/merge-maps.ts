// Merges two browsers' edits of one stored map.
import { isSameValue, mergeValues, type Winner } from "../../../shared/merge-values";

/** What merging needs to know of a stored map. */
interface Side {
  map?: { keySelectors?: unknown };
  check?: { at: number };
}

/** A check is not an edit: of those that tested the merged map's selectors, the later one stays. */
export function mergeMaps(base: unknown, mine: unknown, theirs: unknown, winner: Winner): unknown {
  const withoutCheck = (side: unknown) => ({ ...(side as Side), check: undefined });
  const merged = mergeValues(withoutCheck(base), withoutCheck(mine), withoutCheck(theirs), winner) as Side;
  const [check] = ([theirs, mine] as Side[])
    .filter(({ map }) => isSameValue(map?.keySelectors, merged.map?.keySelectors))
    .flatMap((side) => side.check ?? [])
    .sort((a, b) => b.at - a.at);
  return { ...merged, check };
}
