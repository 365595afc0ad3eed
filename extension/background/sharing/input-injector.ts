// Performs a remote controller's input in one tab, in order, as trusted events on the node that they meant.
import type { Point } from "../../../web/mirror/geometry";
import type { ElementPoint, ElementRef } from "../../../web/mirror/protocol/node-ref";
import { TOP_STREAM } from "../../../web/mirror/protocol/ops";
import type { InputCommand, Key, Pointer, Refusal } from "../../../web/relay/protocol/control";
import { CdpInput } from "../platform/cdp-input";
import type { Debuggee } from "../platform/debuggee";
import { isMac } from "../platform/key-events";
import type { TabCapture } from "./tab-capture";

/** Commands past this are refused. A run of moves or wheel steps counts as one. */
const MAX_QUEUED = 2000;
const MAX_FRAME_DEPTH = 16;

/** Why a command was refused, or undefined if it was not. */
export type Outcome = Refusal | undefined;

type Located = Point | "gone" | "covered";

/** The mouse button that is being held down. */
interface Press {
  button: Pointer["button"];
  /** How far the pressed node lay from where the viewer had it. A drag keeps that distance. */
  offset: Point;
  /** The last point of the press that viewers may see. */
  at: Point;
}

export class InputInjector {
  readonly #input: CdpInput;
  readonly #queue: { input: InputCommand; done(outcome: Outcome): void }[] = [];
  #press: Press | undefined;

  constructor(
    private readonly debuggee: Debuggee,
    private readonly capture: () => TabCapture | undefined,
  ) {
    this.#input = new CdpInput(debuggee);
  }

  /** Queues a command, and resolves once it has been performed or refused. */
  perform(input: InputCommand): Promise<Outcome> {
    // The first in the queue is under way.
    const last = this.#queue.length > 1 ? this.#queue.at(-1) : undefined;
    const isMotion = input.type === "pointer" && /move|wheel/.test(input.action);
    if (isMotion && last?.input.type === "pointer" && last.input.action === input.action) {
      const { deltaX, deltaY } = last.input;
      last.input = { ...input, deltaX: input.deltaX + deltaX, deltaY: input.deltaY + deltaY };
      return Promise.resolve(undefined);
    }
    if (this.#queue.length >= MAX_QUEUED) return Promise.resolve("flooded");
    return new Promise((done) => {
      if (this.#queue.push({ input, done }) === 1) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    for (let next = this.#queue[0]; next; next = this.#queue[0]) {
      const outcome = await this.#perform(next.input).catch((): Refusal => "dispatch-failed");
      // What was typed for a page that is hung must not reach whatever comes after it.
      const finished = this.#queue.splice(0, outcome === "dispatch-failed" ? MAX_QUEUED : 1);
      for (const { done } of finished) done(done === next.done ? outcome : undefined);
    }
  }

  async #perform(input: InputCommand): Promise<Outcome> {
    const capture = this.capture();
    if (!capture || this.debuggee.hasDialog) {
      this.#press = undefined;
      return undefined;
    }
    if (!(await this.debuggee.attach())) return "debugger-blocked";
    if (input.type === "pointer") return this.#pointer(capture, input);
    if (input.type === "choose") return this.#selectOption(capture, input.select, input.index);
    const isRelease = input.type === "key" && input.action === "up";
    if (!isRelease && (await this.#checkTarget(capture)) === undefined) return "hidden";
    if (input.type === "key") return this.#key(input);
    if (input.type === "text") await this.#input.insertText(input.text);
    else await this.#input.setComposition(input.text);
    return undefined;
  }

  async #key(key: Key): Promise<Outcome> {
    const isSent = await this.#input.key(key);
    return isSent || key.action === "up" ? undefined : "paste";
  }

  async #selectOption(capture: TabCapture, select: ElementRef, index: number): Promise<Outcome> {
    const { stream, id, picture } = select;
    // On a Mac an arrow key opens the list.
    const step =
      picture === capture.feed.keyframeId && (await capture.ask(stream, "choose", id, index, !isMac()));
    if (!step || step === "gone") return "moved";
    if (step === "done") return undefined;
    for (const action of ["down", "up"] as const)
      await this.#key({ type: "key", action, key: step, code: step, modifiers: 0 });
    return undefined;
  }

  /**
   * Returns the fingerprint of the node at `point`, or else of the one with the focus, going down through
   * frames. Returns undefined if the owner hides that node from viewers.
   */
  async #checkTarget(capture: TabCapture, point?: Point, isRightClick = false): Promise<string | undefined> {
    let stream = TOP_STREAM;
    let at = point;
    for (let depth = 0; depth < MAX_FRAME_DEPTH; depth++) {
      const found = await (at
        ? capture.ask(stream, "targetAtPoint", at, isRightClick)
        : capture.ask(stream, "targetOfKeys"));
      if (!found || "signature" in found) return found?.signature;
      stream = found.stream;
      at &&= found.point;
    }
    return undefined;
  }

  /** Finds where a spot of the mirror is now, in the tab's viewport. */
  async #locate(capture: TabCapture, spot: ElementPoint, isPress: boolean): Promise<Located> {
    if (spot.picture !== capture.feed.keyframeId) return "gone";
    let point = await capture.ask(spot.stream, "locate", spot, isPress);
    for (let { stream } = spot, depth = 0; stream !== TOP_STREAM && Array.isArray(point); depth++) {
      const parent = depth < MAX_FRAME_DEPTH ? capture.parentOf(stream) : undefined;
      point = parent === undefined ? undefined : await capture.ask(parent, "pointFromFrame", stream, point);
      stream = parent ?? TOP_STREAM;
    }
    return point ?? "gone";
  }

