// The tool that gives a file to a page's input or chooser: one from this machine's disk, or the caller's bytes.

import * as z from "zod/mini";
import { isRemote } from "../../../shared/caller";
import { codeOf, type ErrorCode, hasCode, ToolError } from "../../../shared/errors";
import { originOf } from "../../../shared/sites";
import { mediaTypeOf } from "../../../shared/supplied-file";
import type { AuditLog } from "../../dispatch/audit";
import { approveIfRemote } from "../../dispatch/remote-approval";
import { getTab } from "../../dispatch/tab-access";
import type { TabHandle } from "../../dispatch/tab-handle";
import {
  type Context,
  defineTool,
  described,
  type Result,
  selector,
  type Tool,
  text,
} from "../../dispatch/tool";
import { readLocalFile, requireFileAccess } from "../../platform/local-file";
import { denyReason, normalizePath } from "./denylist";
import { bytesOf, fileBytes, fileName, mimeType } from "./file-content";
import { findUploadTarget } from "./upload-target";

const INPUT = {
  selector: z.optional(selector),
  file_path: z.optional(described(text(4096), "Absolute")),
  fileName: z.optional(fileName),
  ...fileBytes,
  mimeType: z.optional(mimeType),
};
type Args = z.output<z.ZodMiniObject<typeof INPUT>>;
type PageContext = Context & { page: TabHandle };

const MAX_FILE_MIB = 100;
/** An upload that fails with one of these is audited as blocked. */
const BLOCKED_CODES: ErrorCode[] = [
  "UPLOAD_BLOCKED",
  "APPROVAL_DENIED",
  "NO_ANSWER",
  "APPROVAL_OUTDATED",
  "INVALID_ORIGIN",
];

const baseName = (path: string): string => path.replace(/^.*[\\/]/s, "");

/** Returns the path to read. Throws unless it passes the denylist both as given and with links resolved. */
function requireAllowedPath(path: string, { resolvedPath = path, attested }: Context): string {
  const requested = normalizePath(path);
  const resolved = normalizePath(resolvedPath);
  if (!requested || !resolved)
    throw new ToolError("INVALID_ARGUMENTS", "file_path must be an absolute path.");
  const reason = denyReason(requested, attested) ?? denyReason(resolved, attested);
  if (!reason) return resolved;
  throw new ToolError("UPLOAD_BLOCKED", `“${baseName(requested)}” may hold secrets (${reason}).`, {
    reason,
    next: "Do not try another way. The browser's owner can upload it by hand.",
  });
}

/** Uploads the caller's own bytes. Nothing of the owner's is read, so nobody is asked. */
async function uploadContent(args: Args, page: TabHandle): Promise<Result> {
  if (!args.fileName || (args.fileContent ?? args.fileBase64) === undefined)
    throw new ToolError("INVALID_ARGUMENTS", "Give file_path, or fileName with fileContent or fileBase64.");
  const type = args.mimeType ?? mediaTypeOf(args.fileName, !args.fileBase64);
  const file = new File([bytesOf(args)], args.fileName, { type });
  return (await findUploadTarget(page, args.selector)).put(file);
}

async function uploadPath(requestedPath: string, args: Args, context: PageContext): Promise<Result> {
  const { page, signal } = context;
  if (args.fileContent || args.fileBase64)
    throw new ToolError("INVALID_ARGUMENTS", "Give file_path or the file's content, not both.");
  const path = requireAllowedPath(requestedPath, context);
  const name = baseName(normalizePath(requestedPath) ?? "");
  await requireFileAccess();
  const read = () =>
    readLocalFile(path, { name, maxMiB: MAX_FILE_MIB, next: "Give the path of another file.", signal });
  // A missing file must not cost a click. But a remote caller who is refused must not learn whether it exists.
  const early = isRemote(context.caller) ? undefined : await read();
  const target = await findUploadTarget(page, args.selector);
  await approveIfRemote(context, "upload_file", `Upload ${normalizePath(requestedPath)}`, target.element);
  const content = early ?? (await read());
  return target.put(new File([content], args.fileName ?? name, { type: args.mimeType ?? content.type }));
}

export const uploadTool = (audit: AuditLog): Tool =>
  defineTool({
    name: "upload_file",
    group: "manual",
    effect: "write",
    target: "page",
    description:
      "Give a file to a file input, even a hidden one inside the element, or to the chooser that clicking the element opens; without selector, to the open fileChooser. Pass file_path on the user's disk, or fileName with fileContent or fileBase64.",
    isDestructive: true,
    timeoutMs: 60_000,
    pathArgument: "file_path",
    input: INPUT,
    async run(args, context) {
      const origin = originOf((await getTab(context.page.tabId)).url ?? "");
      const entry = { origin, slug: "upload_file", sideEffectClass: "write" };
      const upload = args.file_path
        ? uploadPath(args.file_path, args, context)
        : uploadContent(args, context.page);
      const result = await upload.catch(async (cause: unknown) => {
        const error = String((cause instanceof ToolError && cause.details.reason) || codeOf(cause));
        const outcome = hasCode(cause, ...BLOCKED_CODES) ? "blocked" : "error";
        await audit.record({ ...entry, outcome, error });
        throw cause;
      });
      await audit.record({ ...entry, outcome: "ok" });
      return result;
    },
  });
