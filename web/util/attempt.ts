// Turns a thrown error into undefined.

/** Runs `action`, and returns undefined if it throws. For calls that a browser may refuse. */
export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