  async #pointer(capture: TabCapture, input: Pointer): Promise<Outcome> {
    const { action, spot, button, clicks: clickCount, modifiers, deltaX, deltaY } = input;
    const press = this.#press;
    if (action === "up" && !press) return undefined;
    const found = spot ? await this.#locate(capture, spot, action === "down") : "gone";
    const [offsetX, offsetY] = press?.offset ?? [0, 0];
    const at: Point = Array.isArray(found) ? found : [input.x + offsetX, input.y + offsetY];
    const likeness = await this.#checkTarget(capture, at, action === "down" && button === "right");

    if (action === "down") {
      if (likeness === undefined) return "hidden";
      // A page may have replaced the node by a copy, which will do.
      if (spot && !Array.isArray(found) && (found === "covered" || likeness !== spot.likeness))
        return "moved";
      // On Linux, a middle click in a field pastes what the owner last selected.
      if (button === "middle" && !/^(a|img|span|li) /.test(likeness)) return "paste";
      await this.#input.mouseMove(at, { held: press?.button, modifiers });
      await this.#input.interceptDrags(true);
      this.#press = { button, at, offset: [at[0] - input.x, at[1] - input.y] };
      await this.#input.mouseDown(at, { button, clickCount, modifiers });
    } else if (action === "up" && press) {
      await this.#release(likeness === undefined ? press.at : at, press, input);
    } else if (likeness !== undefined) {
      const state = { held: press?.button, modifiers };
      if (press) press.at = at;
      if (press && this.#input.isNativeDrag) await this.#input.dragOver(at, modifiers);
      else if (action === "wheel") await this.#input.wheel(at, { ...state, deltaX, deltaY });
      else await this.#input.mouseMove(at, state);
    }
    return undefined;
  }

  async #release(at: Point, { button }: Press, { clicks: clickCount, modifiers }: Pointer): Promise<void> {
    this.#press = undefined;
    if (this.#input.isNativeDrag) {
      await this.#input.dragOver(at, modifiers);
      await this.#input.endDrag("drop", at, modifiers);
      this.#input.clearDrag();
    } else await this.#input.mouseUp(at, { button, clickCount, modifiers });
    if (!this.debuggee.hasDialog) await this.#input.interceptDrags(false);
  }
}
