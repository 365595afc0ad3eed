// Tools that hand a page a file: one from this machine's disk, or one made of the caller's text.
import * as z from "zod/mini";
import { readBounded, readDataUrl } from "../../../../web/util/bytes";
import { codeOf, type ErrorCode, hasCode, ToolError } from "../../../shared/errors";
import { originOf } from "../../../shared/sites";
import type { AuditLog } from "../../dispatch/audit";
import { approveIfRemote } from "../../dispatch/remote-approval";
import type { TabHandle } from "../../dispatch/tab-handle";
import {
  type Context,
  defineTool,
  described,
  MAX_TEXT_CHARS,
  type Result,
  selector,
  type Tool,
  text,
} from "../../dispatch/tool";
import { denyReason, normalizePath } from "./denylist";

const ACTION = { group: "manual", effect: "write", target: "page" } as const;
const MAX_FILE_MIB = 100;
const PART_BYTES = 2 ** 20;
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

async function requireFileAccess(): Promise<void> {
  if (!(await chrome.extension.isAllowedFileSchemeAccess()))
    throw new ToolError(
      "FILE_ACCESS_OFF",
      "FSB may not read files. Open chrome://extensions, choose Details under FSB, and switch on “Allow access to file URLs”.",
      { next: "Ask the browser's owner to do that." },
    );
}

async function readFile(path: string, name: string, signal: AbortSignal): Promise<Blob> {
  const url = `file:///${encodeURI(path.replace(/^\//, "")).replace(/[?#]/g, encodeURIComponent)}`;
  const fileError = (code: ErrorCode, problem: string) =>
    new ToolError(code, `“${name}” ${problem}.`, { next: "Give the path of another file." });
  const response = await fetch(url, { signal }).catch(() => undefined);
  // Chrome answers for a folder with a redirect to its listing.
  if (!response?.body || response.url.endsWith("/"))
    throw fileError("FILE_NOT_FOUND", "is missing, cannot be read, or is a folder");
  const { blob, isTruncated } = await readBounded(response, MAX_FILE_MIB * 2 ** 20);
  if (isTruncated) throw fileError("FILE_TOO_LARGE", `is larger than ${MAX_FILE_MIB} MiB`);
  return blob;
}

const base64Of = async (part: Blob): Promise<string> => (await readDataUrl(part)).replace(/^[^,]*,/, "");

async function upload(
  target: string,
  requestedPath: string,
  context: Context & { page: TabHandle },
): Promise<Result> {
  const { page } = context;
  const path = requireAllowedPath(requestedPath, context);
  const name = baseName(normalizePath(requestedPath) ?? "");
  const { frameId, handle } = await page.retry(async () => {
    const found = await page.find(target);
    return { ...found, handle: await page.ask(found.frameId, "beginUpload", found.handle) };
  });
  await requireFileAccess();
  const currentKey = () => page.ask(frameId, "identifyElement", handle);
  // The file is read only afterwards, so a caller who is refused does not learn whether it exists.
  await approveIfRemote(context, "upload_file", `Upload ${normalizePath(requestedPath)}`, {
    key: await currentKey(),
    currentKey,
    location: { frameId, handle },
  });
  const file = await readFile(path, name, page.signal);
  page.targetInfo = await page.ask(frameId, "describeElement", handle);
  for (let offset = 0; offset < file.size; offset += PART_BYTES)
    await page.ask(frameId, "appendFileChunk", await base64Of(file.slice(offset, offset + PART_BYTES)));
  await page.mutate(frameId, "attachFile", handle, name, file.type);
  return { file: name, size: file.size, method: "file-input" };
}

export const uploadTools = (audit: AuditLog): Tool[] => [
  defineTool({
    ...ACTION,
    name: "upload_file",
    description:
      "Put a file from the user's disk on a file input, even a hidden one or one inside the element.",
    isDestructive: true,
    timeoutMs: 60_000,
    pathArgument: "file_path",
    input: { selector, file_path: described(text(4096), "Absolute") },
    async run({ selector, file_path }, context) {
      const origin = originOf((await chrome.tabs.get(context.page.tabId)).url ?? "");
      const entry = { origin, slug: "upload_file", sideEffectClass: "write" };
      const result = await upload(selector, file_path, context).catch(async (cause: unknown) => {
        const error = String((cause instanceof ToolError && cause.details.reason) || codeOf(cause));
        const outcome = hasCode(cause, ...BLOCKED_CODES) ? "blocked" : "error";
        await audit.record({ ...entry, outcome, error });
        throw cause;
      });
      await audit.record({ ...entry, outcome: "ok" });
      return result;
    },
  }),
  defineTool({
    ...ACTION,
    name: "drop_file",
    replay: { ignoresLabel: true },
    description: "Drop a file made of your text on a drop zone.",
    input: {
      selector,
      fileName: z._default(text(255).check(z.trim(), z.minLength(1)), "file.txt"),
      fileContent: z._default(text(MAX_TEXT_CHARS), ""),
      mimeType: z._default(text(255).check(z.trim()), "text/plain"),
    },
    async run({ selector, fileName, fileContent, mimeType }, { page }) {
      const { frameId, handle } = await page.waitForElement(selector);
      const inputPopulated = await page.mutate(frameId, "dropFile", handle, fileName, mimeType, fileContent);
      return { fileName, mimeType, inputPopulated };
    },
  }),
];
