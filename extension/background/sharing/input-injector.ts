// Performs a controller's input in one tab, in order, as trusted events aimed at the node that was meant.
import type { Point } from "../../../web/mirror/geometry";
import type { Spot, Target } from "../../../web/mirror/protocol/node-ref";
import { TOP_STREAM } from "../../../web/mirror/protocol/ops";
import type { InputCommand, Key, Pointer, Refusal } from "../../../web/relay/protocol/control";
import type { Debuggee } from "../platform/debuggee";
import { keyEvent } from "../platform/key-events";
import type { TabCapture } from "./tab-capture";

/** Commands past this are refused. A run of moves or wheel steps counts as one. */
const MAX_WAITING = 2000;
const MAX_FRAME_DEPTH = 16;
const BUTTON_BITS = { left: 1, right: 2, middle: 4 };
const isMac = navigator.userAgent.includes("Macintosh");

type Outcome = Refusal | undefined;

interface Press {
  button: Pointer["button"];
  /** How far the pressed node lay from where the viewer had it. A drag keeps that distance. */
  shift: Point;
  at: Point;
  isOverTarget: boolean;
}

export class InputInjector {
  readonly #tab: Debuggee;
  readonly #capture: () => TabCapture | undefined;
  readonly #waiting: { input: InputCommand; done(outcome: Outcome): void }[] = [];
  #press: Press | undefined;

  constructor(tab: Debuggee, capture: () => TabCapture | undefined) {
    this.#tab = tab;
    this.#capture = capture;
  }

  perform(input: InputCommand): Promise<Outcome> {
    // The first in the queue is under way.
    const last = this.#waiting.length > 1 ? this.#waiting.at(-1) : undefined;
    const before = last?.input.type === "pointer" ? last.input : undefined;
    if (
      last &&
      input.type === "pointer" &&
      /move|wheel/.test(input.action) &&
      before?.action === input.action
    ) {
      last.input = { ...input, deltaX: input.deltaX + before.deltaX, deltaY: input.deltaY + before.deltaY };
      return Promise.resolve(undefined);
    }
    if (this.#waiting.length >= MAX_WAITING) return Promise.resolve("flooded");
    return new Promise((done) => {
      if (this.#waiting.push({ input, done }) === 1) void this.#work();
    });
  }

  async #work(): Promise<void> {
    for (let next = this.#waiting[0]; next; next = this.#waiting[0]) {
      const outcome = await this.#perform(next.input).catch((): Refusal => "dispatch-failed");
      // What was typed for a page that is hung must not reach whatever comes after it.
      const finished = this.#waiting.splice(0, outcome === "dispatch-failed" ? MAX_WAITING : 1);
      for (const { done } of finished) done(done === next.done ? outcome : undefined);
    }
  }

  async #perform(input: InputCommand): Promise<Outcome> {
    const capture = this.#capture();
    if (!capture || this.#tab.hasDialog) {
      this.#press = undefined;
      return undefined;
    }
    if (!(await this.#tab.attach())) return "debugger-blocked";
    if (input.type === "pointer") return this.#point(capture, input);
    if (input.type === "choose") return this.#choose(capture, input.select, input.index);
    const isRelease = input.type === "key" && input.action === "up";
    if (!isRelease && (await this.#admit(capture)) === undefined) return "hidden";
    if (input.type === "key") return this.#key(input);
    const { text } = input;
    if (input.type === "text") await this.#tab.send("Input.insertText", { text });
    else
      await this.#tab.send("Input.imeSetComposition", {
        text,
        selectionStart: text.length,
        selectionEnd: text.length,
      });
    return undefined;
  }

  async #key(key: Key): Promise<Outcome> {
    const event = keyEvent(key, isMac);
    if (event) await this.#tab.send("Input.dispatchKeyEvent", event);
    return event || key.action === "up" ? undefined : "paste";
  }

  async #choose(capture: TabCapture, { stream, id, picture }: Target, index: number): Promise<Outcome> {
    // On a Mac an arrow key opens the list.
    const step =
      picture === capture.feed.keyframeId && (await capture.ask(stream, "choose", id, index, !isMac));
    if (!step || step === "gone") return "moved";
    if (step === "done") return undefined;
    for (const action of ["down", "up"] as const)
      await this.#key({ type: "key", action, key: step, code: step, modifiers: 0 });
    return undefined;
  }

