// A failure with a stable code. It keeps its code and details on the way from a page to a tool's caller.

export class ToolError extends Error {
  constructor(
    readonly code: string,
    message: string,
    /** Added to a tool's reply. `next` replaces the advice that the code has. */
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }
}

export const hasCode = (error: unknown, codes: RegExp): error is ToolError =>
  error instanceof ToolError && codes.test(error.code);
