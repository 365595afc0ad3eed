// Sends text from the viewer's clipboard to the page.
import { splitText } from "../../util/text";
import { MAX_PASTE_CHARS, MAX_TEXT_CHARS } from "../protocol/control";
import type { Viewer } from "../viewer/viewer";
import { insertText } from "./typed-text";

/** Pastes `text`, as a paste event if the source can fire one. */
export function sendPaste(viewer: Viewer, text: string): void {
  if (text.length > MAX_PASTE_CHARS) viewer.showRefusal("paste-too-long");
  else if (!viewer.supports("paste")) for (const command of insertText(text)) viewer.sendCommand(command);
  else {
    let offset = 0;
    for (const part of splitText(text, MAX_TEXT_CHARS)) {
      viewer.sendCommand({ type: "paste", text: part, offset, more: offset + part.length < text.length });
      offset += part.length;
    }
  }
}
