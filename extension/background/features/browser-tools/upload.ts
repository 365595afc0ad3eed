// Tools that hand a page a file: one from this machine's disk, or one made of the caller's text.

import * as z from "zod/mini";
import { readBounded, readDataUrl } from "../../../../web/util/bytes";
import { type ErrorCode, hasCode, ToolError } from "../../../shared/errors";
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
import { denial, plainPath } from "./denylist";

const ACTION = { group: "manual", effect: "write", target: "page" } as const;
const MAX_FILE_MIB = 100;
const PART_BYTES = 2 ** 20;

const baseName = (path: string): string => path.replace(/^.*[\\/]/s, "");

/** The path to read, if both it and the path as given pass the denylist. */
function permitted(given: string, { resolvedPath = given, attested }: Context): string {
  const [typed, real] = [plainPath(given), plainPath(resolvedPath)];
  if (!typed || !real) throw new ToolError("INVALID_ARGUMENTS", "file_path must be an absolute path.");
  const reason = denial(typed, attested) ?? denial(real, attested);
  if (!reason) return real;
  throw new ToolError("UPLOAD_BLOCKED", `“${baseName(typed)}” may hold secrets (${reason}).`, {
    reason,
    next: "Do not try another way. The browser's owner can upload it by hand.",
  });
}

async function readFile(path: string, name: string, signal: AbortSignal): Promise<Blob> {
  if (!(await chrome.extension.isAllowedFileSchemeAccess()))
    throw new ToolError(
      "FILE_ACCESS_OFF",
      "FSB may not read files. Open chrome://extensions, choose Details under FSB, and switch on “Allow access to file URLs”.",
      { next: "Ask the browser's owner to do that." },
    );
  const url = `file:///${encodeURI(path.replace(/^\//, "")).replace(/[?#]/g, encodeURIComponent)}`;
  const refuse = (code: ErrorCode, why: string) =>
    new ToolError(code, `“${name}” ${why}.`, { next: "Give the path of another file." });
  const response = await fetch(url, { signal }).catch(() => undefined);
  // Chrome answers for a folder with a redirect to its listing.
  if (!response?.body || response.url.endsWith("/"))
    throw refuse("FILE_NOT_FOUND", "is missing, cannot be read, or is a folder");
  const { blob, isTruncated } = await readBounded(response, MAX_FILE_MIB * 2 ** 20);
  if (isTruncated) throw refuse("FILE_TOO_LARGE", `is larger than ${MAX_FILE_MIB} MiB`);
  return blob;
}

const base64Of = async (part: Blob): Promise<string> => (await readDataUrl(part)).replace(/^[^,]*,/, "");

async function upload(
  target: string,
  given: string,
  context: Context & { page: TabHandle },
): Promise<Result> {
  const { page } = context;
  const [path, name] = [permitted(given, context), baseName(plainPath(given) ?? "")];
  const { frameId, handle } = await page.retry(async () => {
    const found = await page.find(target);
    return { ...found, handle: await page.ask(found.frameId, "fileInput", found.handle) };
  });
  const currentKey = () => page.ask(frameId, "identifyElement", handle);
  // The file is read only afterwards, so a caller who is refused does not learn whether it exists.
  await approveIfRemote(context, "upload_file", `Upload ${plainPath(given)}`, {
    key: await currentKey(),
    currentKey,
  });
  const file = await readFile(path, name, page.signal);
  page.targetInfo = await page.ask(frameId, "describeElement", handle);
  for (let at = 0; at < file.size; at += PART_BYTES)
    await page.ask(frameId, "takeFilePart", await base64Of(file.slice(at, at + PART_BYTES)));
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
      const { origin } = new URL((await chrome.tabs.get(context.page.tabId)).url ?? "");
      const entry = { origin, slug: "upload_file", sideEffectClass: "write" };
      const result = await upload(selector, file_path, context).catch(async (cause: unknown) => {
        const error = cause instanceof ToolError ? String(cause.details.reason ?? cause.code) : "TOOL_FAILED";
        const isBlocked = hasCode(
          cause,
          "UPLOAD_BLOCKED",
          "APPROVAL_DENIED",
          "APPROVAL_OUTDATED",
          "INVALID_ORIGIN",
        );
        await audit.record({ ...entry, outcome: isBlocked ? "blocked" : "error", error });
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
