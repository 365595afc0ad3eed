// Asks the owner before a remote caller uses something of theirs, such as a file or a saved login.
import { toLine } from "../../../web/util/text";
import { isRemote } from "../../shared/caller";
import { originOf } from "../../shared/sites";
import type { BoundElement } from "./approval-binding";
import type { TabHandle } from "./tab-handle";
import type { Context } from "./tool";
import { MAX_LABEL_CHARS } from "./tool-call";

/** `action` says what the call would do. A local caller is not asked about. */
export async function approveIfRemote(
  { caller, approve, page }: Context & { page?: TabHandle },
  toolName: string,
  action: string,
  element?: BoundElement,
): Promise<void> {
  if (!isRemote(caller)) return;
  await approve({
    title: `Let ${toLine(caller.name, MAX_LABEL_CHARS)} use ${toolName}?`,
    detail: (url) => (url ? `${action}\nOn ${originOf(url)}` : action),
    page,
    element,
  });
}
