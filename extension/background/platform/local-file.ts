// Reads a file from this machine's disk, which needs the extension's access to file URLs.
import { readBounded } from "../../../web/util/bytes";
import { ToolError } from "../../shared/errors";

export async function requireFileAccess(): Promise<void> {
  if (!(await chrome.extension.isAllowedFileSchemeAccess()))
    throw new ToolError(
      "FILE_ACCESS_OFF",
      "FSB may not read files. Open chrome://extensions, choose Details under FSB, and switch on “Allow access to file URLs”.",
      { next: "Ask the browser's owner to do that." },
    );
}

interface ReadOptions {
  /** What errors call the file. They never give its folder. */
  name: string;
  maxMiB: number;
  /** The errors' advice. */
  next: string;
  signal?: AbortSignal;
}

/** Reads the file at an absolute path. */
export async function readLocalFile(
  path: string,
  { name, maxMiB, next, signal }: ReadOptions,
): Promise<Blob> {
  const slashed = path.startsWith("/") ? path.slice(1) : path.replaceAll("\\", "/");
  const url = `file:///${encodeURI(slashed).replace(/[?#]/g, encodeURIComponent)}`;
  const response = await fetch(url, { signal }).catch(() => undefined);
  // Chrome answers for a folder with a redirect to its listing.
  if (!response?.body || response.url.endsWith("/"))
    throw new ToolError("FILE_NOT_FOUND", `“${name}” is missing, cannot be read, or is a folder.`, { next });
  const { blob, isTruncated } = await readBounded(response, maxMiB * 2 ** 20);
  if (isTruncated) throw new ToolError("FILE_TOO_LARGE", `“${name}” is larger than ${maxMiB} MiB.`, { next });
  return blob;
}
