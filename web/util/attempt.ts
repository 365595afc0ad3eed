// For browser calls that refuse by throwing.

/** Runs something that the browser may refuse, where a refusal only means "no". */
export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
