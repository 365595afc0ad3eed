// Puts a file on an input, or drops it on an element.
import { matches } from "../../../../web/mirror/dom";
import { fromBase64 } from "../../../../web/util/bytes";
import { ToolError } from "../../../shared/errors";
import { dispatchChange } from "../../dom/select-option";
import { isDisabled } from "../elements/describe-element";
import { find, queryDeep } from "../elements/find";
import { privacyModeOf } from "../elements/privacy";
import { handleOf } from "../elements/refs";

const FILE_INPUT = "input[type=file]";

/** The chunks of the upload in progress. One message is too small for a whole file. */
let chunks: Uint8Array<ArrayBuffer>[] = [];

function inputOf(element: Element): HTMLInputElement | undefined {
  const inner = queryDeep(element, FILE_INPUT);
  const inputs = [element.closest("label")?.control ?? element, ...inner].filter(
    (one) => matches(one, FILE_INPUT) && privacyModeOf(one) !== "block",
  );
  return (inputs.find((one) => !isDisabled(one)) ?? inputs[0]) as HTMLInputElement | undefined;
}

function dataTransferOf(file: File): DataTransfer {
  const transfer = new DataTransfer();
  transfer.items.add(file);
  return transfer;
}

function setFile(input: HTMLInputElement, file: File): void {
  input.files = dataTransferOf(file).files;
  dispatchChange(input);
}

/** Returns a handle for the file input that an element is, labels or holds, if there is one. */
export function findFileInput(selector: string): string | undefined {
  const input = inputOf(find(selector));
  if (input && isDisabled(input)) throw new ToolError("ELEMENT_DISABLED", "The file input is disabled.");
  return input && handleOf(input);
}

export function appendFileChunk(base64: string, isFirst: boolean): void {
  if (isFirst) chunks = [];
  chunks.push(fromBase64(base64));
}

/** Puts the uploaded chunks on the input, as one file. */
export function attachFile(handle: string, name: string, type: string): void {
  setFile(find(handle) as HTMLInputElement, new File(chunks.splice(0), name, { type }));
}

/** Drops a file on an element. If the page ignores that, sets a file input there and returns true. */
export function dropFile(handle: string, name: string, type: string, base64: string): boolean {
  const [element, file] = [find(handle), new File([fromBase64(base64)], name, { type })];
  const { x, y, width, height } = element.getBoundingClientRect();
  const init = { clientX: x + width / 2, clientY: y + height / 2, dataTransfer: dataTransferOf(file) };
  const send = (kind: string) =>
    element.dispatchEvent(new DragEvent(kind, { ...init, bubbles: true, cancelable: true, composed: true }));
  send("dragenter");
  send("dragover");
  const input = send("drop") && inputOf(element);
  if (!input || isDisabled(input)) return false;
  setFile(input, file);
  return true;
}
