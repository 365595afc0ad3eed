// Puts a file on an input, or drops it on an element.
import { matches } from "../../../web/mirror/dom";
import { ToolError } from "../../shared/errors";
import { announceChange } from "../dom/select-option";
import { isDisabled, privacyModeOf } from "./describe-element";
import { find, rootsIn } from "./find";
import { handleOf } from "./refs";

const INPUT = "input[type=file]";

/** The upload under way. A message is too small for a whole file. */
let parts: Uint8Array<ArrayBuffer>[] = [];

function inputOf(element: Element): HTMLInputElement | undefined {
  const inner = [...rootsIn(element)].flatMap((root) => [...root.querySelectorAll(INPUT)]);
  const inputs = [element.closest("label")?.control ?? element, ...inner].filter(
    (one) => matches(one, INPUT) && privacyModeOf(one) !== "block",
  );
  return (inputs.find((one) => !isDisabled(one)) ?? inputs[0]) as HTMLInputElement | undefined;
}

function carrying(file: File): DataTransfer {
  const transfer = new DataTransfer();
  transfer.items.add(file);
  return transfer;
}

function put(input: HTMLInputElement, file: File): void {
  input.files = carrying(file).files;
  announceChange(input);
}

/** The file input that an element is, labels or holds, whether or not it is visible. */
export function fileInput(selector: string): string {
  const input = inputOf(find(selector));
  if (!input)
    throw new ToolError("NO_FILE_INPUT", "The element is not a file input and holds none.", {
      next: "Aim at input[type=file], even if it is hidden, or at an element around it.",
    });
  if (isDisabled(input)) throw new ToolError("ELEMENT_DISABLED", "The file input is disabled.");
  parts = [];
  return handleOf(input);
}

export function takeFilePart(base64: string): void {
  const binary = atob(base64);
  parts.push(new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index)));
}

export function attachFile(handle: string, name: string, type: string): void {
  put(find(handle) as HTMLInputElement, new File(parts.splice(0), name, { type }));
}

/** Returns whether the file went to an input, which it does only if the page ignores the drop. */
export function dropFile(handle: string, name: string, type: string, content: string): boolean {
  const [element, file] = [find(handle), new File([content], name, { type })];
  const { x, y, width, height } = element.getBoundingClientRect();
  const event = {
    ...{ bubbles: true, cancelable: true, composed: true },
    ...{ clientX: x + width / 2, clientY: y + height / 2, dataTransfer: carrying(file) },
  };
  const send = (kind: string) => element.dispatchEvent(new DragEvent(kind, event));
  send("dragenter");
  send("dragover");
  const input = send("drop") && inputOf(element);
  if (!input || isDisabled(input)) return false;
  put(input, file);
  return true;
}
