// The tool that drops a file on a page.
import * as z from "zod/mini";
import { toBase64 } from "../../../../web/util/bytes";
import { mediaTypeOf } from "../../../shared/supplied-file";
import { defineTool, selector } from "../../dispatch/tool";
import { withTimeout } from "../../platform/timeout";
import { bytesOf, fileBytes, fileName, mimeType } from "./file-content";

const INJECT_TIMEOUT_MS = 8000;

/**
 * Gives the file of the next scripted drag an entry and a handle, which Chrome makes only for files on the disk.
 * It runs in the page's own world, so it can use nothing from this module.
 */
function provideEntries(): void {
  const prototype = DataTransferItem.prototype;
  const standIns = {
    webkitGetAsEntry(this: DataTransferItem): object | null {
      const file = this.getAsFile();
      if (!file) return null;
      const read = (done: (file: File) => void) => void setTimeout(done, 0, file);
      return { isFile: true, isDirectory: false, name: file.name, fullPath: `/${file.name}`, file: read };
    },
    async getAsFileSystemHandle(this: DataTransferItem): Promise<object | null> {
      const file = this.getAsFile();
      const permission = async ({ mode = "read" } = {}) => (mode === "read" ? "granted" : "denied");
      const methods = {
        getFile: async () => file,
        queryPermission: permission,
        requestPermission: permission,
      };
      return file && { kind: "file", name: file.name, ...methods };
    },
  };
  // An insecure page has no handles, and takes their absence as a sign to use entries.
  const names = Object.keys(standIns).filter((name) => name in prototype);
  const install = ({ isTrusted }: Event) => {
    if (isTrusted) return;
    const natives = Object.fromEntries(names.map((name) => [name, Reflect.get(prototype, name)]));
    for (const name of names) Reflect.set(prototype, name, Reflect.get(standIns, name));
    setTimeout(() => Object.assign(prototype, natives));
  };
  addEventListener("dragenter", install, { capture: true, once: true, signal: AbortSignal.timeout(10_000) });
}

export const dropTool = defineTool({
  name: "drop_file",
  group: "manual",
  effect: "write",
  target: "page",
  replay: { ignoresLabel: true },
  description: "Drop a file made of your text or base64 on a drop zone.",
  input: {
    selector,
    fileName: z._default(fileName, "file.txt"),
    ...fileBytes,
    mimeType: z.optional(mimeType),
  },
  async run({ selector, fileName, mimeType: givenType, ...content }, { page }) {
    // Text is plain text unless told otherwise, as in stock FSB.
    const mimeType = givenType ?? (content.fileBase64 ? mediaTypeOf(fileName, false) : "text/plain");
    const base64 = toBase64(bytesOf(content));
    const { frameId, handle } = await page.waitForElement(selector);
    const target = { tabId: page.tabId, frameIds: [frameId] };
    const injection = { target, world: "MAIN", func: provideEntries, injectImmediately: true } as const;
    await withTimeout(INJECT_TIMEOUT_MS, chrome.scripting.executeScript(injection));
    const inputPopulated = await page.mutate(frameId, "dropFile", handle, fileName, mimeType, base64);
    return { fileName, mimeType, inputPopulated };
  },
});
