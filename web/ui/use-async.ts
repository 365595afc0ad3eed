// Hooks that track asynchronous work: an action that the user starts, and data that a component loads.
import { useEffect, useState } from "preact/hooks";
import { errorMessage } from "../util/errors";

export interface Action {
  /** Runs a task, and resolves to its result. If it fails, the result is undefined and `error` says why. */
  act<T>(task: () => Promise<T>): Promise<T | undefined>;
  busy: boolean;
  error: string | undefined;
}

/** Tracks whether an action is running, and why it last failed. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "act">>({ busy: false, error: undefined });
  async function act<T>(task: () => Promise<T>): Promise<T | undefined> {
    setState({ busy: true, error: undefined });
    try {
      const result = await task();
      setState({ busy: false, error: undefined });
      return result;
    } catch (error) {
      setState({ busy: false, error: errorMessage(error) });
      return undefined;
    }
  }
  return { act, ...state };
}

/** Loads a value, and again whenever one of `dependencies` changes. It keeps the last value meanwhile. */
export function useLoaded<T>(load: () => Promise<T>, dependencies: unknown[]): { value?: T; error?: string } {
  const [state, setState] = useState<{ value?: T; error?: string }>({});
  useEffect(() => {
    let isCurrent = true;
    load().then(
      (value) => isCurrent && setState({ value }),
      (error: unknown) => isCurrent && setState({ error: errorMessage(error) }),
    );
    return () => {
      isCurrent = false;
    };
  }, dependencies);
  return state;
}
