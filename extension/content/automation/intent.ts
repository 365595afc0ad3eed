// Finds the control that a click or a key would activate, so that a risky one can be approved first.

import { matches } from "../../../web/mirror/dom";
import { hitTest, intoFrame, type Point } from "../../../web/mirror/geometry";
import { focusedElement, shadowRootOf } from "../dom/shadow-roots";
import { infoOf, isEditor } from "./describe-element";
import { find, submitButtonsFor } from "./find";
import { fingerprintOf } from "./fingerprint";
import { frameIdOf } from "./frames";
import { handleOf } from "./refs";

const COMMANDS =
  "button,a,summary,input[type=submit],input[type=button],input[type=image],[role=button],[role=menuitem],[role=link],[onclick]";
const MESSAGE_BOX = /message|reply|comment|chat/i;

/** A time that counts up or down by itself, such as 4:59. */
const CLOCK = /\d+(:\d\d)+/g;

const elementIds = new WeakMap<Element, string>();

export interface Intent {
  /** The control's words, or "" if nothing would be activated. */
  label: string;
  handle: string;
}

const NO_INTENT: Intent = { label: "", handle: "" };

function intentOf(element: Element): Intent {
  const looksClickable = () =>
    getComputedStyle(element).cursor === "pointer" && !element.closest("label,input,select");
  const command = element.closest(COMMANDS) ?? (looksClickable() ? element : undefined);
  if (!command) return NO_INTENT;
  // An icon has only its markup to go by.
  const markup = `${command.getAttribute("id") ?? ""} ${command.getAttribute("class") ?? ""}`.trim();
  return { label: infoOf(command).text || markup, handle: handleOf(command) };
}

/** What a click at a point would activate, or else the frame to ask next, with the point in its viewport. */
export function intentAt(point: Point): Intent | { frameId: number; point: Point } {
  const outer = document.elementFromPoint(...point);
  const [element, inner = point] = hitTest(document, point, shadowRootOf) ?? [];
  const frameId = element && element.ownerDocument === outer?.ownerDocument ? frameIdOf(element) : undefined;
  if (element && frameId !== undefined) return { frameId, point: intoFrame(element, inner) };
  return element ? intentOf(element) : NO_INTENT;
}

/** What a key would activate where the focus is. */
export function intentOfKey(key: "Enter" | " "): Intent {
  const element = focusedElement();
  if (element && matches(element, COMMANDS)) return intentOf(element);
  if (!element || key !== "Enter") return NO_INTENT;
  const [submit] = submitButtonsFor(element);
  if (submit) return intentOf(submit);
  const name = matches(element, "input,textarea") || isEditor(element) ? infoOf(element).text : "";
  const isMessageBox = MESSAGE_BOX.test(name) && !/search/i.test(name);
  return isMessageBox ? { label: `Send: ${name}`, handle: handleOf(element) } : NO_INTENT;
}

/**
 * A key that stays the same only while a handle means the same element, of the same document, in the same row.
 * The row's text counts because a list may reuse one button for another item.
 */
export function identifyElement(handle: string): string {
  const element = find(handle);
  const id = elementIds.get(element) ?? crypto.getRandomValues(new Uint32Array(4)).join();
  elementIds.set(element, id);
  return [id, ...fingerprintOf(element).near].join("\n").replace(CLOCK, "");
}
