// What a click or the Enter key would set off, in the page's own words.
import { matches } from "../../../web/mirror/dom";
import { focusedIn, hitTest, intoFrame, type Point } from "../../../web/mirror/geometry";
import { shadowRootOf } from "../dom/shadow-roots";
import { infoOf, isEditor } from "./describe-element";
import { frameIdOf } from "./frames";

const COMMANDS =
  "button,a,summary,input[type=submit],input[type=button],input[type=image],[role=button],[role=menuitem],[role=link],[onclick]";
const MESSAGE_BOX = /message|reply|comment|chat/i;

function commandOf(element: Element): string {
  const command =
    element.closest(COMMANDS) ??
    (getComputedStyle(element).cursor === "pointer" && !element.closest("label,input,select")
      ? element
      : undefined);
  // An icon has only its markup to go by.
  return command
    ? infoOf(command).text ||
        `${command.getAttribute("id") ?? ""} ${command.getAttribute("class") ?? ""}`.trim()
    : "";
}

/** Or the frame to ask next, with the point in its viewport. */
export function intentAt(point: Point): string | { frameId: number; point: Point } {
  const outer = document.elementFromPoint(...point);
  const [element, inner = point] = hitTest(document, point, shadowRootOf) ?? [];
  const frameId = element && element.ownerDocument === outer?.ownerDocument ? frameIdOf(element) : undefined;
  if (element && frameId !== undefined) return { frameId, point: intoFrame(element, inner) };
  return element ? commandOf(element) : "";
}

export function intentOfKey(key: "Enter" | " "): string {
  const element = focusedIn(document, shadowRootOf);
  if (!element || matches(element, COMMANDS)) return element ? commandOf(element) : "";
  if (key !== "Enter") return "";
  const submit =
    matches(element, "input") &&
    element.closest("form")?.querySelector("button:not([type=button],[type=reset]),input[type=submit]");
  if (submit) return commandOf(submit);
  const name = matches(element, "input,textarea") || isEditor(element) ? infoOf(element).text : "";
  return MESSAGE_BOX.test(name) && !/search/i.test(name) ? `Send: ${name}` : "";
}
