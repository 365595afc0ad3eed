// Words a failed sync for the options page.
import { ApiError } from "../../../../web/api/client";
import { errorMessage } from "../../../../web/util/errors";
import { isBusy } from "./replica";

const WILL_RETRY = "Your changes are kept in this browser, and sync will try again.";

export function describeFailure(error: unknown): string {
  if (isBusy(error)) return `The server is busy or unavailable. ${WILL_RETRY}`;
  if (error instanceof ApiError && error.code === "storage_full")
    return `The server is out of space, which only its operator can fix. ${WILL_RETRY}`;
  return errorMessage(error);
}