  /** The likeness of what is at a point, or has the focus. Undefined if the owner keeps that from watchers. */
  async #admit(capture: TabCapture, point?: Point, isRightClick = false): Promise<string | undefined> {
    let [stream, at] = [TOP_STREAM, point];
    for (let depth = 0; depth < MAX_FRAME_DEPTH; depth++) {
      const found = await (at
        ? capture.ask(stream, "admitPoint", at, isRightClick)
        : capture.ask(stream, "admitKeys"));
      if (!found || "likeness" in found) return found?.likeness;
      [stream, at] = [found.stream, at && found.point];
    }
    return undefined;
  }

  /** Where a spot is now, in the tab's viewport. */
  async #locate(capture: TabCapture, spot: Spot, isPress: boolean): Promise<Point | "gone" | "covered"> {
    let point =
      spot.picture === capture.feed.keyframeId
        ? await capture.ask(spot.stream, "locate", spot, isPress)
        : undefined;
    for (let { stream } = spot, depth = 0; stream !== TOP_STREAM && Array.isArray(point); depth++) {
      const parent = depth < MAX_FRAME_DEPTH ? capture.parentOf(stream) : undefined;
      point = parent === undefined ? undefined : await capture.ask(parent, "lift", stream, point);
      stream = parent ?? TOP_STREAM;
    }
    return point ?? "gone";
  }

  async #point(capture: TabCapture, input: Pointer): Promise<Outcome> {
    const { action, spot, button } = input;
    const press = this.#press;
    if (action === "up" && !press) return undefined;
    const found = spot ? await this.#locate(capture, spot, action === "down") : "gone";
    const [shiftX, shiftY] = press?.shift ?? [0, 0];
    const at: Point = Array.isArray(found) ? found : [input.x + shiftX, input.y + shiftY];
    const likeness = await this.#admit(capture, at, action === "down" && button === "right");

    if (action === "down") {
      if (likeness === undefined) return "hidden";
      // A page may have replaced the node by a copy, which will do.
      if (spot && !Array.isArray(found) && (found === "covered" || likeness !== spot.likeness))
        return "moved";
      // On Linux, a middle click in a field pastes what the owner last selected.
      if (button === "middle" && !/^(a|img|span|li) /.test(likeness)) return "paste";
      await this.#mouse("mouseMoved", at, input);
      // Left to itself, a native drag would follow the owner's real mouse.
      await this.#tab.send("Input.setInterceptDrags", { enabled: true });
      this.#press = { button, at, shift: [at[0] - input.x, at[1] - input.y], isOverTarget: false };
      await this.#mouse("mousePressed", at, input);
    } else if (action === "up" && press) {
      await this.#release(likeness === undefined ? press.at : at, press, input);
    } else if (likeness !== undefined) {
      if (press) press.at = at;
      if (press && this.#tab.dragData) await this.#dragOver(at, press, input);
      else await this.#mouse(action === "wheel" ? "mouseWheel" : "mouseMoved", at, input);
    }
    return undefined;
  }

  async #release(at: Point, press: Press, input: Pointer): Promise<void> {
    this.#press = undefined;
    if (this.#tab.dragData) {
      await this.#dragOver(at, press, input);
      await this.#drag("drop", at, input);
      this.#tab.dragData = undefined;
    } else await this.#mouse("mouseReleased", at, { ...input, button: press.button });
    if (!this.#tab.hasDialog) await this.#tab.send("Input.setInterceptDrags", { enabled: false });
  }

  async #dragOver(at: Point, press: Press, input: Pointer): Promise<void> {
    if (!press.isOverTarget) await this.#drag("dragEnter", at, input);
    press.isOverTarget = true;
    await this.#drag("dragOver", at, input);
  }

  #drag(type: string, [x, y]: Point, { modifiers }: Pointer): Promise<void> {
    return this.#tab.send("Input.dispatchDragEvent", { type, x, y, modifiers, data: this.#tab.dragData });
  }

  #mouse(type: string, [x, y]: Point, { button, clicks, modifiers, deltaX, deltaY }: Pointer): Promise<void> {
    const held = this.#press?.button;
    const event = { type, x, y, modifiers, buttons: held ? BUTTON_BITS[held] : 0, button: held ?? "none" };
    const more = { mouseWheel: { deltaX, deltaY }, mouseMoved: {} }[type] ?? { button, clickCount: clicks };
    return this.#tab.send("Input.dispatchMouseEvent", { ...event, ...more });
  }
}
