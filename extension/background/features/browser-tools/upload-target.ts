// Finds what takes an upload: a file input in the page, or the one behind a file chooser.
import { hasCode, ToolError } from "../../../shared/errors";
import type { BoundElement } from "../../dispatch/approval-binding";
import type { ElementHandle, TabHandle } from "../../dispatch/tab-handle";
import type { Result } from "../../dispatch/tool";
import { waitUntil } from "../../platform/scoped";
import { base64Of } from "./file-content";
import { click } from "./mouse-input";

const PART_BYTES = 2 ** 20;
const CHOOSER_TIMEOUT_MS = 3000;

interface UploadTarget {
  /** The input, if it is in the page, to which an approval is bound. */
  element?: BoundElement;
  put(file: File): Promise<Result>;
}

async function sendParts(file: File, send: (base64: string, isFirst: boolean) => Promise<unknown>) {
  for (let offset = 0; offset === 0 || offset < file.size; offset += PART_BYTES)
    await send(await base64Of(file.slice(offset, offset + PART_BYTES)), offset === 0);
}

async function inputTarget(page: TabHandle, { frameId, handle }: ElementHandle): Promise<UploadTarget> {
  const currentKey = () => page.ask(frameId, "identifyElement", handle);
  return {
    element: { key: await currentKey(), currentKey, location: { frameId, handle } },
    async put(file) {
      page.targetInfo = await page.ask(frameId, "describeElement", handle);
      await sendParts(file, (base64, isFirst) => page.ask(frameId, "appendFileChunk", base64, isFirst));
      await page.mutate(frameId, "attachFile", handle, file.name, file.type);
      return { file: file.name, size: file.size, method: "file-input" };
    },
  };
}

async function chooserTarget(page: TabHandle): Promise<UploadTarget> {
  const noInput = (message: string, next: string) => new ToolError("NO_FILE_INPUT", message, { next });
  const chooser = page.session.chooser.peek();
  if (!chooser)
    throw noInput("No file chooser is open.", "Give the selector of the input, or of its button.");
  chooser.isReported = true;
  const input = await chooser.input;
  if (!input)
    throw noInput("The chooser asks for a folder, or has no file input.", "Try drop_file, or hand_over.");
  const gone = (): never => {
    throw noInput("The chooser's page has gone.", "Open the chooser again.");
  };
  page.policy.requireUrl((await input.frameUrl().catch(gone)) ?? gone());
  const blocked = page.privacy.blockSelectors;
  if (blocked.length > 0 && (await input.isWithin(blocked).catch(gone)))
    throw noInput("The owner has blocked this file input.", "Call hand_over.");
  return {
    async put(file) {
      // The page can read the bytes as soon as they are there, so the call's checks come first.
      await page.beforeInput();
      await sendParts(file, (base64, isFirst) => {
        page.signal.throwIfAborted();
        return input.append(base64, isFirst).catch(gone);
      });
      await input.finish([{ name: file.name, type: file.type, size: file.size }]).catch(gone);
      page.session.chooser.value = undefined;
      return { file: file.name, size: file.size, method: "file-chooser" };
    },
  };
}

/** Clicks an element that has no file input, and waits for the chooser that it opens. */
async function openChooser(page: TabHandle, selector: string): Promise<void> {
  const message = "The element is not a file input and holds none";
  const next = "Aim at input[type=file], even if it is hidden, or at the button that opens the chooser.";
  page.session.chooser.value = undefined;
  await click(page, selector).catch((error: unknown) => {
    throw hasCode(error, "ELEMENT_NOT_VISIBLE")
      ? new ToolError("NO_FILE_INPUT", `${message}, and cannot be clicked.`, { next })
      : error;
  });
  const timeout = AbortSignal.any([page.signal, AbortSignal.timeout(CHOOSER_TIMEOUT_MS)]);
  if (!(await waitUntil(() => page.session.chooser.value, timeout)))
    throw new ToolError("NO_FILE_INPUT", `${message}. It was clicked, and no file chooser opened.`, { next });
}

/** Finds the input that `selector` is, labels or holds, or else clicks it. Without one, takes the open chooser. */
export async function findUploadTarget(page: TabHandle, selector?: string): Promise<UploadTarget> {
  if (selector === undefined) return chooserTarget(page);
  const { frameId, handle } = await page.retry(async () => {
    const found = await page.find(selector);
    return { ...found, handle: await page.ask(found.frameId, "findFileInput", found.handle) };
  });
  if (handle) return inputTarget(page, { frameId, handle });
  await openChooser(page, selector);
  return chooserTarget(page);
}
