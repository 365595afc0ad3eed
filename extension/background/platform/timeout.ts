// Bounds a wait for a page, which may be hung.
import { ToolError } from "../../shared/errors";

/** Settles as `work` does, or rejects with `PAGE_UNRESPONSIVE` after `ms`. The work itself goes on. */
export function withTimeout<T>(ms: number, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const message = `The page did not answer within ${ms / 1000} s.`;
    const timer = setTimeout(() => reject(new ToolError("PAGE_UNRESPONSIVE", message)), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
